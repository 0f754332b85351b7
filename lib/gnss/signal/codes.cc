// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/codes.h"

#include "gnss/signal/code_tables.h"
#include "gnss/signal/e1_memory_codes.h"

#include <algorithm>

namespace gr::gpuwave::gnss {

namespace {

namespace tables = code_tables;

constexpr size_t long_length = 10230;
constexpr uint32_t all_ones = ~0U;

size_t row_of(satellite sat)
{
    return sat.number - 1 + (sat.system == gnss_system::qzss ? 32 : 0);
}

//! `a` plus `b` from its chip `advance` on. Each repeats as needed.
bits added(const bits& a, const bits& b, size_t length, size_t advance = 0)
{
    bits sum(length);
    for (size_t i = 0, in_a = 0, in_b = advance % b.size(); i < length; ++i) {
        sum[i] = a[in_a] ^ b[in_b];
        in_a = in_a + 1 == a.size() ? 0 : in_a + 1;
        in_b = in_b + 1 == b.size() ? 0 : in_b + 1;
    }
    return sum;
}

//! From its chip `first` on, counted from 1.
bits weil_code(size_t prime, size_t index, size_t first, size_t length)
{
    bits legendre(prime);
    for (size_t root = 1; root <= prime / 2; ++root) {
        legendre[root * root % prime] = 1;
    }
    return added({0}, added(legendre, legendre, prime, index), length, first - 1);
}

} // namespace

bits from_digits(std::string_view digits, size_t length)
{
    bits code(length);
    for (size_t i = 0; i < length; ++i) {
        const char digit = digits.at(i / 4);
        code[i] = (digit <= '9' ? digit - '0' : digit - 'A' + 10) >> (3 - i % 4) & 1;
    }
    return code;
}

bits shift_register(const std::vector<int>& feedback,
                    uint32_t state,
                    size_t length,
                    const std::vector<int>& outputs)
{
    const auto mask_of = [](const std::vector<int>& stages) {
        uint32_t mask = 0;
        for (const int stage : stages) {
            mask |= 1U << stage >> 1;
        }
        return mask;
    };
    const uint32_t taps = mask_of(feedback);
    const uint32_t read = mask_of(outputs.empty() ? std::vector{feedback.back()} : outputs);
    bits chips(length);
    for (uint8_t& chip : chips) {
        chip = __builtin_parity(state & read);
        state = state << 1 | __builtin_parity(state & taps);
    }
    return chips;
}

// IS-GPS-200 3.3.2.3.
bits l1ca_code(satellite sat)
{
    constexpr size_t length = 1023;
    return added(shift_register({3, 10}, all_ones, length),
                 shift_register({2, 3, 6, 8, 9, 10}, all_ones, length), length,
                 length - tables::l1ca_delays.at(row_of(sat)));
}

// IS-GPS-800 3.2.2.1.
bits l1c_code(satellite sat, bool pilot)
{
    constexpr size_t prime = 10223;
    const auto& row = tables::l1c_indices.at(row_of(sat));
    bits code = weil_code(prime, row[pilot ? 2 : 0], 1, prime);
    code.insert(code.begin() + row[pilot ? 3 : 1] - 1, {0, 1, 1, 0, 1, 0, 0});
    return code;
}

bits l1c_overlay(satellite sat)
{
    constexpr size_t length = 1800;
    const auto [polynomial, first, second] = tables::l1c_overlays.at(row_of(sat));
    std::vector<int> feedback;
    for (int stage = 1; stage <= 11; ++stage) {
        if ((polynomial >> stage & 1) != 0) {
            feedback.push_back(stage);
        }
    }
    return added(shift_register(feedback, first, length),
                 shift_register({9, 11}, second, length), length);
}

// IS-GPS-200 3.3.2.4.
bits l2c_code(satellite sat, bool is_long)
{
    bits code(is_long ? 75 * long_length : long_length);
    uint32_t state = tables::l2c_states.at(row_of(sat))[is_long ? 1 : 0];
    for (uint8_t& chip : code) {
        chip = state & 1;
        state = state >> 1 ^ (-(state & 1) & 0445112474);
    }
    return code;
}

// IS-GPS-705 3.3.2.2. XA is cut short by one chip, and XB is not.
bits l5_code(satellite sat, bool pilot)
{
    return added(shift_register({9, 10, 12, 13}, all_ones, 8190),
                 shift_register({1, 3, 4, 6, 7, 8, 12, 13}, all_ones, 8191), long_length,
                 tables::l5_advances.at(row_of(sat))[pilot ? 1 : 0]);
}

bits e1_code(satellite sat, bool pilot)
{
    return from_digits((pilot ? tables::e1c : tables::e1b).at(row_of(sat)), 4092);
}

// Galileo OS SIS ICD 3.4.1.
bits e5_code(satellite sat, sideband side, bool pilot)
{
    using stages = std::vector<int>;
    const bool is_a = side == sideband::e5a;
    const stages second = is_a    ? stages{4, 5, 7, 8, 12, 14}
                          : pilot ? stages{1, 5, 6, 9, 10, 14}
                                  : stages{2, 5, 8, 9, 12, 14};
    return added(
        shift_register(is_a ? stages{1, 6, 8, 14} : stages{4, 11, 13, 14}, all_ones,
                       long_length),
        shift_register(second,
                       tables::e5_states.at(row_of(sat)).at((is_a ? 0 : 2) + (pilot ? 1 : 0)),
                       long_length),
        long_length);
}

bits e5_overlay(satellite sat, sideband side, bool pilot)
{
    const bool is_a = side == sideband::e5a;
    if (pilot) {
        return from_digits(
            (is_a ? tables::e5aq_overlays : tables::e5bq_overlays).at(row_of(sat)), 100);
    }
    return is_a ? from_digits("842E9", 20) : from_digits("E", 4);
}

bits b1i_code(satellite sat)
{
    constexpr size_t length = 2046;
    constexpr uint32_t state = 0b01010101010;
    const auto& taps = tables::b1i_taps.at(row_of(sat));
    return added(
        shift_register({1, 7, 8, 9, 10, 11}, state, length),
        shift_register({1, 2, 3, 4, 5, 8, 9, 11}, state, length, {taps.begin(), taps.end()}),
        length);
}

bits b1c_code(satellite sat, bool pilot)
{
    const auto& row = tables::b1c_indices.at(row_of(sat));
    return weil_code(10243, row[pilot ? 2 : 0], row[pilot ? 3 : 1], long_length);
}

bits b1c_overlay(satellite sat)
{
    const auto& row = tables::b1c_indices.at(row_of(sat));
    return weil_code(3607, row[4], row[5], 1800);
}

bits b2a_code(satellite sat, bool pilot)
{
    using stages = std::vector<int>;
    return added(
        shift_register(pilot ? stages{3, 6, 7, 13} : stages{1, 5, 11, 13}, all_ones, 8190),
        shift_register(pilot ? stages{1, 5, 7, 8, 12, 13} : stages{3, 5, 9, 11, 12, 13},
                       tables::b2a_states.at(row_of(sat))[pilot ? 1 : 0], long_length),
        long_length);
}

bits b2a_overlay(satellite sat, bool pilot)
{
    const auto& row = tables::b2a_states.at(row_of(sat));
    return pilot ? weil_code(1021, row[2], row[3], 100) : bits{0, 0, 0, 1, 0};
}

bits glonass_code() { return shift_register({5, 9}, all_ones, 511, {7}); }

bits neuman_hofman_10() { return from_digits("0D4", 10); }
bits neuman_hofman_20() { return from_digits("04D4E", 20); }
bits e1c_overlay() { return from_digits("380AD90", 25); }

} // namespace gr::gpuwave::gnss
