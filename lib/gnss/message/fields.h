// SPDX-License-Identifier: GPL-3.0-or-later
// What several navigation messages have in common.
#pragma once

#include "gnss/message/messages.h"

namespace gr::gpuwave::gnss::fields {

constexpr double pi = semicircle_rad;
constexpr coding u = coding::natural;
constexpr coding s = coding::twos_complement;
constexpr coding c = coding::cyclic;
constexpr coding m = coding::magnitude;
using e = ephemeris;

// The elements, as all legacy messages have them.
constexpr field<e> delta_n{"delta n", &e::delta_n, s, 16, pi * 0x1p-43};
constexpr field<e> m0{"M0", &e::m0, c, 32, pi * 0x1p-31};
constexpr field<e> eccentricity{"e", &e::e, u, 32, 0x1p-33};
constexpr field<e> sqrt_a{"sqrt(A)", &e::sqrt_a, u, 32, 0x1p-19};
constexpr field<e> omega0{"OMEGA0", &e::omega0, c, 32, pi * 0x1p-31};
constexpr field<e> i0{"i0", &e::i0, c, 32, pi * 0x1p-31};
constexpr field<e> omega{"omega", &e::omega, c, 32, pi * 0x1p-31};
constexpr field<e> omega_dot{"OMEGA DOT", &e::omega_dot, s, 24, pi * 0x1p-43};
constexpr field<e> i_dot{"IDOT", &e::i_dot, s, 14, pi * 0x1p-43};
constexpr field<e> cuc{"Cuc", &e::cuc, s, 16, 0x1p-29};
constexpr field<e> cus{"Cus", &e::cus, s, 16, 0x1p-29};
constexpr field<e> cic{"Cic", &e::cic, s, 16, 0x1p-29};
constexpr field<e> cis{"Cis", &e::cis, s, 16, 0x1p-29};
constexpr field<e> crc{"Crc", &e::crc, s, 16, 0x1p-5};
constexpr field<e> crs{"Crs", &e::crs, s, 16, 0x1p-5};

constexpr field<time_offset> utc_a0{"A0", &time_offset::a0, s, 32, 0x1p-30};
constexpr field<time_offset> utc_a1{"A1", &time_offset::a1, s, 24, 0x1p-50};

const layout<klobuchar>& klobuchar_layout();

// All that each legacy message holds of a record.
const layout<e>& lnav_record_layout();
const layout<e>& galileo_record_layout();
const layout<e>& d1_record_layout();
const layout<e>& glonass_record_layout();

//! IS-GPS-200 20.3.3.3.1.3, which BeiDou follows.
int accuracy_index(double metres);

//! Near noon of the day of `time`, on a grid of `step_s` in the system's week.
gps_time almanac_epoch(gnss_system system, const gps_time& time, int64_t step_s = 4096);

//! What an almanac's eccentricity and inclination are counted from.
struct almanac_reference {
    explicit almanac_reference(satellite sat);
    double e = 0;
    double inclination_rad = 0;
};

//! Less its reference. Empty if the satellite does not exist.
std::optional<ephemeris>
almanac_at(const broadcast& data, satellite sat, const gps_time& epoch);

//! Each satellite that exists in turn, as `turn` counts on.
std::optional<ephemeris>
almanac_in_turn(const broadcast& data, gnss_system system, int64_t turn, const gps_time& epoch);

//! The latest leap second, or like the real systems one that is still months ahead.
struct leap_notice {
    leap_notice(const broadcast& data, gnss_system system, const gps_time& now);
    int now_s;
    int then_s;
    int64_t week;
    int64_t day; //!< From 1, but for BeiDou from 0.
};

// CNAV and B-CNAV share these.

//! From A DOT to omega, or from OMEGA0 to Cuc.
layout<e> modern_orbit_layout(bool second_half, gnss_system system);
page_writer& put_delta_a(page_writer& page, const ephemeris& record);
//! A0, A1 and A2.
page_writer& put_polynomial(page_writer& page, const time_offset& offset);
page_writer& put_modern_utc(page_writer& page,
                            const broadcast& data,
                            gnss_system system,
                            const gps_time& now);

} // namespace gr::gpuwave::gnss::fields
