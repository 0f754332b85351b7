// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/ephemeris.h"

namespace gr::gpuwave::gnss {

// GLONASS ICD 5.1, Table 3.2.
constexpr double glonass_earth_radius_m = 6378136;
constexpr double glonass_j2 = 1.0826257e-3;

//! In the Earth-fixed frame.
struct motion {
    vector3 position;
    vector3 velocity;
};

//! Integrates the record's state (ICD A.3.1.2).
motion glonass_motion_at(const ephemeris& record, const gps_time& time);

//! Fills in the state at toe from elements.
ephemeris with_glonass_state(ephemeris record);

//! The elements at the first ascending node from `time` on (ICD A.3.2).
struct node_passage {
    gps_time time;
    double longitude_rad;
    double inclination_rad;
    double eccentricity;
    double perigee_rad;
    double period_s; //!< To the next such node.
};

node_passage next_node(const ephemeris& record, const gps_time& time);

} // namespace gr::gpuwave::gnss
