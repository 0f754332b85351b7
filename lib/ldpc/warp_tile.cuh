// SPDX-License-Identifier: GPL-3.0-or-later
// A warp's own piece of shared memory. Frames start at any byte; passing them through a tile
// makes global accesses whole and contiguous, and never reads or writes past a frame.
#pragma once

#include "device/engine.h"
#include "device/kernel_tools.cuh"

#include <algorithm>
#include <array>

namespace gr::gpuwave::ldpc {

constexpr unsigned block_warps = 4;
constexpr unsigned tile_block_threads = block_warps * device::warp_lanes;

__device__ inline uint32_t top_bits(int count) { return __funnelshift_rc(0, ~0U, count); }

class warp_tile
{
public:
    //! With room for the misalignment and for a word past the end.
    static int bytes_for(size_t content)
    {
        return int(round_up(content, sizeof(uint4)) + 2 * sizeof(uint4));
    }

    //! A copy of global memory starts this far into the tile.
    __device__ static int lead_of(const void* global)
    {
        return int(device::misalignment(global, sizeof(uint4)));
    }

    //! The block has `bytes` of dynamic shared memory for each warp.
    __device__ explicit warp_tile(int bytes)
        : d_lane(int(threadIdx.x % device::warp_lanes)),
          // Taken from one lane, so the compiler knows that the warp branches as one.
          d_warp(__shfl_sync(device::whole_warp, threadIdx.x / device::warp_lanes, 0))
    {
        extern __shared__ uint4 tiles[];
        d_bytes = reinterpret_cast<uint8_t*>(tiles) + d_warp * bytes;
    }

    __device__ int lane() const { return d_lane; }
    __device__ size_t global_warp() const { return size_t{blockIdx.x} * block_warps + d_warp; }
    __device__ uint32_t* words() const { return reinterpret_cast<uint32_t*>(d_bytes); }

    //! The 32 bits from `bit` on, the first on top.
    __device__ uint32_t bits_at(unsigned bit) const
    {
        return __funnelshift_l(device::swap_bytes(words()[bit / 32 + 1]),
                               device::swap_bytes(words()[bit / 32]), bit);
    }

    __device__ void add_bits(unsigned bit, uint32_t bits) const
    {
        atomicOr(&words()[bit / 32], device::swap_bytes(__funnelshift_r(bits, 0, bit)));
        atomicOr(&words()[bit / 32 + 1], device::swap_bytes(__funnelshift_r(0, bits, bit)));
    }

    __device__ void clear(int bytes) const
    {
        __syncwarp();
        for (unsigned i = d_lane; i < bytes / sizeof(uint4); i += device::warp_lanes) {
            reinterpret_cast<uint4*>(d_bytes)[i] = uint4{};
        }
        __syncwarp();
    }

    //! Once in a kernel.
    __device__ void load(const uint8_t* from, int bytes) const
    {
        uint8_t* const to = d_bytes + lead_of(from);
        const vectors middle(from, bytes);
#if __CUDA_ARCH__ >= 900
        __shared__ uint64_t barriers[block_warps];
        const unsigned barrier = address_of(&barriers[d_warp]);
        if (d_lane == 0 && middle.bytes > 0) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                         "fence.proxy.async.shared::cta;"
                         "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %3;"
                         "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                         "  [%1], [%2], %3, [%0];" ::"r"(barrier),
                         "r"(address_of(to + middle.begin)), "l"(from + middle.begin),
                         "r"(middle.bytes)
                         : "memory");
        }
        copy_ends(to, from, bytes, middle);
        __syncwarp();
        for (int has_arrived = middle.bytes == 0; has_arrived == 0;) {
            asm volatile("{ .reg .pred done;"
                         "  mbarrier.try_wait.parity.shared::cta.b64 done, [%1], 0;"
                         "  selp.b32 %0, 1, 0, done; }"
                         : "=r"(has_arrived)
                         : "r"(barrier)
                         : "memory");
        }
#else
        copy_middle(to, from, middle);
        copy_ends(to, from, bytes, middle);
#endif
        __syncwarp();
    }

    //! Ends a kernel. The tile holds `count` pieces, `stride` apart, that follow each other in
    //! `to`.
    __device__ void store(uint8_t* to, int bytes, int count = 1, int stride = 0) const
    {
        const uint8_t* const from = d_bytes + lead_of(to);
#if __CUDA_ARCH__ >= 900
        const vectors middle(to + d_lane * bytes, bytes);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (d_lane < count && middle.bytes > 0) {
            asm volatile(
                "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                "cp.async.bulk.commit_group;"
                "cp.async.bulk.wait_group.read 0;" ::"l"(to + d_lane * bytes + middle.begin),
                "r"(address_of(from + d_lane * stride + middle.begin)), "r"(middle.bytes)
                : "memory");
        }
#else
        __syncwarp();
        for (int i = 0; i < count; ++i) {
            copy_middle(to + i * bytes, from + i * stride, {to + i * bytes, bytes});
        }
#endif
#pragma unroll 1
        for (int i = 0; i < count && (lead_of(to) | bytes % 16) != 0; ++i) {
            copy_ends(to + i * bytes, from + i * stride, bytes, {to + i * bytes, bytes});
        }
    }

