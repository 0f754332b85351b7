// SPDX-License-Identifier: GPL-3.0-or-later
#include "quantize/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace gr::gpuwave::quantize {
namespace {

constexpr std::array<std::pair<std::string_view, layout>, 6> layouts{{
    {"sc16", layout::int16},
    {"sc8", layout::int8},
    {"sc4", layout::nibbles},
    {"sc2", layout::pairs_low_first},
    {"sc2_msb", layout::pairs_high_first},
    {"sc1", layout::signs},
}};

layout layout_named(const std::string& name)
{
    for (const auto& [known, layout] : layouts) {
        if (name == known) {
            return layout;
        }
    }
    throw std::invalid_argument(fmt::format(
        "format '{}' is not an integer format: use sc16, sc8, sc4, sc2, sc2_msb or sc1", name));
}

} // namespace

format::format(const std::string& name, std::optional<int> bits, const std::string& sample_type)
    : layout(layout_named(name)), bits(bits.value_or(field_bits())),
      values_per_sample(sample_type == "complex" ? 2 : 1)
{
    if (sample_type != "complex" && sample_type != "float") {
        throw std::invalid_argument(
            fmt::format("sample type '{}' is unknown: use complex or float", sample_type));
    }
    const int width = field_bits();
    if (width < 8 && this->bits != width) {
        throw std::invalid_argument(
            fmt::format("bits is {}, but format {} holds only {}", this->bits, name, width));
    }
    if (this->bits < 1 || this->bits == 3 || this->bits > width) {
        throw std::invalid_argument(fmt::format(
            "bits is {}, but format {} holds 1, 2, or 4 to {}", this->bits, name, width));
    }
}

device::frame_shape format::shape() const
{
    const size_t sample_bits = size_t(field_bits()) * values_per_sample;
    return {{sizeof(float) * values_per_sample, std::max<size_t>(1, 8 / sample_bits)},
            {std::max<size_t>(1, sample_bits / 8), 1},
            true};
}

double format::best_gaussian_rms() const
{
    // Full scale in standard deviations, by bits. One bit puts its levels at the mean
    // magnitude; two follow Max (1960); the rest minimise the error integral numerically.
    constexpr std::array<double, 17> loading{0,    0.7979, 1.9914, 0,    2.37, 2.83,
                                             3.23, 3.58,   3.91,   4.21, 4.49, 4.76,
                                             5.01, 5.26,   5.49,   5.72, 5.94};
    return 1 / loading.at(bits);
}

} // namespace gr::gpuwave::quantize
