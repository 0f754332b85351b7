// SPDX-License-Identifier: GPL-3.0-or-later
// Selection in two passes. The scheduler needs the count before it can go on, and gets it while
// the second pass runs; CUB's single pass would give it only at the end.
#include "device/algorithms.cuh"
#include "device/kernel_tools.cuh"
#include "stream/cuda_backend.h"

namespace gr::gpuwave::stream {

namespace {

using device::warp_lanes;

constexpr unsigned block_threads = 256;
//! A thread has one word of marks in a tile.
constexpr unsigned tile_values = block_threads * warp_lanes;
//! Few enough that each can add up the counts of those before it.
constexpr unsigned most_blocks = 1024;
//! At once. With more registers, the blocks would not all fit the GPU together.
constexpr unsigned loaded_rows = 8;
//! A tally has the blocks that have ended above this bit, and their count below it.
constexpr unsigned tally_shift = 32;

using block_scan = cub::BlockScan<unsigned, block_threads>;

struct tallies {
    unsigned long long whole; //!< Zero between calls.
    unsigned total;
    unsigned blocks[most_blocks];
};

//! A block takes `tiles` consecutive tiles.
struct marked_selection : selection {
    unsigned values; //!< With the spare ones, if they are tried.
    unsigned tiles;
    uint32_t* marks;
    tallies* counts;
};

__device__ unsigned block_sum(unsigned value, block_scan::TempStorage& room)
{
    unsigned sum = 0;
    block_scan(room).ExclusiveSum(value, value, sum);
    return sum;
}

//! A warp reads 32 rows of 32 values, and each lane keeps the vote on one row.
__global__ void __launch_bounds__(block_threads)
    mark_values(const marked_selection job, uint32_t* total)
{
    __shared__ block_scan::TempStorage room;
    const unsigned lane = threadIdx.x % warp_lanes;
    const float sign = job.above ? 1 : -1;
    unsigned count = 0;
    for (unsigned tile = blockIdx.x * job.tiles; tile < (blockIdx.x + 1) * job.tiles; ++tile) {
        const unsigned first = tile * tile_values + (threadIdx.x - lane) * warp_lanes + lane;
        uint32_t own = 0;
#pragma unroll 1
        for (unsigned done = 0; done < warp_lanes; done += loaded_rows) {
            float values[loaded_rows];
#pragma unroll
            for (unsigned row = 0; row < loaded_rows; ++row) {
                const unsigned i = first + (done + row) * warp_lanes;
                values[row] = i < job.values ? job.in[i] : job.threshold;
            }
#pragma unroll
            for (unsigned row = 0; row < loaded_rows; ++row) {
                const uint32_t votes = __ballot_sync(device::whole_warp,
                                                     sign * values[row] > sign * job.threshold);
                own = done + row == lane ? votes : own;
            }
        }
        job.marks[tile * block_threads + threadIdx.x] = own;
        count += __popc(own);
    }
    count = block_sum(count, room);
    if (threadIdx.x == 0) {
        job.counts->blocks[blockIdx.x] = count;
        const unsigned long long before =
            atomicAdd(&job.counts->whole, (1ULL << tally_shift) + count);
        if (before >> tally_shift == gridDim.x - 1) {
            *total = job.counts->total = uint32_t(before) + count;
            job.counts->whole = 0;
        }
    }
}

//! A tile's marks become a list in shared memory, so that writes are contiguous at any density.
__global__ void __launch_bounds__(block_threads) copy_marked(const marked_selection job)
{
    __shared__ block_scan::TempStorage room;
    __shared__ uint16_t list[tile_values];
    if (job.counts->total > job.count) {
        return;
    }
    unsigned written = 0;
    for (unsigned block = threadIdx.x; block < blockIdx.x; block += block_threads) {
        written += job.counts->blocks[block];
    }
    written = block_sum(written, room);
    for (unsigned tile = blockIdx.x * job.tiles; tile < (blockIdx.x + 1) * job.tiles; ++tile) {
        uint32_t marks = job.marks[tile * block_threads + threadIdx.x];
        unsigned place = 0;
        unsigned count = 0;
        __syncthreads();
        block_scan(room).ExclusiveSum(__popc(marks), place, count);
        for (; marks != 0; marks &= marks - 1) {
            list[place++] = uint16_t(threadIdx.x * warp_lanes + __ffs(int(marks)) - 1);
        }
        __syncthreads();
        for (unsigned i = threadIdx.x; i < count; i += block_threads) {
            const unsigned from = tile * tile_values + list[i];
            job.out[written + i] = job.in[from];
            job.positions[written + i] = job.first_position + from;
        }
        written += count;
    }
}

} // namespace

selected cuda_backend::select(const selection& job)
{
    if (!d_total) {
        d_total.emplace(*d_gpu);
    }
    const auto kept_of = [&](size_t values) {
        const size_t tiles = divide_up(divide_up(values, tile_values), most_blocks);
        const size_t blocks = divide_up(values, tiles * tile_values);
        const marked_selection marked{job, unsigned(values), unsigned(tiles),
                                      room<uint32_t>(d_keys, blocks * tiles * block_threads),
                                      room<tallies>(d_tallies, 1)};
        device::launch(*d_gpu, mark_values, blocks, block_threads, 0, marked,
                       d_total->address());
        d_total->post();
        device::launch(*d_gpu, copy_marked, blocks, block_threads, 0, marked);
        const size_t kept = d_total->wait();
        d_share_kept = double(kept) / double(values);
        return kept;
    };
    // Longer calls mean fewer waits.
    if (const size_t all = job.count + job.spare;
        job.spare > 0 && d_share_kept * double(all) < double(job.count)) {
        if (const size_t kept = kept_of(all); kept <= job.count) {
            return {kept, true};
        }
    }
    return {kept_of(job.count)};
}

} // namespace gr::gpuwave::stream
