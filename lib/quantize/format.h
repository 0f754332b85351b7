// SPDX-License-Identifier: GPL-3.0-or-later
// Integer sample formats. A value is one real number: a complex sample has two, I first.
#pragma once

#include "device/engine.h"

#include <optional>
#include <string>

namespace gr::gpuwave::quantize {

enum class layout {
    int16,
    int8,
    nibbles,          //!< Two's complement, the first in the low bits.
    pairs_low_first,  //!< Two's complement c for the level 2c + 1.
    pairs_high_first, //!< The same from the top of the byte.
    signs,            //!< 1 for positive, from the top of the byte.
};

constexpr int field_bits_of(layout layout)
{
    switch (layout) {
    case layout::int16:
        return 16;
    case layout::int8:
        return 8;
    case layout::nibbles:
        return 4;
    case layout::signs:
        return 1;
    default:
        return 2;
    }
}

struct format {
    //! Throws std::invalid_argument. `sample_type` is "complex" or "float".
    format(const std::string& name,
           std::optional<int> bits,
           const std::string& sample_type = "complex");

    quantize::layout layout;
    int bits;
    int values_per_sample;

    int field_bits() const { return field_bits_of(layout); }
    //! Whether the levels lie between the thresholds' multiples, with none at zero.
    bool is_midrise() const { return bits <= 2; }

    //! From floats to this format, in the fewest samples that make whole items.
    device::frame_shape shape() const;

    //! The RMS of Gaussian values, after the gain, at which the mean square error is least.
    double best_gaussian_rms() const;
};

} // namespace gr::gpuwave::quantize
