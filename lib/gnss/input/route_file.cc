// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/route_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::gpuwave::gnss {

route_data read_route(const std::string& path)
{
    const text_file file(path);
    const auto any_line = [&](const auto& holds) {
        return std::any_of(file.lines().begin(), file.lines().end(),
                           [&](const auto& line) { return holds(trimmed(line.text)); });
    };
    const bool is_nmea = any_line([](std::string_view text) {
        return text.find("GGA,") != std::string_view::npos ||
               text.find("RMC,") != std::string_view::npos;
    });
    const bool is_xml =
        !file.lines().empty() && trimmed(file.lines()[0].text).substr(0, 1) == "<";
    route_data route = is_xml    ? read_xml_route(file)
                       : is_nmea ? read_nmea_route(file)
                                 : read_csv_route(file);
    if (route.points.empty()) {
        throw file.error("no position was found: a route is CSV, NMEA, GPX or KML");
    }
    // Points with no time would have no place among those that have one.
    const auto is_timed = [](const route_point& point) { return point.t_s.has_value(); };
    if (std::count_if(route.points.begin(), route.points.end(), is_timed) > 1) {
        const auto end =
            std::stable_partition(route.points.begin(), route.points.end(), is_timed);
        route.unusable_fixes += route.points.end() - end;
        route.points.erase(end, route.points.end());
    } else if (route.points.size() > 1) {
        std::for_each(route.points.begin(), route.points.end(),
                      [](route_point& point) { point.t_s.reset(); });
    }
    return route;
}

double route_number(const text_file& file, const text_file::line& line, std::string_view text)
{
    if (const auto value = number_in(trimmed(text))) {
        return *value;
    }
    throw file.error(line, trimmed(text).empty()
                               ? "a number is missing"
                               : fmt::format("'{}' is not a number", text.substr(0, 40)));
}

vector3 route_position(const text_file& file,
                       const text_file::line& line,
                       double latitude_deg,
                       double longitude_deg,
                       double height_m)
{
    if (std::abs(latitude_deg) > 90 || longitude_deg < -180 || longitude_deg > 360 ||
        height_m < lowest_height_m || height_m > greatest_height_m) {
        throw file.error(line, fmt::format("latitude {}, longitude {} and height {} m are not "
                                           "a place from {:g} to {:g} m high",
                                           latitude_deg, longitude_deg, height_m,
                                           lowest_height_m, greatest_height_m));
    }
    return position_of(latitude_deg, longitude_deg, height_m);
}

double route_time(const text_file& file,
                  const text_file::line& line,
                  std::string_view text,
                  route_data& route)
{
    static const utc_scale utc;
    try {
        const gps_time time = utc.parse(std::string(trimmed(text)), true);
        route.origin = route.origin.value_or(time);
        return time - *route.origin;
    } catch (const std::invalid_argument& error) {
        throw file.error(line, error.what());
    }
}

bool add_point(route_data& route, const route_point& point)
{
    const auto latest =
        point.t_s
            ? std::find_if(route.points.rbegin(), route.points.rend(),
                           [](const route_point& earlier) { return earlier.t_s.has_value(); })
            : route.points.rend();
    const double step_s = latest == route.points.rend() ? 1 : *point.t_s - *latest->t_s;
    if (step_s > 1e-6) {
        route.points.push_back(point);
    }
    return step_s >= 0;
}

} // namespace gr::gpuwave::gnss
