// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/constellation.h"
#include "gnss/orbit/glonass_orbit.h"

namespace gr::gpuwave::gnss {

namespace {

constexpr double turn = 2 * M_PI;
//! A whole number of the steps of every message, so that rounding leaves it as it is.
constexpr double rate_step = semicircle_rad * 0x1p-43;

struct plane_place {
    double node_turns;
    double along_turns;
};

//! The small terms are typical values that differ by satellite, so that a receiver which
//! ignores one shows an error.
ephemeris orbit(satellite sat,
                double sqrt_a,
                double e,
                double inclination_deg,
                const plane_place& place,
                double omega_dot)
{
    const auto spread = [&](int salt) { return std::sin(sat.number * salt); };
    ephemeris record;
    record.sat = sat;
    record.toe = record.toc = {facts_of(sat.system).behind_gps_s};
    record.sqrt_a = sqrt_a;
    record.e = e * (1 + spread(2) * 2 / 3);
    record.i0 = inclination_deg * radians_per_degree;
    record.omega0 = turn * place.node_turns;
    record.omega_dot = omega_dot;
    record.omega = 3 * spread(3);
    record.m0 = turn * place.along_turns - record.omega;
    record.af0 = 2e-4 * spread(5);
    record.tgd = 1e-8 * spread(7);
    record.tgd2 = sat.system == gnss_system::galileo || sat.system == gnss_system::beidou
                      ? 1.1 * record.tgd
                      : 0;
    record.accuracy_m = sat.system == gnss_system::galileo ? 3.12 : 2;
    record.l2_codes = sat.system == gnss_system::qzss ? 2 : 1;
    return record;
}

//! Walker's pattern of eight in each of three planes.
plane_place walker(int index)
{
    const int plane = index / 8;
    return {plane / 3.0, index % 8 / 8.0 + plane / 24.0};
}

//! Its ground track stays centred on one longitude.
ephemeris synchronous(
    satellite sat, double e, double inclination_deg, double longitude_deg, double node_turns)
{
    const system_facts& facts = facts_of(sat.system);
    const double sqrt_a =
        std::cbrt(std::sqrt(facts.gravity_m3_s2) / facts.earth_rotation_rad_s);
    return orbit(sat, sqrt_a, e, inclination_deg,
                 {node_turns, longitude_deg / 360 - node_turns}, 0);
}

//! Receivers integrate GLONASS's states, so its orbit is the circle that the Earth's oblateness
//! allows.
ephemeris glonass_orbit(int slot)
{
    constexpr std::array channels{1, -4, 5, 6, -2, -7, 0, -1, 4, -3, 3, 2};
    constexpr double radius = 25508e3;
    const int plane = (slot - 1) / 8;
    ephemeris record = orbit({gnss_system::glonass, slot}, std::sqrt(radius), 0, 64.8,
                             {plane / 3.0, plane / 24.0 - (slot - 1) % 8 / 8.0}, 0);
    const double oblate = glonass_j2 * std::pow(glonass_earth_radius_m / radius, 2);
    const double sine2 = std::pow(std::sin(record.i0), 2);
    const double rate = record.mean_motion() * std::sqrt(1 + 1.5 * oblate * (1 - 1.5 * sine2));
    record.omega_dot = -1.5 * rate * oblate * std::cos(record.i0);
    record.delta_n = rate - record.omega_dot * std::cos(record.i0) - record.mean_motion();
    record.crc = radius * oblate * sine2 / 4;
    record.cus = oblate * sine2 / 8;
    // Satellites on opposite sides of the Earth share a channel.
    record.channel = channels.at(4 * plane + (slot - 1) % 4);
    record.tgd = 0;
    return record;
}

} // namespace

std::vector<ephemeris> nominal_orbits()
{
    std::vector<ephemeris> all;
    for (int index = 0; index < 32; ++index) {
        const int plane = index % 6;
        const int slot = index / 6;
        // The two satellites that do not fit the pattern of 30 fly between others.
        const double along = (slot < 5 ? slot / 5.0 : 0.1 + 0.4 * plane) + plane / 30.0;
        all.push_back(orbit({gnss_system::gps, index + 1}, 5153.625, 0.006, 55,
                            {plane / 6.0, along}, -22400 * rate_step));
    }
    for (int index = 0; index < 24; ++index) {
        all.push_back(glonass_orbit(index + 1));
        all.push_back(orbit({gnss_system::galileo, index + 1}, 5440.625, 3e-4, 56,
                            walker(index), -15360 * rate_step));
        // BeiDou-3 has its inclined synchronous satellites at 38 to 40.
        all.push_back(orbit({gnss_system::beidou, index + (index < 19 ? 19 : 22)}, 5282.625,
                            6e-4, 55, walker(index), -18944 * rate_step));
    }
    for (int index = 0; index < 3; ++index) {
        all.push_back(
            synchronous({gnss_system::beidou, 38 + index}, 2e-3, 55, 118, index / 3.0));
        all.push_back(
            tilted(synchronous({gnss_system::beidou, 59 + index}, 3e-4, 1,
                               std::array{140.0, 80.0, 110.5}.at(index), index / 3.0)));
        // The apogee lies over Japan.
        ephemeris& high = all.emplace_back(
            synchronous({gnss_system::qzss, 2 + index}, 0, 41, 139, index / 3.0));
        high.e = 0.075;
        high.m0 += high.omega + M_PI / 2;
        high.omega = -M_PI / 2;
    }
    all.push_back(synchronous({gnss_system::qzss, 7}, 2e-4, 0.05, 127, 0));
    return all;
}

} // namespace gr::gpuwave::gnss
