// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/message/lnav.h"

#include <string>
#include <vector>

namespace gr::gpuwave::gnss {

template <typename T>
struct dated {
    gps_time time;
    T value;
};

//! The GPS legacy data of navigation files, as written there.
struct navigation_data {
    std::vector<ephemeris> records;
    std::vector<dated<klobuchar>> ionosphere;
    std::vector<dated<utc_offset>> utc;
};

/*!
 * Adds a RINEX 2, 3 or 4 navigation file to `data`, passing over other systems and messages.
 * Throws std::invalid_argument with the file, line and cause.
 */
void read_rinex_navigation(const std::string& path, navigation_data& data);

} // namespace gr::gpuwave::gnss
