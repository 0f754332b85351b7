// SPDX-License-Identifier: GPL-3.0-or-later
// The baseline of S1: each operation as a user of the libraries would call it.
#include "bench/direct.h"
#include "device/algorithms.cuh"
#include "device/cuda_context.h"
#include "device/cuda_gpu.h"
#include "device/noise.cuh"
#include "stream/cuda_fft.h"

namespace gr::gpuwave::bench {

namespace {

using stream::complex_value;
using size = operation_sizes;

struct twice {
    __device__ float operator()(float value) const { return 2 * value; }
};
struct sum_of {
    __device__ float operator()(float a, float b) const { return a + b; }
};
struct product_of {
    __device__ complex_value operator()(complex_value a, complex_value b) const
    {
        return a * b;
    }
};
struct power {
    __device__ float operator()(complex_value value) const { return power_of(value); }
};
struct decibels {
    __device__ float operator()(float value) const { return 10 * log10f(value); }
};
struct turned {
    __device__ complex_value operator()(complex_value value, unsigned i) const
    {
        const float2 turn = phasor(radians_of(i * 123456789));
        return value * complex_value{turn.x, turn.y};
    }
};
struct noisy {
    __device__ complex_value operator()(complex_value value, unsigned i) const
    {
        const float2 noise = gaussian({1, 0}, i);
        return value + complex_value{noise.x, noise.y};
    }
};
struct gathered {
    const complex_value* in;
    const int* indices;
    __device__ complex_value operator()(unsigned i) const
    {
        return in[i - i % size::vlen + indices[i % size::vlen]];
    }
};
struct column_sum {
    const float* in;
    __device__ float operator()(unsigned i) const
    {
        float sum = 0;
        for (size_t row = 0; row < size::across; ++row) {
            sum += in[(i / size::vlen * size::across + row) * size::vlen + i % size::vlen];
        }
        return sum;
    }
};
struct nearest {
    const complex_value* points;
    __device__ int operator()(complex_value value) const
    {
        int best = 0;
        float least = HUGE_VALF;
        for (int i = 0; i < int(size::points); ++i) {
            const float distance = power_of(value + points[i] * -1.0F);
            best = distance < least ? i : best;
            least = min(least, distance);
        }
        return best;
    }
};
struct is_high {
    __device__ bool operator()(float value) const { return value > size::threshold; }
};
struct windowed {
    const complex_value* window;
    __device__ complex_value operator()(complex_value value, unsigned i) const
    {
        return value * window[i % size::vlen];
    }
};

template <typename T, typename Make>
device::memory table_of(device::cuda_context& gpu, size_t count, const Make& make)
{
    std::vector<T> values(count);
    for (size_t i = 0; i < count; ++i) {
        values[i] = T(make(i));
    }
    return gpu.copy_of(values);
}

} // namespace

double direct_rate(const std::string& name,
                   const std::shared_ptr<device::gpu>& any,
                   const device::memory& in)
{
    const auto gpu = device::as_cuda(any);
    const auto on_gpu = thrust::cuda::par_nosync.on(gpu->stream());
    // The second half is the other input, where there is one.
    const int count = int(in.size / 2 / sizeof(float));
    const int pairs = count / 2;
    const int rows = count / int(size::vlen);
    const auto* const floats = in.data<float>();
    const auto* const samples = in.data<complex_value>();
    const device::memory room = gpu->allocate(in.size);
    auto* const out = room.data<float>();
    auto* const complex_out = room.data<complex_value>();
    int* const indices = room.data<int>() + count;
    const thrust::counting_iterator<unsigned> index(0);
    const device::memory bounds =
        table_of<int>(*gpu, rows + 1, [](size_t i) { return i * size::vlen; });
    const device::memory scattered =
        table_of<int>(*gpu, size::vlen, [](size_t i) { return i * size::stride % size::vlen; });
    const device::memory edges =
        table_of<float>(*gpu, size::table, [](size_t i) { return double(i) / 200 - 0.6; });
    const int* const starts = bounds.data<int>();
    stream::cuda_fft forward(gpu, size::vlen, true);
    stream::cuda_fft inverse(gpu, size::vlen, false);
    device::memory scratch;

    const std::map<std::string, std::function<void()>> calls{
        {"scale", [&] { thrust::transform(on_gpu, floats, floats + count, out, twice()); }},
        {"add",
         [&] {
             thrust::transform(on_gpu, floats, floats + count, floats + count, out, sum_of());
         }},
        {"multiply",
         [&] {
             thrust::transform(on_gpu, samples, samples + pairs, samples + pairs, complex_out,
                               product_of());
         }},
        {"power", [&] { thrust::transform(on_gpu, samples, samples + pairs, out, power()); }},
        {"log", [&] { thrust::transform(on_gpu, floats, floats + count, out, decibels()); }},
        {"rotate",
         [&] {
             thrust::transform(on_gpu, samples, samples + pairs, index, complex_out, turned());
         }},
        {"noise",
         [&] {
             thrust::transform(on_gpu, samples, samples + pairs, index, complex_out, noisy());
         }},
        {"sum",
         [&] {
             device::call_cub(*gpu, scratch, [&](void* own, size_t& bytes) {
                 return cub::DeviceSegmentedReduce::Sum(own, bytes, floats, out, rows, starts,
                                                        starts + 1, gpu->stream());
             });
         }},
        {"argmax",
         [&] {
             device::call_cub(*gpu, scratch, [&](void* own, size_t& bytes) {
                 return cub::DeviceSegmentedReduce::ArgMax(
                     own, bytes, floats, room.data<cub::KeyValuePair<int, float>>(), rows,
                     starts, starts + 1, gpu->stream());
             });
         }},
        {"columns",
         [&] {
             thrust::transform(on_gpu, index, index + count / size::across, out,
                               column_sum{floats});
         }},
        {"gather",
         [&] {
             thrust::transform(on_gpu, index, index + pairs, complex_out,
                               gathered{samples, scattered.data<int>()});
         }},
        {"select",
         [&] {
             device::call_cub(*gpu, scratch, [&](void* own, size_t& bytes) {
                 return cub::DeviceSelect::If(own, bytes, floats, out, indices, count,
                                              is_high(), gpu->stream());
             });
         }},
        {"sort",
         [&] {
             device::call_cub(*gpu, scratch, [&](void* own, size_t& bytes) {
                 return cub::DeviceSegmentedSort::StableSortPairs(
                     own, bytes, in.data<const uint32_t>(), room.data<uint32_t>(),
                     in.data<const int>() + count, indices, count, rows, starts, starts + 1,
                     gpu->stream());
             });
         }},
        {"search",
         [&] {
             thrust::upper_bound(on_gpu, edges.data<float>(), edges.data<float>() + size::table,
                                 floats, floats + count, indices);
         }},
        {"nearest",
         [&] {
             thrust::transform(on_gpu, samples, samples + pairs, indices, nearest{samples});
         }},
        {"fft", [&] { forward.run(samples, rows / 2, complex_out); }},
        {"windowed fft",
         [&] {
             thrust::transform(on_gpu, samples, samples + pairs, index, complex_out,
                               windowed{samples});
             forward.run(complex_out, rows / 2, complex_out);
         }},
        // Fast convolution, with no charge for its overlap.
        {"convolve",
         [&] {
             forward.run(samples, rows / 2, complex_out);
             thrust::transform(on_gpu, complex_out, complex_out + pairs, index, complex_out,
                               windowed{samples});
             inverse.run(complex_out, rows / 2, complex_out);
         }},
    };
    calls.at(name)();
    return count * double(sizeof(float)) / device::cuda_seconds(*gpu, 8, calls.at(name));
}

} // namespace gr::gpuwave::bench
