// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/unpacked.h"

#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ldpc/unpacked_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::ldpc::HWY_NAMESPACE {

//! False if a byte is above 1.
bool pack_frame(const uint8_t* HWY_RESTRICT in, size_t bits, uint8_t* HWY_RESTRICT out)
{
    uint64_t seen = 0;
    for (size_t i = 0; i < bits / 8; ++i) {
        uint64_t bytes = 0;
        std::memcpy(&bytes, in + 8 * i, 8);
        seen |= bytes;
        out[i] = pack_byte(bytes);
    }
    if (bits % 8 != 0) {
        uint64_t bytes = 0;
        for (size_t i = 0; i < bits % 8; ++i) {
            bytes |= uint64_t{in[bits / 8 * 8 + i]} << (8 * i);
        }
        seen |= bytes;
        out[bits / 8] = pack_byte(bytes);
    }
    return (seen & ~low_bit_of_each_byte) == 0;
}

void unpack_frame(const uint8_t* HWY_RESTRICT in, size_t bits, uint8_t* HWY_RESTRICT out)
{
    for (size_t i = 0; i < bits / 8; ++i) {
        const uint64_t bytes = unpack_byte(in[i]);
        std::memcpy(out + 8 * i, &bytes, 8);
    }
    for (size_t i = bits / 8 * 8; i < bits; ++i) {
        out[i] = uint8_t(unpack_byte(in[bits / 8]) >> (8 * (i % 8)));
    }
}

} // namespace gr::gpuwave::ldpc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::ldpc {
namespace {

HWY_EXPORT(pack_frame);
HWY_EXPORT(unpack_frame);

class cpu_unpacked : public unpacked_engine
{
public:
    using unpacked_engine::unpacked_engine;

    void run(const device::job& job) override
    {
        const size_t in_bytes = packed().shape().in.bytes();
        const size_t out_bytes = packed().shape().out.bytes();
        const size_t part_frames = round_up(divide_up(part_bytes, in_bytes + out_bytes), 8);
        d_in.resize(std::min(part_frames, job.frames) * in_bytes);
        d_out.resize(std::min(part_frames, job.frames) * out_bytes);
        const size_t in_bits = shape().in.items;
        const size_t out_bits = shape().out.items;
        for (size_t done = 0; done < job.frames; done += part_frames) {
            const device::job part = slice(job, done, part_frames);
            for (size_t i = 0; i < part.frames; ++i) {
                if (!HWY_DYNAMIC_DISPATCH(pack_frame)(part.in + i * in_bits, in_bits,
                                                      &d_in[i * in_bytes])) {
                    d_bad_frame = std::min(d_bad_frame, part.first_frame + i);
                }
            }
            packed().run({d_in.data(), d_out.data(), part.first_frame, part.frames});
            for (size_t i = 0; i < part.frames; ++i) {
                HWY_DYNAMIC_DISPATCH(unpack_frame)
                (&d_out[i * out_bytes], out_bits, part.out + i * out_bits);
            }
        }
    }

    void restart() override { d_bad_frame = no_frame; }

private:
    //! The packed copies stay in cache.
    static constexpr size_t part_bytes = size_t{128} << 10;

    uint64_t first_bad_frame() override { return d_bad_frame; }

    std::vector<uint8_t> d_in;
    std::vector<uint8_t> d_out;
    uint64_t d_bad_frame = no_frame;
};

} // namespace

std::unique_ptr<device::engine>
make_cpu_unpacked(std::unique_ptr<device::engine> packed, size_t in_bits, size_t out_bits)
{
    return std::make_unique<cpu_unpacked>(std::move(packed), in_bits, out_bits);
}

} // namespace gr::gpuwave::ldpc
#endif