private:
    //! The part of a copy that is made of aligned vectors.
    struct vectors {
        __device__ vectors(const void* global, int total)
            : begin(min(total, int(-reinterpret_cast<uintptr_t>(global) % sizeof(uint4)))),
              bytes((total - begin) & -int(sizeof(uint4)))
        {}
        int begin;
        int bytes;
    };

    __device__ static unsigned address_of(const void* shared)
    {
        return unsigned(__cvta_generic_to_shared(shared));
    }

    __device__ void
    copy_ends(uint8_t* to, const uint8_t* from, int bytes, const vectors& middle) const
    {
        constexpr int half = device::warp_lanes / 2;
        const int at = d_lane < half ? d_lane : middle.begin + middle.bytes + d_lane - half;
        if (at < (d_lane < half ? middle.begin : bytes)) {
            to[at] = from[at];
        }
    }

    __device__ void copy_middle(uint8_t* to, const uint8_t* from, const vectors& middle) const
    {
        const auto* __restrict__ source = reinterpret_cast<const uint4*>(from + middle.begin);
        auto* __restrict__ target = reinterpret_cast<uint4*>(to + middle.begin);
#pragma unroll 4
        for (int i = d_lane; i < middle.bytes / int(sizeof(uint4)); i += device::warp_lanes) {
            target[i] = source[i];
        }
    }

    int d_lane;
    unsigned d_warp;
    uint8_t* d_bytes;
};

//! How a kernel's warps share the frames of a job.
struct tiled_frames {
    //! A warp writes `words` neighbouring words of each of its frames at once.
    tiled_frames(const device::frame_shape& shape, int warp_frames, int words)
        : in_bytes(int(shape.in.items)), out_bytes(int(shape.out.items)),
          warp_frames(warp_frames), out_stride(out_bytes)
    {
        // Frames that would start in the same banks are moved apart, unless each then has loose
        // bytes to copy.
        if (bank_conflicts(out_bytes, words) >= 4 &&
            warp_frames <= (out_bytes % 16 == 0 ? 32 : 8)) {
            for (int stride = out_bytes; stride < out_bytes + 128; stride += 16) {
                if (bank_conflicts(stride, words) < bank_conflicts(out_stride, words)) {
                    out_stride = stride;
                }
            }
        }
        tile_bytes = warp_tile::bytes_for(size_t(warp_frames) * out_stride);
    }

    int bank_conflicts(int stride, int words) const
    {
        std::array<int, 32> users{};
        for (int i = 0; i < warp_frames * words; ++i) {
            ++users.at((i / words * stride / 4 + i % words) % 32);
        }
        return *std::max_element(users.begin(), users.end());
    }

    template <typename Job>
    void launch(const device::cuda_context& gpu,
                void (*kernel)(Job),
                const Job& whole,
                const device::job& job)
    {
        in = job.in;
        out = job.out;
        frames = job.frames;
        device::launch(gpu, kernel, divide_up(frames, block_warps * warp_frames),
                       tile_block_threads, size_t{block_warps} * tile_bytes, whole);
    }

    int in_bytes;
    int out_bytes;
    int warp_frames;
    int out_stride;
    int tile_bytes;
    const uint8_t* in = nullptr;
    uint8_t* out = nullptr;
    size_t frames = 0;
};

//! One warp's frames. Its tile holds their input first, and then their output.
class frame_tile : public warp_tile
{
public:
    __device__ explicit frame_tile(const tiled_frames& job)
        : warp_tile(job.tile_bytes), d_job(job)
    {
        const size_t first = global_warp() * job.warp_frames;
        d_count =
            first < job.frames ? int(min(size_t(job.warp_frames), job.frames - first)) : 0;
        d_in = job.in + first * job.in_bytes;
        d_out = job.out + first * job.out_bytes;
    }

    __device__ int count() const { return d_count; }
    __device__ void load() const { warp_tile::load(d_in, d_count * d_job.in_bytes); }
    //! A frame past the last reads as the first.
    __device__ unsigned in_bit(int frame) const
    {
        return 8 * (lead_of(d_in) + (frame < d_count ? frame : 0) * d_job.in_bytes);
    }
    __device__ unsigned out_bit(int frame) const
    {
        return 8 * (lead_of(d_out) + frame * d_job.out_stride);
    }
    __device__ void clear() const { warp_tile::clear(d_job.tile_bytes); }

    __device__ void store() const
    {
        const bool is_whole = d_job.out_stride == d_job.out_bytes;
        warp_tile::store(d_out, (is_whole ? d_count : 1) * d_job.out_bytes,
                         is_whole ? 1 : d_count, d_job.out_stride);
    }

private:
    const tiled_frames& d_job;
    int d_count;
    const uint8_t* d_in;
    uint8_t* d_out;
};

} // namespace gr::gpuwave::ldpc
