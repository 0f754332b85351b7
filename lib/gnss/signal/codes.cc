// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/codes.h"

#include <algorithm>
#include <array>

namespace gr::gpuwave::gnss {
namespace {

//! The last stage of a register that starts with all ones. Stages count from 1, and the last
//! feeds back.
bits shift_register(std::initializer_list<int> feedback_stages, size_t length)
{
    uint32_t taps = 0;
    for (const int stage : feedback_stages) {
        taps |= 1U << (stage - 1);
    }
    const int last_stage = std::max(feedback_stages);
    uint32_t state = ~0U;
    bits chips(length);
    for (uint8_t& chip : chips) {
        chip = (state >> (last_stage - 1)) & 1;
        state = state << 1 | __builtin_parity(state & taps);
    }
    return chips;
}

} // namespace

// IS-GPS-200 3.3.2.3 and Table 3-I.
bits gps_l1ca_code(int prn)
{
    constexpr size_t length = 1023;
    constexpr std::array<size_t, 32> g2_delays{
        5,   6,   7,   8,   17,  18,  139, 140, 141, 251, 252, 254, 255, 256, 257, 258,
        469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516, 859, 860, 861, 862};
    bits code = shift_register({3, 10}, length);
    const bits g2 = shift_register({2, 3, 6, 8, 9, 10}, length);
    for (size_t i = 0; i < length; ++i) {
        code[i] ^= g2[(i + length - g2_delays.at(prn - 1)) % length];
    }
    return code;
}

} // namespace gr::gpuwave::gnss
