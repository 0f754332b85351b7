// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/atmosphere.h"

namespace gr::gpuwave::gnss {
namespace {

//! `x` down to `knee`, and from there bending towards `floor` with a continuous slope.
double soft_floor(double x, double knee, double floor)
{
    return x >= knee ? x : floor + (knee - floor) * std::exp((x - knee) / (knee - floor));
}

} // namespace

// IS-GPS-200 Figure 20-4, whose angles are in semicircles.
double ionosphere_m(const klobuchar& model,
                    const site& receiver,
                    const direction& satellite,
                    const gps_time& time)
{
    const double elevation = soft_floor(satellite.elevation_rad / M_PI, 0, -0.02);
    const double earth_angle = 0.0137 / (elevation + 0.11) - 0.022;
    const double latitude =
        std::clamp(receiver.latitude_rad / M_PI + earth_angle * std::cos(satellite.azimuth_rad),
                   -0.416, 0.416);
    const double longitude =
        receiver.longitude_rad / M_PI +
        earth_angle * std::sin(satellite.azimuth_rad) / std::cos(latitude * M_PI);
    const double magnetic = latitude + 0.064 * std::cos((longitude - 1.617) * M_PI);
    const double unwrapped_s =
        43200 * longitude + double(time.second_of_week()) + time.fraction;
    const double local_s =
        unwrapped_s - seconds_per_day * std::floor(unwrapped_s / seconds_per_day);

    const double amplitude = std::max(
        model.alpha0 +
            magnetic * (model.alpha1 + magnetic * (model.alpha2 + magnetic * model.alpha3)),
        0.0);
    const double period =
        std::max(model.beta0 + magnetic * (model.beta1 +
                                           magnetic * (model.beta2 + magnetic * model.beta3)),
                 72000.0);
    const double x = 2 * M_PI * (local_s - 50400) / period;
    // The model cuts its daytime term off at |x| = 1.57 and at midnight; this takes minutes.
    const double daytime = smooth_step((1.58 - std::abs(x)) / 0.02) *
                           smooth_step(std::min(local_s, seconds_per_day - local_s) / 240);
    const double slant = 1 + 16 * std::pow(0.53 - elevation, 3);
    const double above_receiver = 1 - smooth_step((receiver.height_m - 100e3) / 900e3);
    return speed_of_light * slant * above_receiver *
           (5e-9 + daytime * amplitude * (1 - x * x / 2 + x * x * x * x / 24));
}

double troposphere_m(const site& receiver, double elevation_rad)
{
    const double height = std::max(receiver.height_m, -1000.0);
    const double thinning = 1 - 2.2557e-5 * height;
    if (thinning <= 0) {
        return 0;
    }
    const double pressure_hpa = 1013.25 * std::pow(thinning, 5.2568);
    const double dry = 0.0022768 * pressure_hpa /
                       (1 - 0.00266 * std::cos(2 * receiver.latitude_rad) - 0.28e-6 * height);
    const double kelvin = std::max(288.16 - 6.5e-3 * height, 40.0);
    const double vapour_hpa =
        6.108 * 0.7 * std::exp((17.15 * kelvin - 4684) / (kelvin - 38.45));
    const double wet = 0.002277 * (1255 / kelvin + 0.05) * vapour_hpa;
    // 1 / sin(elevation) down to 3 degrees; about 34 at the horizon, as measured paths are.
    return (dry + wet) / soft_floor(std::sin(elevation_rad), 0.0523, 0.025);
}

} // namespace gr::gpuwave::gnss
