// SPDX-License-Identifier: GPL-3.0-or-later
// Rate matching first gathers each bit plane of a whole transport block, by shifted copies, and
// then interleaves the planes in one pass.
#include "ldpc/transport/chain.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ldpc/transport/chain_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::ldpc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint8_t, 64> bytes;
constexpr size_t chunk_bytes = 64;

//! Reads and writes up to a vector past the ends.
HWY_INLINE void
append_bits(uint8_t* to, unsigned to_bit, const uint8_t* from, unsigned from_bit, int count)
{
    to += to_bit / 8;
    if (const unsigned used = to_bit % 8; used > 0) {
        const unsigned next =
            unsigned(from[from_bit / 8] << 8 | from[from_bit / 8 + 1]) << from_bit % 8 >> 8 &
            0xff;
        *to = uint8_t((*to & 0xff00 >> used) | next >> used);
        ++to;
        from_bit += 8 - used;
        count -= int(8 - used);
    }
    from += from_bit / 8;
    const int shift = int(from_bit % 8);
    for (int i = 0; 8 * i < count; i += hn::MaxLanes(bytes)) {
        const auto high = hn::ShiftLeftSame(hn::LoadU(bytes, from + i), shift);
        const auto low =
            hn::ShiftRightSame(hn::ShiftRight<1>(hn::LoadU(bytes, from + i + 1)), 7 - shift);
        hn::StoreU(hn::Or(high, low), bytes, to + i);
    }
}

//! At eight bits a symbol, interleaving is a transposition: of bytes, and then within each
//! word.
HWY_INLINE void transpose_chunk(const uint8_t* planes, size_t stride, uint8_t* HWY_RESTRICT out)
{
    std::array<std::array<uint32_t, chunk_bytes>, 2> halves;
    for (size_t half = 0; half < 2; ++half) {
        for (size_t i = 0; i < chunk_bytes; i += hn::MaxLanes(bytes)) {
            const auto plane = [&](size_t index) HWY_ATTR {
                return hn::LoadU(bytes, planes + (4 * half + index) * stride + i);
            };
            hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), bytes,
                                  reinterpret_cast<uint8_t*>(&halves[half][i]));
        }
    }
    for (size_t i = 0; i < chunk_bytes; ++i) {
        uint64_t word = uint64_t{halves[1][i]} << 32 | halves[0][i];
        const auto exchange = [&](int distance, uint64_t mask) HWY_ATTR {
            const uint64_t moved = (word ^ word >> distance) & mask;
            word ^= moved ^ moved << distance;
        };
        exchange(9, 0x0055005500550055);
        exchange(18, 0x0000333300003333);
        exchange(36, 0x000000000f0f0f0f);
        std::memcpy(out + 8 * i, &word, 8);
    }
}

//! Writes up to a word past the chunk.
template <int Order>
HWY_INLINE void
interleave_chunk(const uint8_t* planes, size_t stride, uint8_t* HWY_RESTRICT out)
{
    using group = symbol_group<Order>;
    constexpr size_t groups_per_byte = 8 / group::symbols;
    std::array<uint64_t, chunk_bytes * groups_per_byte> words;
    for (size_t part = 0; part < groups_per_byte; ++part) {
        for (size_t i = 0; i < chunk_bytes; ++i) {
            words[part * chunk_bytes + i] = __builtin_bswap64(
                group::interleaved(planes + i, stride, int(8 - (part + 1) * group::symbols))
                << (64 - 8 * group::bytes));
        }
    }
    for (size_t i = 0; i < words.size(); ++i) {
        std::memcpy(out + i * group::bytes,
                    &words[i % groups_per_byte * chunk_bytes + i / groups_per_byte], 8);
    }
}

//! The planes are zero from their end to a whole chunk.
template <int Order>
void interleave(const uint8_t* HWY_RESTRICT planes,
                size_t stride,
                size_t out_bytes,
                uint8_t* HWY_RESTRICT out)
{
    constexpr size_t chunk_out = chunk_bytes * Order;
    for (size_t done = 0; done < out_bytes; done += chunk_out, planes += chunk_bytes) {
        std::array<uint8_t, chunk_out + 8> last;
        const bool has_room = done + last.size() <= out_bytes;
        uint8_t* const to = has_room ? out + done : last.data();
        if constexpr (Order == 8) {
            transpose_chunk(planes, stride, to);
        } else {
            interleave_chunk<Order>(planes, stride, to);
        }
        if (!has_room) {
            std::memcpy(out + done, to, std::min(chunk_out, out_bytes - done));
        }
    }
}

