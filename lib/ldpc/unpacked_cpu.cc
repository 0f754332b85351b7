// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/bit_stream.h"

#include <array>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ldpc/unpacked_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::ldpc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

[[maybe_unused]] constexpr hn::CappedTag<uint8_t, 64> bytes;
[[maybe_unused]] constexpr size_t lanes = hn::MaxLanes(bytes);
//! A mask has its first lane in the lowest bit.
alignas(16) constexpr std::array<uint8_t, 16> mirrored{7,  6,  5,  4,  3,  2,  1, 0,
                                                       15, 14, 13, 12, 11, 10, 9, 8};

bool pack_frame(const uint8_t* HWY_RESTRICT in, size_t bits, uint8_t* HWY_RESTRICT out)
{
    size_t done = 0;
    uint64_t seen = 0;
#if HWY_TARGET != HWY_SCALAR
    auto all = hn::Zero(bytes);
    for (; done + lanes <= bits; done += lanes) {
        device::prefetch_next_page(in + done);
        const auto loose = hn::TableLookupBytes(hn::LoadU(bytes, in + done),
                                                hn::LoadDup128(bytes, mirrored.data()));
        all = hn::Or(all, loose);
        std::array<uint8_t, 8> mask;
        hn::StoreMaskBits(bytes, hn::Eq(loose, hn::Set(bytes, 1)), mask.data());
        std::memcpy(out + done / 8, mask.data(), lanes / 8);
    }
    seen =
        hn::AllTrue(bytes, hn::Eq(hn::And(all, hn::Set(bytes, 0xfe)), hn::Zero(bytes))) ? 0 : 2;
#endif
    for (; done < bits; done += 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < std::min<size_t>(8, bits - done); ++i) {
            word |= uint64_t{in[done + i]} << (8 * i);
        }
        seen |= word;
        out[done / 8] = pack_byte(word);
    }
    return (seen & ~low_bit_of_each_byte) == 0;
}

void unpack_frame(const uint8_t* HWY_RESTRICT in, size_t bits, uint8_t* HWY_RESTRICT out)
{
    size_t done = 0;
#if HWY_TARGET != HWY_SCALAR
    for (; done + lanes <= bits; done += lanes) {
        device::prefetch_next_page(out + done);
        std::array<uint8_t, 8> mask{};
        std::memcpy(mask.data(), in + done / 8, lanes / 8);
        const auto loose =
            hn::IfThenElseZero(hn::LoadMaskBits(bytes, mask.data()), hn::Set(bytes, 1));
        hn::StoreU(hn::TableLookupBytes(loose, hn::LoadDup128(bytes, mirrored.data())), bytes,
                   out + done);
    }
#endif
    for (; done + 8 <= bits; done += 8) {
        const uint64_t word = unpack_byte(in[done / 8]);
        std::memcpy(out + done, &word, 8);
    }
    for (; done < bits; ++done) {
        out[done] = in[done / 8] >> (7 - done % 8) & 1;
    }
}

} // namespace gr::gpuwave::ldpc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::ldpc {
namespace {

HWY_EXPORT(pack_frame);
HWY_EXPORT(unpack_frame);

class cpu_unpacked : public bit_stream
{
public:
    cpu_unpacked() : bit_stream(false) {}

    void run(const device::job& job) override
    {
        const size_t in_bytes = inner().shape().in.bytes();
        const size_t out_bytes = bits().out > 0 ? inner().shape().out.bytes() : 0;
        const size_t enough = divide_up(part_bytes, in_bytes + out_bytes);
        const size_t part_frames = enough > 4 ? round_up(enough, 8) : enough;
        d_in.resize(std::min(part_frames, job.frames) * in_bytes);
        d_out.resize(std::min(part_frames, job.frames) * out_bytes);
        for (size_t done = 0; done < job.frames; done += part_frames) {
            const device::job part = slice(job, done, part_frames);
            for (size_t i = 0; i < part.frames; ++i) {
                if (!pack_bits(part.in + i * bits().in, bits().in, &d_in[i * in_bytes])) {
                    d_bad_frame = std::min(d_bad_frame, part.first_frame + i);
                }
            }
            inner().run({d_in.data(), out_bytes > 0 ? d_out.data() : part.out, part.first_frame,
                         part.frames});
            for (size_t i = 0; i < part.frames && out_bytes > 0; ++i) {
                unpack_bits(&d_out[i * out_bytes], bits().out, part.out + i * bits().out);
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

bool pack_bits(const uint8_t* in, size_t bits, uint8_t* out)
{
    return HWY_DYNAMIC_DISPATCH(pack_frame)(in, bits, out);
}

void unpack_bits(const uint8_t* in, size_t bits, uint8_t* out)
{
    HWY_DYNAMIC_DISPATCH(unpack_frame)(in, bits, out);
}

std::unique_ptr<bit_stream> make_cpu_unpacked() { return std::make_unique<cpu_unpacked>(); }

} // namespace gr::gpuwave::ldpc
#endif
