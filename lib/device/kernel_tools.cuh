// SPDX-License-Identifier: GPL-3.0-or-later
// Small pieces that several CUDA back ends use.
#pragma once

#include "device/cuda_context.h"
#include "device/portable.h"

#include <cuda_runtime.h>

namespace gr::gpuwave::device {

constexpr unsigned warp_lanes = 32;
constexpr unsigned whole_warp = 0xffffffff;

template <typename... Parameters, typename... Arguments>
void launch(const cuda_context& gpu,
            void (*kernel)(Parameters...),
            size_t blocks,
            unsigned threads,
            size_t shared_bytes,
            const Arguments&... arguments)
{
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(unsigned(blocks));
    config.blockDim = dim3(threads);
    config.dynamicSmemBytes = shared_bytes;
    config.stream = gpu.stream();
    check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

__device__ inline size_t global_thread()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

//! Divides numbers below 2^31 by multiplying.
struct divider {
    explicit divider(unsigned divisor = 1)
        : divisor(divisor), reciprocal((uint64_t{1} << 63) / divisor + 1)
    {}
    __device__ unsigned quotient(unsigned value) const
    {
        return unsigned(__umul64hi(2 * value, reciprocal));
    }

    unsigned divisor;
    uint64_t reciprocal;
};

//! Every lane gets the result.
template <typename T, typename Combine>
__device__ T warp_reduce(T value, Combine combine)
{
    for (unsigned distance = warp_lanes / 2; distance > 0; distance /= 2) {
        value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    return value;
}

template <typename T>
__device__ T warp_sum(T value)
{
    return warp_reduce(value, [](T a, T b) { return a + b; });
}

//! Between memory's byte order and a word with the stream's first bit on top.
__device__ inline uint32_t swap_bytes(uint32_t word) { return __byte_perm(word, 0, 0x0123); }

GPUWAVE_SHARED size_t misalignment(const void* address, size_t alignment)
{
    return reinterpret_cast<uintptr_t>(address) % alignment;
}

} // namespace gr::gpuwave::device
