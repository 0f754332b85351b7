// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/navigation.h"

#include "gnss/input/navigation_file.h"
#include "gnss/message/messages.h"
#include "gnss/scenario/checks.h"

#include <fmt/ranges.h>

namespace gr::gpuwave::gnss {

namespace {

constexpr const char* default_start = "2026-01-01T00:00:00Z";
constexpr int64_t rollover_s = 1024 * seconds_per_week;

bool is_on(const char* name, const std::string& value, const char* model)
{
    return checked_choice(name, value, {model, "off"}) == 0;
}

gps_time time_of(const char* key,
                 const std::string& text,
                 const utc_scale& utc,
                 bool assumes_utc = false)
{
    try {
        return utc.parse(text, assumes_utc);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("{} {}", key, error.what()));
    }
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
    require_count("klobuchar", terms, 8, "alpha0 to alpha3 and beta0 to beta3");
    const klobuchar model{terms[0], terms[1], terms[2], terms[3],
                          terms[4], terms[5], terms[6], terms[7]};
    if (const auto cause = misfit(model)) {
        throw std::invalid_argument("klobuchar's " + *cause);
    }
    return model;
}

void schedule_leap(const scenario& scenario, utc_scale& utc)
{
    if (scenario.leap_second) {
        const gps_time day =
            utc.reading_at(time_of("leap_second", *scenario.leap_second, utc, true));
        const int before_s = utc.last_leap(day).gps_minus_utc_s;
        checked("gps_minus_utc", scenario.gps_minus_utc.value_or(before_s), before_s - 1,
                before_s + 1, "s");
        utc.schedule(day, scenario.gps_minus_utc);
    } else if (scenario.gps_minus_utc) {
        throw std::invalid_argument("gps_minus_utc needs leap_second");
    }
}

//! Messages of one epoch each tell a part: F/NAV of E5a's health, and CNAV-2 of L1C's
//! corrections.
void merge_messages(navigation_data& data)
{
    const auto key_of = [](const ephemeris& record) {
        return std::tuple(record.sat.index(), record.is_modern, record.toe.seconds);
    };
    std::map<decltype(key_of({})), std::vector<size_t>> by_epoch;
    for (size_t i = 0; i < data.records.size(); ++i) {
        by_epoch[key_of(data.records[i])].push_back(i);
    }
    for (ephemeris fnav : data.fnav_records) {
        std::vector<size_t>& same = by_epoch[key_of(fnav)];
        for (const size_t i : same) {
            data.records[i].health = int(data.records[i].health) | int(fnav.health);
        }
        if (same.empty()) {
            // With no I/NAV, take E5b to be delayed as E5a is: the two clocks are then the
            // same.
            fnav.tgd2 = fnav.tgd;
            same.push_back(data.records.size());
            data.records.push_back(fnav);
        }
    }
    for (const auto& [key, same] : by_epoch) {
        for (const auto delay : all_group_delays) {
            const auto known = std::find_if(same.begin(), same.end(), [&](size_t i) {
                return data.records[i].*delay != 0;
            });
            for (size_t i = 0; i < same.size() && known != same.end() && std::get<bool>(key);
                 ++i) {
                data.records[same[i]].*delay = data.records[*known].*delay;
            }
        }
    }
}

//! A satellite with no legacy record follows its modern ones.
void make_constellations(const navigation_data& data, sky::settings& sky)
{
    std::set<satellite> with_legacy;
    std::vector<ephemeris> modern;
    for (const ephemeris& record : data.records) {
        if (record.is_modern) {
            modern.push_back(record);
        } else {
            with_legacy.insert(record.sat);
        }
    }
    std::vector<ephemeris> followed;
    std::copy_if(data.records.begin(), data.records.end(), std::back_inserter(followed),
                 [&](const ephemeris& record) {
                     return !record.is_modern || with_legacy.count(record.sat) == 0;
                 });
    sky.legacy = std::make_shared<constellation>(followed, data.almanacs, data.utc);
    sky.modern = std::make_shared<constellation>(modern);
}

std::optional<gps_time> first_useful_time(const constellation& records,
                                          const std::set<gnss_system>& systems)
{
    std::optional<gps_time> latest;
    for (const gnss_system system : systems) {
        latest = std::max(latest, records.first_useful_time(system));
    }
    return latest;
}

//! By whole hours, which every message can say.
void redate(navigation_data& data, const gps_time& first, const gps_time& start, bool keeps_sky)
{
    const int64_t shift_s =
        3600 * std::llround(double(floor_to(start.seconds, 7200) - first.seconds) / 3600);
    for (ephemeris& record : data.records) {
        const gnss_system system = record.sat.system;
        const auto moved = [&](const gps_time& time) {
            return system == gnss_system::glonass
                       ? data.utc.from_reading(data.utc.reading_at(time) + shift_s)
                       : time + shift_s;
        };
        const auto into_week_s = [&](const gps_time& time) {
            return double(week_time(system, moved(time)).second -
                          week_time(system, time).second);
        };
        // OMEGA0 is counted from the start of toe's week.
        const double turn_s = into_week_s(record.toe) -
                              (keeps_sky || record.is_tilted() ? 0 : into_week_s(first));
        record.omega0 = std::remainder(
            record.omega0 + facts_of(system).earth_rotation_rad_s * turn_s, 2 * M_PI);
        const gps_time predicted = moved(gps_time{
            int64_t(record.prediction_week) * seconds_per_week + int64_t(record.prediction_s)});
        record.prediction_week = double(predicted.week());
        record.prediction_s = double(floor_to(predicted.second_of_week(), 300));
        record.first_sent =
            record.first_sent ? std::optional(moved(*record.first_sent)) : std::nullopt;
        record.toe = moved(record.toe);
        record.toc = moved(record.toc);
    }
}

//! Into the 1024 weeks around the start.
void date_almanacs(std::vector<ephemeris>& almanacs,
                   const gps_time& start,
                   std::vector<std::string>& warnings)
{
    double farthest_days = 0;
    for (ephemeris& almanac : almanacs) {
        almanac.toe = almanac.toc =
            almanac.toe + rollover_s * std::llround((start - almanac.toe) / rollover_s);
        const double days = std::abs(start - almanac.toe) / seconds_per_day;
        // Its drift would carry the clock out of the message's range.
        almanac.af1 = days > 30 ? 0 : almanac.af1;
        farthest_days = std::max(farthest_days, days);
    }
    // Of several for one satellite, the last is used.
    std::stable_sort(almanacs.begin(), almanacs.end(), [&](const auto& a, const auto& b) {
        return std::abs(start - a.toe) > std::abs(start - b.toe);
    });
    if (farthest_days > 30) {
        warnings.push_back(fmt::format(
            "an almanac is {:.0f} days from the start, so its sky is not the real one",
            farthest_days));
    }
}

//! `files_time` is the time in the files that plays at the start.
common_data common_of(const scenario& scenario,
                      const navigation_data& data,
                      const sky::settings& sky,
                      const gps_time& files_time)
{
    common_data common;
    common.utc = data.utc;
    if (sky.ionosphere) {
        common.ionosphere =
            as_broadcast(scenario.klobuchar.empty()
                             ? nearest_to(files_time, data.ionosphere, default_klobuchar)
                             : klobuchar_of(scenario.klobuchar));
        common.nequick = nearest_to(files_time, data.nequick, {60, 0, 0});
        common.bdgim = nearest_to(files_time, data.bdgim, common.bdgim);
    }
    const auto offset_in = [&](const std::vector<dated<time_offset>>& offsets) {
        time_offset offset = nearest_to(files_time, offsets, {0, 0, files_time});
        offset.epoch = offset.epoch + (sky.start - files_time);
        return offset;
    };
    for (const gnss_system system : all_systems) {
        common.ahead_of_utc[system] = offset_in(data.ahead_of_utc[system]);
        common.ahead_of_gps[system] = offset_in(data.ahead_of_gps[system]);
    }
    return common;
}

void set_receiver_keys(const scenario& scenario, sky::settings& sky)
{
    sky.has_orbits = scenario.channels.empty();
    sky.ionosphere = is_on("ionosphere", scenario.ionosphere, "klobuchar");
    sky.troposphere = is_on("troposphere", scenario.troposphere, "saastamoinen");
    sky.group_delay = scenario.group_delay;
    sky.clock_offset_s = checked("clock_offset", scenario.clock_offset, -1, 1, "s");
    sky.clock_drift = checked("clock_drift", scenario.clock_drift, -1e-4, 1e-4, "s/s");
    sky.range_loss = scenario.range_loss;
    for (const double gain : scenario.antenna) {
        sky.antenna_db.push_back(checked("antenna", gain, -200, 50, "dB"));
    }
    for (const satellite& sat : satellites_named("healthy", scenario.healthy)) {
        sky.is_healthy[sat] = true;
    }
    for (const satellite& sat : satellites_named("unhealthy", scenario.unhealthy)) {
        sky.is_healthy[sat] = false;
    }
}

} // namespace

