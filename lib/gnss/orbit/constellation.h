// SPDX-License-Identifier: GPL-3.0-or-later
// Which record each satellite broadcasts, and when.
#pragma once

#include "gnss/orbit/ephemeris.h"

#include <vector>

namespace gr::gpuwave::gnss {

//! How long a satellite's true orbit and clock take to move from one record to the next.
constexpr int64_t handover_s = 60;
//! Handovers begin at multiples of this.
constexpr int64_t frame_s = 30;

struct record_on_air {
    ephemeris record;
    gps_time since;
    gps_time until;
    std::optional<ephemeris> previous; //!< What it took over from with no gap.
};

struct time_span {
    gps_time begin;
    gps_time end;
};

//! Orbits for every system, like the real ones, that can serve as almanacs at any date.
std::vector<ephemeris> nominal_orbits();

class constellation
{
public:
    /*!
     * `records` are as navigation files hold them: in any order, with duplicates and with gaps.
     * A satellite with none gets records for any date from its entry in `almanacs`, if it has
     * one.
     */
    explicit constellation(const std::vector<ephemeris>& records,
                           const std::vector<ephemeris>& almanacs = {},
                           utc_scale utc = {});

    //! Empty while no record's fit interval holds `time`.
    std::optional<record_on_air> on_air(satellite sat, const gps_time& time) const;
    //! The record with the nearest toe, however old. Empty if the satellite has none.
    std::optional<ephemeris> nearest(satellite sat, const gps_time& time) const;

    bool has_almanac(gnss_system system) const;
    //! The stretches in which one of the system's records is on air, in order.
    std::vector<time_span> coverage(gnss_system system) const;
    //! The first toe at which the system's sky is at least half as full as it ever gets.
    std::optional<gps_time> first_useful_time(gnss_system system) const;

private:
    struct slot {
        size_t record;
        gps_time since;
        gps_time until;
        bool follows; //!< It takes over from the slot before.
    };

    void schedule(std::vector<size_t> indices, std::vector<slot>& slots) const;
    const slot* slot_at(satellite sat, const gps_time& time) const;
    ephemeris made_record(const ephemeris& almanac, const gps_time& since) const;

    std::vector<ephemeris> d_records;
    std::vector<std::vector<slot>> d_schedules; //!< By the satellite's index.
    std::vector<std::optional<ephemeris>> d_almanacs;
    utc_scale d_utc;
};

} // namespace gr::gpuwave::gnss
