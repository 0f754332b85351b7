// SPDX-License-Identifier: GPL-3.0-or-later
// Each 64-bit lane of a vector works on its own code block. Every shift is then the same in all
// lanes and every load is aligned, whatever the lifting size; blocks are transposed on the way
// in and out.
#include "device/portable.h"
#include "ldpc/encoder.h"

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <array>
#include <cstring>

// For its funnel shift.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ldpc/encoder_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef GPUWAVE_LDPC_CPU_PLAN
#define GPUWAVE_LDPC_CPU_PLAN
namespace gr::gpuwave::ldpc {

//! No row has more edges. A plan is made on each change of code, so it allocates little.
using row_reads = boost::container::static_vector<int, 19>;

//! A column is kept twice in a row, so a rotation is a read from a bit offset.
struct cpu_plan {
    explicit cpu_plan(const ldpc::code& code)
        : code(code), first_parity_shift(code.first_parity_shift())
    {
        for (const lifted_edge& edge : code.edges()) {
            // A core row's parity edges are applied after its information part has been used.
            const bool is_core_parity =
                edge.row < core_rows && edge.column >= code.info_columns;
            (is_core_parity ? parity_reads.at(edge.row) : reads.at(edge.row))
                .push_back(64 * column_words() * edge.column + edge.shift);
        }
        for (size_t row = 0; row < reads.size(); ++row) {
            auto& ends_in_new_column = row < core_rows ? parity_reads.at(row) : reads.at(row);
            if (!ends_in_new_column.empty()) {
                ends_in_new_column.pop_back();
            }
        }
    }

    int words() const { return divide_up(code.lifting_size, 64); }
    int column_words() const { return 2 * words() + 1; }

    ldpc::code code;
    int first_parity_shift;
    //! For each row, the bit offsets of the rotated columns that it adds.
    std::array<row_reads, base_graph<1>::rows> reads;
    std::array<row_reads, core_rows> parity_reads;
};

} // namespace gr::gpuwave::ldpc
#endif

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::ldpc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<uint64_t, 8> tag;
constexpr size_t lanes = hn::MaxLanes(tag);
constexpr size_t vector_bytes = 8 * lanes;
using word = hn::Vec<decltype(tag)>;

HWY_INLINE word swap_bytes(word value)
{
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(tag, __builtin_bswap64(hn::GetLane(value)));
#else
    alignas(16) static constexpr std::array<uint64_t, 2> order{0x0001020304050607,
                                                               0x08090a0b0c0d0e0f};
    return hn::TableLookupBytes(value, hn::LoadDup128(tag, order.data()));
#endif
}

HWY_INLINE void transpose([[maybe_unused]] std::array<word, lanes>& square)
{
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 3
    for (size_t step = 1; step < lanes; step *= 2) {
        const std::array<word, lanes> from = square;
#pragma GCC unroll 4
        for (size_t i = 0; i < lanes / 2; ++i) {
            square[i] = hn::ConcatEven(tag, from[2 * i + 1], from[2 * i]);
            square[i + lanes / 2] = hn::ConcatOdd(tag, from[2 * i + 1], from[2 * i]);
        }
    }
#endif
}

//! Reads less than a vector past the last frame.
void load_frames(const uint8_t* in, size_t frame_bytes, word* stream)
{
    for (size_t at = 0; at < frame_bytes; at += vector_bytes, stream += lanes) {
        std::array<word, lanes> square;
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; ++i) {
            std::memcpy(static_cast<void*>(&square[i]), in + i * frame_bytes + at,
                        vector_bytes);
            square[i] = swap_bytes(square[i]);
        }
        transpose(square);
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; ++i) {
            stream[i] = square[i];
        }
    }
}

//! Writes less than a vector past the last frame.
void store_frames(const word* stream, size_t frame_bytes, uint8_t* out)
{
    // The frames' ends go first, because they spill into the next frames' beginnings.
    const size_t squares = divide_up(frame_bytes, vector_bytes);
    for (size_t turn = 0; turn < squares; ++turn) {
        const size_t index = turn == 0 ? squares - 1 : turn - 1;
        std::array<word, lanes> square;
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; ++i) {
            square[i] = swap_bytes(stream[index * lanes + i]);
        }
        transpose(square);
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; ++i) {
            std::memcpy(out + i * frame_bytes + index * vector_bytes, &square[i], vector_bytes);
        }
    }
}

//! `shift` is from 1 to 63.
HWY_INLINE word funnel_shift(word high, word low, int shift)
{
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3_DL
    return word{_mm512_shldv_epi64(high.raw, low.raw, hn::Set(tag, shift).raw)};
#else
    return hn::Xor(hn::ShiftLeftSame(high, shift), hn::ShiftRightSame(low, 64 - shift));
#endif
}

HWY_INLINE word top_bits(word value, int count)
{
    return hn::And(value, hn::Set(tag, count == 0 ? 0 : ~uint64_t{0} << (64 - count)));
}

//! Z bits with the first on top. Later bits are arbitrary until trim().
template <int Words>
struct column {
    std::array<word, Words> words;

    HWY_INLINE static column zero()
    {
        column zeros;
        zeros.words.fill(hn::Zero(tag));
        return zeros;
    }

    HWY_INLINE void add(const word* stream, unsigned bit)
    {
        const word* from = stream + bit / 64;
        const int shift = int(bit % 64);
        if (shift == 0) {
            for (int i = 0; i < Words; ++i) {
                words[i] = hn::Xor(words[i], from[i]);
            }
            return;
        }
        for (int i = 0; i < Words; ++i) {
            words[i] = hn::Xor(words[i], funnel_shift(from[i], from[i + 1], shift));
        }
    }

