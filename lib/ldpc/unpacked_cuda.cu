// SPDX-License-Identifier: GPL-3.0-or-later
// A thread takes a few packed bytes, a block's width apart, each with its eight unpacked ones.
#include "device/kernel_tools.cuh"
#include "ldpc/unpacked.h"

namespace gr::gpuwave::ldpc {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned bytes_per_thread = 4;
//! The packed copies stay in the L2 cache, and an index fits 32 bits.
constexpr size_t part_bytes = size_t{16} << 20;

struct frame_layout {
    unsigned bits;
    unsigned packed_bytes;
    unsigned total_packed_bytes;
};

//! Where a packed byte's bits lie in the unpacked stream.
struct unpacked_span {
    __device__ unpacked_span(const frame_layout& layout, unsigned turn)
        : index((blockIdx.x * bytes_per_thread + turn) * block_threads + threadIdx.x),
          frame(index / layout.packed_bytes)
    {
        const unsigned bit = 8 * (index - frame * layout.packed_bytes);
        offset = frame * layout.bits + bit;
        count = index < layout.total_packed_bytes ? min(8U, layout.bits - bit) : 0;
    }

    __device__ bool is_word_of(const uint8_t* stream) const
    {
        return count == 8 && device::misalignment(stream + offset, 8) == 0;
    }

    unsigned index;
    unsigned frame;
    unsigned offset;
    unsigned count;
};

__global__ void pack_frames(const uint8_t* __restrict__ in, frame_layout layout, uint64_t first_frame,
                            uint8_t* __restrict__ out, unsigned long long* bad_frame)
{
    uint64_t bytes[bytes_per_thread] = {};
#pragma unroll
    for (unsigned turn = 0; turn < bytes_per_thread; ++turn) {
        const unpacked_span span(layout, turn);
        if (span.is_word_of(in)) {
            bytes[turn] = *reinterpret_cast<const uint64_t*>(in + span.offset);
            continue;
        }
#pragma unroll
        for (unsigned i = 0; i < 8; ++i) {
            bytes[turn] |= i < span.count ? uint64_t{in[span.offset + i]} << (8 * i) : 0;
        }
    }
#pragma unroll
    for (unsigned turn = 0; turn < bytes_per_thread; ++turn) {
        const unpacked_span span(layout, turn);
        if (span.count > 0) {
            out[span.index] = pack_byte(bytes[turn]);
        }
        if ((bytes[turn] & ~low_bit_of_each_byte) != 0) {
            atomicMin(bad_frame, first_frame + span.frame);
        }
    }
}

__global__ void unpack_frames(const uint8_t* __restrict__ in, frame_layout layout, uint8_t* __restrict__ out)
{
#pragma unroll
    for (unsigned turn = 0; turn < bytes_per_thread; ++turn) {
        const unpacked_span span(layout, turn);
        const uint64_t bytes = unpack_byte(span.count > 0 ? in[span.index] : 0);
        if (span.is_word_of(out)) {
            *reinterpret_cast<uint64_t*>(out + span.offset) = bytes;
            continue;
        }
        for (unsigned i = 0; i < span.count; ++i) {
            out[span.offset + i] = uint8_t(bytes >> (8 * i));
        }
    }
}

class cuda_unpacked : public unpacked_engine
{
public:
    cuda_unpacked(std::unique_ptr<device::engine> packed, size_t in_bits, size_t out_bits, const std::shared_ptr<device::gpu>& gpu)
        : unpacked_engine(std::move(packed), in_bits, out_bits), d_gpu(device::as_cuda(gpu)),
          d_bad_frame(d_gpu->copy_of(std::vector{no_frame}))
    {
    }

    void run(const device::job& job) override
    {
        const size_t in_bytes = packed().shape().in.bytes();
        const size_t out_bytes = packed().shape().out.bytes();
        const size_t part_frames = divide_up(part_bytes, in_bytes + out_bytes);
        for (size_t done = 0; done < job.frames; done += part_frames) {
            const device::job part = slice(job, done, part_frames);
            const frame_layout in{unsigned(shape().in.items), unsigned(in_bytes), unsigned(part.frames * in_bytes)};
            const frame_layout out{unsigned(shape().out.items), unsigned(out_bytes), unsigned(part.frames * out_bytes)};
            d_gpu->reserve(d_in, in.total_packed_bytes);
            d_gpu->reserve(d_out, out.total_packed_bytes);
            device::launch(*d_gpu, pack_frames, blocks_for(in), block_threads, 0, part.in, in, part.first_frame,
                           d_in.data(), d_bad_frame.data<unsigned long long>());
            packed().run({d_in.data(), d_out.data(), part.first_frame, part.frames});
            device::launch(*d_gpu, unpack_frames, blocks_for(out), block_threads, 0, d_out.data(), out, part.out);
        }
    }

    void restart() override { d_gpu->fill(d_bad_frame.data(), 0xff, sizeof no_frame); }

private:
    static size_t blocks_for(const frame_layout& layout)
    {
        return divide_up(layout.total_packed_bytes, block_threads * bytes_per_thread);
    }

    uint64_t first_bad_frame() override { return d_gpu->read(d_bad_frame.data<uint64_t>()); }

    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_bad_frame;
    device::memory d_in;
    device::memory d_out;
};

} // namespace

std::unique_ptr<device::engine> make_cuda_unpacked(std::unique_ptr<device::engine> packed, size_t in_bits, size_t out_bits,
                                                   const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_unpacked>(std::move(packed), in_bits, out_bits, gpu);
}

} // namespace gr::gpuwave::ldpc
