// SPDX-License-Identifier: GPL-3.0-or-later
// Where RINEX puts a record's numbers.
#pragma once

#include "gnss/orbit/ephemeris.h"

#include <string_view>
#include <vector>

namespace gr::gpuwave::gnss {

//! Counted from the first number after a record's epoch.
struct record_format {
    std::vector<double ephemeris::*>
        members;                    //!< Null where the slot is one of those below, or unused.
    size_t required;                //!< Later numbers may be blank.
    std::optional<size_t> toe_slot; //!< Seconds of week. Otherwise toe is the epoch.
    size_t sent_slot;
    size_t lines() const { return members.size() / 4 + 1; }
};

constexpr size_t rinex_week_slot = 21;
constexpr size_t galileo_sources_slot = 20;

//! `message` is as RINEX 4 names it, or empty for the legacy one. Null if that is not used.
const record_format* format_of(gnss_system system, std::string_view message = "");

//! From the file's unit to ours.
double unit_of(double ephemeris::*member);

} // namespace gr::gpuwave::gnss
