// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/sky.h"

#include <array>

namespace gr::gpuwave::gnss {

//! The longest time between knots that keeps interpolation within 0.3 mm of the full model.
double longest_knot_spacing_s(const trajectory& receiver);

/*!
 * One satellite's delay as a cubic through the full model at evenly spaced knots. Results
 * depend on the interval alone, and not on which were asked for before.
 */
class delay_track
{
public:
    delay_track(std::shared_ptr<const sky> sky,
                int prn,
                double knot_spacing_s,
                double mask_rad);

    int prn() const { return d_prn; }

    //! Moves to the time from knot `interval` to the next. False if the satellite is not in
    //! view.
    bool seek(int64_t interval);

    //! After a successful seek(). `x` runs from 0 to 1 across the interval.
    path_delay at(double x) const;

private:
    const std::optional<observation>& knot(int64_t index);

    struct known_knot {
        int64_t index = INT64_MIN;
        std::optional<observation> seen;
    };

    std::shared_ptr<const sky> d_sky;
    int d_prn;
    double d_spacing_s;
    double d_mask_rad;
    std::array<known_knot, 4> d_knots; //!< By index modulo 4.
    int64_t d_interval = 0;
    int64_t d_hidden_from = 0; //!< Intervals in which the satellite cannot have risen.
    int64_t d_hidden_until = 0;
};

} // namespace gr::gpuwave::gnss
