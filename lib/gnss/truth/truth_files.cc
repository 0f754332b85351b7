// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/truth/truth_files.h"

#include "gnss/input/nmea.h"

#include <cstring>
#include <set>

namespace gr::gpuwave::gnss {

truth_format csv_format()
{
    return {"t_s,sat,signal,pseudorange_m,carrier_cycles,doppler_hz,cn0_dbhz,azimuth_deg,"
            "elevation_deg,band,echo\n",
            [](const truth_epoch& epoch) {
                std::string rows;
                for (const measurement& own : epoch.measurements) {
                    rows += fmt::format(
                        "{:.9f},{},{},{:.4f},{:.4f},{:.4f},{:.2f},{:.4f},{:.4f},{},{}\n",
                        epoch.t_s, own.path->sat.name(), own.path->signal->name,
                        own.pseudorange_m, own.carrier_cycles, own.doppler_hz, own.cn0_dbhz,
                        own.direction.azimuth_rad / radians_per_degree,
                        own.direction.elevation_rad / radians_per_degree, own.band,
                        own.path->echo);
                }
                return rows;
            }};
}

// The altitude is above the ellipsoid, with a geoid separation of 0.
truth_format nmea_format()
{
    return {"", [](const truth_epoch& epoch) {
                const double error_s = epoch.sky.clock_error_s(epoch.t_s);
                const site& place = epoch.sky.site_at(epoch.t_s);
                const vector3 velocity = epoch.sky.receiver().velocity_at(epoch.t_s - error_s);
                const calendar_time utc =
                    epoch.sky.common().utc.calendar(epoch.time + -error_s, 3);
                const auto angle = [](double radians, int digits, const char* sides) {
                    const int64_t steps =
                        std::llround(std::abs(radians) / radians_per_degree * 60e7);
                    return fmt::format("{:0{}}{:02}.{:07},{}", steps / 600000000, digits,
                                       steps / 10000000 % 60, steps % 10000000,
                                       sides[radians < 0 ? 1 : 0]);
                };
                const std::string clock =
                    fmt::format("{:02}{:02}{:06.3f}", utc.hour, utc.minute, utc.second);
                const std::string where = angle(place.latitude_rad, 2, "NS") + "," +
                                          angle(place.longitude_rad, 3, "EW");
                std::set<satellite> used;
                for (const measurement& own : epoch.measurements) {
                    used.insert(own.path->sat);
                }
                const double east = velocity.dot(place.east);
                const double north = velocity.dot(place.north);
                std::string sentences;
                for (const std::string& body :
                     {fmt::format("GPGGA,{},{},1,{:02},1.0,{:.4f},M,0.0,M,,", clock, where,
                                  std::min<size_t>(used.size(), 99), place.height_m),
                      fmt::format(
                          "GPRMC,{},A,{},{:.3f},{:.2f},{:02}{:02}{:02},,,A", clock, where,
                          std::hypot(east, north) * 3600 / 1852,
                          std::fmod(std::atan2(east, north) / radians_per_degree + 360, 360),
                          utc.day, utc.month, utc.year % 100)}) {
                    sentences += fmt::format("${}*{}\r\n", body, nmea_checksum(body));
                }
                return sentences;
            }};
}

truth_files::truth_files(const setup& setup)
    : d_setup(setup), d_view(setup), d_next_epoch(epochs_before(0))
{
    const auto add = [&](const char* key, const std::optional<std::string>& path,
                         const auto& make_format) {
        if (path) {
            output& own = d_outputs.emplace_back(output{fmt::format("{} file '{}'", key, *path),
                                                        make_format(), std::ofstream(*path)});
            own.file << own.format.header;
            require_good(own);
        }
    };
    add("truth", setup.given.truth, csv_format);
    add("nmea", setup.given.nmea, nmea_format);
    add("rinex_obs", setup.given.rinex_obs,
        [&] { return rinex_observation_format(setup, d_view.sky()); });
    add("rinex_nav", setup.given.rinex_nav, [&] { return rinex_navigation_format(setup); });
}

//! An epoch belongs to its nearest sample.
uint64_t truth_files::epochs_before(uint64_t frame) const
{
    return uint64_t(int64_t(std::ceil(
        (d_setup.time_of(frame) - 0.5 / d_setup.bands[0].sample_rate - d_setup.first_epoch_s) /
        d_setup.given.truth_interval)));
}

void truth_files::require_good(const output& own)
{
    if (!own.file) {
        throw std::runtime_error(
            fmt::format("{} cannot be written: {}", own.name, std::strerror(errno)));
    }
}

void truth_files::write_until(uint64_t frame, const std::shared_ptr<const controls>& controls)
{
    d_view.follow(controls);

    for (; d_next_epoch < epochs_before(frame) && !d_outputs.empty(); ++d_next_epoch) {
        const long double t_s =
            d_setup.first_epoch_s + double(d_next_epoch) * d_setup.given.truth_interval;

        const truth_epoch epoch{double(t_s), d_view.sky().start() + t_s,
                                d_view.measurements_at(double(t_s)), d_view.sky()};
        for (output& own : d_outputs) {
            own.file << own.format.text_of(epoch);
            require_good(own);
        }
    }
}

void truth_files::flush()
{
    for (output& own : d_outputs) {
        own.file.flush();
        require_good(own);
    }
}

} // namespace gr::gpuwave::gnss
