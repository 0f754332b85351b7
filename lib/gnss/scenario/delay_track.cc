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

double longest_knot_spacing_s(const trajectory& receiver)
{
    // At rest the limit comes from the corners of Klobuchar's model, in motion from turns at 20
    // g.
    return receiver.top_speed_m_s() > 0 ? 0.03 : 0.5;
}

delay_track::delay_track(std::shared_ptr<const sky> sky,
                         int prn,
                         double knot_spacing_s,
                         double mask_rad)
    : d_sky(std::move(sky)), d_prn(prn), d_spacing_s(knot_spacing_s), d_mask_rad(mask_rad)
{}

const std::optional<observation>& delay_track::knot(int64_t index)
{
    known_knot& known = d_knots.at(floor_mod(index, 4));
    if (known.index != index) {
        known = {index, d_sky->observe(d_prn, double(index) * d_spacing_s)};
    }
    return known.seen;
}

bool delay_track::seek(int64_t interval)
{
    if ((interval >= d_hidden_from && interval < d_hidden_until) || !knot(interval)) {
        return false;
    }
    if (const double below_rad = d_mask_rad - knot(interval)->direction.elevation_rad;
        below_rad > 0) {
        d_hidden_from = interval;
        d_hidden_until = interval + int64_t(below_rad / fastest_climb_rad_s(d_sky->receiver()) /
                                            d_spacing_s);
        return false;
    }
    d_interval = interval;
    return knot(interval - 1) && knot(interval + 1) && knot(interval + 2);
}

path_delay delay_track::at(double x) const
{
    const auto delay = [&](int64_t offset) -> const path_delay& {
        return d_knots[floor_mod(d_interval + offset, 4)].seen->delay;
    };
    // Lagrange's weights. They act on differences, which keeps rounding far below a micrometre.
    const double before = -x * (x - 1) * (x - 2) / 6;
    const double next = -(x + 1) * x * (x - 2) / 2;
    const double after = (x + 1) * x * (x - 1) / 6;
    const auto between = [&](double path_delay::*part) {
        const double first = delay(0).*part;
        return first + (before * (delay(-1).*part - first) + next * (delay(1).*part - first) +
                        after * (delay(2).*part - first));
    };
    return {between(&path_delay::common_m), between(&path_delay::ionosphere_m),
            between(&path_delay::tgd_m)};
}

} // namespace gr::gpuwave::gnss
