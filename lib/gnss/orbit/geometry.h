// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <cmath>

namespace gr::gpuwave::gnss {

constexpr double speed_of_light = 299792458;
constexpr double radians_per_degree = M_PI / 180;

//! Earth-centred and Earth-fixed, in metres.
struct vector3 {
    double x = 0;
    double y = 0;
    double z = 0;

    vector3 operator+(const vector3& other) const
    {
        return {x + other.x, y + other.y, z + other.z};
    }
    vector3 operator-(const vector3& other) const
    {
        return {x - other.x, y - other.y, z - other.z};
    }
    vector3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
    double dot(const vector3& other) const { return x * other.x + y * other.y + z * other.z; }
    vector3 cross(const vector3& other) const
    {
        return {y * other.z - z * other.y, z * other.x - x * other.z,
                x * other.y - y * other.x};
    }
    double length() const { return std::sqrt(dot(*this)); }
};

//! In axes that are turned by `angle_rad` about z.
inline vector3 in_turned_axes(const vector3& v, double angle_rad)
{
    const double cosine = std::cos(angle_rad);
    const double sine = std::sin(angle_rad);
    return {v.x * cosine + v.y * sine, v.y * cosine - v.x * sine, v.z};
}

// Where a receiver may be.
constexpr double lowest_height_m = -2e4;
constexpr double greatest_height_m = 1e7;

vector3 position_of(double latitude_deg, double longitude_deg, double height_m);

struct direction {
    double azimuth_rad;
    double elevation_rad;
};

//! A place on or above the WGS 84 ellipsoid.
struct site {
    explicit site(const vector3& position);
    site(double latitude_deg, double longitude_deg, double height_m);

    direction direction_of(const vector3& target) const;

    vector3 position;
    double latitude_rad = 0;
    double longitude_rad = 0;
    double height_m = 0;
    vector3 east;
    vector3 north;
    vector3 up;
};

//! From 0 at x <= 0 to 1 at x >= 1, with continuous first and second derivatives.
inline double smooth_step(double x)
{
    x = std::clamp(x, 0.0, 1.0);
    return x * x * x * (10 + x * (6 * x - 15));
}

} // namespace gr::gpuwave::gnss
