// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/time/gps_time.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <regex>
#include <stdexcept>

namespace gr::gpuwave::gnss {
namespace {

constexpr int64_t unix_time_of_gps_epoch = 315964800;
constexpr int last_year = 2200;

//! The years and months that began with one more second between GPS time and UTC (IERS Bulletin
//! C).
constexpr std::array<std::array<int, 2>, 18> leap_months{{
    {1981, 7},
    {1982, 7},
    {1983, 7},
    {1985, 7},
    {1988, 1},
    {1990, 1},
    {1991, 1},
    {1992, 7},
    {1993, 7},
    {1994, 7},
    {1996, 1},
    {1997, 7},
    {1999, 1},
    {2006, 1},
    {2009, 1},
    {2012, 7},
    {2015, 7},
    {2017, 1},
}};

} // namespace

gps_time gps_time::operator+(long double offset_s) const
{
    const long double sum = fraction + offset_s;
    auto whole = int64_t(double(sum));
    auto rest = double(sum - whole);
    if (rest < 0) {
        rest += 1;
        --whole;
    }
    return rest < 1 ? gps_time{seconds + whole, rest} : gps_time{seconds + whole + 1, 0};
}

std::optional<gps_time> from_gps_calendar(const calendar_time& time)
{
    std::tm parts{};
    parts.tm_year = time.year - 1900;
    parts.tm_mon = time.month - 1;
    parts.tm_mday = time.day;
    parts.tm_hour = time.hour;
    parts.tm_min = time.minute;
    const int64_t unix_time = timegm(&parts);
    // timegm() carries a value that is out of range into the next field.
    const bool exists = parts.tm_mon == time.month - 1 && parts.tm_mday == time.day &&
                        parts.tm_hour == time.hour && parts.tm_min == time.minute &&
                        time.second >= 0 && time.second < 61;
    return exists ? std::optional(gps_time{unix_time - unix_time_of_gps_epoch} + time.second)
                  : std::nullopt;
}

calendar_time gps_calendar(const gps_time& time, int decimals)
{
    const double steps = std::pow(10, decimals);
    const gps_time rounded = time + 0.5L / steps;
    const std::tm parts = fmt::gmtime(std::time_t(rounded.seconds + unix_time_of_gps_epoch));
    return {parts.tm_year + 1900, parts.tm_mon + 1,
            parts.tm_mday,        parts.tm_hour,
            parts.tm_min,         parts.tm_sec + std::floor(rounded.fraction * steps) / steps};
}

utc_scale::utc_scale() : d_leaps{{{}, 0}}
{
    for (const auto& [year, month] : leap_months) {
        const int count = int(d_leaps.size());
        d_leaps.push_back({from_gps_calendar({year, month, 1}).value() + count, count});
    }
}

void utc_scale::schedule(const gps_time& reading, std::optional<int> gps_minus_utc_s)
{
    const gps_time midnight{floor_to(reading.seconds, seconds_per_day) + seconds_per_day};
    while (d_leaps.size() > 1 && !(d_leaps.back().from < midnight)) {
        d_leaps.pop_back();
    }
    const int count = gps_minus_utc_s.value_or(d_leaps.back().gps_minus_utc_s + 1);
    d_leaps.push_back({midnight + count, count});
}

leap_second utc_scale::last_leap(const gps_time& time) const
{
    return *std::find_if(d_leaps.rbegin(), d_leaps.rend() - 1,
                         [&](const leap_second& leap) { return !(time < leap.from); });
}

gps_time utc_scale::from_reading(const gps_time& reading) const
{
    return reading +
           std::find_if(d_leaps.rbegin(), d_leaps.rend() - 1, [&](const leap_second& leap) {
               return !(reading + leap.gps_minus_utc_s < leap.from);
           })->gps_minus_utc_s;
}

gps_time utc_scale::parse(const std::string& text, bool assumes_utc) const
{
    if (text == "now") {
        return from_reading({std::time(nullptr) - unix_time_of_gps_epoch});
    }
    static const std::regex form(
        R"(\s*(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ,](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,15}))?)?)?)"
        R"(\s*(Z|UTC|GPST|([-+])([01]\d):?([0-5]\d))?\s*)",
        std::regex::icase);
    std::smatch part;
    if (text.size() > 64 || !std::regex_match(text, part, form)) {
        throw std::invalid_argument(fmt::format(
            "'{}' is not a time: write 2023-01-01T12:00:00Z, '2023-01-01T12:00:00 GPST' or now",
            text));
    }
    if (!part[8].matched && !assumes_utc) {
        throw std::invalid_argument(
            fmt::format("'{}' names no time scale: end it with Z for UTC, or with GPST", text));
    }
    const auto number = [&](int index) {
        return part[index].matched ? std::stoll(part[index]) : 0;
    };
    const auto minute = from_gps_calendar(
        {int(number(1)), int(number(2)), int(number(3)), int(number(4)), int(number(5))});
    const long double second = number(6) + number(7) / std::pow(10.0L, part[7].length());
    if (minute && minute->seconds >= 0 && number(1) <= last_year) {
        const bool is_gps = part[8].matched && std::toupper(*part[8].first) == 'G';
        const int64_t ahead_s = (part[9] == "-" ? -60 : 60) * (60 * number(10) + number(11));
        // By whole minutes, since one that holds a leap second is 61 s long.
        const auto on_scale = [&](const gps_time& reading) {
            return is_gps ? reading : from_reading(reading + -ahead_s);
        };
        if (second < on_scale(*minute + 60) - on_scale(*minute)) {
            return on_scale(*minute) + second;
        }
    }
    throw std::invalid_argument(
        fmt::format("'{}' is not a time from 1980-01-06 to the end of {}", text, last_year));
}

calendar_time utc_scale::calendar(const gps_time& time, int decimals) const
{
    const gps_time rounded = time + 0.5L / std::pow(10, decimals);
    const int leaps = last_leap(rounded).gps_minus_utc_s;
    const int inserted = last_leap(rounded + 1).gps_minus_utc_s > leaps ? 1 : 0;
    calendar_time shown = gps_calendar(time + -(leaps + inserted), decimals);
    shown.second += inserted;
    return shown;
}

std::string utc_scale::text(const gps_time& time) const
{
    const calendar_time shown = calendar(time, 9);
    std::string second = fmt::format("{:012.9f}", shown.second);
    second.erase(std::max<size_t>(second.find_last_not_of('0') + 1, 3));
    second.erase(second.find_last_not_of('.') + 1);
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{}Z", shown.year, shown.month, shown.day,
                       shown.hour, shown.minute, second);
}

} // namespace gr::gpuwave::gnss
