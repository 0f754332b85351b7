// SPDX-License-Identifier: GPL-3.0-or-later
// Threads read and write the unpacked stream in aligned words, whatever the frame length.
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
    frame_layout(size_t bits, size_t frames)
        : bits(unsigned(bits)), packed_bytes(unsigned(divide_up(bits, 8))),
          total_bits(unsigned(frames * bits)),
          total_bytes(unsigned(frames) * packed_bytes.divisor)
    {}

    device::divider bits;
    device::divider packed_bytes;
    unsigned total_bits;
    unsigned total_bytes;
};

__device__ unsigned index_in(unsigned turn)
{
    return (blockIdx.x * turns + turn) * block_threads + threadIdx.x;
}

//! Where the bits of a packed byte lie. Threads past the end repeat the last byte's work.
struct byte_source {
    __device__ byte_source(const uint8_t* in, const frame_layout& layout, unsigned turn)
        : index(min(index_in(turn), layout.total_bytes - 1)),
          frame(layout.packed_bytes.quotient(index))
    {
        const unsigned bit = 8 * (index - frame * layout.packed_bytes.divisor);
        const unsigned offset = frame * layout.bits.divisor + bit;
        first = in + offset;
        count = min(8U, layout.bits.divisor - bit);
        lead = unsigned(device::misalignment(first, 8));
        is_inner = offset >= 8 && offset + 16 <= layout.total_bits;
    }

    unsigned index;
    unsigned frame;
    const uint8_t* first;
    unsigned count;
    unsigned lead;
    bool is_inner; //!< The aligned words around it belong to the job.
};

__global__ void pack_frames(const uint8_t* __restrict__ in,
                            const frame_layout layout,
                            uint64_t first_frame,
                            uint8_t* __restrict__ out,
                            unsigned long long* bad_frame)
{
    uint64_t low[turns];
    uint64_t high[turns];
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        const byte_source from(in, layout, turn);
        const auto* words = reinterpret_cast<const uint64_t*>(from.first - from.lead);
        low[turn] = from.is_inner ? words[0] : 0;
        high[turn] = from.is_inner && from.lead > 0 ? words[1] : 0;
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        const byte_source from(in, layout, turn);
        uint64_t bytes =
            (low[turn] >> (8 * from.lead) | high[turn] << 1 << (63 - 8 * from.lead)) &
            ~uint64_t{0} >> (64 - 8 * from.count);
#pragma unroll 1
        for (unsigned i = 0; !from.is_inner && i < from.count; ++i) {
            bytes |= uint64_t{from.first[i]} << (8 * i);
        }
        out[from.index] = pack_byte(bytes);
        if ((bytes & ~low_bit_of_each_byte) != 0) {
            atomicMin(bad_frame, first_frame + from.frame);
        }
    }
}

//! Sixteen bits from the stream's bit `first` on, and how many of them belong to its frame.
__device__ uint2 bits_from(const uint8_t* in, const frame_layout& layout, unsigned first)
{
    const unsigned frame = layout.bits.quotient(first);
    const unsigned bit = first - frame * layout.bits.divisor;
    const uint8_t* const from = in + frame * layout.packed_bytes.divisor + bit / 8;
    const unsigned count = min(group_bits, layout.bits.divisor - bit);
    return {unsigned(from[0] << 16 | from[1] << 8 | from[2]) << (bit % 8) >> 8 &
                0xffff0000 >> count & 0xffff,
            count};
}

//! `in` has two bytes to spare after its end.
__global__ void unpack_frames(const uint8_t* __restrict__ in,
                              const frame_layout layout,
                              uint8_t* __restrict__ out)
{
    const auto first_in = [&](unsigned turn) {
        return int(index_in(turn) * group_bits - device::misalignment(out, group_bits));
    };
    const int total = int(layout.total_bits);
    uint2 heads[turns];
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        heads[turn] = bits_from(in, layout, min(max(first_in(turn), 0), total - 1));
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        const int first = first_in(turn);
        const int begin = max(first, 0);
        const int end = min(first + int(group_bits), total);
        unsigned bits = heads[turn].x >> (begin - first);
#pragma unroll 1
        for (int next = begin + int(heads[turn].y); next < end;) {
            const uint2 more = bits_from(in, layout, next);
            bits |= more.x >> (next - first);
            next += int(more.y);
        }
        if (end - begin == group_bits) {
            *reinterpret_cast<ulonglong2*>(out + first) = {unpack_byte(uint8_t(bits >> 8)),
                                                           unpack_byte(uint8_t(bits))};
        } else {
#pragma unroll 1
            for (int i = begin; i < end; ++i) {
                out[i] = bits >> (15 - (i - first)) & 1;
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
            const frame_layout in(bits().in, part.frames);
            d_gpu->reserve(d_in, part.frames * in_bytes);
            d_gpu->reserve(d_out, part.frames * out_bytes + 2);
            device::launch(*d_gpu, pack_frames, blocks_for(part.frames * in_bytes),
                           block_threads, 0, part.in, in, part.first_frame, d_in.data(),
                           d_bad_frame.data<unsigned long long>());
            inner().run({d_in.data(), out_bytes > 0 ? d_out.data() : part.out, part.first_frame,
                         part.frames});
            if (out_bytes > 0) {
                const frame_layout out(bits().out, part.frames);
                device::launch(*d_gpu, unpack_frames,
                               blocks_for(out.total_bits / group_bits + 2), block_threads, 0,
                               d_out.data(), out, part.out);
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
