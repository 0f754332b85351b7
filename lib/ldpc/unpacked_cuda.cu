// SPDX-License-Identifier: GPL-3.0-or-later
// Threads read and write the unpacked stream in aligned words, whatever the frame length. Only
// those at the end of a frame go bit by bit.
#include "device/kernel_tools.cuh"
#include "ldpc/bit_stream.h"

namespace gr::gpuwave::ldpc {
namespace {

constexpr unsigned block_threads = 256;
//! Turns of a thread, a block's width apart, whose loads overlap.
constexpr unsigned turns = 4;
//! The packed copies stay in the L2 cache, and an index fits 32 bits.
constexpr size_t part_bytes = size_t{16} << 20;
constexpr unsigned group_bits = sizeof(uint4);

struct frame_layout {
    unsigned bits;
    unsigned packed_bytes;
    unsigned frames;
};

__device__ unsigned index_in(unsigned turn)
{
    return (blockIdx.x * turns + turn) * block_threads + threadIdx.x;
}

//! The eight bytes that make packed byte `index`.
__device__ uint64_t bytes_of(const uint8_t* in, const frame_layout& layout, unsigned index)
{
    const unsigned frame = index / layout.packed_bytes;
    const unsigned bit = 8 * (index - frame * layout.packed_bytes);
    const unsigned offset = frame * layout.bits + bit;
    const unsigned count = min(8U, layout.bits - bit);
    if (offset >= 8 && offset + 16 <= layout.frames * layout.bits) {
        const auto lead = unsigned(device::misalignment(in + offset, 8));
        const auto* words = reinterpret_cast<const uint64_t*>(in + offset - lead);
        const uint64_t bytes =
            lead == 0 ? words[0] : words[0] >> (8 * lead) | words[1] << (64 - 8 * lead);
        return bytes & ~uint64_t{0} >> (64 - 8 * count);
    }
    uint64_t bytes = 0;
#pragma unroll 1
    for (unsigned i = 0; i < count; ++i) {
        bytes |= uint64_t{in[offset + i]} << (8 * i);
    }
    return bytes;
}

__global__ void pack_frames(const uint8_t* __restrict__ in,
                            frame_layout layout,
                            uint64_t first_frame,
                            uint8_t* __restrict__ out,
                            unsigned long long* bad_frame)
{
    // Threads past the end repeat the last byte's work.
    const unsigned last = layout.frames * layout.packed_bytes - 1;
    uint64_t bytes[turns];
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        bytes[turn] = bytes_of(in, layout, min(index_in(turn), last));
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        const unsigned index = min(index_in(turn), last);
        out[index] = pack_byte(bytes[turn]);
        if ((bytes[turn] & ~low_bit_of_each_byte) != 0) {
            atomicMin(bad_frame, first_frame + index / layout.packed_bytes);
        }
    }
}

//! `in` has two bytes to spare after its end.
__global__ void
unpack_frames(const uint8_t* __restrict__ in, frame_layout layout, uint8_t* __restrict__ out)
{
    const unsigned total = layout.frames * layout.bits;
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        // Wraps below zero in the first group, and so fails the tests against `total`.
        const unsigned first =
            index_in(turn) * group_bits - unsigned(device::misalignment(out, group_bits));
        const unsigned frame = first / layout.bits;
        const unsigned bit = first - frame * layout.bits;
        if (first < total && bit + group_bits <= layout.bits) {
            const uint8_t* const from = in + frame * layout.packed_bytes + bit / 8;
            const unsigned bits = unsigned(from[0] << 16 | from[1] << 8 | from[2]) << (bit % 8);
            *reinterpret_cast<ulonglong2*>(out + first) = {unpack_byte(uint8_t(bits >> 16)),
                                                           unpack_byte(uint8_t(bits >> 8))};
            continue;
        }
#pragma unroll 1
        for (unsigned index = first; index != first + group_bits; ++index) {
            if (index < total) {
                const unsigned place = index % layout.bits;
                out[index] = in[index / layout.bits * layout.packed_bytes + place / 8] >>
                                 (7 - place % 8) &
                             1;
            }
        }
    }
}

class cuda_unpacked : public bit_stream
{
public:
    explicit cuda_unpacked(const std::shared_ptr<device::gpu>& gpu)
        : bit_stream(false), d_gpu(device::as_cuda(gpu)),
          d_bad_frame(d_gpu->copy_of(std::vector{no_frame}))
    {}

    void run(const device::job& job) override
    {
        const size_t in_bytes = inner().shape().in.bytes();
        const size_t out_bytes = bits().out > 0 ? inner().shape().out.bytes() : 0;
        const size_t part_frames = divide_up(part_bytes, in_bytes + out_bytes);
        for (size_t done = 0; done < job.frames; done += part_frames) {
            const device::job part = slice(job, done, part_frames);
            const frame_layout in{unsigned(bits().in), unsigned(in_bytes),
                                  unsigned(part.frames)};
            const frame_layout out{unsigned(bits().out), unsigned(out_bytes),
                                   unsigned(part.frames)};
            d_gpu->reserve(d_in, part.frames * in_bytes);
            d_gpu->reserve(d_out, part.frames * out_bytes + 2);
            device::launch(*d_gpu, pack_frames, blocks_for(part.frames * in_bytes),
                           block_threads, 0, part.in, in, part.first_frame, d_in.data(),
                           d_bad_frame.data<unsigned long long>());
            inner().run({d_in.data(), out_bytes > 0 ? d_out.data() : part.out, part.first_frame,
                         part.frames});
            if (out_bytes > 0) {
                device::launch(*d_gpu, unpack_frames,
                               blocks_for(part.frames * out.bits / group_bits + 2),
                               block_threads, 0, d_out.data(), out, part.out);
            }
        }
    }

    void restart() override { d_gpu->fill(d_bad_frame.data(), 0xff, sizeof no_frame); }

private:
    static size_t blocks_for(size_t indices)
    {
        return divide_up(indices, block_threads * turns);
    }

    uint64_t first_bad_frame() override { return d_gpu->read(d_bad_frame.data<uint64_t>()); }

    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_bad_frame;
    device::memory d_in;
    device::memory d_out;
};

} // namespace

std::unique_ptr<bit_stream> make_cuda_unpacked(const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_unpacked>(gpu);
}

} // namespace gr::gpuwave::ldpc
