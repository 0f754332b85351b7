// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/ephemeris.h"

#include <fmt/format.h>

namespace gr::gpuwave::gnss {
namespace {

constexpr double relativistic_factor = -4.442807633e-10; // IS-GPS-200 20.3.3.3.3.1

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

} // namespace

std::string satellite_name(int prn) { return fmt::format("G{:02}", prn); }

// IS-GPS-200 Table 20-IV.
satellite_state state_at(const ephemeris& record, const gps_time& time)
{
    const double age = time - record.toe;
    const double anomaly = eccentric_anomaly(record.m0 + record.mean_motion() * age, record.e);
    const double sin_anomaly = std::sin(anomaly);
    const double cos_anomaly = std::cos(anomaly);
    const double plain_latitude =
        std::atan2(std::sqrt(1 - record.e * record.e) * sin_anomaly, cos_anomaly - record.e) +
        record.omega;
    const double sin2 = std::sin(2 * plain_latitude);
    const double cos2 = std::cos(2 * plain_latitude);

    const double latitude = plain_latitude + record.cus * sin2 + record.cuc * cos2;
    const double radius = record.sqrt_a * record.sqrt_a * (1 - record.e * cos_anomaly) +
                          record.crs * sin2 + record.crc * cos2;
    const double inclination =
        record.i0 + record.i_dot * age + record.cis * sin2 + record.cic * cos2;
    const double node = record.omega0 + (record.omega_dot - earth_rotation_rad_s) * age -
                        earth_rotation_rad_s * double(record.toe.second_of_week());
    const double x = radius * std::cos(latitude);
    const double y = radius * std::sin(latitude);

    const double clock_age = time - record.toc;
    return {{x * std::cos(node) - y * std::cos(inclination) * std::sin(node),
             x * std::sin(node) + y * std::cos(inclination) * std::cos(node),
             y * std::sin(inclination)},
            record.af0 + clock_age * (record.af1 + clock_age * record.af2) +
                relativistic_factor * record.e * record.sqrt_a * sin_anomaly};
}

ephemeris moved_to(const ephemeris& record, const gps_time& epoch)
{
    const double age = epoch - record.toe;
    const double clock_age = epoch - record.toc;
    // OMEGA0 is counted from Greenwich at the start of toe's week.
    const auto weeks_s = double((epoch.week() - record.toe.week()) * seconds_per_week);
    ephemeris moved = record;
    moved.toe = moved.toc = epoch;
    moved.m0 = std::remainder(record.m0 + record.mean_motion() * age, 2 * M_PI);
    moved.omega0 = std::remainder(
        record.omega0 + record.omega_dot * age - earth_rotation_rad_s * weeks_s, 2 * M_PI);
    moved.i0 += record.i_dot * age;
    moved.af0 += clock_age * (record.af1 + clock_age * record.af2);
    moved.af1 += 2 * clock_age * record.af2;
    return moved;
}

} // namespace gr::gpuwave::gnss
