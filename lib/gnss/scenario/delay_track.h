// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/sky.h"

namespace gr::gpuwave::gnss {

/*!
 * One satellite's delay as cubics through the full model at evenly spaced knots. Results depend
 * on the time alone, and not on which were asked for before.
 */
class delay_track
{
public:
    //! `sky` must outlive this.
    delay_track(const sky& sky, satellite sat, double mask_rad);

    //! Whether the satellite is on air and above the mask, at the knot before `t_s`.
    bool is_in_view(long double t_s);

    //! Up to 30 ms after a time at which the satellite was just found in view.
    path_delay delay_at(long double t_s);

    //! What changes slowly, between the knots around that time.
    template <typename Value>
    double slowly_at(long double t_s, const Value& value_of)
    {
        const auto [interval, x] = place_of(t_s);
        const double first = value_of(*knot(interval));
        return first + x * (value_of(*knot(interval + 1)) - first);
    }

private:
    std::pair<int64_t, double> place_of(long double t_s) const;
    const std::optional<observation>& knot(int64_t index);

    struct known_knot {
        int64_t index = INT64_MIN;
        std::optional<observation> seen;
    };

    const sky& d_sky;
    satellite d_satellite;
    double d_mask_rad;
    double d_knots_per_s;
    std::array<known_knot, 8> d_knots; //!< By index modulo 8.
    int64_t d_hidden_from = 0;         //!< Intervals in which the satellite cannot have risen.
    int64_t d_hidden_until = 0;
};

} // namespace gr::gpuwave::gnss
