// SPDX-License-Identifier: GPL-3.0-or-later
// Routes as the GGA or RMC sentences of NMEA 0183.
#include "gnss/input/nmea.h"
#include "gnss/input/route_file.h"

namespace gr::gpuwave::gnss {

namespace {

using line = text_file::line;

class nmea_reader
{
public:
    explicit nmea_reader(const text_file& file) : d_file(file) {}

    route_data read()
    {
        for (const line& line : d_file.lines()) {
            // Loggers put their own words before a sentence.
            const size_t dollar = line.text.find('$');
            if (dollar != std::string_view::npos && line.text[0] != '#') {
                read_sentence(line, line.text.substr(dollar + 1));
            }
        }
        // RMC has no height, so it serves only where there is no GGA.
        route_data& route = d_gga.points.empty() ? d_rmc : d_gga;
        if (d_midnight && !route.points.empty()) {
            const double first_s = *route.points[0].t_s;
            route.origin = utc_scale().from_reading(*d_midnight + first_s) + -first_s;
        }
        return route;
    }

private:
    void read_sentence(const line& line, std::string_view sentence)
    {
        const std::string_view body = sentence.substr(0, sentence.find('*'));
        const std::vector<std::string_view> fields = split(body, ',');
        const std::string kind = fields[0].size() == 5 ? upper_case(fields[0].substr(2)) : "";
        if (kind != "GGA" && kind != "RMC") {
            return;
        }
        const bool is_gga = kind == "GGA";
        route_data& route = is_gga ? d_gga : d_rmc;
        if (fields.size() < (is_gga ? 12 : 10) ||
            (body.size() < sentence.size() &&
             upper_case(sentence.substr(body.size() + 1, 2)) != nmea_checksum(body))) {
            ++route.unusable_fixes;
            return;
        }
        const size_t place = is_gga ? 2 : 3;
        if (fields[1].empty() || fields[place].empty() ||
            (is_gga ? fields[6] == "0" : fields[2] != "A")) {
            return;
        }

        const auto number = [&](size_t i) { return route_number(d_file, line, fields[i]); };
        const auto degrees = [&](size_t i) {
            return (std::floor(number(i) / 100) + std::fmod(number(i), 100) / 60) *
                   (fields[i + 1] == "S" || fields[i + 1] == "W" ? -1 : 1);
        };
        const double height_m =
            is_gga ? (fields[9].empty() ? 0 : number(9)) + (fields[11].empty() ? 0 : number(11))
                   : 0;
        const double clock = number(1);
        if (clock < 0 || clock >= 240000) {
            throw d_file.error(line, fmt::format("'{}' is not a time of day", fields[1]));
        }
        const double of_day_s = 3600 * std::floor(clock / 1e4) +
                                60 * std::fmod(std::floor(clock / 100), 100) +
                                std::fmod(clock, 100);
        // The day that puts it nearest to the sentence before.
        d_t_s = d_t_s ? *d_t_s + std::remainder(of_day_s - *d_t_s, seconds_per_day) : of_day_s;
        if (!is_gga && !d_midnight && fields[9].size() == 6) {
            const int date = int(number(9));
            if (const auto day =
                    from_gps_calendar({date % 100 + (date % 100 < 80 ? 2000 : 1900),
                                       date / 100 % 100, date / 10000})) {
                d_midnight = *day + std::round(of_day_s - *d_t_s);
            }
        }
        route.unusable_fixes +=
            add_point(route, {d_t_s, route_position(d_file, line, degrees(place),
                                                    degrees(place + 2), height_m)})
                ? 0
                : 1;
    }

    const text_file& d_file;
    route_data d_gga;
    route_data d_rmc;
    std::optional<double> d_t_s;        //!< Since the midnight before the first sentence.
    std::optional<gps_time> d_midnight; //!< As a UTC clock read it.
};

} // namespace

route_data read_nmea_route(const text_file& file) { return nmea_reader(file).read(); }

} // namespace gr::gpuwave::gnss
