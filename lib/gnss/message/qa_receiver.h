// SPDX-License-Identifier: GPL-3.0-or-later
// Undoes the channel coding of each message, for the tests.
#pragma once

#include "gnss/message/channel_coding.h"
#include "gnss/message/messages.h"
#include "testing/harness.h"

namespace gr::gpuwave::gnss {

//! Bits count from 1, as in the interface documents.
inline int64_t number_in(const bits& page, size_t first, size_t count)
{
    int64_t value = 0;
    for (size_t i = 0; i < count; ++i) {
        value = 2 * value + page.at(first - 1 + i);
    }
    return value;
}

inline bits part_of(const bits& page, size_t first, size_t last)
{
    return {page.begin() + long(first) - 1, page.begin() + long(last)};
}

inline bits operator+(bits a, const bits& b)
{
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

//! Symbols that were written into `rows` rows and read by columns, in their first order.
inline bits in_rows(const bits& symbols, size_t rows)
{
    bits restored(symbols.size());
    for (size_t i = 0; i < symbols.size(); ++i) {
        restored[i % rows * (symbols.size() / rows) + i / rows] = symbols[i];
    }
    return restored;
}

//! With no errors, the first of each pair gives the bit, and the second must agree.
inline bits deconvolved(const bits& symbols, bits known, int inversion)
{
    for (size_t i = 0; i < symbols.size(); i += 2) {
        const auto ago = [&](size_t steps) { return known[known.size() - steps]; };
        const uint8_t bit = symbols[i] ^ ago(1) ^ ago(2) ^ ago(3) ^ ago(6);
        CPPUNIT_ASSERT_EQUAL(int(symbols[i + 1]),
                             bit ^ ago(2) ^ ago(3) ^ ago(5) ^ ago(6) ^ inversion);
        known.push_back(bit);
    }
    return part_of(known, 7, known.size());
}

inline bits with_good_crc(const bits& page)
{
    CPPUNIT_ASSERT(with_crc24q(part_of(page, 1, page.size() - 24)) == page);
    return page;
}

//! The parts of each 30-bit word from `first` on that are not parity.
inline bits without_parity(const bits& page, size_t first_word_bits, size_t word_bits)
{
    bits data = part_of(page, 1, first_word_bits);
    for (size_t first = 31; first < page.size(); first += 30) {
        data = data + part_of(page, first, first + word_bits - 1);
    }
    return data;
}

// Each of these receives the page that begins at GPS second `t`, as the reference files hold
// it.

inline bits lnav_at(const broadcast& data, satellite sat, int64_t t)
{
    bits air = lnav_subframe(data, sat, t / 6);
    for (int first = 270; first > 0; first -= 30) {
        for (int i = first; i < first + 24; ++i) {
            air[i] ^= air[first - 1];
        }
    }
    return air;
}

inline bits cnav_at(const broadcast& data, satellite sat, int64_t t, bool is_l5)
{
    const bits symbols = is_l5 ? l5_message(data, sat, t / 6) : l2c_message(data, sat, t / 12);
    // The register's state is the one that makes the first symbols give the preamble.
    for (int state = 0; state < 64; ++state) {
        const bits known = page_writer().put(6, state).page();
        if (convolved({1, 0, 0, 0, 1, 0, 1, 1}, known) == part_of(symbols, 1, 16)) {
            return with_good_crc(deconvolved(symbols, known, 0));
        }
    }
    CPPUNIT_FAIL("no preamble");
}

inline bits cnav2_at(const broadcast& data, satellite sat, int64_t t)
{
    const bits air = cnav2_frame(data, sat, t / 18);
    bits frame = part_of(air, 1, 52) + in_rows(part_of(air, 53, 1800), 38);
    with_good_crc(part_of(frame, 53, 652));
    with_good_crc(part_of(frame, 1253, 1526));
    return frame;
}

inline bits galileo_part(const bits& air, size_t sync_bits, int64_t sync)
{
    CPPUNIT_ASSERT_EQUAL(sync, number_in(air, 1, sync_bits));
    return deconvolved(
        in_rows(part_of(air, sync_bits + 1, air.size()), (air.size() - sync_bits) / 8), bits(6),
        1);
}

inline bits inav_at(const broadcast& data, satellite sat, int64_t t, bool is_e1)
{
    const auto part = [&](int64_t second) {
        return galileo_part((is_e1 ? e1b_page_part : e5b_page_part)(data, sat, second), 10,
                            0b0101100000);
    };
    bits page = part(t) + part(t + 1);
    with_good_crc(part_of(page, 1, 114) + part_of(page, 121, 226));
    return page;
}

inline bits fnav_at(const broadcast& data, satellite sat, int64_t t)
{
    bits page = galileo_part(fnav_page(data, sat, t / 10), 12, 0b101101110000);
    with_good_crc(part_of(page, 1, 238));
    return page;
}

inline bits beidou_words(const bits& air)
{
    bits page = part_of(air, 1, 30);
    for (size_t first = 31; first < 300; first += 30) {
        const bits blocks = in_rows(part_of(air, first, first + 29), 2);
        page = page + part_of(blocks, 1, 11) + part_of(blocks, 16, 26) +
               part_of(blocks, 12, 15) + part_of(blocks, 27, 30);
    }
    return page;
}

inline bits d1_at(const broadcast& data, satellite sat, int64_t t)
{
    return beidou_words(part_of(in_rows(b1i_symbols(data, sat, (t - 14) / 6), 10), 1, 300));
}

//! The three subframes with their parity.
inline std::array<bits, 3> bcnav1_at(const broadcast& data, satellite sat, int64_t t)
{
    const bits air = bcnav1_frame(data, sat, (t - 14) / 18);
    const bits rows = in_rows(part_of(air, 73, 1800), 36);
    std::array<bits, 3> subframes{part_of(air, 1, 72)};
    for (size_t row = 0; row < 36; ++row) {
        bits& own = subframes.at(row < 33 && row % 3 == 2 ? 2 : 1);
        own = own + part_of(rows, 48 * row + 1, 48 * row + 48);
    }
    with_good_crc(part_of(subframes[1], 1, 600));
    with_good_crc(part_of(subframes[2], 1, 264));
    return subframes;
}

inline bits bcnav2_at(const broadcast& data, satellite sat, int64_t t)
{
    return with_good_crc(part_of(bcnav2_frame(data, sat, (t - 14) / 3), 25, 312));
}

inline bits glonass_at(const broadcast& data, satellite sat, int64_t t)
{
    const bits air = glonass_half_string(data, sat, t) + glonass_half_string(data, sat, t + 1);
    CPPUNIT_ASSERT_EQUAL(int64_t{0b111110001101110101000010010110}, number_in(air, 171, 30));
    bits string;
    for (size_t i = 0; i < 170; i += 2) {
        CPPUNIT_ASSERT(air[i] != air[i + 1]);
        string.push_back(air[i] ^ (i > 0 ? air[i - 2] : 0));
    }
    return string;
}

} // namespace gr::gpuwave::gnss
