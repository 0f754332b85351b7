// SPDX-License-Identifier: GPL-3.0-or-later
// The limits of NR settings, and the words for refusing one.
#pragma once

#include "device/arguments.h"

namespace gr::gpuwave::ldpc {

// Above the 1.6 and 1.9 million of a slot of 275 resource blocks with four layers of 1024-QAM.
constexpr int largest_tb_size = 1 << 21;
constexpr int most_coded_bits = 1 << 22;

inline void require_modulation_order(int order)
{
    if (order < 1 || order > 10 || (order > 1 && order % 2 != 0)) {
        throw std::invalid_argument(fmt::format(
            "modulation_order is {}, but must be 1, 2, 4, 6, 8 or 10 bits a symbol", order));
    }
}

inline void require_multiple(const char* name, int value, const char* unit_name, int unit)
{
    if (const int below = value - value % unit; below != value) {
        throw std::invalid_argument(fmt::format(
            "{} is {}, but must be a multiple of {}, {}: the nearest are {} and {}", name,
            value, unit_name, unit, below > 0 ? below : unit, std::max(below, unit) + unit));
    }
}

} // namespace gr::gpuwave::ldpc
