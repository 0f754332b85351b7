// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/atmosphere.h"
#include "gnss/orbit/ephemeris.h"

namespace gr::gpuwave::gnss {

//! How far one time scale is ahead of another, apart from whole seconds.
struct time_offset {
    double a0 = 0;
    double a1 = 0;
    gps_time epoch;

    double at(const gps_time& time) const { return a0 + a1 * (time - epoch); }
    time_offset operator-() const { return {-a0, -a1, epoch}; }
    //! The same line, from a multiple of `step_s` into the system's week.
    time_offset on_grid(gnss_system system, int64_t step_s) const
    {
        const gps_time moved = floor_in_week(system, epoch, step_s);
        return {at(moved), a1, moved};
    }
};

//! What all satellites of a system say alike.
struct common_data {
    klobuchar ionosphere;
    //! The coefficients of Galileo's NeQuick, and of BeiDou's BDGIM. Signals follow neither.
    std::vector<double> nequick = std::vector<double>(3);
    std::vector<double> bdgim = std::vector<double>(9);
    per_system<time_offset> ahead_of_utc{};
    per_system<time_offset> ahead_of_gps{};
    utc_scale utc;
};

//! What the satellites have to say, for message encoders to read.
class broadcast
{
public:
    virtual ~broadcast() = default;

    //! What a satellite that is on air sends in the frame that begins at `frame`.
    virtual ephemeris record_sent(satellite sat, const gps_time& frame) const = 0;
    //! Likewise in CNAV, CNAV-2 and B-CNAV.
    virtual ephemeris modern_record_sent(satellite sat, const gps_time& frame) const = 0;
    //! What the satellite's almanac for `time` is made from. Empty if it does not exist.
    virtual std::optional<ephemeris> almanac_source(satellite sat,
                                                    const gps_time& time) const = 0;
    virtual const common_data& common() const = 0;
};

} // namespace gr::gpuwave::gnss
