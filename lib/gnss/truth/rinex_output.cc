// SPDX-License-Identifier: GPL-3.0-or-later
// RINEX 3.04 files of the true observations, and of the legacy records as they are broadcast.
#include "gnss/input/rinex_format.h"
#include "gnss/truth/truth_files.h"

#include <fmt/ranges.h>

#include <utility>

namespace gr::gpuwave::gnss {

namespace {

std::string header_line(const std::string& text, const char* label)
{
    return fmt::format("{:<60}{}\n", text, label);
}

//! Its date is the scenario's, so that the same run gives the same file.
std::string first_lines(const char* type, const setup& setup)
{
    const calendar_time date = setup.sky.common.utc.calendar(setup.sky.start, 0);
    return header_line(fmt::format("{:9.2f}{:11}{:<20}M: MIXED", 3.04, "", type),
                       "RINEX VERSION / TYPE") +
           header_line(fmt::format("{:<40}{}{:02}{:02} {:02}{:02}{:02.0f} UTC",
                                   "gr-gpuwave " GPUWAVE_VERSION, date.year, date.month,
                                   date.day, date.hour, date.minute, date.second),
                       "PGM / RUN BY / DATE");
}

//! A satellite's observations have a column for each of its system's signals.
using observation_columns = std::map<gnss_system, std::vector<std::string>>;

std::string
observation_header(const setup& setup, const sky& sky, const observation_columns& columns)
{
    const vector3 place = sky.site_at(double(setup.time_of(0))).position;
    std::string text =
        first_lines("OBSERVATION DATA", setup) + header_line("SIMULATED", "MARKER NAME") +
        header_line("NON_PHYSICAL", "MARKER TYPE") + header_line("", "OBSERVER / AGENCY") +
        header_line(fmt::format("{:20}IDEAL", ""), "REC # / TYPE / VERS") +
        header_line("", "ANT # / TYPE") +
        header_line(fmt::format("{:14.4f}{:14.4f}{:14.4f}", place.x, place.y, place.z),
                    "APPROX POSITION XYZ") +
        header_line(fmt::format("{0:14.4f}{0:14.4f}{0:14.4f}", 0.0), "ANTENNA: DELTA H/E/N");
    for (const auto& [system, codes] : columns) {
        std::string row = fmt::format("{}{:5}", facts_of(system).letter, 4 * codes.size());
        for (size_t i = 0; i < 4 * codes.size(); ++i) {
            row += fmt::format(" {}{}", "CLDS"[i % 4], codes[i / 4]);
            if (i % 13 == 12 || i + 1 == 4 * codes.size()) {
                text +=
                    header_line(std::exchange(row, std::string(6, ' ')), "SYS / # / OBS TYPES");
            }
        }
    }
    for (const auto& own : columns) {
        text += header_line(std::string(1, facts_of(own.first).letter), "SYS / PHASE SHIFT");
    }

    std::map<satellite, long> channels;
    for (const band_setup& band : setup.bands) {
        for (const path_setup& path : band.paths) {
            if (path.sat.system == gnss_system::glonass) {
                channels[path.sat] = std::lround((path.carrier_hz - path.signal->carrier_hz) /
                                                 path.signal->channel_step_hz);
            }
        }
    }
    std::string row = fmt::format("{:3} ", channels.size());
    size_t count = 0;
    for (const auto& [sat, channel] : channels) {
        row += fmt::format("{} {:2} ", sat.name(), channel);
        if (++count % 8 == 0 || count == channels.size()) {
            text +=
                header_line(std::exchange(row, std::string(4, ' ')), "GLONASS SLOT / FRQ #");
        }
    }
    text += channels.empty()
                ? ""
                : header_line(" C1C    0.000 C1P    0.000 C2C    0.000 C2P    0.000",
                              "GLONASS COD/PHS/BIS");
    const calendar_time first = gps_calendar(sky.start() + setup.time_of(0));
    return text + header_line("DBHZ", "SIGNAL STRENGTH UNIT") +
           header_line(fmt::format("{:10.3f}", setup.given.truth_interval), "INTERVAL") +
           header_line(fmt::format("{:6}{:6}{:6}{:6}{:6}{:13.7f}     GPS", first.year,
                                   first.month, first.day, first.hour, first.minute,
                                   first.second),
                       "TIME OF FIRST OBS") +
           header_line("", "END OF HEADER");
}

std::string observation_epoch(const truth_epoch& epoch, const observation_columns& columns)
{
    constexpr size_t signal_width = size_t{4} * 16;
    std::map<satellite, std::string> rows;
    for (const measurement& own : epoch.measurements) {
        const std::vector<std::string>& codes = columns.at(own.path->sat.system);
        const size_t column =
            std::find(codes.begin(), codes.end(), own.path->signal->rinex_code) - codes.begin();
        std::string& row = rows[own.path->sat];
        row.resize(signal_width * codes.size(), ' ');
        if (own.path->echo == 0) {
            // A number too long for its field is wrapped, as the format says for phases.
            row.replace(column * signal_width, signal_width,
                        fmt::format("{:14.3f}  {:14.3f}  {:14.3f}  {:14.3f}  ",
                                    std::fmod(own.pseudorange_m, 1e9),
                                    std::fmod(own.carrier_cycles, 1e9), own.doppler_hz,
                                    own.cn0_dbhz));
        }
    }
    const calendar_time time = gps_calendar(epoch.time);
    std::string text =
        fmt::format("> {} {:02} {:02} {:02} {:02}{:11.7f}  0{:3}\n", time.year, time.month,
                    time.day, time.hour, time.minute, time.second, rows.size());
    for (const auto& [sat, row] : rows) {
        text += sat.name() + row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
    }
    return text;
}

std::string navigation_header(const setup& setup)
{
    const common_data& common = setup.sky.common;
    const klobuchar& model = common.ionosphere;
    const auto terms = [](const char* kind, const std::vector<double>& values) {
        return header_line(fmt::format("{} {:12.4E}", kind, fmt::join(values, "")),
                           "IONOSPHERIC CORR");
    };
    const auto offset = [](const char* kind, const time_offset& own) {
        return header_line(fmt::format("{} {:17.10E}{:16.9E}{:7}{:5}", kind, own.a0, own.a1,
                                       own.epoch.second_of_week(), own.epoch.week()),
                           "TIME SYSTEM CORR");
    };
    return first_lines("N: GNSS NAV DATA", setup) +
           terms("GPSA", {model.alpha0, model.alpha1, model.alpha2, model.alpha3}) +
           terms("GPSB", {model.beta0, model.beta1, model.beta2, model.beta3}) +
           terms("GAL ", common.nequick) +
           offset("GPUT", common.ahead_of_utc[gnss_system::gps]) +
           offset("GAUT", common.ahead_of_utc[gnss_system::galileo]) +
           offset("GAGP", common.ahead_of_gps[gnss_system::galileo]) +
           header_line(
               fmt::format("{:6}", common.utc.last_leap(setup.sky.start).gps_minus_utc_s),
               "LEAP SECONDS") +
           header_line("", "END OF HEADER");
}

std::string navigation_record(const record_on_air& slot, const utc_scale& utc)
{
    const ephemeris& record = slot.record;
    const gnss_system system = record.sat.system;
    const record_format& format = *format_of(system);
    std::vector<double> numbers;
    for (const auto member : format.members) {
        numbers.push_back(member != nullptr ? record.*member / unit_of(member) : 0);
    }
    const bool is_glonass = system == gnss_system::glonass;
    const gps_time epoch =
        is_glonass ? utc.reading_at(record.toc) : record.toc + -facts_of(system).behind_gps_s;
    const week_time toe(system, record.toe);
    numbers[format.sent_slot] = is_glonass
                                    ? double(utc.reading_at(record.toe + -900).second_of_week())
                                    : double(toe.second) + (slot.since - record.toe);
    if (!is_glonass) {
        numbers[*format.toe_slot] = double(toe.second);
        numbers[rinex_week_slot] =
            double(system == gnss_system::galileo ? record.toe.week() : toe.week);
    }
    if (system == gnss_system::galileo) {
        numbers[galileo_sources_slot] =
            0b1000000101; // I/NAV on both signals, with their clock.
    } else if (system == gnss_system::qzss) {
        numbers.back() = 0; // The flag for a fit of two hours.
    }
    const calendar_time time = gps_calendar(epoch);
    std::string text =
        fmt::format("{} {} {:02} {:02} {:02} {:02} {:02.0f}", record.sat.name(), time.year,
                    time.month, time.day, time.hour, time.minute, time.second);
    for (size_t i = 0; i < numbers.size(); ++i) {
        text += fmt::format("{}{:19.12E}", i % 4 == 3 ? "\n    " : "", numbers[i]);
    }
    return text + "\n";
}

} // namespace

truth_format rinex_observation_format(const setup& setup, const sky& sky)
{
    observation_columns columns;
    for (const band_setup& band : setup.bands) {
        for (const signal* own : band.signals) {
            std::vector<std::string>& codes = columns[own->system];
            if (std::count(codes.begin(), codes.end(), own->rinex_code) == 0) {
                codes.push_back(own->rinex_code);
            }
        }
    }
    return {observation_header(setup, sky, columns),
            [columns](const truth_epoch& epoch) { return observation_epoch(epoch, columns); }};
}

truth_format rinex_navigation_format(const setup& setup)
{
    return {navigation_header(setup),
            [written = std::map<satellite, int64_t>()](const truth_epoch& epoch) mutable {
                std::string text;
                for (const measurement& own : epoch.measurements) {
                    const auto& slot = epoch.sky.on_air(own.path->sat, epoch.time);
                    if (slot &&
                        std::exchange(written[own.path->sat], slot->record.toe.seconds) !=
                            slot->record.toe.seconds) {
                        text += navigation_record(*slot, epoch.sky.common().utc);
                    }
                }
                return text;
            }};
}

} // namespace gr::gpuwave::gnss
