// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/constellation.h"

#include "gnss/orbit/glonass_orbit.h"

#include <algorithm>
#include <set>

namespace gr::gpuwave::gnss {

namespace {

//! How a system renews its records. Times count from toe.
struct record_rhythm {
    int64_t interval_s;
    int64_t cutover_s;
    int64_t
        latest_cutover_s; //!< A file may show that a record came late, as a fresh upload does.
    int64_t fit_begin_s;
    int64_t fit_end_s;
};

// clang-format off
constexpr per_system<record_rhythm> rhythms{{{
    {7200, -7200, 0,     -7200, 7200},
    {1800, -900,  -900,  -1800, 1800},
    {600,  600,   10800, 0,     14400},
    {3600, 0,     0,     -3600, 7200},
    {3600, -3600, 0,     -3600, 3600},
}}};
constexpr record_rhythm cnav_rhythm{7200, -5400, 0, -5400, 5400};
// clang-format on

record_rhythm rhythm_of(const ephemeris& record)
{
    record_rhythm rhythm = rhythms[record.sat.system];
    if (record.sat.system == gnss_system::gps) {
        rhythm.fit_end_s = int64_t(1800 * record.fit_hours);
        rhythm.fit_begin_s = -rhythm.fit_end_s;
        return record.is_modern ? cnav_rhythm : rhythm;
    }
    return rhythm;
}

gps_time frame_of(const gps_time& time) { return {floor_to(time.seconds, frame_s)}; }

gps_time fit_begin(const ephemeris& record)
{
    return frame_of(record.toe + rhythm_of(record).fit_begin_s);
}

//! With a frame to spare, so that the interval's last instant can still be interpolated.
gps_time fit_end(const ephemeris& record)
{
    return frame_of(record.toe + rhythm_of(record).fit_end_s) + 2 * frame_s;
}

gps_time cutover(const ephemeris& record)
{
    const record_rhythm rhythm = rhythm_of(record);
    const gps_time usual = frame_of(record.toe + (frame_s - 1 + rhythm.cutover_s));
    // A station logs a record a little after it first goes out.
    const bool came_later = record.first_sent &&
                            usual + double(rhythm.interval_s) / 12 < *record.first_sent &&
                            *record.first_sent < record.toe + rhythm.latest_cutover_s;
    return came_later ? frame_of(*record.first_sent) : usual;
}

gps_time made_since(gnss_system system, const gps_time& time)
{
    return {floor_to(time.seconds, rhythms[system].interval_s)};
}

template <typename Visit>
void for_each_of(gnss_system system, const Visit& visit)
{
    for (int number = 1; number <= facts_of(system).satellites; ++number) {
        visit(satellite{system, number});
    }
}

} // namespace

constellation::constellation(const std::vector<ephemeris>& records,
                             const std::vector<ephemeris>& almanacs,
                             utc_scale utc)
    : d_records(records), d_schedules(satellite::indices), d_almanacs(satellite::indices),
      d_utc(std::move(utc))
{
    std::vector<std::vector<size_t>> by_satellite(satellite::indices);
    for (size_t i = 0; i < records.size(); ++i) {
        by_satellite.at(records[i].sat.index()).push_back(i);
    }
    for (size_t index = 0; index < satellite::indices; ++index) {
        schedule(by_satellite[index], d_schedules[index]);
    }
    for (const ephemeris& almanac : almanacs) {
        if (d_schedules.at(almanac.sat.index()).empty()) {
            d_almanacs[almanac.sat.index()] = almanac;
        }
    }
}

void constellation::schedule(std::vector<size_t> indices, std::vector<slot>& slots) const
{
    const auto order_of = [&](size_t i) {
        return std::pair(cutover(d_records[i]).seconds, d_records[i].toe.seconds);
    };
    std::stable_sort(indices.begin(), indices.end(),
                     [&](size_t a, size_t b) { return order_of(a) < order_of(b); });
    std::set<int64_t> sent;
    for (const size_t index : indices) {
        const ephemeris& record = d_records[index];
        // A fresh GPS upload has a toe a little before the one that it replaces.
        const bool is_stale =
            !slots.empty() && record.toe + double(rhythm_of(record).interval_s) / 2 <
                                  d_records[slots.back().record].toe;
        if (!sent.insert(record.toe.seconds).second || is_stale) {
            continue;
        }
        slot next{index, cutover(record), fit_end(record), false};
        // One handover ends before the next begins.
        if (!slots.empty() && next.since < slots.back().since + handover_s) {
            next.since = std::min(next.since, slots.back().since);
            slots.pop_back();
        }
        if (slots.empty() || slots.back().until < fit_begin(record)) {
            next.since = fit_begin(record);
        } else {
            next.since = slots.back().until = std::min(next.since, slots.back().until);
            next.follows = true;
        }
        slots.push_back(next);
    }
}

const constellation::slot* constellation::slot_at(satellite sat, const gps_time& time) const
{
    const auto& slots = d_schedules.at(sat.index());
    const auto found = std::partition_point(
        slots.begin(), slots.end(), [&](const slot& tried) { return !(time < tried.until); });
    return found != slots.end() && !(time < found->since) ? &*found : nullptr;
}

ephemeris constellation::made_record(const ephemeris& almanac, const gps_time& since) const
{
    const gnss_system system = almanac.sat.system;
    const gps_time reading = since + -rhythms[system].cutover_s;
    const bool is_glonass = system == gnss_system::glonass;
    ephemeris record = moved_to(almanac, is_glonass ? d_utc.from_reading(reading)
                                                    : reading + facts_of(system).behind_gps_s);
    if (is_glonass) {
        return with_glonass_state(record);
    }
    // No issue comes again for days, and none is from 240 up (IS-GPS-200 20.3.4.4). BeiDou's
    // legacy message has ages in their place.
    const int64_t issue =
        floor_mod(since.seconds / rhythms[system].interval_s + almanac.sat.number, 240);
    record.iode = record.iodc = system == gnss_system::beidou ? 1 : double(issue);
    return record;
}

std::optional<record_on_air> constellation::on_air(satellite sat, const gps_time& time) const
{
    if (const auto& almanac = d_almanacs.at(sat.index())) {
        const int64_t interval_s = rhythms[sat.system].interval_s;
        const gps_time since = made_since(sat.system, time);
        return record_on_air{made_record(*almanac, since), since, since + interval_s,
                             made_record(*almanac, since + -interval_s)};
    }
    const slot* const found = slot_at(sat, time);
    if (found == nullptr) {
        return std::nullopt;
    }
    return record_on_air{d_records[found->record], found->since, found->until,
                         found->follows ? std::optional(d_records[found[-1].record])
                                        : std::nullopt};
}

std::optional<ephemeris> constellation::nearest(satellite sat, const gps_time& time) const
{
    if (const auto& almanac = d_almanacs.at(sat.index())) {
        const record_rhythm& rhythm = rhythms[sat.system];
        return made_record(
            *almanac,
            made_since(sat.system, time + (rhythm.cutover_s + double(rhythm.interval_s) / 2)));
    }
    const auto& slots = d_schedules.at(sat.index());
    const auto age_of = [&](const slot& tried) {
        return std::abs(d_records[tried.record].toe - time);
    };
    const auto found =
        std::min_element(slots.begin(), slots.end(),
                         [&](const slot& a, const slot& b) { return age_of(a) < age_of(b); });
    return found != slots.end() ? std::optional(d_records[found->record]) : std::nullopt;
}

bool constellation::has_almanac(gnss_system system) const
{
    return std::any_of(d_almanacs.begin(), d_almanacs.end(), [&](const auto& almanac) {
        return almanac && almanac->sat.system == system;
    });
}

std::vector<time_span> constellation::coverage(gnss_system system) const
{
    std::vector<time_span> all;
    for_each_of(system, [&](satellite sat) {
        for (const slot& own : d_schedules[sat.index()]) {
            all.push_back({own.since, own.until});
        }
    });
    std::sort(all.begin(), all.end(),
              [](const auto& a, const auto& b) { return a.begin < b.begin; });
    std::vector<time_span> spans;
    for (const time_span& next : all) {
        if (spans.empty() || spans.back().end < next.begin) {
            spans.push_back(next);
        }
        spans.back().end = std::max(spans.back().end, next.end);
    }
    for (time_span& span : spans) {
        span.end = span.end + -2 * frame_s;
    }
    return spans;
}

std::optional<gps_time> constellation::first_useful_time(gnss_system system) const
{
    std::set<int64_t> times;
    for (const ephemeris& record : d_records) {
        if (record.sat.system == system) {
            times.insert(record.toe.seconds);
        }
    }
    std::vector<std::pair<int64_t, int>> counts;
    int most = 0;
    for (const int64_t seconds : times) {
        int& count = counts.emplace_back(seconds, 0).second;
        for_each_of(system, [&](satellite sat) {
            count += slot_at(sat, gps_time{seconds} + 2 * handover_s) != nullptr ? 1 : 0;
        });
        most = std::max(most, count);
    }
    const auto found = std::find_if(counts.begin(), counts.end(),
                                    [&](const auto& at) { return 2 * at.second >= most; });
    return found != counts.end() ? std::optional(gps_time{found->first}) : std::nullopt;
}

} // namespace gr::gpuwave::gnss
