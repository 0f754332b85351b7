// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/kernel_tools.cuh"
#include "stream/cuda_backend.h"

namespace gr::gpuwave::stream {

namespace {

constexpr int block_threads = 256;
constexpr int thread_positions = filter_steps;
constexpr int most_staged_steps = 2048;

//! Spreads the banks of threads that are eight positions apart.
__host__ __device__ constexpr int padded(int i) { return i + i / thread_positions; }

//! A block's threads are some phases of some groups of positions.
struct block_shape {
    int phases;
    int groups;
};

//! Each input and each tap is read once for eight products.
template <typename T, typename Tap, typename Input>
__device__ void add_phase(const filtering<T, Tap>& job,
                          int phase,
                          const Input& input,
                          T (&sums)[thread_positions])
{
    T window[2 * thread_positions];
#pragma unroll
    for (int i = 0; i < thread_positions; ++i) {
        window[i] = input(i);
    }
    for (int done = 0; done < job.steps; done += filter_steps) {
#pragma unroll
        for (int i = 0; i < thread_positions; ++i) {
            window[thread_positions + i] = window[i];
            window[i] = input(i - thread_positions - done);
        }
#pragma unroll
        for (int p = 0; p < filter_steps; ++p) {
            const Tap tap = job.taps[(done + p) * job.phases + phase];
#pragma unroll
            for (int i = 0; i < thread_positions; ++i) {
                sums[i] = sums[i] + window[thread_positions + i - p] * tap;
            }
        }
    }
}

/*!
 * A thread makes one phase of eight positions. When decimating, neighbouring phases read
 * neighbouring samples, straight from memory; otherwise the block's samples are staged. The
 * sums then meet in shared memory, to be added up or interleaved.
 */
template <typename T, typename Tap>
__global__ void __launch_bounds__(block_threads)
    filter_positions(const filtering<T, Tap> job, const block_shape shape)
{
    __shared__ T room[padded(block_threads * thread_positions + most_staged_steps)];
    const int thread = int(threadIdx.x);
    const int rounds = divide_up(job.phases, shape.phases);
    const int first = int(job.interpolates ? blockIdx.x / rounds : blockIdx.x) * shape.groups *
                      thread_positions;
    const int first_phase = job.interpolates ? int(blockIdx.x % rounds) * shape.phases : 0;
    const int positions = min(shape.groups * thread_positions, job.positions - first);
    const int own = thread / shape.phases * thread_positions;
    const int stride = job.interpolates ? 1 : job.phases;

    const bool is_staged = stride == 1 && job.steps <= most_staged_steps;
    if (is_staged) {
#pragma unroll 4
        for (int i = thread; i < job.steps + round_up(positions, thread_positions);
             i += block_threads) {
            room[padded(i)] = job.in[first - job.steps + i];
        }
        __syncthreads();
    }
    const bool is_inside =
        (first - job.steps - 1) * stride >= 0 &&
        (first + round_up(positions, thread_positions)) * stride <= job.in.count;
    T sums[thread_positions] = {};
    const int end_phase =
        job.interpolates ? min(first_phase + shape.phases, job.phases) : job.phases;
    for (int phase = first_phase + thread % shape.phases; own < positions && phase < end_phase;
         phase += shape.phases) {
        const int origin = (first + own) * stride - (job.interpolates ? 0 : phase);
        if (is_staged) {
            add_phase(
                job, phase, [&](int i) { return room[padded(job.steps + own + i)]; }, sums);
        } else if (is_inside) {
            add_phase(
                job, phase, [&](int i) { return job.in.in[origin + i * stride]; }, sums);
        } else {
            add_phase(
                job, phase, [&](int i) { return job.in[origin + i * stride]; }, sums);
        }
    }

    __syncthreads();
    if (own < positions) {
#pragma unroll
        for (int i = 0; i < thread_positions; ++i) {
            room[padded((own + i) * shape.phases + thread % shape.phases)] = sums[i];
        }
    }
    __syncthreads();
    if (job.interpolates) {
        for (int i = thread; i < positions * shape.phases; i += block_threads) {
            if (rounds == 1) {
                job.out[first * job.phases + i] = room[padded(i)];
            } else if (first_phase + i % shape.phases < job.phases) {
                job.out[(first + i / shape.phases) * job.phases + first_phase +
                        i % shape.phases] = room[padded(i)];
            }
        }
        return;
    }
    for (int i = thread; i < positions; i += block_threads) {
        T sum{};
        for (int phase = 0; phase < shape.phases; ++phase) {
            sum = sum + room[padded(i * shape.phases + phase)];
        }
        job.out[first + i] = sum;
    }
}

template <typename T, typename Tap>
void launch_filter(const device::cuda_context& gpu, const filtering<T, Tap>& job)
{
    const int phases = std::min(job.phases, job.interpolates ? block_threads : 32);
    const block_shape shape{phases, block_threads / phases};
    const size_t blocks = size_t(divide_up(job.positions, shape.groups * thread_positions)) *
                          (job.interpolates ? divide_up(job.phases, phases) : 1);
    device::launch(gpu, filter_positions<T, Tap>, blocks, block_threads, 0, job, shape);
}

} // namespace

void cuda_backend::filter(const any_filtering& job)
{
    std::visit([&](const auto& own) { launch_filter(*d_gpu, own); }, job);
}

} // namespace gr::gpuwave::stream
