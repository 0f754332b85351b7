// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/input/text_file.h"
#include "gnss/orbit/geometry.h"
#include "gnss/time/gps_time.h"

namespace gr::gpuwave::gnss {

struct route_point {
    std::optional<double> t_s; //!< From any origin, and rising.
    vector3 position;
};

struct route_data {
    std::vector<route_point> points;
    std::optional<gps_time> origin; //!< Of `t_s`, if the file has dates.
    size_t unusable_fixes = 0;      //!< With a wrong checksum, or out of order.
};

/*!
 * Reads CSV with ECEF or geodetic coordinates, NMEA, GPX or KML. Either all points have times,
 * or none has. Throws std::invalid_argument with the file, line and cause.
 */
route_data read_route(const std::string& path);

// The formats.
route_data read_csv_route(const text_file& file);
route_data read_nmea_route(const text_file& file);
route_data read_xml_route(const text_file& file);

// What they share. Each throws about `line`.
double route_number(const text_file& file, const text_file::line& line, std::string_view text);
vector3 route_position(const text_file& file,
                       const text_file::line& line,
                       double latitude_deg,
                       double longitude_deg,
                       double height_m);
//! A time with no zone is UTC. The first becomes the route's origin.
double route_time(const text_file& file,
                  const text_file::line& line,
                  std::string_view text,
                  route_data& route);
//! A repeat of the latest time is left out. False if the time goes back.
bool add_point(route_data& route, const route_point& point);

} // namespace gr::gpuwave::gnss
