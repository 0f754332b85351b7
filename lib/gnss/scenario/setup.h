// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/band.h"
#include "gnss/scenario/sky.h"

namespace gr::gpuwave::gnss {

//! A scenario with its files read, its defaults filled in and every value checked.
struct setup {
    //! Throws std::invalid_argument. It writes no file.
    explicit setup(const scenario& scenario);

    scenario given;
    gnss::sky::settings sky;
    std::vector<band_setup> bands;
    std::shared_ptr<const gnss::controls> controls;
    double mask_rad = 0;

    // All bands have a sample at the start of each tick.
    std::vector<int64_t> tick_samples; //!< For each band.
    int64_t frame_ticks = 1;           //!< The fewest that fill whole items in every band.
    int64_t first_tick = 0;            //!< Since the scenario's start.
    std::optional<uint64_t> frames;
    long double first_epoch_s = 0; //!< Of the truth files. All shards share it.

    std::vector<std::string> warnings;

    int64_t frame_samples(size_t band) const { return frame_ticks * tick_samples[band]; }
    //! Since the scenario's start. Frames count from the stream's.
    int64_t sample_of(size_t band, uint64_t frame) const
    {
        return first_tick * tick_samples[band] + int64_t(frame) * frame_samples(band);
    }
    long double time_of(uint64_t frame) const
    {
        return static_cast<long double>(sample_of(0, frame)) / bands[0].sample_rate;
    }
    double frame_s() const { return double(frame_samples(0)) / bands[0].sample_rate; }
};

} // namespace gr::gpuwave::gnss
