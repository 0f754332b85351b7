// SPDX-License-Identifier: GPL-3.0-or-later
// Checks of settings, which throw std::invalid_argument.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace gr::gpuwave {

//! Its message, like all about a setting, begins with the setting's name.
template <typename T>
T checked(const std::string& name,
          T value,
          std::common_type_t<T> lowest,
          std::common_type_t<T> highest,
          const std::string& unit = "")
{
    if (!(value >= lowest && value <= highest)) {
        const auto text_of = [](T bound) {
            return std::is_integral_v<T> ? fmt::to_string(bound)
                                         : fmt::format("{:g}", double(bound));
        };
        throw std::invalid_argument(fmt::format("{} is {}, but must be from {} to {}{}{}", name,
                                                value, text_of(lowest), text_of(highest),
                                                unit.empty() ? "" : " ", unit));
    }
    return value;
}

//! Its place among the choices.
inline size_t checked_choice(const char* name,
                             const std::string& value,
                             const std::vector<std::string>& choices)
{
    const size_t index = std::find(choices.begin(), choices.end(), value) - choices.begin();
    if (index == choices.size()) {
        throw std::invalid_argument(
            fmt::format("{} is '{}', but must be {} or {}", name, value,
                        fmt::join(choices.begin(), choices.end() - 1, ", "), choices.back()));
    }
    return index;
}

} // namespace gr::gpuwave
