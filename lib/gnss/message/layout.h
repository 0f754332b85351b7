// SPDX-License-Identifier: GPL-3.0-or-later
// Bit layouts as tables, and the one packer that reads them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave::gnss {

//! One bit an element, in the order of sending.
using bits = std::vector<uint8_t>;

enum class coding {
    natural,
    twos_complement,
    cyclic,    //!< Angles and counters, which wrap and so always fit.
    magnitude, //!< After a sign bit.
};

//! Sends (value - offset) / scale.
template <typename Values>
struct field {
    const char* name;
    double Values::*value;
    gnss::coding coding;
    int width;
    double scale = 1;
    double offset = 0;

    double steps(const Values& values) const
    {
        return std::round((values.*value - offset) / scale);
    }

    // Two turns either way admit every convention for an angle.
    double highest() const
    {
        return std::ldexp(coding == coding::cyclic    ? 2
                          : coding == coding::natural ? 1
                                                      : 0.5,
                          width) -
               1;
    }
    double lowest() const
    {
        return coding == coding::natural ? 0
                                         : -highest() - (coding == coding::magnitude ? 0 : 1);
    }
};

//! Fields that follow one another.
template <typename Values>
using layout = std::vector<field<Values>>;

//! Appends to a page, the top bit of each number first.
class page_writer
{
public:
    page_writer& put(int width, int64_t value)
    {
        for (int bit = width - 1; bit >= 0; --bit) {
            d_bits.push_back(value >> bit & 1);
        }
        return *this;
    }

    //! A value that does not fit is saturated.
    template <typename Values, typename Derived>
    page_writer& put(const field<Values>& field, const Derived& values)
    {
        const int64_t steps = std::llround(
            field.coding == coding::cyclic
                ? field.steps(values)
                : std::clamp(field.steps(values), field.lowest(), field.highest()));
        return field.coding == coding::magnitude
                   ? put(1, steps < 0 ? 1 : 0).put(field.width - 1, std::abs(steps))
                   : put(field.width, steps);
    }

    template <typename Values, typename Derived>
    page_writer& put(const layout<Values>& fields, const Derived& values)
    {
        for (const field<Values>& field : fields) {
            put(field, values);
        }
        return *this;
    }

    //! Up to `count` bits from `first` on, which counts from 0.
    page_writer& put(const bits& more, size_t first = 0, size_t count = SIZE_MAX)
    {
        d_bits.insert(d_bits.end(), more.begin() + long(first),
                      more.begin() + long(first + std::min(count, more.size() - first)));
        return *this;
    }

    page_writer& zeros(size_t count) { return fill_to(d_bits.size() + count); }

    //! With zeros, or with ones and zeros in turn.
    page_writer& fill_to(size_t size, bool alternates = false)
    {
        for (size_t i = 0; d_bits.size() < size; ++i) {
            d_bits.push_back(alternates && i % 2 == 0 ? 1 : 0);
        }
        return *this;
    }

    const bits& page() const { return d_bits; }

private:
    bits d_bits;
};

//! Leaves the values that a receiver would decode.
template <typename Values>
void round_to(const layout<Values>& layout, Values& values)
{
    for (const field<Values>& field : layout) {
        values.*field.value = field.steps(values) * field.scale + field.offset;
    }
}

//! Names the first value that its field cannot hold.
template <typename Values>
std::optional<std::string> first_misfit(const layout<Values>& layout, const Values& values)
{
    for (const field<Values>& field : layout) {
        if (!(field.steps(values) >= field.lowest() &&
              field.steps(values) <= field.highest())) {
            return fmt::format("{} is {:g}, but the message holds only {:g} to {:g}",
                               field.name, values.*field.value,
                               field.lowest() * field.scale + field.offset,
                               field.highest() * field.scale + field.offset);
        }
    }
    return std::nullopt;
}

template <typename Values>
layout<Values> joined(std::initializer_list<layout<Values>> parts)
{
    layout<Values> all;
    for (const layout<Values>& part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

} // namespace gr::gpuwave::gnss
