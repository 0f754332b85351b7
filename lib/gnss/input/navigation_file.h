// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/input/text_file.h"
#include "gnss/message/broadcast.h"

#include <set>

namespace gr::gpuwave::gnss {

template <typename T>
struct dated {
    gps_time time;
    T value;
};

//! What navigation files hold, as written there.
struct navigation_data {
    std::set<gnss_system> wanted{all_systems.begin(),
                                 all_systems.end()}; //!< The records of others are passed over.
    std::vector<ephemeris> records;
    std::vector<ephemeris> fnav_records; //!< Galileo's, whose clocks are those of E1 with E5a.
    std::vector<ephemeris> almanacs;     //!< Their weeks are modulo 1024.
    std::vector<dated<klobuchar>> ionosphere;
    std::vector<dated<std::vector<double>>> nequick;
    std::vector<dated<std::vector<double>>> bdgim;
    per_system<std::vector<dated<time_offset>>> ahead_of_utc;
    per_system<std::vector<dated<time_offset>>> ahead_of_gps;
    utc_scale utc;
};

//! Adds a RINEX navigation file, or a YUMA or SEM almanac. Throws std::invalid_argument with
//! the file, line and cause.
void read_navigation_file(const std::string& path, navigation_data& data);

// Each returns false if the file is not of its kind.
bool read_rinex(const text_file& file, navigation_data& data);
bool read_yuma(const text_file& file, navigation_data& data);
bool read_sem(const text_file& file, navigation_data& data);

} // namespace gr::gpuwave::gnss
