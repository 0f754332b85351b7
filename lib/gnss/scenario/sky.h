// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/orbit/constellation.h"
#include "gnss/scenario/trajectory.h"
#include "gnss/signal/signal.h"

namespace gr::gpuwave::gnss {

//! The delays between a satellite's clock and an ideal receiver's, in metres.
struct path_delay {
    double common_m = 0;     //!< Light time, clock and troposphere: the same for every signal.
    double ionosphere_m = 0; //!< On L1.
    double tgd_m = 0;

    double code_m(const signal& signal) const
    {
        return common_m + ionosphere_on(signal) + signal.tgd_factor * tgd_m;
    }
    double carrier_m(const signal& signal) const { return common_m - ionosphere_on(signal); }

private:
    double ionosphere_on(const signal& signal) const
    {
        const double ratio = gps_l1_hz / signal.carrier_hz;
        return ionosphere_m * ratio * ratio;
    }
};

struct observation {
    path_delay delay;
    gnss::direction direction;
};

//! The full model: what each satellite sends, and how it reaches the receiver.
class sky : public broadcast
{
public:
    struct settings {
        gps_time start;
        std::shared_ptr<const gnss::constellation> constellation;
        std::shared_ptr<const trajectory> receiver;
        std::optional<klobuchar> ionosphere;
        bool troposphere = true;
        bool group_delay = true;
        utc_offset utc;
    };

    explicit sky(const settings& settings);

    const gps_time& start() const { return d_settings.start; }
    const trajectory& receiver() const { return *d_settings.receiver; }

    //! What arrives `t_s` seconds after the start. Empty while the satellite is off the air.
    std::optional<observation> observe(int prn, double t_s) const;

    ephemeris record_sent(int prn, const gps_time& frame) const override;
    std::optional<ephemeris> almanac_source(int prn, const gps_time& time) const override;
    klobuchar ionosphere() const override
    {
        return d_settings.ionosphere.value_or(klobuchar{});
    }
    utc_offset utc() const override { return d_settings.utc; }

private:
    const std::optional<record_on_air>& on_air(int prn, const gps_time& time) const;
    ephemeris as_sent(ephemeris record) const;

    settings d_settings;
    //! By PRN. It makes a sky unsafe to share between threads.
    mutable std::vector<std::optional<record_on_air>> d_last_on_air;
};

} // namespace gr::gpuwave::gnss
