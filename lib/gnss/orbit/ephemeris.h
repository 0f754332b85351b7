// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/geometry.h"
#include "gnss/satellite.h"

namespace gr::gpuwave::gnss {

constexpr double earth_rotation_rad_s = facts_of(gnss_system::gps).earth_rotation_rad_s;
constexpr double semicircle_rad = 3.1415926535898;

//! In seconds, with the signs of the messages.
struct group_delays {
    double tgd = 0;  //!< Galileo: BGD(E1, E5a). BeiDou: TGD1. GLONASS: L2's delay after L1.
    double tgd2 = 0; //!< Galileo: BGD(E1, E5b).
    double isc_l1ca = 0;
    double isc_l2c = 0;
    double isc_l5i = 0;
    double isc_l5q = 0;
    double isc_l1cd = 0; //!< BeiDou: of B1C's data.
    double isc_l1cp = 0;
    double tgd_b1c = 0;
    double tgd_b2a = 0;
    double isc_b2ad = 0;
};

//! The legacy messages hold the first two.
inline constexpr std::array all_group_delays{
    &group_delays::tgd,      &group_delays::tgd2,     &group_delays::isc_l1ca,
    &group_delays::isc_l2c,  &group_delays::isc_l5i,  &group_delays::isc_l5q,
    &group_delays::isc_l1cd, &group_delays::isc_l1cp, &group_delays::tgd_b1c,
    &group_delays::tgd_b2a,  &group_delays::isc_b2ad};

/*!
 * A satellite's orbit and clock as a message gives them, in metres, seconds and radians. The
 * whole numbers are doubles too, so that one kind of table can lay out every message. Galileo's
 * clock is I/NAV's.
 */
struct ephemeris : group_delays {
    satellite sat;
    bool is_modern = false; //!< From CNAV, CNAV-2 or B-CNAV.
    gps_time toc;
    gps_time toe;
    std::optional<gps_time> first_sent;

    double af0 = 0;
    double af1 = 0;
    double af2 = 0;

    double sqrt_a = 0;
    double e = 0;
    double m0 = 0;
    double delta_n = 0;
    double omega = 0;
    double omega0 = 0;
    double omega_dot = 0;
    double i0 = 0;
    double i_dot = 0;
    double cuc = 0;
    double cus = 0;
    double crc = 0;
    double crs = 0;
    double cic = 0;
    double cis = 0;

    double iode = 0; //!< Or IODnav, AODE, or GLONASS's age.
    double iodc = 0;
    double health = 0; //!< RINEX's word.
    double accuracy_m = 0;
    double l2_codes = 0;
    double l2p_flag = 0;
    double fit_hours = 4;

    // Only in modern records.
    double a_dot = 0;
    double n_dot = 0;
    double prediction_s = 0;
    double prediction_week = 0;
    double ura_ed = 0;
    double ura_ned0 = 0;
    double ura_ned1 = 0;
    double ura_ned2 = 0;

    // GLONASS has these in place of the elements: its state at toe, and the pull of Moon and
    // Sun.
    double x = 0;
    double y = 0;
    double z = 0;
    double vx = 0;
    double vy = 0;
    double vz = 0;
    double ax = 0;
    double ay = 0;
    double az = 0;
    double channel = 0;

    double mean_motion() const
    {
        return std::sqrt(facts_of(sat.system).gravity_m3_s2) / (sqrt_a * sqrt_a * sqrt_a) +
               delta_n;
    }
    //! BeiDou gives a geostationary orbit in axes that are tilted by five degrees.
    bool is_tilted() const
    {
        return sat.system == gnss_system::beidou && sat.is_geostationary();
    }
};

struct satellite_state {
    vector3 position; //!< In the Earth-fixed frame of the same instant.
    double
        clock_s; //!< Ahead of its system's time, with the relativistic term and no group delay.
};

satellite_state state_at(const ephemeris& record, const gps_time& time);

//! From the elements alone, taken as untilted.
satellite_state keplerian_state_at(const ephemeris& record, const gps_time& time);

//! The same elements and clock, with `epoch` as toe and toc. Angles stay within half a turn.
ephemeris moved_to(const ephemeris& record, const gps_time& epoch);

//! A BeiDou GEO's elements in the usual axes, and back. Other records are returned as they are.
ephemeris untilted(const ephemeris& record);
ephemeris tilted(const ephemeris& record);

//! With no delta n, so that its semi-major axis gives the mean motion alone. It is untilted.
ephemeris almanac_of(const ephemeris& record, const gps_time& epoch);

} // namespace gr::gpuwave::gnss
