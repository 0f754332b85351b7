// SPDX-License-Identifier: GPL-3.0-or-later
// Which record each satellite broadcasts, and when.
#pragma once

#include "gnss/orbit/ephemeris.h"

#include <memory>
#include <vector>

namespace gr::gpuwave::gnss {

//! How long a satellite's true orbit and clock take to move from one record to the next.
constexpr int64_t handover_s = 60;
//! Records change only between LNAV frames.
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

class constellation
{
public:
    virtual ~constellation() = default;

    //! Empty while no record's fit interval holds `time`.
    virtual std::optional<record_on_air> on_air(int prn, const gps_time& time) const = 0;
    //! The record with the nearest toe, however old. Empty if the satellite has none.
    virtual std::optional<ephemeris> nearest(int prn, const gps_time& time) const = 0;
};

//! 32 satellites in six planes, with records for any date.
std::unique_ptr<constellation> make_nominal_constellation();

//! Records as navigation files hold them: in any order, with duplicates and with gaps.
class recorded_constellation : public constellation
{
public:
    explicit recorded_constellation(const std::vector<ephemeris>& records);

    std::optional<record_on_air> on_air(int prn, const gps_time& time) const override;
    std::optional<ephemeris> nearest(int prn, const gps_time& time) const override;

    //! The stretches in which some satellite is on air, in order.
    std::vector<time_span> coverage() const;
    //! The first toe at which the sky is at least half as full as it ever gets.
    gps_time first_useful_time() const;

private:
    std::vector<std::vector<record_on_air>> d_schedules; //!< By PRN.
};

} // namespace gr::gpuwave::gnss
