// SPDX-License-Identifier: GPL-3.0-or-later
// What happens to one value. Both back ends compile this with no fused multiply-add, so their
// results are equal to the bit.
#pragma once

#include "device/portable.h"
#include "device/random.h"
#include "quantize/format.h"

#include <cmath>
#include <cstring>

namespace gr::gpuwave::quantize {

//! A format's range, in steps.
struct limits {
    float steps_per_unit;  //!< At a gain of 1.
    float levels_per_unit; //!< The stored level that stands for 1.
    float lowest_code;
    float highest_code;
    float clips_below;
    float clips_from;

    explicit limits(const format& format)
    {
        lowest_code = -std::ldexp(1.0F, format.bits - 1);
        highest_code = -lowest_code - 1;
        // The lowest code is even and the highest odd, which settles where ties fall.
        steps_per_unit = levels_per_unit = highest_code;
        clips_below = lowest_code - 0.5F;
        clips_from = highest_code + 0.5F;
        if (format.bits == 2) {
            steps_per_unit = 2;
            levels_per_unit = 4;
            clips_below = lowest_code;
            clips_from = highest_code + 1;
        } else if (format.bits == 1) {
            steps_per_unit = levels_per_unit = 1;
            clips_below = clips_from = NAN;
        }
    }

    GPUWAVE_SHARED bool clips(float steps) const
    {
        return (steps < clips_below) | (steps >= clips_from);
    }
};

//! How values are stored, as compile-time facts.
template <layout Layout, bool Midrise>
struct coding {
    static constexpr int field_bits = field_bits_of(Layout);
    static constexpr int fields_per_byte = field_bits < 8 ? 8 / field_bits : 1;
    static constexpr uint32_t field_mask = (1U << field_bits) - 1;
    static constexpr bool high_first =
        Layout == layout::pairs_high_first || Layout == layout::signs;

    GPUWAVE_SHARED static uint32_t field(float steps, const limits& limits)
    {
        float held = steps == steps ? steps : 0.0F; // NOLINT(misc-redundant-expression): NaN
        held = held < limits.lowest_code ? limits.lowest_code : held;
        held = held > limits.highest_code ? limits.highest_code : held;
        const int code = int(Midrise ? floorf(held) : rintf(held));
        if constexpr (Layout == layout::signs) {
            return code + 1;
        }
        return uint32_t(Midrise && field_bits >= 8 ? 2 * code + 1 : code) & field_mask;
    }

    //! Where the field of value `index` starts, in bytes read as one little-endian number.
    GPUWAVE_SHARED static constexpr unsigned position(unsigned index)
    {
        return high_first ? (index * field_bits) ^ (8 - field_bits) : index * field_bits;
    }

    //! The level in the low bits of `field`.
    GPUWAVE_SHARED static int level(uint32_t field)
    {
        if constexpr (Layout == layout::signs) {
            return 2 * int(field & 1) - 1;
        }
        const int code = int32_t(field << (32 - field_bits)) >> (32 - field_bits);
        return field_bits == 2 ? 2 * code + 1 : code;
    }

    GPUWAVE_SHARED static int level_at(const uint8_t* data, size_t index)
    {
        if constexpr (field_bits == 16) {
            return reinterpret_cast<const int16_t*>(data)[index];
        }
        return level(data[index / fields_per_byte] >> position(index % fields_per_byte));
    }
};

//! Calls `use` with the format's coding.
template <typename Use>
auto with_coding(const format& format, const Use& use)
{
    const bool midrise = format.is_midrise();
    switch (format.layout) {
    case layout::int16:
        return midrise ? use(coding<layout::int16, true>())
                       : use(coding<layout::int16, false>());
    case layout::int8:
        return midrise ? use(coding<layout::int8, true>()) : use(coding<layout::int8, false>());
    case layout::nibbles:
        return use(coding<layout::nibbles, false>());
    case layout::pairs_low_first:
        return use(coding<layout::pairs_low_first, true>());
    case layout::pairs_high_first:
        return use(coding<layout::pairs_high_first, true>());
    default:
        return use(coding<layout::signs, true>());
    }
}

//! Triangular dither within +-1 step for the stream's values 2 * `pair` and the next.
GPUWAVE_SHARED void dither_of(uint64_t seed, uint64_t pair, float* steps)
{
    const auto words = random_words(seed, random_stream::dither, pair);
    for (int i = 0; i < 2; ++i) {
        steps[i] = float(int(words.v[i] & 0xffff) - int(words.v[i] >> 16)) / 65536;
    }
}

/*!
 * The AGC. A window's values are scaled by a power of two, rounded, and their squares summed as
 * integers, so the order of the sum is free and any input level works.
 */
namespace agc {

constexpr size_t window_samples = 4096;
constexpr uint64_t averaged_windows = 64;
constexpr size_t most_windows_at_once = 16384;
//! Energies are kept by window number modulo this.
constexpr size_t kept_windows = 2 * most_windows_at_once;

//! Infinity and NaN count as zero.
GPUWAVE_SHARED uint32_t exponent_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t exponent = (bits >> 23) & 0xff;
    return exponent == 0xff ? 0 : exponent;
}

//! The power of two that brings values of this biased exponent under 2^15.
GPUWAVE_SHARED float normaliser(uint32_t exponent)
{
    return ldexpf(1.0F, 141 - int(exponent < 16 ? 16 : exponent));
}

GPUWAVE_SHARED uint32_t square_of(float value, float normaliser)
{
    const float scaled = value * normaliser;
    const int whole = int(rintf(fabsf(scaled) <= 32768 ? scaled : 0.0F));
    return uint32_t(whole * whole);
}

GPUWAVE_SHARED double energy_of(uint64_t squares, float normaliser)
{
    return double(squares) / (double(normaliser) * double(normaliser));
}

//! The gain that brings `window`, which has `own_values` of the usual `values`, to `rms`.
GPUWAVE_SHARED float
gain_of(const double* energies, uint64_t window, size_t values, size_t own_values, double rms)
{
    const uint64_t earlier = window < averaged_windows ? window : averaged_windows - 1;
    double energy = 0;
    for (uint64_t k = window - earlier; k <= window; ++k) {
        energy += energies[k % kept_windows];
    }
    // The onset of a burst would clip while the average caught up. Steady noise stays well
    // under this bound.
    const double onset_power = 0.8 * energies[window % kept_windows] / double(values);
    const double power = fmax(energy / double(earlier * values + own_values), onset_power);
    return power > 0 ? float(rms / sqrt(power)) : 1.0F;
}

} // namespace agc
} // namespace gr::gpuwave::quantize
