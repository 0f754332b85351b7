// SPDX-License-Identifier: GPL-3.0-or-later
// Sorting, by CUB.
#include "device/algorithms.cuh"
#include "device/kernel_tools.cuh"
#include "stream/cuda_backend.h"

namespace gr::gpuwave::stream {

namespace {

constexpr unsigned block_threads = 256;
//! A segmented sort gives each row one block, so longer rows get the whole GPU in turn.
constexpr size_t longest_segment = size_t{1} << 18;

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

//! A row that fits a block's registers is read and written once.
template <int Items>
__global__ void __launch_bounds__(block_threads)
    sort_row(const order_keys keys, unsigned columns, int32_t* order)
{
    using sorter = cub::BlockRadixSort<uint32_t, block_threads, Items, uint16_t, 6>;
    __shared__ typename sorter::TempStorage room;
    const size_t first = size_t{blockIdx.x} * columns;
    uint32_t own_keys[Items];
    uint16_t own_columns[Items];
#pragma unroll
    for (int i = 0; i < Items; ++i) {
        own_columns[i] = uint16_t(threadIdx.x * Items + i);
        own_keys[i] = own_columns[i] < columns ? keys(0, first + own_columns[i]) : UINT32_MAX;
    }
    sorter(room).SortBlockedToStriped(own_keys, own_columns);
#pragma unroll
    for (int i = 0; i < Items; ++i) {
        if (const unsigned rank = i * block_threads + threadIdx.x; rank < columns) {
            order[first + rank] = own_columns[i];
        }
    }
}

} // namespace

void cuda_backend::sort(
    const order_keys& keys, size_t rows, size_t columns, size_t /*needed*/, int32_t* order)
{
    if (const size_t items = divide_up(columns, block_threads); items > 2 && items <= 16) {
        device::launch(*d_gpu,
                       items <= 4   ? sort_row<4>
                       : items <= 8 ? sort_row<8>
                                    : sort_row<16>,
                       rows, block_threads, 0, keys, unsigned(columns), order);
        return;
    }
    const size_t count = rows * columns;
    auto* const unsorted = room<uint32_t>(d_keys, count);
    tabulate(keys, 1, count, unsorted);
    if (rows > d_sorted_shape.first || columns != d_sorted_shape.second) {
        device::launch(*d_gpu, number_columns, count / block_threads + 1, block_threads, 0,
                       unsigned(count), unsigned(columns), room<int32_t>(d_columns, count + 1),
                       room<int32_t>(d_bounds, rows + 1));
        d_sorted_shape = {rows, columns};
    }
    const int32_t* const numbers = d_columns.data<int32_t>();
    const int32_t* const bounds = d_bounds.data<int32_t>();
    auto* const sorted = room<uint32_t>(d_result, count);
    if (columns <= longest_segment) {
        device::call_cub(*d_gpu, d_scratch, [&](void* scratch, size_t& bytes) {
            return cub::DeviceSegmentedSort::StableSortPairs(
                scratch, bytes, unsorted, sorted, numbers, order, int(count), int(rows), bounds,
                bounds + 1, d_gpu->stream());
        });
        return;
    }
    for (size_t first = 0; first < count; first += columns) {
        device::call_cub(*d_gpu, d_scratch, [&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, unsorted + first, sorted,
                                                   numbers, order + first, int(columns), 0, 32,
                                                   d_gpu->stream());
        });
    }
}

} // namespace gr::gpuwave::stream
