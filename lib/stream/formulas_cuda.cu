// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/kernel_tools.cuh"
#include "device/noise.cuh"
#include "stream/cuda_backend.h"

namespace gr::gpuwave::stream {

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned thread_elements = 8;

template <typename Formula>
__device__ auto element(const Formula& formula, size_t row, size_t column)
{
    return formula(row, column);
}

template <typename T>
__device__ complex_value element(const rotated<T>& formula, size_t row, size_t column)
{
    const auto own = formula.piece_of(row);
    const float2 turn = phasor(radians_of(uint32_t((own.phase + column * own.step) >> 32)));
    return complex_value{turn.x, turn.y} * formula.in[own.first + column];
}

__device__ complex_value element(const noisy<complex_value>& formula, size_t /*row*/, size_t i)
{
    const float2 noise = gaussian(formula.noise, formula.first_sample + i);
    return formula.in[i] + complex_value{noise.x, noise.y};
}

__device__ float element(const noisy<float>& formula, size_t /*row*/, size_t i)
{
    const float2 noise = gaussian(formula.noise, (formula.first_sample + i) / 2);
    return formula.in[i] + ((formula.first_sample + i) % 2 == 0 ? noise.x : noise.y);
}

//! All of a thread's loads come before its stores, so that they are in flight together.
template <typename Formula>
__global__ void __launch_bounds__(block_threads) fill_table(const Formula formula,
                                                            device::divider columns,
                                                            unsigned count,
                                                            element_of<Formula>* out)
{
    const unsigned first = blockIdx.x * block_threads * thread_elements + threadIdx.x;
    element_of<Formula> values[thread_elements];
#pragma unroll
    for (unsigned i = 0; i < thread_elements; ++i) {
        const unsigned index = min(first + i * block_threads, count - 1);
        const unsigned row = columns.divisor == count ? 0 : columns.quotient(index);
        values[i] = element(formula, row, index - row * columns.divisor);
    }
#pragma unroll
    for (unsigned i = 0; i < thread_elements; ++i) {
        if (first + i * block_threads < count) {
            out[first + i * block_threads] = values[i];
        }
    }
}

} // namespace

void cuda_backend::tabulate(const formula& formula, size_t rows, size_t columns, void* out)
{
    if (rows * columns == 0) {
        return;
    }
    std::visit(
        [&](const auto& own) {
            using type = std::decay_t<decltype(own)>;
            device::launch(*d_gpu, fill_table<type>,
                           divide_up(rows * columns, block_threads * thread_elements),
                           block_threads, 0, own, device::divider(columns),
                           unsigned(rows * columns), static_cast<element_of<type>*>(out));
        },
        formula);
}

std::shared_ptr<backend> make_cuda_backend(const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_shared<cuda_backend>(device::as_cuda(gpu));
}

} // namespace gr::gpuwave::stream
