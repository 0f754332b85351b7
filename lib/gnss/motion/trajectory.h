// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/input/route_file.h"

#include <memory>

namespace gr::gpuwave::gnss {

//! Where the receiver's antenna is. Its velocity and acceleration are continuous.
class trajectory
{
public:
    virtual ~trajectory() = default;

    //! At `t_s` seconds since the scenario's start, which may be slightly negative.
    virtual vector3 at(double t_s) const = 0;
    //! Exactly 0 if it never moves.
    virtual double top_speed_m_s() const = 0;

    vector3 velocity_at(double t_s) const
    {
        return (at(t_s + step_s) - at(t_s - step_s)) * (0.5 / step_s);
    }
    vector3 acceleration_at(double t_s) const
    {
        return (at(t_s + step_s) + at(t_s - step_s) - at(t_s) * 2) * (1 / (step_s * step_s));
    }

private:
    static constexpr double step_s = 0x1p-9;
};

using trajectory_pointer = std::shared_ptr<const trajectory>;

//! Fast enough for any orbit.
constexpr double greatest_speed_m_s = 2e4;

/*!
 * From `from` at `t_s` along a geodesic, climbing at a steady rate. `velocity` is east, north
 * and up. With none, the receiver stays where it is.
 */
trajectory_pointer make_course(const site& from, const vector3& velocity = {}, double t_s = 0);

//! A level circle around `centre`: clockwise from its north, or the other way if the radius is
//! negative.
trajectory_pointer make_circle(const site& centre, double radius_m, double speed_m_s);

//! Through points whose times count from 0.
trajectory_pointer make_route(const std::vector<route_point>& points);

/*!
 * `before` until `t_s`, and then on to a course, accelerating by about `acceleration_m_s2` at
 * most. The course goes on from where the receiver is if it has no `position`, and keeps its
 * velocity if it has none. Nothing before `past_s` will be asked for again.
 */
trajectory_pointer steered(const trajectory_pointer& before,
                           double t_s,
                           const std::optional<site>& position,
                           const std::optional<vector3>& velocity,
                           double acceleration_m_s2,
                           double past_s);

//! Starts with this offset, velocity and acceleration, and is gone with all three after
//! `span_s`.
struct fading_offset {
    vector3 offset;
    vector3 velocity;
    vector3 acceleration;
    double span_s;

    vector3 at(double t_s) const
    {
        const double x = std::min(t_s / span_s, 1.0);
        return (offset * (1 + x * (3 + 6 * x)) + velocity * (t_s * (1 + 3 * x)) +
                acceleration * (t_s * t_s / 2)) *
               ((1 - x) * (1 - x) * (1 - x));
    }
};

} // namespace gr::gpuwave::gnss