sky::settings sky_for(const scenario& scenario,
                      const std::set<gnss_system>& systems,
                      const std::optional<gps_time>& route_start,
                      std::vector<std::string>& warnings)
{
    sky::settings sky;
    set_receiver_keys(scenario, sky);
    checked_choice("redate", scenario.redate, {"off", "same_sky", "same_elements"});
    navigation_data data;
    data.wanted = systems;
    for (const std::string& path : scenario.nav) {
        read_navigation_file(path, data);
    }
    schedule_leap(scenario, data.utc);
    merge_messages(data);
    make_constellations(data, sky);

    const std::optional<gps_time> first = first_useful_time(*sky.legacy, systems);
    if (scenario.start || route_start) {
        sky.start = scenario.start ? time_of("start", *scenario.start, data.utc) : *route_start;
    } else if (!first && !data.almanacs.empty()) {
        sky.start =
            data.almanacs[0].toe + floor_to(data.utc.parse("now").seconds + seconds_per_week -
                                                data.almanacs[0].toe.seconds,
                                            rollover_s);
    } else {
        sky.start = first.value_or(parse_time(default_start));
    }

    const bool redates = first && scenario.redate != "off";
    if (redates) {
        redate(data, *first, sky.start, scenario.redate == "same_sky");
    }
    date_almanacs(data.almanacs, sky.start, warnings);
    if (scenario.nav.empty()) {
        data.almanacs = nominal_orbits();
    }
    if (redates || !data.almanacs.empty()) {
        make_constellations(data, sky);
    }
    for (const gnss_system system : systems) {
        if (!sky.legacy->has_almanac(system) && sky.legacy->coverage(system).empty()) {
            throw std::invalid_argument(fmt::format("{}: no {} record was found",
                                                    fmt::join(scenario.nav, ", "),
                                                    facts_of(system).name));
        }
    }
    sky.common = common_of(scenario, data, sky, redates ? *first : sky.start);
    return sky;
}

