// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/setup.h"

#include "gnss/input/rinex.h"
#include "gnss/synth/pulse.h"

#include <fmt/ranges.h>

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

namespace gr::gpuwave::gnss {
namespace {

constexpr const char* default_start = "2026-01-01T00:00:00Z";
constexpr double lowest_sample_rate = 1e5;
constexpr double highest_sample_rate = 2e9;
constexpr double longest_time_s = 1e8;
//! The RMS of I or Q with a full sky. A Gaussian value passes six of these twice in 10^9.
constexpr double headroom_rms = 1.0 / 6;

double checked(const char* name, double value, double lowest, double highest, const char* unit)
{
    if (!(value >= lowest && value <= highest)) {
        throw std::invalid_argument(fmt::format("{} is {}, but must be from {:g} to {:g} {}",
                                                name, value, lowest, highest, unit));
    }
    return value;
}

bool is_on(const char* name, const std::string& value, const char* model)
{
    if (value != model && value != "off") {
        throw std::invalid_argument(
            fmt::format("{} is '{}', but must be {} or off", name, value, model));
    }
    return value == model;
}

//! Elements may themselves be lists with commas or spaces.
std::vector<std::string> words_of(const std::vector<std::string>& list)
{
    std::vector<std::string> words;
    for (const std::string& text : list) {
        for (size_t at = text.find_first_not_of(", "); at != std::string::npos;) {
            const size_t end = text.find_first_of(", ", at);
            words.push_back(text.substr(at, end - at));
            at = text.find_first_not_of(", ", end);
        }
    }
    return words;
}

std::vector<signal> signals_of(const scenario& scenario)
{
    const std::vector<std::string> words = words_of(scenario.signals);
    std::set<std::string> asked(words.begin(), words.end());
    std::vector<std::string> names;
    std::vector<signal> signals;
    for (const signal& known : known_signals()) {
        names.push_back(known.name);
        if (asked.erase(known.name) > 0) {
            signals.push_back(known);
        }
    }
    if (!asked.empty() || signals.empty()) {
        throw std::invalid_argument(fmt::format("signals has '{}', but must name some of: {}",
                                                fmt::join(asked, ","), fmt::join(names, ", ")));
    }
    return signals;
}

std::vector<int> prns_of(const scenario& scenario, const sky::settings& sky)
{
    std::set<std::string> asked;
    for (std::string name : words_of(scenario.satellites)) {
        name[0] = char(std::toupper(static_cast<unsigned char>(name[0])));
        asked.insert(name.size() == 2 ? name.insert(1, "0") : name);
    }
    const bool takes_all = asked.empty();
    std::vector<int> prns;
    for (int prn = 1; prn <= gps_satellites; ++prn) {
        const bool is_asked = asked.erase(satellite_name(prn)) > 0;
        if (sky.constellation->nearest(prn, sky.start)) {
            if (is_asked || takes_all) {
                prns.push_back(prn);
            }
        } else if (is_asked) {
            throw std::invalid_argument(fmt::format(
                "satellites has {}, but nav has no record of it", satellite_name(prn)));
        }
    }
    if (!asked.empty()) {
        throw std::invalid_argument(fmt::format(
            "satellites has '{}', but must name some of G01 to G32", *asked.begin()));
    }
    return prns;
}

std::shared_ptr<const trajectory> receiver_of(const std::vector<double>& position)
{
    if (position.size() != 3) {
        throw std::invalid_argument(
            fmt::format("position has {} numbers, but must be latitude, longitude and height",
                        position.size()));
    }
    return std::make_shared<fixed_position>(
        site(checked("position's latitude", position[0], -90, 90, "degrees"),
             checked("position's longitude", position[1], -180, 360, "degrees"),
             checked("position's height", position[2], -2e4, 1e7, "m")));
}

template <typename T>
T nearest_to(const gps_time& time, const std::vector<dated<T>>& values, const T& otherwise)
{
    const auto found =
        std::min_element(values.begin(), values.end(), [&](const auto& a, const auto& b) {
            return std::abs(a.time - time) < std::abs(b.time - time);
        });
    return found == values.end() ? otherwise : found->value;
}

klobuchar klobuchar_of(const std::vector<double>& terms)
{
    if (terms.size() != 8) {
        throw std::invalid_argument(
            fmt::format("klobuchar has {} numbers, but must have 8", terms.size()));
    }
    const klobuchar model{terms[0], terms[1], terms[2], terms[3],
                          terms[4], terms[5], terms[6], terms[7]};
    if (const auto cause = lnav::misfit(model)) {
        throw std::invalid_argument("klobuchar's " + *cause);
    }
    return model;
}

gps_time start_of(const std::string& text)
{
    try {
        return parse_time(text);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("start {}", error.what()));
    }
}

sky::settings sky_of(const scenario& scenario)
{
    sky::settings sky;
    sky.receiver = receiver_of(scenario.position);
    sky.troposphere = is_on("troposphere", scenario.troposphere, "saastamoinen");
    sky.group_delay = scenario.group_delay;
    sky.start = start_of(scenario.start.value_or(default_start));

    navigation_data data;
    for (const std::string& path : scenario.nav) {
        read_rinex_navigation(path, data);
    }
    if (scenario.nav.empty()) {
        sky.constellation = make_nominal_constellation();
    } else if (data.records.empty()) {
        throw std::invalid_argument(
            fmt::format("{}: no GPS record was found", fmt::join(scenario.nav, ", ")));
    } else {
        const auto recorded = std::make_shared<recorded_constellation>(data.records);
        sky.constellation = recorded;
        if (!scenario.start) {
            sky.start = recorded->first_useful_time();
        }
    }
    if (is_on("ionosphere", scenario.ionosphere, "klobuchar")) {
        sky.ionosphere = scenario.klobuchar.empty()
                             ? nearest_to(sky.start, data.ionosphere, default_klobuchar)
                             : klobuchar_of(scenario.klobuchar);
    }
    sky.utc = nearest_to(
        sky.start, data.utc,
        {0, 0, double(floor_to(sky.start.second_of_week(), 4096)), double(sky.start.week())});
    return sky;
}

//! Refuses a run that the files do not cover, and ends an endless one with them.
void fit_to_records(setup& setup, const scenario& scenario)
{
    const auto* recorded =
        dynamic_cast<const recorded_constellation*>(setup.sky.constellation.get());
    if (recorded == nullptr) {
        return;
    }
    const gps_time begin = setup.sky.start + scenario.skip;
    std::vector<std::string> spans;
    for (const time_span& span : recorded->coverage()) {
        const double left_s = span.end - begin;
        if (!(begin < span.begin) && left_s > 0 && scenario.duration.value_or(0) <= left_s) {
            if (!setup.samples) {
                setup.samples = uint64_t(left_s * setup.sample_rate);
                setup.warnings.push_back(fmt::format(
                    "the stream will end with the navigation data, at {}", utc_text(span.end)));
            }
            return;
        }
        spans.push_back(fmt::format("{} to {}", utc_text(span.begin), utc_text(span.end)));
    }
    throw std::invalid_argument(
        fmt::format("start, skip and duration ask for {}{}, but {} covers {}", utc_text(begin),
                    scenario.duration ? " to " + utc_text(begin + *scenario.duration) : "",
                    fmt::join(scenario.nav, ", "), fmt::join(spans, " and ")));
}

void require_room(const signal& signal, double sample_rate, double center_freq)
{
    const double offset_hz = signal.carrier_hz - center_freq;
    if (const double kept = power_kept(signal, sample_rate, offset_hz); kept < 0.5) {
        const double enough =
            std::ceil((signal.default_sample_rate + std::abs(offset_hz) / flat_band) / 1e5) *
            1e5;
        throw std::invalid_argument(
            fmt::format("sample_rate {:.0f} around center_freq {:.0f} holds only {:.0f}% of "
                        "the power of {}, whose carrier is "
                        "at {:.0f} Hz: half is needed, and a rate of {:.0f} would hold it",
                        sample_rate, center_freq, std::floor(100 * kept), signal.name,
                        signal.carrier_hz, enough));
    }
}

//! The level ignores which satellites are on, so that their streams add up to the whole sky's.
void set_levels(setup& setup, bool with_noise)
{
    const double full_sky = double(setup.signals.size()) *
                            (setup.mask_rad < 0 ? gps_satellites : gps_satellites / 2);
    const double noise_power =
        setup.sample_rate / std::pow(10, setup.cn0_dbhz / 10); // In channels.
    const int bits = setup.format ? setup.format->bits : 32;
    // With few bits, the signals alone would be lost under a step if room were left for noise.
    const double power = full_sky + (with_noise || bits > 12 ? noise_power : 0);
    const double rms = bits < 8 ? setup.format->best_gaussian_rms() : headroom_rms;
    setup.amplitude = rms * std::sqrt(2 / power);
    setup.noise_rms = with_noise ? setup.amplitude * std::sqrt(noise_power / 2) : 0;
}

std::optional<quantize::format> format_of(const scenario& scenario)
{
    if (scenario.format != "fc32") {
        return quantize::format(scenario.format, scenario.bits);
    }
    if (scenario.bits) {
        throw std::invalid_argument("bits needs an integer format, not fc32");
    }
    return std::nullopt;
}

void require_writable_truth(const scenario& scenario)
{
    namespace fs = std::filesystem;
    const fs::path path = *scenario.truth;
    std::error_code absent;
    const fs::path tested =
        fs::exists(path, absent) ? path : fs::absolute(path, absent).parent_path() / ".";
    if (path.empty() || fs::is_directory(path, absent) || access(tested.c_str(), W_OK) != 0) {
        throw std::invalid_argument(
            fmt::format("truth file '{}' cannot be written: {}", path.string(),
                        std::strerror(path.empty()                     ? ENOENT
                                      : fs::is_directory(path, absent) ? EISDIR
                                                                       : errno)));
    }
    for (const std::string& nav : scenario.nav) {
        if (fs::equivalent(path, nav, absent)) {
            throw std::invalid_argument(
                fmt::format("truth file '{}' is also a nav file", path.string()));
        }
    }
}

} // namespace

