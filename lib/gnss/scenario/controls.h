// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/motion/trajectory.h"
#include "gnss/scenario/keys.h"
#include "gnss/signal/signal.h"

#include <bitset>

namespace gr::gpuwave::gnss {

//! One path of one signal of one satellite.
struct path_setup {
    satellite sat;
    const gnss::signal* signal;
    double carrier_hz;
    double cn0_dbhz;
    int echo = 0; //!< Counted from 1.

    // Beside what the sky gives.
    double gain_db = 0;
    double code_m = 0;
    double code_m_s = 0;
    double phase_cycles = 0;
    double doppler_hz = 0;
    double begin_s = -HUGE_VAL;
    double end_s = HUGE_VAL;
};

struct selection {
    //! `key` begins the message of an error.
    selection(const std::string& key, const scenario::selection& given);

    bool holds(satellite sat, const signal& signal) const;

    std::bitset<satellite::indices> satellites; //!< Empty for all, as is `signals`.
    std::vector<std::string> signals;
    double begin_s;
    double end_s;
};

struct level_rule : selection {
    level_rule(const std::string& key, const scenario::level& given);

    std::optional<double> cn0_dbhz;
    std::optional<double> ramp_to_dbhz;
    std::optional<bool> is_on;
};

site site_from(const std::vector<double>& position);

//! What commands can change. One that is in use is never changed, but replaced.
struct controls {
    trajectory_pointer receiver;
    std::vector<level_rule> rules;
    std::vector<double> cuts_s; //!< In order: when a rule or an echo begins or ends.

    //! At `t_s`, under the rules that hold at `regime_s`. Empty while the path is off.
    std::optional<double> cn0_dbhz(const path_setup& path, double regime_s, double t_s) const;

    void add(const level_rule& rule);
    void add_cuts(const selection& span);

    //! With `command` obeyed from its own time, or else from `now_s`, before which nothing is
    //! asked for again.
    controls after(const live_command& command, double now_s, double acceleration_m_s2) const;
};

} // namespace gr::gpuwave::gnss
