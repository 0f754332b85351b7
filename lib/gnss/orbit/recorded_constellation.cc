// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/constellation.h"

#include <algorithm>
#include <map>

namespace gr::gpuwave::gnss {
namespace {

constexpr int64_t usual_lead_s = 7200;
//! A station logs a record a little after it first goes out.
constexpr int64_t logging_delay_s = 600;

gps_time frame_of(const gps_time& time) { return {floor_to(time.seconds, frame_s)}; }

gps_time fit_begin(const ephemeris& record)
{
    return frame_of(record.toe + -1800 * record.fit_hours);
}

//! With a frame to spare, so that the interval's last instant can still be interpolated.
gps_time fit_end(const ephemeris& record)
{
    return frame_of(record.toe + 1800 * record.fit_hours) + 2 * frame_s;
}

//! Two hours before toe, unless the file shows that it came later, as a fresh upload does.
gps_time cutover(const ephemeris& record)
{
    const gps_time usual = frame_of(record.toe + (frame_s - 1 - usual_lead_s));
    const bool came_later = record.first_sent && usual + logging_delay_s < *record.first_sent &&
                            *record.first_sent < record.toe;
    return came_later ? frame_of(*record.first_sent) : usual;
}

std::vector<record_on_air> schedule_of(const std::map<int64_t, ephemeris>& by_toe)
{
    std::vector<record_on_air> wanted;
    wanted.reserve(by_toe.size());
    for (const auto& [toe, record] : by_toe) {
        wanted.push_back({record, cutover(record), fit_end(record), std::nullopt});
    }
    std::stable_sort(wanted.begin(), wanted.end(),
                     [](const auto& a, const auto& b) { return a.since < b.since; });

    std::vector<record_on_air> schedule;
    for (record_on_air& next : wanted) {
        // One handover ends before the next begins.
        if (!schedule.empty() && next.since < schedule.back().since + handover_s) {
            schedule.pop_back();
        }
        if (schedule.empty() || schedule.back().until < fit_begin(next.record)) {
            next.since = fit_begin(next.record);
        } else {
            next.since = schedule.back().until = std::min(next.since, schedule.back().until);
            next.previous = schedule.back().record;
        }
        schedule.push_back(next);
    }
    return schedule;
}

} // namespace

recorded_constellation::recorded_constellation(const std::vector<ephemeris>& records)
{
    std::vector<std::map<int64_t, ephemeris>> by_prn(gps_satellites + 1);
    for (const ephemeris& record : records) {
        const auto [known, is_new] = by_prn.at(record.prn).emplace(record.toe.seconds, record);
        if (!is_new && cutover(record) < cutover(known->second)) {
            known->second = record;
        }
    }
    for (const auto& by_toe : by_prn) {
        d_schedules.push_back(schedule_of(by_toe));
    }
}

std::optional<record_on_air> recorded_constellation::on_air(int prn, const gps_time& time) const
{
    const auto& schedule = d_schedules.at(prn);
    const auto found =
        std::partition_point(schedule.begin(), schedule.end(),
                             [&](const auto& slot) { return !(time < slot.until); });
    return found != schedule.end() && !(time < found->since) ? std::optional(*found)
                                                             : std::nullopt;
}

std::optional<ephemeris> recorded_constellation::nearest(int prn, const gps_time& time) const
{
    const auto& schedule = d_schedules.at(prn);
    const auto found =
        std::min_element(schedule.begin(), schedule.end(), [&](const auto& a, const auto& b) {
            return std::abs(a.record.toe - time) < std::abs(b.record.toe - time);
        });
    return found != schedule.end() ? std::optional(found->record) : std::nullopt;
}

std::vector<time_span> recorded_constellation::coverage() const
{
    std::vector<time_span> slots;
    for (const auto& schedule : d_schedules) {
        for (const record_on_air& slot : schedule) {
            slots.push_back({slot.since, slot.until});
        }
    }
    std::sort(slots.begin(), slots.end(),
              [](const auto& a, const auto& b) { return a.begin < b.begin; });
    std::vector<time_span> spans;
    for (const time_span& slot : slots) {
        if (spans.empty() || spans.back().end < slot.begin) {
            spans.push_back(slot);
        }
        spans.back().end = std::max(spans.back().end, slot.end);
    }
    for (time_span& span : spans) {
        span.end = span.end + -2 * frame_s;
    }
    return spans;
}

gps_time recorded_constellation::first_useful_time() const
{
    std::map<int64_t, int> satellites_at;
    for (const auto& schedule : d_schedules) {
        for (const record_on_air& slot : schedule) {
            satellites_at[slot.record.toe.seconds] = 0;
        }
    }
    int most = 0;
    for (auto& [seconds, count] : satellites_at) {
        for (int prn = 1; prn <= gps_satellites; ++prn) {
            count += on_air(prn, gps_time{seconds} + 2 * handover_s) ? 1 : 0;
        }
        most = std::max(most, count);
    }
    return {std::find_if(satellites_at.begin(), satellites_at.end(), [&](const auto& at) {
                return 2 * at.second >= most;
            })->first};
}

} // namespace gr::gpuwave::gnss
