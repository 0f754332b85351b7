// SPDX-License-Identifier: GPL-3.0-or-later
/*
 * What the planner hands to a back end, and the arithmetic that both back ends share.
 *
 * Samples are made in runs of 32. The band-limited waveform of a run depends only on the chips
 * in a window around it and on the code phase within a chip. A table holds it for every pattern
 * of a group of five chips at closely spaced phases, so a run is the sum of one row for each
 * group, interpolated between two phases. That is a few contiguous loads, whatever a chip looks
 * like.
 */
#pragma once

#include "device/portable.h"
#include "device/random.h"

#include <cmath>
#include <vector>

namespace gr::gpuwave::gnss {

constexpr int run_samples = 32;
constexpr double run_centre = (run_samples - 1) / 2.0;
//! What a back end works on at once. A segment is a whole number of them.
constexpr int tile_samples = 2048;
constexpr int group_chips = 5;
constexpr int groups_per_word = 32 / group_chips;
//! Enough for any rate that holds half of a signal's power.
constexpr int most_groups = 32;
constexpr int code_fraction_bits = 40;
constexpr int code_curve_bits = 20; //!< Further fraction bits of the quadratic term.

struct alignas(64) table_row {
    int16_t samples[run_samples]; // NOLINT(modernize-avoid-c-arrays): also device code
};

//! The arrangement of a table: by group, then by pattern, then by phase.
struct table_shape {
    uint32_t groups;
    uint32_t pattern_mask;
    uint32_t cells; //!< Steps of phase in a chip. A pattern has one row more.

    //! The row of `group` at cell 0. `chips` begin with its word, that of group /
    //! groups_per_word.
    GPUWAVE_SHARED uint32_t row_of(uint32_t group, uint32_t chips) const
    {
        const uint32_t pattern =
            chips >> (group % groups_per_word * group_chips) & pattern_mask;
        return (group * (pattern_mask + 1) + pattern) * (cells + 1);
    }
};

//! The real or the imaginary part of a component, during one segment.
struct track {
    uint32_t first_row;
    float scale;
    uint32_t
        first_code_word; //!< Chips are packed from the low bit up, and repeat past their end.
    uint32_t code_length;
    uint64_t length_reciprocal; //!< 2^44 / code_length, rounded up.
    uint32_t first_chip;        //!< The place in the code of the channel's chip 0.
    uint32_t inversions;        //!< Bit k inverts the k-th code period from there.

    GPUWAVE_SHARED static uint64_t reciprocal_of(uint32_t length)
    {
        return divide_up(uint64_t{1} << 44, length);
    }

    //! The 32 modulated chips from the channel's chip `index`.
    GPUWAVE_SHARED uint32_t chips(const uint32_t* codes, uint32_t index) const
    {
        const uint32_t unwrapped = first_chip + index;
        const auto period = uint32_t((unwrapped * length_reciprocal) >> 44);
        const uint32_t place = unwrapped - period * code_length;
        const auto word = int32_t(first_code_word + place / 32);
        const uint32_t code = codes[word] >> (place % 32) | codes[word + 1]
                                                                << 1 << (31 - place % 32);
        const uint32_t left = code_length - place;
        const uint32_t in_next_period = ~1U << (left < 32 ? left - 1 : 31);
        const uint32_t signs = inversions >> period;
        return code ^ (-(signs & 1) & ~in_next_period) ^ (-(signs >> 1 & 1) & in_next_period);
    }
};

//! Where a run's window begins.
struct code_phase {
    uint32_t chip;
    uint32_t cell;
    int32_t weight; //!< Of the next cell's row, in 2^-15.
};

//! One signal of one satellite during one segment. Polynomials are in the segment's run index.
struct channel {
    // NOLINTBEGIN(modernize-avoid-c-arrays)
    uint64_t carrier[3]; //!< At a run's centre, in 2^-64 cycles.
    int64_t code[3];     //!< In 2^-40 chips.
    // NOLINTEND(modernize-avoid-c-arrays)
    uint32_t carrier_step; //!< From sample to sample within a run, in 2^-32 cycles.
    table_shape table;
    uint32_t first_track;
    uint16_t real_tracks; //!< The imaginary ones follow.
    uint16_t imaginary_tracks;

    //! At the run's first sample, in 2^-32 cycles.
    GPUWAVE_SHARED uint32_t carrier_at(uint32_t run) const
    {
        const auto centre =
            uint32_t((carrier[0] + run * (carrier[1] + run * carrier[2])) >> 32);
        return centre - uint32_t(int64_t{int32_t(carrier_step)} * (run_samples - 1) / 2);
    }

    GPUWAVE_SHARED int64_t fixed_code_at(uint32_t run) const
    {
        return code[0] + run * (code[1] + ((run * code[2]) >> code_curve_bits));
    }

    GPUWAVE_SHARED code_phase code_at(uint32_t run) const
    {
        const int64_t phase = fixed_code_at(run);
        const uint64_t cell =
            uint64_t{uint32_t(phase >> (code_fraction_bits - 32))} * table.cells;
        return {uint32_t(phase >> code_fraction_bits), uint32_t(cell >> 32),
                int32_t(uint32_t(cell) >> 17)};
    }
};

//! From 2^-32 cycles to radians within +-pi.
GPUWAVE_SHARED float radians_of(uint32_t phase)
{
    return float(int32_t(phase)) * float(M_PI * 0x1p-31);
}

//! What Box and Muller's method turns into one sample of noise.
struct noise_draw {
    GPUWAVE_SHARED noise_draw(uint64_t seed, uint64_t sample)
    {
        const auto words = random_words(seed, random_stream::noise, sample);
        uniform = (float(int32_t(words.v[0] >> 1)) + 0.5F) * 0x1p-31F;
        angle = radians_of(words.v[1]);
    }

    float uniform;
    float angle;
};

//! What stays the same throughout a stream.
struct synthesis_tables {
    std::vector<table_row> rows;
    std::vector<uint32_t> codes;
    uint64_t segment_samples;
    float noise_rms;
    uint64_t seed;
};

//! Consecutive segments.
struct plan {
    uint64_t first_segment = 0;
    std::vector<uint32_t> first_channels; //!< Of each segment, and of the one after the last.
    std::vector<channel> channels;
    std::vector<track> tracks;
};

} // namespace gr::gpuwave::gnss
