// SPDX-License-Identifier: GPL-3.0-or-later
// gps-sdr-sim's flags, formats and levels, as a scenario.
#include "commands.h"
#include "gnss/scenario/view.h"
#include "record.h"

#include <fmt/ranges.h>

namespace gr::gpuwave::command {

namespace {

constexpr double default_duration_s = 300;
constexpr int full_gain = 128;

struct options {
    std::string nav;
    std::optional<std::string> motion;
    std::vector<double> position;
    std::vector<double> ecef;
    std::optional<std::string> start;
    std::optional<std::string> redated_start;
    std::optional<double> duration;
    std::string output = "gpssim.bin";
    double sample_rate = 2.6e6;
    int bits = 16;
    std::vector<int> leap;
    bool no_ionosphere = false;
    int gain = 0;
    bool verbose = false;
    std::string device = "auto";
};

void set_level(const options& given, scenario& made)
{
    made.noise = false;
    made.format = given.bits == 1 ? "sc1" : given.bits == 8 ? "sc8" : "sc16";
    made.amplitude = (given.bits == 8 ? 250.0 / 16 / 127 : 250.0 / 32767) *
                     (given.gain > 0 ? double(given.gain) / full_gain : 1);
    if (given.gain == 0) {
        made.range_loss = true;
        // A patch antenna, as that program has it, every 20 degrees.
        made.antenna = {0, -0.5, -2.2, -4.6, -7.2, -10.2, -13.9, -18.3, -23.3, -30.4};
    }
}

void set_time(const options& given, scenario& made)
{
    if (const auto start = given.redated_start ? given.redated_start : given.start) {
        made.start = *start == "now" ? *start : *start + " GPST";
    }
    made.redate = given.redated_start ? "same_elements" : "off";
    if (!given.leap.empty()) {
        const gnss::calendar_time day =
            gnss::gps_calendar({given.leap[0] * gnss::seconds_per_week +
                                (given.leap[1] - 1) * gnss::seconds_per_day});
        made.leap_second = fmt::format("{}-{}-{}", day.year, day.month, day.day);
        made.gps_minus_utc = given.leap[2];
    }
}

scenario scenario_of(const options& given)
{
    scenario made;
    made.nav = given.nav.empty() ? scenario::names() : scenario::names{given.nav};
    made.sample_rate = given.sample_rate;
    made.troposphere = "off";
    made.ionosphere = given.no_ionosphere ? "off" : "klobuchar";
    set_level(given, made);
    set_time(given, made);
    made.duration = given.duration.value_or(default_duration_s);
    if (!given.ecef.empty()) {
        const gnss::site place(gnss::vector3{given.ecef[0], given.ecef[1], given.ecef[2]});
        made.position = {place.latitude_rad / gnss::radians_per_degree,
                         place.longitude_rad / gnss::radians_per_degree, place.height_m};
    } else if (!given.position.empty()) {
        made.position = given.position;
    } else if (given.motion) {
        // The route's own date counts for nothing here, and its end ends the run.
        made.duration.reset();
        const gnss::sky::settings sky = gnss::setup(made).sky;
        made.start = sky.common.utc.text(sky.start);
        made.motion = given.motion;
        const gnss::setup whole(made);
        made.duration = std::min(given.duration.value_or(HUGE_VAL),
                                 whole.frames ? double(*whole.frames) * whole.frame_s() - 1e-7
                                              : default_duration_s);
    }
    return made;
}

void describe(const scenario& made)
{
    const gnss::setup setup(made);
    const gnss::common_data& common = setup.sky.common;
    const gnss::klobuchar& model = common.ionosphere;
    const gnss::time_offset& utc = common.ahead_of_utc[gnss::gnss_system::gps];
    fmt::print(
        stderr, "alpha {:12.3e}\nbeta  {:12.3e}\nUTC   A0 {:.6e}, A1 {:.6e}, {} leap seconds\n",
        fmt::join(std::array{model.alpha0, model.alpha1, model.alpha2, model.alpha3}, ""),
        fmt::join(std::array{model.beta0, model.beta1, model.beta2, model.beta3}, ""), utc.a0,
        utc.a1, common.utc.last_leap(setup.sky.start).gps_minus_utc_s);
    gnss::view view(setup);
    for (int t_s = 0; t_s < *made.duration; t_s += 30) {
        fmt::print(stderr, "At {} s: PRN, azimuth, elevation, pseudorange, Doppler\n", t_s);
        for (const gnss::measurement& own : view.measurements_at(t_s)) {
            fmt::print(stderr, "{:02} {:6.1f} {:5.1f} {:11.1f} {:8.1f}\n", own.path->sat.number,
                       own.direction.azimuth_rad / gnss::radians_per_degree,
                       own.direction.elevation_rad / gnss::radians_per_degree,
                       own.pseudorange_m, own.doppler_hz);
        }
    }
}

} // namespace

action add_gps_sdr_sim(CLI::App& command)
{
    const auto given = std::make_shared<options>();
    command.add_option("-e", given->nav, "Navigation file. Default: a built-in constellation.");
    command.add_option("-u,-x,-g", given->motion,
                       "Motion: CSV in ECEF or as latitude, longitude and height, or NMEA.");
    CLI::Option* const position =
        command.add_option("-l", given->position, "Static latitude,longitude,height.")
            ->delimiter(',')
            ->expected(3)
            ->default_str("");
    command.add_option("-c", given->ecef, "Static ECEF x,y,z.")
        ->delimiter(',')
        ->expected(3)
        ->excludes(position)
        ->default_str("");
    CLI::Option* const start =
        command.add_option("-t", given->start, "Start in GPS time: YYYY/MM/DD,hh:mm:ss.");
    command
        .add_option("-T", given->redated_start,
                    "The same or now, with the records moved there.")
        ->excludes(start);
    command.add_option("-d", given->duration, "Seconds. Default: 300, or the motion's.");
    command.add_option("-o", given->output, "Output file, or - for standard output.");
    command.add_option("-s", given->sample_rate, "Samples a second.");
    command.add_option("-b", given->bits, "Bits.")->check(CLI::IsMember({1, 8, 16}));
    command
        .add_option("-L", given->leap,
                    "A future leap second: GPS week,day from 1,GPS less UTC after it.")
        ->delimiter(',')
        ->expected(3)
        ->check(CLI::Range(0, 11000))
        ->default_str("");
    command.add_flag("-i", given->no_ionosphere, "No ionosphere.");
    command
        .add_option("-p", given->gain,
                    "A constant gain up to 128, in place of path loss and antenna pattern.")
        ->expected(0, 1)
        ->default_str("128")
        ->check(CLI::Range(1, full_gain));
    command.add_flag("-v", given->verbose,
                     "Print the ionosphere and UTC, and the channels every 30 s.");
    add_device(command, given->device);
    return [given] {
        const scenario made = scenario_of(*given);
        if (given->verbose) {
            describe(made);
        }
        return record(made, given->device, {given->output});
    };
}

} // namespace gr::gpuwave::command
