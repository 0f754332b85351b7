// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/satellite.h"

#include <fmt/format.h>

#include <charconv>

namespace gr::gpuwave::gnss {

std::optional<gnss_system> system_lettered(char letter)
{
    for (const gnss_system system : all_systems) {
        if (std::toupper(static_cast<unsigned char>(letter)) == facts_of(system).letter) {
            return system;
        }
    }
    return std::nullopt;
}

std::optional<satellite> satellite::named(const std::string& name)
{
    const auto system = system_lettered(name[0]);
    const char* const end = name.data() + name.size();
    int number = 0;
    const bool is_whole = system && std::from_chars(name.data() + 1, end, number).ptr == end;
    return is_whole && number >= 1 && number <= facts_of(*system).satellites
               ? std::optional(satellite{*system, number})
               : std::nullopt;
}

std::string satellite::name() const
{
    return fmt::format("{}{:02}", facts_of(system).letter, number);
}

} // namespace gr::gpuwave::gnss
