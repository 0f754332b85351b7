// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/atmosphere.h"
#include "gnss/orbit/ephemeris.h"

namespace gr::gpuwave::gnss {

//! GPS time minus UTC, apart from leap seconds (IS-GPS-200 20.3.3.5.2.4).
struct utc_offset {
    double a0 = 0;
    double a1 = 0;
    double tot = 0;
    double week = 0;
};

//! What the satellites have to say, for message encoders to read.
class broadcast
{
public:
    virtual ~broadcast() = default;

    //! What a satellite that is on air sends in the frame that begins at `frame`.
    virtual ephemeris record_sent(int prn, const gps_time& frame) const = 0;
    //! What the satellite's almanac for `time` is made from. Empty if it does not exist.
    virtual std::optional<ephemeris> almanac_source(int prn, const gps_time& time) const = 0;
    virtual klobuchar ionosphere() const = 0;
    virtual utc_offset utc() const = 0;
};

} // namespace gr::gpuwave::gnss
