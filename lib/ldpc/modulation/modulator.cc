// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/modulation/modulator.h"

#include "ldpc/limits.h"

#include <gnuradio/gpuwave/nr_settings.h>

#include <algorithm>
#include <functional>

namespace gr::gpuwave {

std::vector<std::complex<float>> nr_constellation_points(int order)
{
    ldpc::require_modulation_order(order);
    const int axis_bits = divide_up(order, 2);
    const double scale = std::sqrt(1.5 / ((1 << 2 * axis_bits) - 1));
    std::vector<std::complex<float>> points;
    for (int symbol = 0; symbol < 1 << order; ++symbol) {
        // The standard's nested brackets, from the innermost out. BPSK has its bit on both
        // axes.
        const auto level = [&](int first) {
            int value = 0;
            for (int depth = 0; depth < axis_bits; ++depth) {
                const int bit = first + 2 * (axis_bits - 1 - depth);
                value = (1 - 2 * (symbol >> (order - 1 - bit) & 1)) * ((1 << depth) - value);
            }
            return float(value * scale);
        };
        points.emplace_back(level(0), level(order > 1 ? 1 : 0));
    }
    return points;
}

namespace ldpc {
namespace {

//! Bit n + 31 is the sum of the bits n + Taps. `state` has the first 31, the earliest on top.
template <int... Taps>
std::vector<uint8_t> register_output(uint32_t state, size_t bytes)
{
    // Squaring the polynomial spreads its taps, so the rule also holds between whole vectors.
    constexpr size_t spread = 16;
    constexpr size_t seed_bytes = 31 * spread;
    std::vector<uint8_t> output(std::max(bytes, seed_bytes));
    uint8_t* const made = output.data();
    for (size_t i = 0; i < seed_bytes; ++i) {
        made[i] = state >> 24;
        state = state << 8 | ((state << Taps) ^ ...) >> 24 << 1;
    }
    for (size_t i = 0; i + seed_bytes < bytes; ++i) {
        made[i + seed_bytes] = (made[i + Taps * spread] ^ ...);
    }
    return output;
}

} // namespace

modulation::modulation(int order, int frame_bits, std::optional<int64_t> c_init, bool pi2_bpsk)
    : order(order), c_init(c_init), alternates(pi2_bpsk && order == 1)
{
    require_modulation_order(order);
    checked("frame_bits", frame_bits, 1, most_coded_bits);
    require_multiple("frame_bits", frame_bits, "modulation_order", order);
    checked("c_init", c_init.value_or(0), 0, INT32_MAX);
    symbols = frame_bits / order;
}

std::vector<std::complex<float>> modulation::points() const
{
    std::vector<std::complex<float>> all = nr_constellation_points(order);
    for (size_t i = 0; i < 2 && alternates; ++i) {
        all.push_back(all[i] * std::complex<float>(0, 1));
    }
    return all;
}

std::vector<uint8_t> modulation::scrambling_sequence() const
{
    constexpr size_t skipped_bytes = 1600 / 8;
    std::vector<uint8_t> sequence(divide_up(bits().in, 8));
    if (c_init) {
        uint32_t state = 0;
        for (int bit = 0; bit < 31; ++bit) {
            state |= uint32_t(*c_init >> bit & 1) << (31 - bit);
        }
        const auto first = register_output<0, 3>(1U << 31, skipped_bytes + sequence.size());
        const auto second = register_output<0, 1, 2, 3>(state, skipped_bytes + sequence.size());
        std::transform(&first[skipped_bytes], &first[skipped_bytes] + sequence.size(),
                       &second[skipped_bytes], sequence.begin(), std::bit_xor());
    }
    return sequence;
}

std::unique_ptr<modulator> make_modulator(const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_modulator(gpu);
        }
    }
    return make_cpu_modulator();
}

} // namespace ldpc
} // namespace gr::gpuwave
