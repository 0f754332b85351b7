// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/modulation/modulator.h"

#include "ldpc/limits.h"

#include <gnuradio/gpuwave/nr_settings.h>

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
    constexpr int skipped_bytes = 1600 / 8;
    std::vector<uint8_t> sequence(divide_up(bits().in, 8));
    // Each register holds 31 bits with the earliest on top, and makes eight more at once.
    uint32_t first = 1U << 31;
    uint32_t second = 0;
    for (int bit = 0; bit < 31; ++bit) {
        second |= uint32_t(c_init.value_or(0) >> bit & 1) << (31 - bit);
    }
    for (int byte = -skipped_bytes; byte < int(sequence.size()) && c_init; ++byte) {
        if (byte >= 0) {
            sequence[byte] = (first ^ second) >> 24;
        }
        first = first << 8 | (first ^ first << 3) >> 24 << 1;
        second = second << 8 | (second ^ second << 1 ^ second << 2 ^ second << 3) >> 24 << 1;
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