    HWY_INLINE void add(const word* stream, const row_reads& bits)
    {
        for (const int bit : bits) {
            add(stream, bit);
        }
    }

    HWY_INLINE void trim(int lifting_size)
    {
        words[Words - 1] = top_bits(words[Words - 1], lifting_size - 64 * (Words - 1));
    }

    //! The stream's word at `bit` must be zero from there on, and is left so after the column.
    HWY_INLINE void append(word* stream, unsigned bit) const
    {
        word* to = stream + bit / 64;
        const int shift = int(bit % 64);
        if (shift == 0) {
            for (int i = 0; i < Words; ++i) {
                to[i] = words[i];
            }
            return;
        }
        word carry = to[0];
        for (int i = 0; i < Words; ++i) {
            to[i] = hn::Or(carry, hn::ShiftRightSame(words[i], shift));
            carry = hn::ShiftLeftSame(words[i], 64 - shift);
        }
        to[Words] = carry;
    }
};

template <int Words>
void encode_lanes(const cpu_plan& plan,
                  const word* HWY_RESTRICT info,
                  word* HWY_RESTRICT doubled,
                  word* HWY_RESTRICT coded)
{
    constexpr int column_words = 2 * Words + 1;
    const int size = plan.code.lifting_size;
    const int info_columns = plan.code.info_columns;
    const auto keep = [&](column<Words> & value, int index) HWY_ATTR
        __attribute__((always_inline))
    {
        value.trim(size);
        value.append(doubled + index * column_words, 0);
        value.append(doubled + index * column_words, size);
    };
    const auto send = [&](const column<Words>& value, int index) HWY_ATTR
        __attribute__((always_inline))
    {
        value.append(coded, (index - punctured_columns) * size);
    };

    for (int index = 0; index < info_columns; ++index) {
        auto value = column<Words>::zero();
        value.add(info, index * size);
        keep(value, index);
        if (index >= punctured_columns) {
            send(value, index);
        }
    }

    std::array<column<Words>, core_rows> core;
    auto sum = column<Words>::zero();
    for (int row = 0; row < core_rows; ++row) {
        auto value = column<Words>::zero();
        value.add(doubled, plan.reads[row]);
        sum.add(value.words.data(), 0);
        core[row] = value;
    }
    keep(sum, info_columns);
    auto parity = column<Words>::zero();
    parity.add(doubled + info_columns * column_words, plan.first_parity_shift);
    for (int row = 0; row < core_rows; ++row) {
        keep(parity, info_columns + row);
        send(parity, info_columns + row);
        parity = core[row];
        parity.add(doubled, plan.parity_reads[row]);
    }

    for (int row = core_rows; row < plan.code.rows; ++row) {
        auto value = column<Words>::zero();
        value.add(doubled, plan.reads[row]);
        value.trim(size);
        send(value, info_columns + row);
    }
}

//! In words: the longest stream of each kind, and room for whole squares.
constexpr size_t info_words = 22 * 6 + 8;
constexpr size_t doubled_words = size_t{26} * 13;
constexpr size_t coded_words = 66 * 6 + 8;

void encode_frames(const cpu_plan& plan, const device::job& job)
{
    constexpr std::array by_words{encode_lanes<1>, encode_lanes<2>, encode_lanes<3>,
                                  encode_lanes<4>, encode_lanes<5>, encode_lanes<6>};
    const device::frame_shape shape = plan.code.packed_shape();
    const int info_bits = plan.code.info_bits();
    const int block_words = divide_up(info_bits + plan.code.filler_bits, 64);
    std::array<word, info_words> info;
    std::array<word, doubled_words> doubled;
    std::array<word, coded_words> coded;

    const auto encode = [&](const uint8_t* in, uint8_t* out) HWY_ATTR {
        load_frames(in, shape.in.items, info.data());
        info[info_bits / 64] = top_bits(info[info_bits / 64], info_bits % 64);
        std::fill(&info[info_bits / 64 + 1], &info[block_words + 1], hn::Zero(tag));
        by_words[plan.words() - 1](plan, info.data(), doubled.data(), coded.data());
        store_frames(coded.data(), shape.out.items, out);
    };
    for (size_t done = 0; done < job.frames; done += lanes) {
        const uint8_t* const in = job.in + done * shape.in.items;
        uint8_t* const out = job.out + done * shape.out.items;
        const size_t left = job.frames - done;
        if (left * shape.in.items >= lanes * shape.in.items + vector_bytes) {
            encode(in, out);
            continue;
        }
        // Near the job's end, work on copies that have room for whole vectors.
        std::array<uint8_t, info_words * vector_bytes> last_in{};
        std::array<uint8_t, coded_words * vector_bytes> last_out;
        const size_t frames = std::min(lanes, left);
        std::copy_n(in, frames * shape.in.items, last_in.begin());
        encode(last_in.data(), last_out.data());
        std::copy_n(last_out.begin(), frames * shape.out.items, out);
    }
}

} // namespace gr::gpuwave::ldpc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::ldpc {
namespace {

HWY_EXPORT(encode_frames);

class cpu_encoder : public device::engine
{
public:
    explicit cpu_encoder(const code& code) : engine(code.packed_shape()), d_plan(code) {}

    void run(const device::job& job) override
    {
        HWY_DYNAMIC_DISPATCH(encode_frames)(d_plan, job);
    }

private:
    cpu_plan d_plan;
};

} // namespace

std::unique_ptr<device::engine> make_cpu_encoder(const code& code)
{
    return std::make_unique<cpu_encoder>(code);
}

} // namespace gr::gpuwave::ldpc
#endif
