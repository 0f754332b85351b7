// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/geometry.h"
#include "gnss/time/gps_time.h"

#include <string>

namespace gr::gpuwave::gnss {

// IS-GPS-200 Table 20-IV.
constexpr double earth_rotation_rad_s = 7.2921151467e-5;
constexpr double earth_gravity_m3_s2 = 3.986005e14;
constexpr double semicircle_rad = 3.1415926535898;

constexpr int gps_satellites = 32;

//! As RINEX names it: "G05".
std::string satellite_name(int prn);

//! A GPS legacy record (IS-GPS-200 20.3.3.3 and 20.3.3.4), in metres, seconds and radians.
//! The whole numbers are doubles too, so that one kind of table can lay out a message.
struct ephemeris {
    int prn = 0;
    gps_time toc;
    gps_time toe;
    std::optional<gps_time> first_sent;

    double af0 = 0;
    double af1 = 0;
    double af2 = 0;
    double tgd = 0;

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

    double iode = 0;
    double iodc = 0;
    double health = 0;
    double accuracy_m = 0;
    double l2_codes = 0;
    double l2p_flag = 0;
    double fit_hours = 4;

    double mean_motion() const
    {
        return std::sqrt(earth_gravity_m3_s2) / (sqrt_a * sqrt_a * sqrt_a) + delta_n;
    }
};

struct satellite_state {
    vector3 position; //!< In the Earth-fixed frame of the same instant.
    double clock_s;   //!< Ahead of GPS time, with the relativistic term and without TGD.
};

satellite_state state_at(const ephemeris& record, const gps_time& time);

/*!
 * The same orbit and clock, with `epoch` as toe and toc. Angles stay within half a turn.
 */
ephemeris moved_to(const ephemeris& record, const gps_time& epoch);

} // namespace gr::gpuwave::gnss
