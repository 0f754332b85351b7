// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave {

/*!
 * What a gnss_source generates. Every sample is a function of this and of its own index.
 * docs/scenario.md describes the members, and gnss_source::make() checks them.
 */
struct scenario {
    using names = std::vector<std::string>;

    //! An output port. What it leaves empty is the scenario's.
    struct band {
        names signals;
        std::optional<double> sample_rate;
        std::optional<double> center_freq;
        std::optional<std::string> format;
        std::optional<int> bits;
        std::optional<bool> real;
    };

    //! Some channels for some time. An empty list stands for all.
    struct selection {
        names satellites;
        names signals;
        double begin = 0;
        std::optional<double> end;
    };

    //! Later ones override earlier ones.
    struct level : selection {
        std::optional<double> cn0;
        std::optional<double> ramp_to;
        std::optional<bool> on;
    };

    struct echo : selection {
        double delay_m = 0;
        double level_db = -6;
        double phase_deg = 0;
        double doppler_hz = 0;
    };

    //! A change to a running source. Its `begin` is unused.
    struct command : level {
        std::vector<double> position;
        std::vector<double> velocity; //!< East, north and up, in m/s.
        std::optional<double> time;   //!< Since the start. The default is at once.
    };

    //! A path that follows no orbit.
    struct channel {
        names satellites;
        names signals;
        double delay_m = 0;
        double doppler_hz = 0;
        std::optional<double> cn0;
    };

    names nav;
    std::optional<std::string> start;
    std::string redate = "off";
    std::optional<std::string> leap_second;
    std::optional<int> gps_minus_utc;
    names satellites;
    double elevation_mask = 0;
    names unhealthy;
    names healthy;

    std::vector<double> position{35.681298, 139.766247, 10};
    std::optional<std::string> motion;
    std::optional<double> speed;
    double heading = 0;
    std::optional<double> radius;
    double clock_offset = 0;
    double clock_drift = 0;

    names signals{"gps_l1ca"};
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::string format = "sc16";
    std::optional<int> bits;
    bool real = false;
    std::vector<band> bands;
    std::optional<double> duration;
    double skip = 0;
    std::optional<std::string> shard;

    double cn0 = 45;
    bool noise = true;
    uint64_t seed = 0;
    std::optional<double> amplitude;
    bool range_loss = false;
    std::vector<double> antenna;
    std::vector<level> levels;
    std::vector<echo> echoes;
    std::vector<channel> channels;

    std::string ionosphere = "klobuchar";
    std::vector<double> klobuchar;
    std::string troposphere = "saastamoinen";
    bool group_delay = true;

    std::optional<std::string> truth;
    std::optional<std::string> rinex_obs;
    std::optional<std::string> rinex_nav;
    std::optional<std::string> nmea;
    double truth_interval = 0.1;

    bool live = false;
    double live_acceleration = 20;
    std::optional<double> tx_time;

    //! Where load() found each key and value, for the messages of later checks.
    std::map<std::string, std::string> origins;

    /*!
     * Reads a TOML file of these keys. Its paths are relative to its own folder.
     * Throws std::invalid_argument with the file, line and cause.
     */
    static scenario load(const std::string& path);
};

} // namespace gr::gpuwave
