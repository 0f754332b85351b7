// SPDX-License-Identifier: GPL-3.0-or-later
// Bit layouts as tables, and the one packer that reads them.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave::gnss {

//! One bit an element, in the order of sending.
using bits = std::vector<uint8_t>;

//! Counted from 1, as the interface documents do.
struct bit_range {
    int first = 1;
    int count = 0;
};

enum class coding {
    natural,
    twos_complement,
    cyclic, //!< Angles and counters, which wrap and so always fit.
};

inline void put(bits& page, const bit_range& range, int64_t value)
{
    for (int i = 0; i < range.count; ++i) {
        page.at(range.first - 1 + i) = (value >> (range.count - 1 - i)) & 1;
    }
}

template <typename Values>
struct field {
    const char* name;
    double Values::*value;
    gnss::coding coding;
    double scale;
    bit_range high;
    bit_range low = {};

    double steps(const Values& values) const { return std::round(values.*value / scale); }
};

template <typename Values>
using layout = std::vector<field<Values>>;

template <typename Values>
void pack(bits& page, const layout<Values>& layout, const Values& values)
{
    for (const field<Values>& field : layout) {
        const int64_t steps = std::llround(field.steps(values));
        put(page, field.high, steps >> field.low.count);
        put(page, field.low, steps);
    }
}

//! Leaves the values that a receiver would decode.
template <typename Values>
void round_to(const layout<Values>& layout, Values& values)
{
    for (const field<Values>& field : layout) {
        values.*field.value = field.steps(values) * field.scale;
    }
}

//! Names the first value that its field cannot hold.
template <typename Values>
std::optional<std::string> first_misfit(const layout<Values>& layout, const Values& values)
{
    for (const field<Values>& field : layout) {
        const double range = std::ldexp(1, field.high.count + field.low.count);
        // Two turns either way admit every convention for an angle.
        const double lowest = field.coding == coding::natural  ? 0
                              : field.coding == coding::cyclic ? -2 * range
                                                               : -range / 2;
        const double highest = field.coding == coding::cyclic ? 2 * range : lowest + range - 1;
        if (!(field.steps(values) >= lowest && field.steps(values) <= highest)) {
            return fmt::format("{} is {:g}, but the message holds only {:g} to {:g}",
                               field.name, values.*field.value, lowest * field.scale,
                               highest * field.scale);
        }
    }
    return std::nullopt;
}

} // namespace gr::gpuwave::gnss
