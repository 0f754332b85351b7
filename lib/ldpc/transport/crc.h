// SPDX-License-Identifier: GPL-3.0-or-later
// The CRCs of TS 38.212 clause 5.1. A remainder lies at the top of a word, so that one
// arithmetic, modulo a generator times a power of x, serves both lengths.
#pragma once

#include "device/portable.h"

#include <cstddef>
#include <cstdint>

namespace gr::gpuwave::ldpc {

enum class crc_kind { crc16, crc24a, crc24b };
constexpr int crc_kinds = 3;

GPUWAVE_SHARED constexpr uint32_t times_x(uint32_t value, crc_kind kind)
{
    const uint32_t generator = kind == crc_kind::crc16    ? 0x10210000
                               : kind == crc_kind::crc24a ? 0x864cfb00
                                                          : 0x80006300;
    return value << 1 ^ (value >> 31) * generator;
}

GPUWAVE_SHARED constexpr uint32_t product(uint32_t a, uint32_t b, crc_kind kind)
{
    uint32_t sum = 0;
    for (int bit = 31; bit >= 0; --bit) {
        sum = times_x(sum, kind) ^ (a >> bit & 1) * b;
    }
    return sum;
}

//! Multiplying a CRC by this appends `exponent` zeros to its message.
constexpr uint32_t power_of_x(unsigned exponent, crc_kind kind)
{
    uint32_t power = 1;
    for (uint32_t square = 2; exponent > 0;
         exponent /= 2, square = product(square, square, kind)) {
        power = exponent % 2 != 0 ? product(power, square, kind) : power;
    }
    return power;
}

//! The CRC of each single byte.
struct byte_crcs {
    uint32_t of[256]; // NOLINT(modernize-avoid-c-arrays): also device code

    static constexpr byte_crcs make(crc_kind kind)
    {
        byte_crcs table{};
        for (uint32_t byte = 0; byte < 256; ++byte) {
            table.of[byte] = product(byte << 24, 1 << 8, kind);
        }
        return table;
    }

    //! `word` is the CRC so far plus the next 32 bits of the message.
    GPUWAVE_SHARED uint32_t after_word(uint32_t word) const
    {
        for (int byte = 0; byte < 4; ++byte) {
            word = word << 8 ^ of[word >> 24];
        }
        return word;
    }
};

//! Writes a CRC of `length` bits over zeros.
GPUWAVE_SHARED void attach(uint8_t* block, int bit, uint32_t crc, int length)
{
    for (int byte = 0; 8 * byte < bit % 8 + length; ++byte) {
        block[bit / 8 + byte] |= uint8_t(crc >> bit % 8 >> (24 - 8 * byte));
    }
}

//! On the CPU.
uint32_t crc_of(const uint8_t* message, size_t bits, crc_kind kind);

} // namespace gr::gpuwave::ldpc
