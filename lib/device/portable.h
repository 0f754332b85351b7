// SPDX-License-Identifier: GPL-3.0-or-later
// What code shared by the CPU and CUDA back ends needs in order to compile as both.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define GPUWAVE_SHARED __host__ __device__ __forceinline__
#else
// Forced, so that the body is compiled for the instruction set of the loop that calls it.
#define GPUWAVE_SHARED inline __attribute__((always_inline))
#endif

namespace gr::gpuwave {

template <typename T, typename U>
GPUWAVE_SHARED constexpr T divide_up(T value, U divisor)
{
    return (value + divisor - 1) / divisor;
}

template <typename T, typename U>
GPUWAVE_SHARED constexpr T round_up(T value, U multiple)
{
    return divide_up(value, multiple) * multiple;
}

} // namespace gr::gpuwave
