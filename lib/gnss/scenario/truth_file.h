// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/setup.h"

#include <fstream>

namespace gr::gpuwave::gnss {

//! Writes what an ideal receiver would measure, from the full model, as the samples are made.
class truth_file
{
public:
    //! Replaces the file. `setup` must outlive this.
    explicit truth_file(const setup& setup);

    //! Adds the epochs before `sample`, which counts from the scenario's start.
    void write_until(uint64_t sample);
    void flush();

private:
    void write_rows(int prn, double t_s);
    void require_good() const;

    const setup& d_setup;
    std::shared_ptr<const sky> d_sky;
    std::vector<delay_track> d_tracks;
    std::ofstream d_file;
    uint64_t d_next_epoch = 0;
};

} // namespace gr::gpuwave::gnss
