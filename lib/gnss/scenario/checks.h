// SPDX-License-Identifier: GPL-3.0-or-later
// Checks that several of a scenario's keys share.
#pragma once

#include "device/arguments.h"
#include "gnss/satellite.h"

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

namespace gr::gpuwave::gnss {

constexpr double longest_time_s = 1e8;

inline double checked_cn0(const std::string& name, double value)
{
    return checked(name, value, -20, 120, "dB-Hz");
}

inline void require_count(const char* name,
                          const std::vector<double>& values,
                          size_t count,
                          const char* meaning)
{
    if (values.size() != count) {
        throw std::invalid_argument(
            fmt::format("{} has {} numbers, but must be {}", name, values.size(), meaning));
    }
}

inline std::vector<satellite> satellites_named(const std::string& key,
                                               const std::vector<std::string>& names)
{
    std::vector<satellite> found;
    for (const std::string& name : names) {
        const auto sat = satellite::named(name);
        if (!sat) {
            throw std::invalid_argument(
                fmt::format("{} has '{}', but must name some of G01 to G32, E01 to E36, C01 to "
                            "C63, R01 to R27 and J01 to J10",
                            key, name));
        }
        found.push_back(*sat);
    }
    return found;
}

} // namespace gr::gpuwave::gnss
