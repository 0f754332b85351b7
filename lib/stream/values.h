// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/portable.h"

#include <cstring>
#include <type_traits>

namespace gr::gpuwave::stream {

//! As gr_complex lies in memory, with arithmetic that has no branches for infinities.
struct alignas(8) complex_value {
    float real;
    float imaginary;
};

GPUWAVE_SHARED complex_value operator+(complex_value a, complex_value b)
{
    return {a.real + b.real, a.imaginary + b.imaginary};
}
GPUWAVE_SHARED complex_value operator*(complex_value a, float b)
{
    return {a.real * b, a.imaginary * b};
}
GPUWAVE_SHARED complex_value operator*(complex_value a, complex_value b)
{
    return {a.real * b.real - a.imaginary * b.imaginary,
            a.real * b.imaginary + a.imaginary * b.real};
}
GPUWAVE_SHARED complex_value conjugate(complex_value a) { return {a.real, -a.imaginary}; }
GPUWAVE_SHARED float power_of(complex_value a)
{
    return a.real * a.real + a.imaginary * a.imaginary;
}

GPUWAVE_SHARED complex_value as_complex(complex_value a) { return a; }
GPUWAVE_SHARED complex_value as_complex(float a) { return {a, 0}; }

template <typename T>
constexpr int floats_in = std::is_same_v<T, float> ? 1 : 2;

//! Sorts as the values do, or against them. NaN comes last either way, and the zeros are equal.
GPUWAVE_SHARED uint32_t order_key(float value, bool descending)
{
    uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const uint32_t size = bits & 0x7fffffff;
    const uint32_t negated = 0 - ((bits >> 31) ^ uint32_t(descending));
    const uint32_t key = 0x80000000 + ((size ^ negated) - negated);
    return size > 0x7f800000 ? UINT32_MAX : key;
}

} // namespace gr::gpuwave::stream
