// SPDX-License-Identifier: GPL-3.0-or-later
// Selection and sorting, by CUB.
#include "device/kernel_tools.cuh"
#include "stream/cuda_backend.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace gr::gpuwave::stream {

namespace {

//! A segmented sort gives each row one block, so longer rows get the whole GPU in turn.
constexpr size_t longest_segment = size_t{1} << 18;

struct is_past {
    float threshold;
    bool above;

    __host__ __device__ bool operator()(float value) const
    {
        return above ? value > threshold : value < threshold;
    }
};

__global__ void
number_columns(unsigned count, unsigned columns, int32_t* numbers, int32_t* bounds)
{
    if (const size_t i = device::global_thread(); i <= count) {
        numbers[i] = int32_t(i % columns);
        if (i % columns == 0) {
            bounds[i / columns] = int32_t(i);
        }
    }
}

//! CUB's calls first ask how much room they need.
template <typename Call>
void call_cub(backend& backend, device::memory& scratch, const char* action, const Call& call)
{
    size_t bytes = 0;
    device::check(call(nullptr, bytes), action);
    device::check(call(backend.room<uint8_t>(scratch, bytes + 1), bytes), action);
}

} // namespace

size_t cuda_backend::select(const float* in,
                            size_t count,
                            float threshold,
                            bool above,
                            int64_t first_position,
                            int64_t* out)
{
    int* const kept = room<int>(d_result, 1);
    call_cub(*this, d_scratch, "select", [&](void* scratch, size_t& bytes) {
        return cub::DeviceSelect::Flagged(
            scratch, bytes, thrust::counting_iterator<int64_t>(first_position),
            thrust::make_transform_iterator(in, is_past{threshold, above}), out, kept,
            int(count), d_gpu->stream());
    });
    return d_gpu->read(kept);
}

void cuda_backend::sort(
    const uint32_t* keys, size_t rows, size_t columns, size_t /*needed*/, int32_t* order)
{
    const size_t count = rows * columns;
    if (rows > d_sorted_shape.first || columns != d_sorted_shape.second) {
        device::launch(*d_gpu, number_columns, count / 256 + 1, 256, 0, unsigned(count),
                       unsigned(columns), room<int32_t>(d_columns, count + 1),
                       room<int32_t>(d_bounds, rows + 1));
        d_sorted_shape = {rows, columns};
    }
    const int32_t* const numbers = d_columns.data<int32_t>();
    const int32_t* const bounds = d_bounds.data<int32_t>();
    auto* const sorted = room<uint32_t>(d_result, count);
    if (columns <= longest_segment) {
        call_cub(*this, d_scratch, "sort", [&](void* scratch, size_t& bytes) {
            return cub::DeviceSegmentedSort::StableSortPairs(
                scratch, bytes, keys, sorted, numbers, order, int(count), int(rows), bounds,
                bounds + 1, d_gpu->stream());
        });
        return;
    }
    for (size_t first = 0; first < count; first += columns) {
        call_cub(*this, d_scratch, "sort", [&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys + first, sorted,
                                                   numbers, order + first, int(columns), 0, 32,
                                                   d_gpu->stream());
        });
    }
}

} // namespace gr::gpuwave::stream
