// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/time/gps_time.h"

#include <fmt/chrono.h>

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

//! `is_past` sees each leap second in turn, from the latest back.
template <typename IsPast>
leap_second latest_leap(const IsPast& is_past)
{
    for (int count = leap_months.size(); count > 0; --count) {
        const auto [year, month] = leap_months.at(count - 1);
        const leap_second leap{from_gps_calendar({year, month, 1}).value() + count, count};
        if (is_past(leap)) {
            return leap;
        }
    }
    return {{}, 0};
}

//! `reading` is what a UTC clock shows, taken as if it were GPS time.
gps_time from_utc_reading(const gps_time& reading)
{
    return reading + latest_leap([&](const leap_second& leap) {
                         return !(reading + leap.gps_minus_utc_s < leap.from);
                     }).gps_minus_utc_s;
}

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

leap_second last_leap_second(const gps_time& time)
{
    return latest_leap([&](const leap_second& leap) { return !(time < leap.from); });
}

gps_time parse_time(const std::string& text)
{
    if (text == "now") {
        return from_utc_reading({std::time(nullptr) - unix_time_of_gps_epoch});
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
    if (!part[8].matched) {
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
        const bool is_gps = std::toupper(*part[8].first) == 'G';
        const int64_t ahead_s = (part[9] == "-" ? -60 : 60) * (60 * number(10) + number(11));
        // By whole minutes, since one that holds a leap second is 61 s long.
        const auto on_scale = [&](const gps_time& reading) {
            return is_gps ? reading : from_utc_reading(reading + -ahead_s);
        };
        if (second < on_scale(*minute + 60) - on_scale(*minute)) {
            return on_scale(*minute) + second;
        }
    }
    throw std::invalid_argument(
        fmt::format("'{}' is not a time from 1980-01-06 to the end of {}", text, last_year));
}

std::string utc_text(const gps_time& time)
{
    const gps_time rounded = time + 0.5e-9L;
    const int leaps = last_leap_second(rounded + 1).gps_minus_utc_s;
    std::tm parts = fmt::gmtime(std::time_t(rounded.seconds - leaps + unix_time_of_gps_epoch));
    parts.tm_sec += leaps - last_leap_second(rounded).gps_minus_utc_s;
    std::string decimals = fmt::format(".{:09}", int64_t(rounded.fraction * 1e9));
    decimals.erase(decimals.find_last_not_of(".0") + 1);
    return fmt::format("{:%Y-%m-%dT%H:%M}:{:02}{}Z", parts, parts.tm_sec, decimals);
}

} // namespace gr::gpuwave::gnss
