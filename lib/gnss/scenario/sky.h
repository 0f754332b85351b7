// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/motion/trajectory.h"
#include "gnss/orbit/constellation.h"

#include <map>

namespace gr::gpuwave::gnss {

//! The delays between a satellite's clock and the receiver's, in metres.
struct path_delay {
    double common_m = 0;     //!< Light time, clocks and troposphere: the same for every signal.
    double ionosphere_m = 0; //!< On L1.

    double code_m(double carrier_hz) const { return common_m + ionosphere_at(carrier_hz); }
    double carrier_m(double carrier_hz) const { return common_m - ionosphere_at(carrier_hz); }
    double ionosphere_at(double carrier_hz) const
    {
        return ionosphere_m * (gps_l1_hz / carrier_hz) * (gps_l1_hz / carrier_hz);
    }
};

struct observation {
    path_delay delay;
    gnss::direction direction;
    double gain_db = 0; //!< From the range and the antenna.
    group_delays delays = {};
};

//! The full model: what each satellite sends, and how it reaches the receiver. It keeps what it
//! has worked out, so each thread needs its own.
class sky : public broadcast
{
public:
    struct settings {
        gps_time start;
        std::shared_ptr<const constellation> legacy;
        std::shared_ptr<const constellation> modern;
        common_data common;
        std::map<satellite, bool> is_healthy; //!< Where it overrides the records.
        bool has_orbits = true;
        bool ionosphere = true;
        bool troposphere = true;
        bool group_delay = true;
        double clock_offset_s = 0;
        double clock_drift = 0;
        bool range_loss = false;
        std::vector<double> antenna_db;
    };

    sky(const settings& settings, trajectory_pointer receiver);

    const gps_time& start() const { return d_settings.start; }
    const trajectory& receiver() const { return *d_receiver; }
    void set_receiver(trajectory_pointer receiver);

    //! Here `t_s` is the receiver's clock, since the start.
    double clock_error_s(double t_s) const
    {
        return d_settings.clock_offset_s + d_settings.clock_drift * t_s;
    }
    const site& site_at(double t_s) const;
    //! Empty while the satellite is off the air.
    std::optional<observation> observe(satellite sat, double t_s) const;
    const std::optional<record_on_air>& on_air(satellite sat, const gps_time& time) const;

    ephemeris record_sent(satellite sat, const gps_time& frame) const override;
    ephemeris modern_record_sent(satellite sat, const gps_time& frame) const override;
    std::optional<ephemeris> almanac_source(satellite sat, const gps_time& time) const override;
    const common_data& common() const override { return d_settings.common; }

private:
    //! A satellite's position and clock as parabolas over a second. They are good to 0.01 mm.
    struct arc {
        int64_t second = INT64_MIN;
        std::array<satellite_state, 3> terms{};
        satellite_state at(double offset_s) const;
    };

    struct known_satellite {
        std::optional<record_on_air> slot;
        std::array<arc, 4> arcs; //!< By their second.
    };

    ephemeris as_sent(ephemeris record) const;
    ephemeris modern_for(const ephemeris& legacy, const gps_time& time) const;
    ephemeris true_record(const ephemeris& record, const gps_time& time) const;
    const arc& arc_of(satellite sat, int64_t second) const;
    double gain_db(const ephemeris& record, double range_m, double elevation_rad) const;

    settings d_settings;
    trajectory_pointer d_receiver;
    mutable std::vector<std::unique_ptr<known_satellite>>
        d_known; //!< By the satellite's index.
    mutable std::optional<std::pair<double, site>> d_latest_site;
};

} // namespace gr::gpuwave::gnss
