// SPDX-License-Identifier: GPL-3.0-or-later
// Each eight bytes are multiplied without carries by their own power of x. No product waits for
// another, and only their sum is reduced.
#include "ldpc/transport/crc.h"

#include <algorithm>
#include <array>
#include <cstring>

// For its multiplication of whole vectors without carries.
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ldpc/transport/crc_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef GPUWAVE_CRC_TABLES
#define GPUWAVE_CRC_TABLES
namespace gr::gpuwave::ldpc {

struct crc_tables {
    //! The largest code block is one stretch.
    static constexpr size_t stretch_words = 136;

    explicit crc_tables(crc_kind kind) : bytes(byte_crcs::make(kind))
    {
        for (size_t i = 0; i < stretch_words; ++i) {
            weights.at(i) = power_of_x(64 * (stretch_words - 1 - i) + 32, kind);
        }
    }

    byte_crcs bytes;
    alignas(64) std::array<uint64_t, stretch_words> weights{};
};

} // namespace gr::gpuwave::ldpc
#endif

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::ldpc::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

uint32_t crc_of_bytes(const crc_tables& tables, const uint8_t* message, size_t bytes)
{
    uint32_t crc = 0;
#if HWY_TARGET != HWY_SCALAR
    constexpr size_t lanes = HWY_ARCH_X86 && HWY_TARGET == HWY_AVX3_DL ? 8 : 2;
    constexpr size_t step = 8 * lanes;
    constexpr hn::FixedTag<uint64_t, lanes> words;
    constexpr hn::Repartition<uint8_t, decltype(words)> octets;
    alignas(16) static constexpr std::array<uint64_t, 2> swapped{0x0001020304050607,
                                                                 0x08090a0b0c0d0e0f};
    // Zeros before a message change nothing, so the first vector may be short.
    std::array<uint8_t, 2 * step> first{};
    if (bytes >= step) {
        std::memcpy(&first[step], message, step);
    } else {
        std::copy_n(message, bytes, &first[step]);
    }
    const uint8_t* next = &first[bytes % step];
    size_t offset = bytes % step;
    for (size_t left = (bytes / step + 1) * lanes; left > 0;) {
        const size_t count = std::min(left, crc_tables::stretch_words);
        auto carried =
            hn::IfThenElseZero(hn::FirstN(words, 1), hn::Set(words, uint64_t{crc} << 32));
        auto sum = hn::Zero(words);
        for (size_t i = crc_tables::stretch_words - count; i < crc_tables::stretch_words;
             i += lanes) {
            const auto value = hn::Xor(
                carried, hn::TableLookupBytes(hn::BitCast(words, hn::LoadU(octets, next)),
                                              hn::LoadDup128(words, swapped.data())));
            const auto weight = hn::Load(words, &tables.weights[i]);
            sum = hn::Xor(
                sum, hn::Xor(hn::CLMulLower(value, weight), hn::CLMulUpper(value, weight)));
            carried = hn::Zero(words);
            next = message + offset;
            offset += step;
        }
        alignas(step) std::array<uint64_t, lanes> parts;
        hn::Store(sum, words, parts.data());
        for (size_t i = 2; i < lanes; ++i) {
            parts[i % 2] ^= parts[i];
        }
        crc = tables.bytes.after_word(tables.bytes.after_word(uint32_t(parts[1])) ^
                                      uint32_t(parts[0] >> 32)) ^
              uint32_t(parts[0]);
        left -= count;
    }
#else
    for (size_t i = 0; i < bytes; ++i) {
        crc = crc << 8 ^ tables.bytes.of[crc >> 24 ^ message[i]];
    }
#endif
    return crc;
}

} // namespace gr::gpuwave::ldpc::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::ldpc {

HWY_EXPORT(crc_of_bytes);

uint32_t crc_of(const uint8_t* message, size_t bits, crc_kind kind)
{
    static const std::array tables{crc_tables(crc_kind::crc16), crc_tables(crc_kind::crc24a),
                                   crc_tables(crc_kind::crc24b)};
    uint32_t crc =
        HWY_DYNAMIC_DISPATCH(crc_of_bytes)(tables.at(size_t(kind)), message, bits / 8);
    for (size_t bit = 0; bit < bits % 8; ++bit) {
        crc = times_x(crc ^ uint32_t(message[bits / 8] >> (7 - bit)) << 31, kind);
    }
    return crc;
}

} // namespace gr::gpuwave::ldpc
#endif