setup::setup(const scenario& scenario)
    : sky(sky_of(scenario)), signals(signals_of(scenario)), prns(prns_of(scenario, sky)),
      mask_rad(checked("elevation_mask", scenario.elevation_mask, -90, 90, "degrees") *
               radians_per_degree),
      sample_rate(checked("sample_rate",
                          scenario.sample_rate.value_or(signals[0].default_sample_rate),
                          lowest_sample_rate,
                          highest_sample_rate,
                          "samples a second")),
      center_freq(checked(
          "center_freq", scenario.center_freq.value_or(signals[0].carrier_hz), 0, 1e10, "Hz")),
      first_sample(std::llround(checked("skip", scenario.skip, 0, longest_time_s, "s") *
                                static_cast<long double>(sample_rate))),
      cn0_dbhz(checked("cn0", scenario.cn0, 0, 120, "dB-Hz")), seed(scenario.seed),
      format(format_of(scenario)), truth_path(scenario.truth),
      truth_interval_s(checked("truth_interval", scenario.truth_interval, 1e-3, 86400, "s"))
{
    if (scenario.duration) {
        samples = std::llround(
            checked("duration", *scenario.duration, 0.5 / sample_rate, longest_time_s, "s") *
            static_cast<long double>(sample_rate));
    }
    for (const signal& signal : signals) {
        require_room(signal, sample_rate, center_freq);
    }
    fit_to_records(*this, scenario);
    set_levels(*this, scenario.noise);
    if (truth_path) {
        require_writable_truth(scenario);
    }
    if (const size_t in_view = first_in_view().size();
        in_view < (scenario.satellites.empty() ? 4 : prns.size())) {
        warnings.push_back(fmt::format(
            "only {} of {} satellites are on air and above the mask at the first sample",
            in_view, prns.size()));
    }
}

uint64_t setup::segment_samples() const
{
    return uint64_t{1} << std::min(std::ilogb(0.026 * sample_rate), 20);
}

uint64_t setup::knot_samples() const
{
    const auto most = uint64_t(longest_knot_spacing_s(*sky.receiver) * sample_rate);
    return most - most % segment_samples();
}

std::vector<delay_track> setup::make_tracks(const std::shared_ptr<const gnss::sky>& sky) const
{
    std::vector<delay_track> tracks;
    tracks.reserve(prns.size());
    for (const int prn : prns) {
        tracks.emplace_back(sky, prn, double(knot_samples()) / sample_rate, mask_rad);
    }
    return tracks;
}

std::vector<int> setup::first_in_view() const
{
    std::vector<int> in_view;
    for (delay_track& track : make_tracks(std::make_shared<gnss::sky>(sky))) {
        if (track.seek(int64_t(first_sample / knot_samples()))) {
            in_view.push_back(track.prn());
        }
    }
    return in_view;
}

} // namespace gr::gpuwave::gnss
