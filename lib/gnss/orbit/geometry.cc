// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/geometry.h"

#include <GeographicLib/Geocentric.hpp>

#include <vector>

namespace gr::gpuwave::gnss {

vector3 position_of(double latitude_deg, double longitude_deg, double height_m)
{
    vector3 position;
    GeographicLib::Geocentric::WGS84().Forward(latitude_deg, longitude_deg, height_m,
                                               position.x, position.y, position.z);
    return position;
}

site::site(const vector3& position) : position(position)
{
    std::vector<double> axes(9);
    double latitude_deg = 0;
    double longitude_deg = 0;
    GeographicLib::Geocentric::WGS84().Reverse(position.x, position.y, position.z, latitude_deg,
                                               longitude_deg, height_m, axes);
    latitude_rad = latitude_deg * radians_per_degree;
    longitude_rad = longitude_deg * radians_per_degree;
    east = {axes[0], axes[3], axes[6]};
    north = {axes[1], axes[4], axes[7]};
    up = {axes[2], axes[5], axes[8]};
}

site::site(double latitude_deg, double longitude_deg, double height_m)
    : site(position_of(latitude_deg, longitude_deg, height_m))
{}

direction site::direction_of(const vector3& target) const
{
    const vector3 sight = target - position;
    const double azimuth = std::atan2(sight.dot(east), sight.dot(north));
    return {azimuth < 0 ? azimuth + 2 * M_PI : azimuth,
            std::asin(std::clamp(sight.dot(up) / sight.length(), -1.0, 1.0))};
}

} // namespace gr::gpuwave::gnss
