// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/setup.h"

#include "gnss/scenario/checks.h"
#include "gnss/scenario/navigation.h"
#include "gnss/scenario/view.h"

#include <unistd.h>

#include <cstring>
#include <numeric>

namespace gr::gpuwave::gnss {

namespace {

constexpr size_t most_bands = 16;
constexpr size_t most_paths = 100000;
constexpr int64_t most_tick_samples = 100000;
//! The RMS of a value with a full sky. A Gaussian one passes six of these twice in 10^9.
constexpr double headroom_rms = 1.0 / 6;

struct receiver_motion {
    trajectory_pointer path;
    std::optional<double> length_s = std::nullopt;
    std::optional<gps_time> start = std::nullopt;
};

receiver_motion route_of(const scenario& scenario, std::vector<std::string>& warnings)
{
    route_data read = read_route(*scenario.motion);
    if (read.unusable_fixes > 0) {
        warnings.push_back(
            fmt::format("{}: {} points are left out, with a wrong checksum or no usable time",
                        *scenario.motion, read.unusable_fixes));
    }
    const std::optional<double> first_s = read.points[0].t_s;
    if (!first_s && !scenario.speed && read.points.size() > 1) {
        throw std::invalid_argument(
            fmt::format("motion {} has no times, so it needs a speed", *scenario.motion));
    }
    std::vector<route_point> points{{0, read.points[0].position}};
    for (const route_point& point : read.points) {
        const double step_m = (point.position - points.back().position).length();
        const double t_s = scenario.speed ? *points.back().t_s + step_m / *scenario.speed
                                          : point.t_s.value_or(0) - first_s.value_or(0);
        if (t_s > *points.back().t_s && (step_m > 1e-3 || !scenario.speed)) {
            checked(fmt::format("motion {}'s speed at {:g} s", *scenario.motion, t_s),
                    step_m / (t_s - *points.back().t_s), 0, 1.001 * greatest_speed_m_s, "m/s");
            points.push_back({t_s, point.position});
        }
    }
    receiver_motion motion{make_route(points), std::nullopt,
                           read.origin ? std::optional(*read.origin + first_s.value_or(0))
                                       : std::nullopt};
    if (points.size() > 1) {
        // The last point stands for a step of its own, as 3000 rows at 10 Hz stand for 300 s.
        const double last_s = *points.back().t_s;
        motion.length_s =
            last_s +
            (scenario.speed ? 0 : std::min(last_s - *points[points.size() - 2].t_s, 1.0));
    }
    return motion;
}

receiver_motion motion_of(const scenario& scenario, std::vector<std::string>& warnings)
{
    const site place = site_from(scenario.position);
    const double speed = scenario.speed
                             ? checked("speed", *scenario.speed, scenario.motion ? 1e-3 : 0,
                                       greatest_speed_m_s, "m/s")
                             : 0;
    if (scenario.motion) {
        if (scenario.position != gpuwave::scenario().position || scenario.radius) {
            throw std::invalid_argument(
                "motion takes the place of position and radius: give one or the other");
        }
        return route_of(scenario, warnings);
    }
    if (scenario.radius) {
        if (!scenario.speed) {
            throw std::invalid_argument("radius needs a speed");
        }
        // No more than 100 g, nor a radian in a tenth of a second.
        checked("radius", std::abs(*scenario.radius),
                std::max({1e-3, speed * speed / 1000, speed / 10}), 1e6, "m at this speed");
        return {make_circle(place, *scenario.radius, speed)};
    }
    const double heading =
        checked("heading", scenario.heading, -360, 360, "degrees") * radians_per_degree;
    return {make_course(place, {speed * std::sin(heading), speed * std::cos(heading), 0})};
}

std::vector<satellite> satellites_of(const scenario& scenario,
                                     const sky::settings& sky,
                                     const std::set<gnss_system>& systems)
{
    const std::string key = scenario.channels.empty() ? "satellites" : "channels";
    std::vector<std::string> names =
        scenario.channels.empty() ? scenario.satellites : std::vector<std::string>();
    for (const scenario::channel& channel : scenario.channels) {
        if (channel.satellites.empty()) {
            throw std::invalid_argument("channels must each name their satellites");
        }
        names.insert(names.end(), channel.satellites.begin(), channel.satellites.end());
    }
    std::set<satellite> found;
    for (const satellite& sat : satellites_named(key, names)) {
        if (systems.count(sat.system) == 0) {
            throw std::invalid_argument(fmt::format("{} has {}, but signals has none of {}",
                                                    key, sat.name(),
                                                    facts_of(sat.system).name));
        }
        if (!sky.legacy->nearest(sat, sky.start)) {
            throw std::invalid_argument(
                fmt::format("{} has {}, but {} has no record of it", key, sat.name(),
                            scenario.nav.empty() ? "the built-in constellation" : "nav"));
        }
        found.insert(sat);
    }
    for (const gnss_system system : names.empty() ? systems : std::set<gnss_system>()) {
        for (int number = 1; number <= facts_of(system).satellites; ++number) {
            if (sky.legacy->nearest({system, number}, sky.start)) {
                found.insert({system, number});
            }
        }
    }
    return {found.begin(), found.end()};
}

std::vector<path_setup>
direct_paths(const scenario& scenario, const signal& signal, const ephemeris& record)
{
    const path_setup plain{record.sat, &signal, signal.carrier_of(record), scenario.cn0};
    std::vector<path_setup> paths(scenario.channels.empty() ? 1 : 0, plain);
    for (const scenario::channel& channel : scenario.channels) {
        if (selection("channels", {channel.satellites, channel.signals, 0, std::nullopt})
                .holds(record.sat, signal)) {
            path_setup& path = paths.emplace_back(plain);
            const double wavelength_m = speed_of_light / path.carrier_hz;
            path.cn0_dbhz = checked_cn0("channels' cn0", channel.cn0.value_or(scenario.cn0));
            path.doppler_hz =
                checked("channels' doppler_hz", channel.doppler_hz, -2e5, 2e5, "Hz");
            path.code_m = checked("channels' delay_m", channel.delay_m, -1e9, 1e9, "m");
            path.code_m_s = -path.doppler_hz * wavelength_m;
            path.phase_cycles = -path.code_m / wavelength_m;
        }
    }
    return paths;
}

void add_paths(const scenario& scenario,
               const signal& signal,
               const ephemeris& record,
               std::vector<path_setup>& paths)
{
    for (const path_setup& direct : direct_paths(scenario, signal, record)) {
        paths.push_back(direct);
        for (size_t i = 0; i < scenario.echoes.size(); ++i) {
            const scenario::echo& echo = scenario.echoes[i];
            if (const selection chosen("echoes", echo); chosen.holds(record.sat, signal)) {
                path_setup& path = paths.emplace_back(direct);
                path.echo = int(i) + 1;
                path.gain_db = checked("echoes' level_db", echo.level_db, -100, 20, "dB");
                path.code_m += checked("echoes' delay_m", echo.delay_m, 0, 1e6, "m");
                path.phase_cycles +=
                    checked("echoes' phase_deg", echo.phase_deg, -360, 360, "degrees") / 360;
                path.doppler_hz +=
                    checked("echoes' doppler_hz", echo.doppler_hz, -1e4, 1e4, "Hz");
                path.begin_s = chosen.begin_s;
                path.end_s = chosen.end_s;
            }
        }
        if (paths.size() > most_paths) {
            throw std::invalid_argument(
                fmt::format("echoes and channels make more than {} paths", most_paths));
        }
    }
}

//! The level ignores which satellites are on, so that their streams add up to the whole sky's.
void set_levels(const setup& setup, band_setup& band)
{
    const scenario& scenario = setup.given;
    const auto power_at = [&](double cn0) { return std::pow(10, (cn0 - scenario.cn0) / 10); };
    // Powers count in channels at the scenario's C/N0.
    constexpr per_system<double> most_in_view{{16, 12, 12, 24, 4}};
    double loudest_db = 0;
    for (const level_rule& rule : setup.controls->rules) {
        loudest_db = std::max({loudest_db, rule.cn0_dbhz.value_or(0) - scenario.cn0,
                               rule.ramp_to_dbhz.value_or(0) - scenario.cn0});
    }
    for (const scenario::channel& channel : scenario.channels) {
        loudest_db = std::max(loudest_db, channel.cn0.value_or(0) - scenario.cn0);
    }
    loudest_db += scenario.antenna.empty()
                      ? 0
                      : std::max(0.0, *std::max_element(scenario.antenna.begin(),
                                                        scenario.antenna.end()));
    double with_echoes = 1;
    for (const scenario::echo& echo : scenario.echoes) {
        with_echoes += echo.satellites.empty() ? std::pow(10, echo.level_db / 20)
                                               : std::pow(10, echo.level_db / 20) / 4;
    }
    double full_sky = 0;
    for (const signal* own : band.signals) {
        full_sky += most_in_view[own->system] * (setup.mask_rad < 0 ? 2 : 1);
    }
    full_sky = std::max(full_sky, scenario.channels.empty() ? 0 : double(band.paths.size())) *
               power_at(scenario.cn0 + loudest_db) * with_echoes * with_echoes;

    const double noise_power = band.sample_rate * power_at(0);
    const int bits = band.format ? band.format->bits : 32;
    // With few bits, the signals alone would be lost under a step if room were left for noise.
    const double value_power =
        full_sky / (band.is_real ? 1 : 2) + (scenario.noise || bits > 12 ? noise_power / 2 : 0);
    const double rms = bits < 8 ? band.format->best_gaussian_rms() : headroom_rms;
    band.amplitude = scenario.amplitude
                         ? checked("amplitude", *scenario.amplitude, 1e-9, 1e3, "of full scale")
                         : rms / std::sqrt(value_power);
    band.noise_rms = scenario.noise ? band.amplitude * std::sqrt(noise_power / 2) : 0;
}

void align_bands(setup& setup)
{
    const auto is_whole = [](double samples) {
        return std::abs(samples - std::round(samples)) < 1e-9;
    };
    for (int64_t first = 1; setup.tick_samples.size() < setup.bands.size(); ++first) {
        setup.tick_samples.clear();
        for (const band_setup& band : setup.bands) {
            const double samples =
                double(first) * band.sample_rate / setup.bands[0].sample_rate;
            if (samples > most_tick_samples) {
                throw std::invalid_argument(fmt::format(
                    "bands must have sample rates in a ratio of whole numbers up to {}",
                    most_tick_samples));
            }
            if (is_whole(samples)) {
                setup.tick_samples.push_back(std::llround(samples));
            }
        }
    }
    for (size_t i = 0; i < setup.bands.size(); ++i) {
        const auto item_samples = int64_t(setup.bands[i].shape().in.items);
        setup.frame_ticks = std::lcm(
            setup.frame_ticks, item_samples / std::gcd(item_samples, setup.tick_samples[i]));
    }
}

void set_length(setup& setup,
                const std::set<gnss_system>& systems,
                std::optional<double> route_s)
{
    const scenario& scenario = setup.given;
    const long double ticks_per_s =
        static_cast<long double>(setup.bands[0].sample_rate) / setup.tick_samples[0];
    setup.first_tick =
        std::llround(checked("skip", scenario.skip, 0, longest_time_s, "s") * ticks_per_s);
    std::optional<double> duration_s = scenario.duration;
    if (duration_s) {
        checked("duration", *duration_s, double(0.5 / ticks_per_s), longest_time_s, "s");
    }
    if (route_s) {
        if (scenario.skip + duration_s.value_or(2e-6) > *route_s + 1e-6) {
            throw std::invalid_argument(fmt::format(
                "duration and skip reach {:g} s, but {} lasts {:g} s",
                scenario.skip + duration_s.value_or(0), *scenario.motion, *route_s));
        }
        duration_s = duration_s.value_or(
            checked("motion's length", *route_s - scenario.skip, 0, longest_time_s, "s"));
    }
    if (const auto covered = covered_s(scenario, setup.sky, systems, duration_s);
        covered && !duration_s) {
        duration_s = covered;
        setup.warnings.push_back(fmt::format(
            "the stream will end with the navigation data, at {}",
            setup.sky.common.utc.text(setup.sky.start + (scenario.skip + *covered))));
    }
    if (duration_s) {
        setup.frames = (std::llround(*duration_s * ticks_per_s) + setup.frame_ticks - 1) /
                       setup.frame_ticks;
    }
}

void keep_shard(setup& setup, const std::string& shard)
{
    const std::vector<std::string_view> parts = split(shard, '/');
    const double piece = number_in(parts[0]).value_or(0);
    const double pieces = parts.size() == 2 ? number_in(parts[1]).value_or(0) : 0;
    if (piece < 1 || piece > pieces || pieces > 1e6 || std::floor(piece) != piece ||
        std::floor(pieces) != pieces) {
        throw std::invalid_argument(fmt::format(
            "shard is '{}', but must be I/N with I from 1 to N, and N up to a million", shard));
    }
    if (!setup.frames) {
        throw std::invalid_argument("shard needs a duration");
    }
    const auto frames_before = [&](double index) {
        return uint64_t(std::llround(static_cast<long double>(*setup.frames) * index / pieces));
    };
    setup.first_tick += int64_t(frames_before(piece - 1)) * setup.frame_ticks;
    setup.frames = frames_before(piece) - frames_before(piece - 1);
}

void require_writable_truth(const scenario& scenario)
{
    namespace fs = std::filesystem;
    std::error_code absent;
    std::vector<std::string> others = scenario.nav;
    others.push_back(scenario.motion.value_or(""));
    for (const auto& [key, given] : {std::pair("truth", scenario.truth),
                                     {"rinex_obs", scenario.rinex_obs},
                                     {"rinex_nav", scenario.rinex_nav},
                                     {"nmea", scenario.nmea}}) {
        if (!given) {
            continue;
        }
        // A pipe under /dev/fd has no canonical path.
        const fs::path path = fs::is_fifo(*given, absent)
                                  ? fs::path(*given)
                                  : fs::weakly_canonical(fs::absolute(*given, absent), absent);
        const bool is_folder = fs::is_directory(path, absent);
        if (given->empty() || is_folder ||
            access((fs::exists(path, absent) ? path : path.parent_path() / ".").c_str(),
                   W_OK) != 0) {
            throw std::invalid_argument(fmt::format("{} file '{}' cannot be written: {}", key,
                                                    *given,
                                                    std::strerror(given->empty() ? ENOENT
                                                                  : is_folder    ? EISDIR
                                                                                 : errno)));
        }
        for (const std::string& other : others) {
            if (!fs::is_character_file(path, absent) &&
                (path == other || fs::equivalent(path, other, absent))) {
                throw std::invalid_argument(
                    fmt::format("{} file '{}' is the same file as {}", key, *given, other));
            }
        }
        others.push_back(path);
    }
}

void fill(setup& setup)
{
    const scenario& scenario = setup.given;
    checked_cn0("cn0", scenario.cn0);
    checked("truth_interval", scenario.truth_interval, 1e-3, 86400, "s");
    checked("live_acceleration", scenario.live_acceleration, 0.01, 1000, "m/s^2");
    checked("tx_time", scenario.tx_time.value_or(0), 0, 1e10, "s");
    checked("bands' number", double(scenario.bands.size()), 0, most_bands, "ports");
    setup.mask_rad = checked("elevation_mask", scenario.elevation_mask, -90, 90, "degrees") *
                     radians_per_degree;

    std::set<gnss_system> systems;
    for (const scenario::band& own :
         scenario.bands.empty() ? std::vector<scenario::band>(1) : scenario.bands) {
        for (const signal* sent : setup.bands.emplace_back(scenario, own).signals) {
            systems.insert(sent->system);
        }
    }
    align_bands(setup);
    const receiver_motion motion = motion_of(scenario, setup.warnings);
    controls initial{motion.path, {}, {}};
    for (const scenario::level& level : scenario.levels) {
        initial.add({"levels", level});
    }
    for (const scenario::echo& echo : scenario.echoes) {
        initial.add_cuts({"echoes", echo});
    }
    setup.controls = std::make_shared<controls>(initial);
    setup.sky = sky_for(scenario, systems, motion.start, setup.warnings);
    set_length(setup, systems, motion.length_s);
    setup.first_epoch_s = setup.time_of(0);
    if (scenario.shard) {
        keep_shard(setup, *scenario.shard);
    }

    const std::vector<satellite> satellites = satellites_of(scenario, setup.sky, systems);
    for (band_setup& band : setup.bands) {
        for (const signal* sent : band.signals) {
            const size_t before = band.paths.size();
            for (const satellite& sat : satellites) {
                const ephemeris record =
                    setup.sky.legacy->nearest(sat, setup.sky.start).value();
                if (sat.system == sent->system && sent->is_sent_by(record)) {
                    add_paths(scenario, *sent, record, band.paths);
                }
            }
            if (band.paths.size() == before) {
                setup.warnings.push_back(fmt::format(
                    "none of the satellites has {}, or a record for its message", sent->name));
            }
        }
        band.require_room();
        set_levels(setup, band);
    }
    require_writable_truth(scenario);
    if (const size_t in_view = view(setup).satellites_at(double(setup.time_of(0))).size();
        scenario.channels.empty() &&
        in_view < (scenario.satellites.empty() ? std::min<size_t>(4, satellites.size())
                                               : satellites.size())) {
        setup.warnings.push_back(fmt::format(
            "only {} of {} satellites are on air and above the mask at the first sample",
            in_view, satellites.size()));
    }
}

} // namespace

setup::setup(const scenario& scenario) : given(scenario)
{
    try {
        fill(*this);
    } catch (const std::invalid_argument& error) {
        const std::string cause = error.what();
        const std::string first_word = cause.substr(0, cause.find_first_of(" ',"));
        for (const scenario_key& key : scenario_keys()) {
            if (const auto origin = scenario.origins.find(origin_key(scenario, key));
                key.name == first_word && origin != scenario.origins.end()) {
                throw std::invalid_argument(origin->second + ": " + cause);
            }
        }
        throw;
    }
}

} // namespace gr::gpuwave::gnss
