// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/glonass_orbit.h"

#include <tuple>

namespace gr::gpuwave::gnss {

namespace {

constexpr system_facts facts = facts_of(gnss_system::glonass);
constexpr vector3 spin{0, 0, facts.earth_rotation_rad_s};
constexpr double longest_step_s = 60;

motion rate_of(const motion& now, const vector3& pull)
{
    const vector3& r = now.position;
    const double square = r.dot(r);
    const double central = facts.gravity_m3_s2 / (square * std::sqrt(square));
    const double oblate =
        1.5 * glonass_j2 * central * glonass_earth_radius_m * glonass_earth_radius_m / square;
    const vector3 gravity =
        r * (oblate * (5 * r.z * r.z / square - 1) - central) - vector3{0, 0, 2 * oblate * r.z};
    return {now.velocity, gravity - spin.cross(spin.cross(r) + now.velocity * 2) + pull};
}

//! By the fourth-order Runge-Kutta method.
motion advanced(motion now, double span_s, const vector3& pull = {})
{
    const auto moved = [](const motion& from, const motion& rate, double seconds) {
        return motion{from.position + rate.position * seconds,
                      from.velocity + rate.velocity * seconds};
    };
    while (span_s != 0) {
        const double step = std::clamp(span_s, -longest_step_s, longest_step_s);
        const motion k1 = rate_of(now, pull);
        const motion k2 = rate_of(moved(now, k1, step / 2), pull);
        const motion k3 = rate_of(moved(now, k2, step / 2), pull);
        const motion k4 = rate_of(moved(now, k3, step), pull);
        now = moved(moved(moved(moved(now, k1, step / 6), k2, step / 3), k3, step / 3), k4,
                    step / 6);
        span_s -= step;
    }
    return now;
}

//! Moves on to the next ascending node, and returns the time taken.
double reach_node(motion& now)
{
    double taken_s = 0;
    // A whole day bounds the search in a record that is no orbit.
    for (bool was_below = false;
         !(was_below && now.position.z >= 0) && taken_s < seconds_per_day;
         taken_s += longest_step_s) {
        was_below = now.position.z < 0;
        now = advanced(now, longest_step_s);
    }
    for (int round = 0; round < 3 && now.velocity.z > 0; ++round) {
        const double step =
            std::clamp(-now.position.z / now.velocity.z, -longest_step_s, longest_step_s);
        now = advanced(now, step);
        taken_s += step;
    }
    return taken_s;
}

motion state_in(const ephemeris& record)
{
    return {{record.x, record.y, record.z}, {record.vx, record.vy, record.vz}};
}

} // namespace

motion glonass_motion_at(const ephemeris& record, const gps_time& time)
{
    return advanced(state_in(record), time - record.toe, {record.ax, record.ay, record.az});
}

ephemeris with_glonass_state(ephemeris record)
{
    const auto at = [&](double offset_s) {
        return keplerian_state_at(record, record.toe + offset_s).position;
    };
    const vector3 position = at(0);
    const vector3 velocity = (at(0.5) - at(-0.5));
    std::tie(record.x, record.y, record.z) = std::tuple(position.x, position.y, position.z);
    std::tie(record.vx, record.vy, record.vz) = std::tuple(velocity.x, velocity.y, velocity.z);
    return record;
}

node_passage next_node(const ephemeris& record, const gps_time& time)
{
    // The pull of Moon and Sun holds only near toe.
    motion now = advanced(state_in(record), time - record.toe);
    const gps_time at_node = time + reach_node(now);
    const vector3 r = now.position;
    const vector3 inertial = now.velocity + spin.cross(r);
    const vector3 momentum = r.cross(inertial);
    const vector3 to_perigee =
        inertial.cross(momentum) * (1 / facts.gravity_m3_s2) - r * (1 / r.length());
    return {
        at_node,
        std::atan2(r.y, r.x),
        std::acos(momentum.z / momentum.length()),
        to_perigee.length(),
        std::atan2(r.cross(to_perigee).dot(momentum) / momentum.length(), r.dot(to_perigee)),
        reach_node(now)};
}

} // namespace gr::gpuwave::gnss
