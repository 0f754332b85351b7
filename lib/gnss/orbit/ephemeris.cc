// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/ephemeris.h"

#include "gnss/orbit/glonass_orbit.h"

namespace gr::gpuwave::gnss {
namespace {

constexpr double geostationary_tilt_rad = -5 * radians_per_degree;

double eccentric_anomaly(double mean_anomaly, double e)
{
    double anomaly = mean_anomaly;
    for (int step = 0; step < 20; ++step) {
        const double change =
            (mean_anomaly - anomaly + e * std::sin(anomaly)) / (1 - e * std::cos(anomaly));
        anomaly += change;
        if (std::abs(change) < 1e-8) { // Newton's next change would be its square.
            break;
        }
    }
    return anomaly;
}

vector3 in_tilted_axes(const vector3& v, double angle_rad)
{
    return {v.x, v.y * std::cos(angle_rad) + v.z * std::sin(angle_rad),
            v.z * std::cos(angle_rad) - v.y * std::sin(angle_rad)};
}

double earth_turn_rad(const ephemeris& record, double seconds)
{
    return facts_of(record.sat.system).earth_rotation_rad_s * seconds;
}

//! OMEGA0 is counted from Greenwich at the start of toe's week.
double turn_at_toe_rad(const ephemeris& record)
{
    return earth_turn_rad(record, double(week_time(record.sat.system, record.toe).second));
}

ephemeris tilted_by(ephemeris record, double angle_rad)
{
    if (!record.is_tilted()) {
        return record;
    }
    const double node = record.omega0 - turn_at_toe_rad(record);
    const vector3 to_node = in_tilted_axes({std::cos(node), std::sin(node), 0}, angle_rad);
    const vector3 pole =
        in_tilted_axes({std::sin(record.i0) * std::sin(node),
                        -std::sin(record.i0) * std::cos(node), std::cos(record.i0)},
                       angle_rad);
    const double new_node = std::atan2(pole.x, -pole.y);
    const vector3 to_new_node{std::cos(new_node), std::sin(new_node), 0};
    record.i0 = std::atan2(std::hypot(pole.x, pole.y), pole.z);
    record.omega0 = std::remainder(new_node + turn_at_toe_rad(record), 2 * M_PI);
    record.omega =
        std::remainder(record.omega + std::atan2(to_new_node.cross(to_node).dot(pole),
                                                 to_new_node.dot(to_node)),
                       2 * M_PI);
    return record;
}

} // namespace

ephemeris untilted(const ephemeris& record)
{
    return tilted_by(record, geostationary_tilt_rad);
}
ephemeris tilted(const ephemeris& record) { return tilted_by(record, -geostationary_tilt_rad); }

// IS-GPS-200 Tables 20-IV and 30-II, which the other systems follow.
satellite_state keplerian_state_at(const ephemeris& record, const gps_time& time)
{
    const double age = time - record.toe;
    const double anomaly = eccentric_anomaly(
        record.m0 + (record.mean_motion() + record.n_dot * age / 2) * age, record.e);
    const double sin_anomaly = std::sin(anomaly);
    const double cos_anomaly = std::cos(anomaly);
    const double plain_latitude =
        std::atan2(std::sqrt(1 - record.e * record.e) * sin_anomaly, cos_anomaly - record.e) +
        record.omega;
    const double sin2 = std::sin(2 * plain_latitude);
    const double cos2 = std::cos(2 * plain_latitude);

    const double latitude = plain_latitude + record.cus * sin2 + record.cuc * cos2;
    const double radius =
        (record.sqrt_a * record.sqrt_a + record.a_dot * age) * (1 - record.e * cos_anomaly) +
        record.crs * sin2 + record.crc * cos2;
    const double inclination =
        record.i0 + record.i_dot * age + record.cis * sin2 + record.cic * cos2;
    const double node = record.omega0 + record.omega_dot * age - earth_turn_rad(record, age) -
                        turn_at_toe_rad(record);
    const double relativistic_factor = -2 *
                                       std::sqrt(facts_of(record.sat.system).gravity_m3_s2) /
                                       (speed_of_light * speed_of_light);
    const double x = radius * std::cos(latitude);
    const double y = radius * std::sin(latitude);

    const double clock_age = time - record.toc;
    return {{x * std::cos(node) - y * std::cos(inclination) * std::sin(node),
             x * std::sin(node) + y * std::cos(inclination) * std::cos(node),
             y * std::sin(inclination)},
            record.af0 + clock_age * (record.af1 + clock_age * record.af2) +
                relativistic_factor * record.e * record.sqrt_a * sin_anomaly};
}

satellite_state state_at(const ephemeris& record, const gps_time& time)
{
    if (record.sat.system == gnss_system::glonass) {
        return {glonass_motion_at(record, time).position,
                record.af0 + record.af1 * (time - record.toc)};
    }
    satellite_state state = keplerian_state_at(record, time);
    if (record.is_tilted()) {
        // The tilt is about the x axis as it lay at toe (B1I ICD Table 5-11).
        const double turn = earth_turn_rad(record, time - record.toe);
        state.position = in_turned_axes(
            in_tilted_axes(in_turned_axes(state.position, -turn), geostationary_tilt_rad),
            turn);
    }
    return state;
}

ephemeris moved_to(const ephemeris& record, const gps_time& epoch)
{
    const double age = epoch - record.toe;
    const double clock_age = epoch - record.toc;
    const int64_t weeks = week_time(record.sat.system, epoch).week -
                          week_time(record.sat.system, record.toe).week;
    ephemeris moved = untilted(record);
    moved.toe = moved.toc = epoch;
    moved.m0 = std::remainder(moved.m0 + record.mean_motion() * age, 2 * M_PI);
    moved.omega0 = std::remainder(moved.omega0 + record.omega_dot * age -
                                      earth_turn_rad(record, double(weeks * seconds_per_week)),
                                  2 * M_PI);
    moved.i0 += record.i_dot * age;
    moved.af0 += clock_age * (record.af1 + clock_age * record.af2);
    moved.af1 += 2 * clock_age * record.af2;
    return tilted(moved);
}

ephemeris almanac_of(const ephemeris& record, const gps_time& epoch)
{
    ephemeris almanac = untilted(moved_to(record, epoch));
    almanac.sqrt_a =
        std::cbrt(std::sqrt(facts_of(record.sat.system).gravity_m3_s2) / record.mean_motion());
    almanac.delta_n = 0;
    return almanac;
}

} // namespace gr::gpuwave::gnss
