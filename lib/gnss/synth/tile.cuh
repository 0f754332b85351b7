// SPDX-License-Identifier: GPL-3.0-or-later
// What the GNSS kernels share. In each, a thread keeps eight consecutive samples in registers.
#pragma once

#include "device/kernel_tools.cuh"
#include "device/noise.cuh"
#include "gnss/synth/mixing.h"

namespace gr::gpuwave::gnss {

constexpr int thread_samples = 8;
constexpr int block_threads = tile_samples / thread_samples;
constexpr int run_threads = run_samples / thread_samples;

//! A warp's own shared memory, by lane. The padding spreads the banks.
using warp_memory = float2[device::warp_lanes][thread_samples + 1];

__device__ inline warp_memory& own_warp_memory()
{
    __shared__ warp_memory all[block_threads / device::warp_lanes];
    return all[threadIdx.x / device::warp_lanes];
}

//! A carrier's values at consecutive samples, by the recurrence that takes one operation for
//! each part.
class oscillator
{
public:
    //! In 2^-32 cycles.
    __device__ oscillator(uint32_t phase, uint32_t step, float amplitude)
    {
        const float2 first = phasor(radians_of(phase));
        const float2 turn = phasor(radians_of(step));
        d_now = {amplitude * first.x, amplitude * first.y};
        d_next = {d_now.x * turn.x - d_now.y * turn.y, d_now.x * turn.y + d_now.y * turn.x};
        d_twice_cosine = 2 * turn.x;
    }

    __device__ float2 take()
    {
        const float2 taken = d_now;
        d_now = d_next;
        d_next = {d_twice_cosine * d_now.x - taken.x, d_twice_cosine * d_now.y - taken.y};
        return taken;
    }

private:
    float2 d_now;
    float2 d_next;
    float d_twice_cosine;
};

__device__ inline void
draw_noise(const noise_setup& noise, uint64_t first_sample, float2 (&sum)[thread_samples])
{
    if (noise.rms == 0) {
        return;
    }
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        sum[i] = gaussian(noise, first_sample + i);
    }
}

/*!
 * Gives `store` each sample whose index is below `count`, turned in shared memory so that a
 * warp's stores are contiguous. `own_index` is that of this thread's first, and may have
 * wrapped below 0.
 */
template <typename Store>
__device__ void store_samples(const float2 (&sum)[thread_samples],
                              uint32_t own_index,
                              uint32_t count,
                              const Store& store)
{
    warp_memory& turned = own_warp_memory();
    const unsigned lane = threadIdx.x % device::warp_lanes;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        turned[lane][i] = sum[i];
    }
    __syncwarp();
#pragma unroll
    for (unsigned turn = 0; turn < thread_samples; ++turn) {
        const unsigned i = turn * device::warp_lanes + lane;
        if (const uint32_t index = own_index - lane * thread_samples + i; index < count) {
            store(index, turned[i / thread_samples][i % thread_samples]);
        }
    }
}

void launch_mixing(const device::cuda_context& gpu,
                   const mixing& job,
                   const float* taps,
                   float2* scratch,
                   float* out);

} // namespace gr::gpuwave::gnss
