// SPDX-License-Identifier: GPL-3.0-or-later
/*
 * In a wide band, each carrier's signals are made at a low rate of their own. A sharp filter
 * takes that to a quarter of the band's rate, where a short one can do the rest.
 */
#pragma once

#include "gnss/synth/filter.h"
#include "gnss/synth/plan.h"

namespace gr::gpuwave::gnss {

constexpr int sharp_taps = 2 * front_end.half_span;
constexpr int gentle_taps = 2 * gentle.half_span;
constexpr int gentle_factor = 4;
//! One for each carrier, and the rest of the band.
constexpr int most_streams = 10;

//! Offsets count complex samples of the scratch.
struct mixed_stream {
    uint64_t phase_step; //!< Of its centre against the band's, in 2^-64 cycles a sample.
    int sharp_factor;    //!< With 1, the stream is made straight into its middle place.
    bool has_gentle_stage;
    uint32_t first_tap;

    uint32_t in_offset; //!< The sharp filter's first output looks at its first taps' worth from
                        //!< here.
    uint32_t positions; //!< Each gives `sharp_factor` outputs.
    uint32_t middle_offset;
    uint32_t read_offset; //!< Of what the first run begins with.
};

//! Raises streams to the band's rate, shifts and adds them, and adds the noise.
struct mixing {
    int64_t first_sample;
    uint32_t samples;
    bool is_real;
    noise_setup noise;
    int stream_count;
    // NOLINTBEGIN(modernize-avoid-c-arrays): also device code
    mixed_stream streams[most_streams];
    float gentle_weights[gentle_taps * gentle_factor];
    // NOLINTEND(modernize-avoid-c-arrays)

    //! Work is in whole runs.
    GPUWAVE_SHARED int64_t first_run_sample() const
    {
        return first_sample & -int64_t{run_samples};
    }
    GPUWAVE_SHARED uint32_t runs() const
    {
        return divide_up(uint32_t(first_sample - first_run_sample()) + samples, run_samples);
    }
};

} // namespace gr::gpuwave::gnss
