// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/tile.cuh"

namespace gr::gpuwave::gnss {

namespace {

constexpr int thread_positions = 8;
//! Those of a block at the least factor.
constexpr int most_positions = block_threads / 2 * thread_positions;

__host__ __device__ unsigned block_positions(const mixed_stream& stream)
{
    return block_threads / stream.sharp_factor * thread_positions;
}
__host__ __device__ unsigned sharp_blocks(const mixed_stream& stream)
{
    return stream.sharp_factor > 1 ? divide_up(stream.positions, block_positions(stream)) : 0;
}

//! A thread makes one phase of eight positions, so that each tap and each input is read once
//! for many products.
__global__ void __launch_bounds__(block_threads)
    raise_sharply(const __grid_constant__ mixing job,
                  const float* __restrict__ taps,
                  float2* scratch)
{
    unsigned block = blockIdx.x;
    int index = 0;
    for (; block >= sharp_blocks(job.streams[index]); ++index) {
        block -= sharp_blocks(job.streams[index]);
    }
    const mixed_stream& stream = job.streams[index];
    const unsigned first = block * block_positions(stream);
    const unsigned positions = min(block_positions(stream), stream.positions - first);

    const auto padded = [](unsigned i) { return i + i / thread_positions; };
    __shared__ float2
        inputs[(most_positions + sharp_taps) / thread_positions * (thread_positions + 1)];
    for (unsigned i = threadIdx.x; i < positions + sharp_taps - 1; i += block_threads) {
        inputs[padded(i)] = scratch[stream.in_offset + first + i];
    }
    __syncthreads();
    const unsigned factor = stream.sharp_factor;
    const unsigned own = threadIdx.x / factor * thread_positions;
    if (own >= positions) {
        return;
    }

    const float2* const window = inputs + padded(own);
    const float* tap = taps + stream.first_tap + threadIdx.x % factor;
    float2 sums[thread_positions] = {};
#pragma unroll
    for (int k = 0; k < sharp_taps; ++k, tap += factor) {
#pragma unroll
        for (int i = 0; i < thread_positions; ++i) {
            const float2 value = window[padded(i + k)];
            sums[i] = {sums[i].x + *tap * value.x, sums[i].y + *tap * value.y};
        }
    }
#pragma unroll
    for (int i = 0; i < thread_positions; ++i) {
        scratch[stream.middle_offset + (first + own + i) * factor + threadIdx.x % factor] =
            sums[i];
    }
}

template <bool HasGentleStage>
__device__ void add_stream(const mixing& job,
                           const mixed_stream& stream,
                           const float2* scratch,
                           uint32_t done,
                           float2 (&sum)[thread_samples])
{
    constexpr int factor = HasGentleStage ? gentle_factor : 1;
    const float2* const window = scratch + stream.read_offset + done / factor;
    oscillator shift(uint32_t((job.first_run_sample() + done) * stream.phase_step >> 32),
                     uint32_t(stream.phase_step >> 32), 1);
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        // Phase 0 of the gentle filter passes its input on.
        float2 value = window[i / factor + (HasGentleStage ? gentle_taps / 2 - 1 : 0)];
        if (i % factor != 0) {
            value = {};
#pragma unroll
            for (int k = 0; k < gentle_taps; ++k) {
                const float weight = job.gentle_weights[k * factor + i % factor];
                value = {value.x + weight * window[i / factor + k].x,
                         value.y + weight * window[i / factor + k].y};
            }
        }
        const float2 turn = shift.take();
        sum[i] = {sum[i].x + value.x * turn.x - value.y * turn.y,
                  sum[i].y + value.x * turn.y + value.y * turn.x};
    }
}

__global__ void __launch_bounds__(block_threads) mix_streams(const __grid_constant__ mixing job,
                                                             const float2* __restrict__ scratch,
                                                             float* __restrict__ out)
{
    const auto done = uint32_t(device::global_thread() * thread_samples);
    float2 sum[thread_samples] = {};
    if (done < job.runs() * run_samples) {
        draw_noise(job.noise, job.first_run_sample() + done, sum);
        for (int i = 0; i < job.stream_count; ++i) {
            if (job.streams[i].has_gentle_stage) {
                add_stream<true>(job, job.streams[i], scratch, done, sum);
            } else {
                add_stream<false>(job, job.streams[i], scratch, done, sum);
            }
        }
    }
    store_samples(sum, done - uint32_t(job.first_sample - job.first_run_sample()), job.samples,
                  [&](uint32_t at, float2 value) {
                      if (job.is_real) {
                          out[at] = value.x;
                      } else {
                          reinterpret_cast<float2*>(out)[at] = value;
                      }
                  });
}

} // namespace

void launch_mixing(const device::cuda_context& gpu,
                   const mixing& job,
                   const float* taps,
                   float2* scratch,
                   float* out)
{
    size_t blocks = 0;
    for (int i = 0; i < job.stream_count; ++i) {
        blocks += sharp_blocks(job.streams[i]);
    }
    device::launch(gpu, raise_sharply, blocks, block_threads, 0, job, taps, scratch);
    device::launch(gpu, mix_streams, divide_up(job.runs() * run_threads, block_threads),
                   block_threads, 0, job, scratch, out);
}

} // namespace gr::gpuwave::gnss
