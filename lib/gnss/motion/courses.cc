// SPDX-License-Identifier: GPL-3.0-or-later
// Motion that follows from a few numbers.
#include "gnss/motion/trajectory.h"

#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/GeodesicLine.hpp>

namespace gr::gpuwave::gnss {

namespace {

class course : public trajectory
{
public:
    course(const site& from, const vector3& velocity, double t_s)
        : d_from(from), d_velocity(velocity), d_t_s(t_s),
          d_line(GeographicLib::Geodesic::WGS84().Line(from.latitude_rad / radians_per_degree,
                                                       from.longitude_rad / radians_per_degree,
                                                       std::atan2(velocity.x, velocity.y) /
                                                           radians_per_degree))
    {
        // The line is on the ellipsoid, and shorter than the path above it.
        const auto place = [&](double metres) { return place_at(metres, from.height_m); };
        d_ground_speed_m_s =
            std::hypot(velocity.x, velocity.y) * 200 / (place(100) - place(-100)).length();
    }

    vector3 at(double t_s) const override
    {
        return top_speed_m_s() == 0 ? d_from.position
                                    : place_at(d_ground_speed_m_s * (t_s - d_t_s),
                                               d_from.height_m + d_velocity.z * (t_s - d_t_s));
    }

    double top_speed_m_s() const override { return d_velocity.length(); }

private:
    vector3 place_at(double metres, double height_m) const
    {
        double latitude_deg = 0;
        double longitude_deg = 0;
        d_line.Position(metres, latitude_deg, longitude_deg);
        return position_of(latitude_deg, longitude_deg, height_m);
    }

    site d_from;
    vector3 d_velocity;
    double d_t_s;
    GeographicLib::GeodesicLine d_line;
    double d_ground_speed_m_s;
};

class circle : public trajectory
{
public:
    circle(const site& centre, double radius_m, double speed_m_s)
        : d_centre(centre), d_radius_m(radius_m), d_speed_m_s(speed_m_s)
    {}

    vector3 at(double t_s) const override
    {
        const double angle = t_s * d_speed_m_s / d_radius_m;
        return d_centre.position +
               (d_centre.north * std::cos(angle) + d_centre.east * std::sin(angle)) *
                   std::abs(d_radius_m);
    }

    double top_speed_m_s() const override { return d_speed_m_s; }

private:
    site d_centre;
    double d_radius_m;
    double d_speed_m_s;
};

class manoeuvre : public trajectory
{
public:
    manoeuvre(trajectory_pointer before,
              double t_s,
              trajectory_pointer after,
              const fading_offset& offset)
        : d_before(std::move(before)), d_t_s(t_s), d_after(std::move(after)), d_offset(offset),
          d_top_speed_m_s(std::max(d_before->top_speed_m_s(),
                                   d_after->top_speed_m_s() + offset.velocity.length() +
                                       2 * offset.offset.length() / offset.span_s))
    {}

    vector3 at(double t_s) const override
    {
        return t_s < d_t_s ? d_before->at(t_s) : d_after->at(t_s) + d_offset.at(t_s - d_t_s);
    }
    double top_speed_m_s() const override { return d_top_speed_m_s; }

    //! Drops the manoeuvres that had given way by then, so that their chain does not grow.
    static trajectory_pointer from(const trajectory_pointer& path, double past_s)
    {
        const auto* latest = dynamic_cast<const manoeuvre*>(path.get());
        if (latest == nullptr) {
            return path;
        }
        return std::make_shared<manoeuvre>(
            latest->d_t_s <= past_s ? latest->d_after : from(latest->d_before, past_s),
            latest->d_t_s, latest->d_after, latest->d_offset);
    }

private:
    trajectory_pointer d_before;
    double d_t_s;
    trajectory_pointer d_after;
    fading_offset d_offset;
    double d_top_speed_m_s;
};

} // namespace

trajectory_pointer make_course(const site& from, const vector3& velocity, double t_s)
{
    return std::make_shared<course>(from, velocity, t_s);
}

trajectory_pointer make_circle(const site& centre, double radius_m, double speed_m_s)
{
    return std::make_shared<circle>(centre, radius_m, speed_m_s);
}

trajectory_pointer steered(const trajectory_pointer& before,
                           double t_s,
                           const std::optional<site>& position,
                           const std::optional<vector3>& velocity,
                           double acceleration_m_s2,
                           double past_s)
{
    // Any quicker, and interpolation would feel it in samples that have already been made.
    constexpr double shortest_s = 1;
    const site here(before->at(t_s));
    const vector3 moving = before->velocity_at(t_s);
    const vector3 local{moving.dot(here.east), moving.dot(here.north), moving.dot(here.up)};
    const vector3 wanted = velocity.value_or(local);
    // These factors are the peaks of the fading offset's second derivative.
    const double turn_s = std::max(
        shortest_s, (position ? 4 : 1.5) * (wanted - local).length() / acceleration_m_s2);
    const site target =
        position.value_or(site(here.position + (moving - here.east * wanted.x -
                                                here.north * wanted.y - here.up * wanted.z) *
                                                   (turn_s / 2)));
    const trajectory_pointer after = make_course(target, wanted, t_s);
    const vector3 offset = here.position - target.position;
    const double move_s = position
                              ? std::max(std::sqrt(5.8 * offset.length() / acceleration_m_s2),
                                         4 * offset.length() / greatest_speed_m_s)
                              : 0;
    return std::make_shared<manoeuvre>(
        manoeuvre::from(before, past_s), t_s, after,
        fading_offset{offset, moving - after->velocity_at(t_s),
                      before->acceleration_at(t_s) - after->acceleration_at(t_s),
                      std::max(turn_s, move_s)});
}

} // namespace gr::gpuwave::gnss