void match_run(const transport_run& run, std::vector<uint8_t>& planes)
{
    const transport_plan plan = run.plan;
    const size_t stride = round_up(size_t(plan.symbols) / 8, chunk_bytes) + 3 * chunk_bytes;
    planes.resize(std::max(planes.size(), stride * plan.modulation_order));
    for (size_t index = 0; index < size_t(run.count); ++index) {
        for (int plane = 0; plane < plan.modulation_order; ++plane) {
            uint8_t* const to = &planes[plane * stride];
            unsigned bit = 0;
            for (int block = 0; block < plan.blocks; ++block) {
                const uint8_t* const coded =
                    run.coded + (index * plan.blocks + block) * run.coded_bytes;
                plan.for_each_stretch(block, plane, 0, plan.symbols_of(block),
                                      [&](int from, int count) HWY_ATTR {
                                          append_bits(to, bit, coded, from, count);
                                          bit += count;
                                      });
            }
            to[bit / 8] &= 0xff00 >> bit % 8;
            std::memset(to + bit / 8 + 1, 0, chunk_bytes);
        }
        with_order(plan.modulation_order, [&](auto order) HWY_ATTR {
            interleave<order>(planes.data(), stride, plan.out_bytes(),
                              run.out + index * plan.out_bytes());
        });
    }
}

} // namespace gr::gpuwave::ldpc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::ldpc {
namespace {

HWY_EXPORT(match_run);

//! Copies `count` bits to the start of `block`, and zeros the rest.
void cut(const uint8_t* in, size_t bit, size_t count, uint8_t* block, size_t block_bytes)
{
    in += bit / 8;
    const size_t shift = bit % 8;
    const size_t touched = divide_up(shift + count, 8);
    const size_t bytes = divide_up(count, 8);
    std::memcpy(block, in, bytes);
    for (size_t i = 0; i < bytes && shift > 0; ++i) {
        block[i] = uint8_t(in[i] << shift | (i + 1 < touched ? in[i + 1] >> (8 - shift) : 0));
    }
    block[bytes - 1] &= 0xff << (8 * bytes - count);
    std::memset(block + bytes, 0, block_bytes - bytes);
}

class cpu_chain : public transport_chain
{
public:
    cpu_chain() : transport_chain(nullptr) {}

    //! With the scratch, this stays in the second cache.
    size_t part_bytes() const override { return size_t{192} << 10; }

private:
    uint8_t* scratch(size_t bytes) override
    {
        d_scratch.resize(std::max(d_scratch.size(), bytes));
        return d_scratch.data();
    }

    static void segment_one(const transport_run& run, const uint8_t* in, uint8_t* block)
    {
        const transport_plan& plan = run.plan;
        for (int i = 0; i < plan.blocks; ++i, block += run.segmented_bytes) {
            cut(in, size_t(i) * plan.block_bits, plan.data_bits(i), block, run.segmented_bytes);
            if (i + 1 == plan.blocks) {
                attach(block, plan.data_bits(i), crc_of(in, plan.tb_size, plan.tb_crc()),
                       plan.tb_crc_bits);
            }
            if (plan.blocks > 1) {
                attach(block, plan.block_bits, crc_of(block, plan.block_bits, crc_kind::crc24b),
                       block_crc_bits);
            }
        }
    }

    void segment(const std::vector<transport_run>& runs) override
    {
        for (const transport_run& run : runs) {
            for (size_t i = 0; i < size_t(run.count); ++i) {
                segment_one(run, run.in + i * run.plan.in_bytes(),
                            run.segmented + i * run.plan.blocks * run.segmented_bytes);
            }
        }
    }

    void match(const std::vector<transport_run>& runs) override
    {
        for (const transport_run& run : runs) {
            HWY_DYNAMIC_DISPATCH(match_run)(run, d_planes);
        }
    }

    std::vector<uint8_t> d_scratch;
    std::vector<uint8_t> d_planes;
};

} // namespace

std::unique_ptr<transport_chain> make_cpu_transport_chain()
{
    return std::make_unique<cpu_chain>();
}

} // namespace gr::gpuwave::ldpc
#endif
