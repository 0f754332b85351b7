// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/delay_track.h"

namespace gr::gpuwave::gnss {

namespace {

//! Well above a satellite's own motion across the sky, plus the turning of the local vertical.
double fastest_climb_rad_s(const trajectory& receiver)
{
    return 1e-3 + receiver.top_speed_m_s() / 2e6;
}

} // namespace

// These spacings keep within 0.3 mm of the full model. At rest the limit comes from the corners
// of Klobuchar's model, and in motion from the jerk of real routes.
delay_track::delay_track(const sky& sky, satellite sat, double mask_rad)
    : d_sky(sky), d_satellite(sat), d_mask_rad(mask_rad),
      d_knots_per_s(sky.receiver().top_speed_m_s() > 0 ? 32 : 2)
{}

std::pair<int64_t, double> delay_track::place_of(long double t_s) const
{
    const long double knots = t_s * d_knots_per_s;
    const auto interval = int64_t(std::floor(double(knots)));
    return {interval, double(knots - interval)};
}

const std::optional<observation>& delay_track::knot(int64_t index)
{
    known_knot& known = d_knots[index & 7];
    if (known.index != index) {
        known = {index, d_sky.observe(d_satellite, double(index) / d_knots_per_s)};
    }
    return known.seen;
}

bool delay_track::is_in_view(long double t_s)
{
    const int64_t interval = place_of(t_s).first;
    if ((interval >= d_hidden_from && interval < d_hidden_until) || !knot(interval)) {
        return false;
    }
    if (const double below_rad = d_mask_rad - knot(interval)->direction.elevation_rad;
        below_rad > 0) {
        d_hidden_from = interval;
        d_hidden_until = interval + int64_t(below_rad / fastest_climb_rad_s(d_sky.receiver()) *
                                            d_knots_per_s);
        return false;
    }
    return knot(interval - 1) && knot(interval + 1) && knot(interval + 2) && knot(interval + 3);
}

path_delay delay_track::delay_at(long double t_s)
{
    const auto [interval, x] = place_of(t_s);
    // Lagrange's weights. They act on differences, which keeps rounding far below a micrometre.
    const std::array weights{-x * (x - 1) * (x - 2) / 6, 0.0, -(x + 1) * x * (x - 2) / 2,
                             (x + 1) * x * (x - 1) / 6};
    const path_delay first = knot(interval)->delay;
    path_delay change;
    for (const int i : {0, 2, 3}) {
        const path_delay& other = knot(interval + i - 1)->delay;
        change.common_m += weights[i] * (other.common_m - first.common_m);
        change.ionosphere_m += weights[i] * (other.ionosphere_m - first.ionosphere_m);
    }
    return {first.common_m + change.common_m, first.ionosphere_m + change.ionosphere_m};
}

} // namespace gr::gpuwave::gnss
