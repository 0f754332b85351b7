// SPDX-License-Identifier: GPL-3.0-or-later
/*
 * What the planner hands to a back end, and the arithmetic that both back ends share.
 *
 * Samples are made in runs of 32. The band-limited waveform of a run depends only on the chips
 * in a window around it and on the code phase within a chip. A table holds it for every pattern
 * of a small group of chips at closely spaced phases, so a run is the sum of one row for each
 * group, interpolated between two phases. That is a few contiguous loads, whatever a chip looks
 * like.
 */
#pragma once

#include "device/noise.h"

#include <cmath>
#include <cstdint>
#include <vector>

namespace gr::gpuwave::gnss {

constexpr int run_samples = 32;
constexpr double run_centre = (run_samples - 1) / 2.0;
//! What a back end works on at once. A segment is a whole number of them.
constexpr int tile_log2 = 11;
constexpr int tile_samples = 1 << tile_log2;
//! A channel's limits. One track is within them at any rate that holds half of its signal's
//! power.
constexpr int most_lookups = 32;
constexpr int most_words = 6;
constexpr int code_fraction_bits = 40;
constexpr int code_curve_bits = 20; //!< Further fraction bits of the quadratic term.
constexpr int weight_bits = 15;
constexpr uint32_t no_table = UINT32_MAX;

struct alignas(64) table_row {
    int16_t samples[run_samples]; // NOLINT(modernize-avoid-c-arrays): also device code
};

//! The arrangement of a table: by group, then by pattern, then by phase.
struct table_shape {
    uint32_t cells; //!< Steps of phase in a chip. A pattern has one row more.
    uint8_t groups;
    uint8_t group_bits;
    uint8_t word_groups; //!< As many as 32 bits hold.
    uint8_t chip_bits;   //!< More than one if a chip's shape follows from several sequences.

    GPUWAVE_SHARED uint32_t words() const { return divide_up(groups, word_groups); }

    //! The row at cell 0. `bits` begin with the group's own.
    GPUWAVE_SHARED uint32_t row_of(uint32_t group, uint32_t bits) const
    {
        return (group << group_bits | (bits & ((1U << group_bits) - 1))) * (cells + 1);
    }
};

//! A waveform of a signal during one segment.
struct alignas(16) track {
    uint32_t real_rows; //!< Either may be no_table.
    uint32_t imaginary_rows;
    uint32_t
        first_code_word; //!< Bits are packed from the low one up, and repeat past their end.
    uint32_t code_bits;
    uint64_t length_reciprocal; //!< 2^44 / code_bits, rounded up.
    uint32_t first_bit;         //!< The place in the code of the channel's chip 0.
    uint32_t inversions;        //!< A chip's bits for each code period from there.

    GPUWAVE_SHARED static uint64_t reciprocal_of(uint32_t length)
    {
        return divide_up(uint64_t{1} << 44, length);
    }

    //! The modulated bits of word `word` of the window that begins at the channel's chip
    //! `chip`.
    GPUWAVE_SHARED uint32_t bits(const uint32_t* codes,
                                 const table_shape& table,
                                 uint32_t chip,
                                 uint32_t word) const
    {
        const uint32_t unwrapped =
            first_bit + chip * table.chip_bits + word * table.word_groups * table.group_bits;
        const auto period = uint32_t((unwrapped * length_reciprocal) >> 44);
        const uint32_t place = unwrapped - period * code_bits;
        const auto index = int32_t(first_code_word + place / 32);
        const uint32_t code = codes[index] >> (place % 32) | codes[index + 1]
                                                                 << 1 << (31 - place % 32);
        const uint32_t left = code_bits - place;
        const uint32_t in_next_period = ~1U << (left < 32 ? left - 1 : 31);
        const uint32_t signs = inversions >> (period * table.chip_bits);
        const uint32_t mask = (1U << table.chip_bits) - 1;
        const uint32_t repeater = table.chip_bits == 1 ? ~0U : 0x11111111;
        return code ^ ((signs & mask) * repeater & ~in_next_period) ^
               ((signs >> table.chip_bits & mask) * repeater & in_next_period);
    }
};

//! Where a run's window begins.
struct code_phase {
    uint32_t chip;
    uint32_t cell; //!< With `weight_bits` more below it, for the weight of the next cell's row.
};

//! Tracks with one code phase and one carrier, during one segment. Polynomials are in the
//! segment's run index.
struct alignas(16) channel {
    table_shape table;
    uint32_t first_track;
    uint32_t tracks;
    float real_scale;
    float imaginary_scale; //!< 0 if no track has that part.
    uint32_t carrier_step; //!< From sample to sample within a run, in 2^-32 cycles.
    // NOLINTBEGIN(modernize-avoid-c-arrays)
    uint64_t carrier[3]; //!< At a run's centre, in 2^-64 cycles.
    int64_t code[3];     //!< In 2^-40 chips.
    // NOLINTEND(modernize-avoid-c-arrays)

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
        return {
            uint32_t(phase >> code_fraction_bits),
            uint32_t((uint64_t{uint32_t(phase >> (code_fraction_bits - 32))} * table.cells) >>
                     (32 - weight_bits))};
    }
};

//! What stays the same throughout a band's stream.
struct synthesis_tables {
    std::vector<table_row> rows;
    std::vector<uint32_t> codes;
};

//! Consecutive samples of one stream, under one set of levels. They count from the scenario's
//! start.
struct stretch {
    int64_t first_sample;
    uint32_t samples;
    uint32_t out_offset;  //!< In samples.
    uint32_t first_bound; //!< That of the first sample's segment.
    int segment_log2;
    uint32_t tiles_before; //!< In the plan.

    GPUWAVE_SHARED int64_t tile_at(uint32_t index) const
    {
        return ((first_sample >> tile_log2) + index) * tile_samples;
    }
    GPUWAVE_SHARED uint32_t tiles() const
    {
        return divide_up(uint32_t(first_sample - tile_at(0)) + samples, tile_samples);
    }
    GPUWAVE_SHARED uint32_t bound_of(int64_t sample) const
    {
        return first_bound +
               uint32_t((sample >> segment_log2) - (first_sample >> segment_log2));
    }
    GPUWAVE_SHARED uint32_t run_of(int64_t sample) const
    {
        return uint32_t(sample & ((int64_t{1} << segment_log2) - 1)) / run_samples;
    }
};

struct plan {
    std::vector<stretch> stretches;
    std::vector<uint32_t> bounds{
        0}; //!< The first channel of each segment, and of the one after the last.
    std::vector<channel> channels;
    std::vector<track> tracks;
    noise_setup noise;
};

} // namespace gr::gpuwave::gnss
