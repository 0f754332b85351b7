// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/view.h"

#include <fstream>

namespace gr::gpuwave::gnss {

struct truth_epoch {
    double t_s;
    gps_time time; //!< By the receiver's clock.
    std::vector<measurement> measurements;
    const gnss::sky& sky;
};

//! One kind of file. Each call gives the text to append.
struct truth_format {
    std::string header;
    std::function<std::string(const truth_epoch&)> text_of;
};

// `setup` must outlive these.
truth_format csv_format();
truth_format nmea_format();
truth_format rinex_observation_format(const setup& setup, const sky& sky);
truth_format rinex_navigation_format(const setup& setup);

//! Writes what an ideal receiver would measure, from the full model, as the samples are made.
class truth_files
{
public:
    //! Replaces the files that the scenario names. `setup` must outlive this.
    explicit truth_files(const setup& setup);

    //! Adds the epochs before `frame`.
    void write_until(uint64_t frame, const std::shared_ptr<const controls>& controls);
    void flush();

private:
    struct output {
        std::string name; //!< For errors.
        truth_format format;
        std::ofstream file;
    };

    uint64_t epochs_before(uint64_t frame) const;
    static void require_good(const output& own);

    const setup& d_setup;
    view d_view;
    std::vector<output> d_outputs;
    uint64_t d_next_epoch;
};

} // namespace gr::gpuwave::gnss
