// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave::gnss {

constexpr int64_t seconds_per_day = 86400;
constexpr int64_t seconds_per_week = 7 * seconds_per_day;

constexpr int64_t floor_div(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}
constexpr int64_t floor_mod(int64_t value, int64_t divisor)
{
    return value - floor_div(value, divisor) * divisor;
}
constexpr int64_t floor_to(int64_t value, int64_t multiple)
{
    return value - floor_mod(value, multiple);
}

//! An instant of GPS time, since 1980-01-06. Two parts keep it exact to well under a
//! picosecond.
struct gps_time {
    int64_t seconds = 0;
    double fraction = 0; //!< From 0 to below 1.

    int64_t week() const { return floor_div(seconds, seconds_per_week); }
    int64_t second_of_week() const { return floor_mod(seconds, seconds_per_week); }

    gps_time operator+(long double offset_s) const;
    double operator-(const gps_time& other) const
    {
        return double(seconds - other.seconds) + (fraction - other.fraction);
    }
    bool operator<(const gps_time& other) const { return *this - other < 0; }
};

struct calendar_time {
    int year;
    int month;
    int day;
    int hour = 0;
    int minute = 0;
    double second = 0;
};

//! Reads a date on the GPS time scale. Empty if the calendar has no such date.
std::optional<gps_time> from_gps_calendar(const calendar_time& time);

struct leap_second {
    gps_time from; //!< The first instant of the new UTC day.
    int gps_minus_utc_s;
};

//! The inverse of from_gps_calendar(), with the second rounded to `decimals`.
calendar_time gps_calendar(const gps_time& time, int decimals = 7);

//! UTC, with its leap seconds: those that have happened, and perhaps one that is scheduled.
class utc_scale
{
public:
    utc_scale();
    //! Adds a leap to `gps_minus_utc_s` at the end of the UTC day of `reading`, in place of any
    //! later ones.
    void schedule(const gps_time& reading, std::optional<int> gps_minus_utc_s);

    //! The latest at or before `time`.
    leap_second last_leap(const gps_time& time) const;

    //! A reading is what a UTC clock shows, taken as if it were GPS time.
    gps_time from_reading(const gps_time& reading) const;
    gps_time reading_at(const gps_time& time) const
    {
        return time + -last_leap(time).gps_minus_utc_s;
    }

    //! Reads "now", or a date and time that end in Z, UTC, an offset or GPST. Throws otherwise.
    gps_time parse(const std::string& text, bool assumes_utc = false) const;
    //! A leap second is the 61st of its minute.
    calendar_time calendar(const gps_time& time, int decimals) const;
    //! ISO 8601, with as many decimals as it needs, up to nine.
    std::string text(const gps_time& time) const;

private:
    std::vector<leap_second> d_leaps;
};

inline gps_time parse_time(const std::string& text) { return utc_scale().parse(text); }

} // namespace gr::gpuwave::gnss
