// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/view.h"
#include "gnss/synth/pulse.h"

#include <map>

namespace gr::gpuwave::gnss {

//! All that is worked out once for a band, and shared by the threads that make it.
struct band_tables {
    //! A waveform as one satellite sends it.
    struct sequence {
        uint32_t first_code_word;
        uint32_t code_chips;
        std::vector<bits> overlays; //!< For each component.
        size_t first_page;          //!< Its components' places among a planner's pages.
    };

    struct transmitter {
        const path_setup* path;
        const pulse_set* pulses;
        const std::vector<sequence>* sequences; //!< For each pulse.
    };

    struct stream {
        double sample_rate;
        double center_freq;
        //! Phases are polynomials within a segment, which is at most 26 ms long.
        int segment_log2;
        std::vector<transmitter> transmitters;
    };

    //! `band` must outlive this.
    explicit band_tables(const band_setup& band);
    band_tables(const band_tables&) = delete;
    band_tables& operator=(const band_tables&) = delete;

    synthesis_tables data;
    std::vector<stream> streams;
    size_t pages = 0;

private:
    std::vector<sequence> sequences_of(const path_setup& path, const pulse_set& pulses);

    std::map<std::pair<const signal*, double>, pulse_set> d_pulses;
    std::map<std::pair<const signal*, satellite>, std::vector<sequence>> d_sequences;
};

//! Turns geometry and messages into each segment's phase polynomials and symbols.
class planner
{
public:
    //! All must outlive this. `amplitude` is that of a signal at `cn0_dbhz`.
    planner(const band_tables& tables, view& view, double amplitude, double cn0_dbhz);

    //! Empties the plan.
    void begin(const noise_setup& noise = {});
    //! Adds samples of a stream, to be written from `out_offset`.
    void add(size_t stream, int64_t first_sample, size_t samples, size_t out_offset);
    const gnss::plan& plan() const { return d_plan; }

private:
    struct segment {
        const band_tables::stream& stream;
        long double t_s; //!< Of the first run's centre.
        gps_time time;
        double length_s;
        double regime_s;
    };

    struct page {
        int64_t index = INT64_MIN;
        bits symbols;
    };

    void add_channels(const band_tables::transmitter& from, const segment& now);
    channel carrier_of(const band_tables::transmitter& from,
                       const segment& now,
                       const std::array<path_delay, 3>& delays) const;
    void add_track(const band_tables::transmitter& from,
                   size_t pulse,
                   int64_t first_chip,
                   uint32_t chips);
    uint32_t inversions(const component& part,
                        satellite sat,
                        const bits& overlay,
                        page& known,
                        int64_t first_period,
                        int periods,
                        int stride);

    const band_tables& d_tables;
    view& d_view;
    double d_amplitude;
    double d_cn0_dbhz;
    std::vector<page> d_pages;
    gnss::plan d_plan;
};

} // namespace gr::gpuwave::gnss
