// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/setup.h"
#include "gnss/synth/plan.h"
#include "gnss/synth/pulse.h"

namespace gr::gpuwave::gnss {

//! Turns geometry and messages into each segment's phase polynomials and symbols.
class planner
{
public:
    //! `setup` must outlive this.
    explicit planner(const setup& setup);

    const synthesis_tables& tables() const { return d_tables; }

    //! The segments that hold these samples, which count from the scenario's start.
    const plan& plan_for(uint64_t first_sample, size_t samples);

private:
    //! A component as one satellite sends it.
    struct sequence {
        const gnss::component* component;
        std::vector<pulse_table> pulses;
        uint32_t first_code_word;
        uint32_t code_length;
        bits overlay;
        int64_t page_index = INT64_MIN;
        bits page = {};
    };

    //! A signal as one satellite sends it.
    struct transmitter {
        const gnss::signal* signal;
        chip_window window;
        std::vector<sequence> sequences;
    };

    //! The centre of a segment's first run.
    struct instant {
        long double t_s;
        gps_time time;
    };

    void add_segment(uint64_t segment);
    void add_channel(transmitter& from,
                     int prn,
                     const instant& first,
                     const std::array<path_delay, 3>& delays);
    void add_tracks(transmitter& from, int prn, int64_t first_chip, channel& channel);
    uint32_t inversions(sequence& sequence, int prn, int64_t first_period, int periods);

    const setup& d_setup;
    std::shared_ptr<const sky> d_sky;
    std::vector<delay_track> d_satellites;
    std::vector<std::vector<transmitter>> d_transmitters; //!< For each of d_satellites.
    synthesis_tables d_tables;
    uint64_t d_knot_samples;
    plan d_plan;
};

} // namespace gr::gpuwave::gnss