std::optional<double> covered_s(const scenario& scenario,
                                const sky::settings& sky,
                                const std::set<gnss_system>& systems,
                                std::optional<double> duration_s)
{
    const utc_scale& utc = sky.common.utc;
    const gps_time begin = sky.start + scenario.skip;
    std::optional<double> least_s;
    for (const gnss_system system : systems) {
        if (sky.legacy->has_almanac(system) || !sky.has_orbits) {
            continue;
        }
        const std::vector<time_span> spans = sky.legacy->coverage(system);
        const auto holding =
            std::find_if(spans.begin(), spans.end(), [&](const time_span& span) {
                return !(begin < span.begin) && begin < span.end;
            });
        if (holding == spans.end() || duration_s.value_or(0) > holding->end - begin) {
            std::vector<std::string> texts;
            texts.reserve(spans.size());
            for (const time_span& span : spans) {
                texts.push_back(
                    fmt::format("{} to {}", utc.text(span.begin), utc.text(span.end)));
            }
            throw std::invalid_argument(fmt::format(
                "start, skip and duration ask for {}{}, but for {} {} covers {}. redate moves "
                "its records to another day",
                utc.text(begin), duration_s ? " to " + utc.text(begin + *duration_s) : "",
                facts_of(system).name, fmt::join(scenario.nav, ", "),
                fmt::join(texts, " and ")));
        }
        least_s = std::min(least_s.value_or(HUGE_VAL), holding->end - begin);
    }
    return least_s;
}

} // namespace gr::gpuwave::gnss
