// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/time/gps_time.h"

#include <array>
#include <optional>
#include <string>

namespace gr::gpuwave::gnss {

//! In RINEX's order.
enum class gnss_system { gps, glonass, galileo, beidou, qzss };
constexpr std::array all_systems{gnss_system::gps, gnss_system::glonass, gnss_system::galileo,
                                 gnss_system::beidou, gnss_system::qzss};

struct system_facts {
    char letter;
    const char* name;
    int satellites;
    double gravity_m3_s2;
    double earth_rotation_rad_s;
    int64_t behind_gps_s; //!< The whole seconds. GLONASS follows UTC.
    int64_t first_week;   //!< The GPS week in which its own count begins.
};

// clang-format off
constexpr std::array<system_facts, all_systems.size()> facts_of_systems{{
    {'G', "GPS",     32, 3.986005e14,    7.2921151467e-5, 0,  0},
    {'R', "GLONASS", 27, 3.9860044e14,   7.292115e-5,     0,  0},
    {'E', "Galileo", 36, 3.986004418e14, 7.2921151467e-5, 0,  1024},
    {'C', "BeiDou",  63, 3.986004418e14, 7.292115e-5,     14, 1356},
    {'J', "QZSS",    10, 3.986005e14,    7.2921151467e-5, 0,  0},
}};
// clang-format on

constexpr const system_facts& facts_of(gnss_system system)
{
    return facts_of_systems.at(size_t(system));
}

std::optional<gnss_system> system_lettered(char letter);

template <typename T>
struct per_system : std::array<T, all_systems.size()> {
    T& operator[](gnss_system system) { return this->at(size_t(system)); }
    const T& operator[](gnss_system system) const { return this->at(size_t(system)); }
};

//! An instant as a system's messages count it.
struct week_time {
    week_time(gnss_system system, const gps_time& time)
        : week(floor_div(time.seconds - facts_of(system).behind_gps_s, seconds_per_week) -
               facts_of(system).first_week),
          second(floor_mod(time.seconds - facts_of(system).behind_gps_s, seconds_per_week))
    {}

    int64_t week;
    int64_t second;
};

//! The latest whole multiple of `step_s` into the system's week.
inline gps_time floor_in_week(gnss_system system, const gps_time& time, int64_t step_s)
{
    return {time.seconds - week_time(system, time).second % step_s};
}

struct satellite {
    gnss_system system = gnss_system::gps;
    int number = 0; //!< RINEX's: the PRN, less 192 for QZSS; for GLONASS the slot.

    //! As in "G05". Case and the leading zero are free.
    static std::optional<satellite> named(const std::string& name);
    std::string name() const;

    int prn() const { return system == gnss_system::qzss ? number + 192 : number; }
    bool is_geostationary() const
    {
        return system == gnss_system::beidou ? number <= 5 || number >= 59
                                             : system == gnss_system::qzss && number >= 7;
    }

    //! For tables of all satellites.
    static constexpr size_t indices = 64 * all_systems.size();
    size_t index() const { return 64 * size_t(system) + number; }
    bool operator==(const satellite& other) const { return index() == other.index(); }
    bool operator<(const satellite& other) const { return index() < other.index(); }
};

} // namespace gr::gpuwave::gnss
