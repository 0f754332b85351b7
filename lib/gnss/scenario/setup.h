// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/delay_track.h"
#include "quantize/format.h"

#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave::gnss {

//! A scenario with its files read, its defaults filled in and every value checked.
struct setup {
    //! Throws std::invalid_argument. It writes no file.
    explicit setup(const scenario& scenario);

    gnss::sky::settings sky;
    std::vector<signal> signals;
    std::vector<int> prns;
    double mask_rad;

    double sample_rate;
    double center_freq;
    uint64_t first_sample; //!< Since the scenario's start.
    std::optional<uint64_t> samples;

    double cn0_dbhz;
    double amplitude; //!< Of one channel, where 1 is full scale.
    double noise_rms; //!< Of I and of Q.
    uint64_t seed;
    std::optional<quantize::format> format; //!< Empty for fc32.

    std::optional<std::string> truth_path;
    double truth_interval_s;

    std::vector<std::string> warnings;

    //! Phases are polynomials within a segment: a power of two of samples, at most 26 ms long.
    uint64_t segment_samples() const;
    //! A whole number of segments.
    uint64_t knot_samples() const;
    //! One for each satellite.
    std::vector<delay_track> make_tracks(const std::shared_ptr<const gnss::sky>& sky) const;
    std::vector<int> first_in_view() const;
};

} // namespace gr::gpuwave::gnss
