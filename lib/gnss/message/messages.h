// SPDX-License-Identifier: GPL-3.0-or-later
// The navigation messages.
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/message/layout.h"

namespace gr::gpuwave::gnss {

// Each of these gives page `index` as it goes on air, coded and ready to modulate. Pages count
// from the start of GPS time, or for BeiDou from 14 s later.

bits lnav_subframe(const broadcast& data, satellite sat, int64_t index); //!< 6 s
bits l2c_message(const broadcast& data, satellite sat, int64_t index);   //!< 12 s
bits l5_message(const broadcast& data, satellite sat, int64_t index);    //!< 6 s
bits cnav2_frame(const broadcast& data, satellite sat, int64_t index);   //!< 18 s
bits e1b_page_part(const broadcast& data, satellite sat, int64_t index); //!< 1 s
bits e5b_page_part(const broadcast& data, satellite sat, int64_t index); //!< 1 s
bits fnav_page(const broadcast& data, satellite sat, int64_t index);     //!< 10 s
bits b1i_symbols(const broadcast& data,
                 satellite sat,
                 int64_t index); //!< 6 s of D1 or D2, 500 a second
bits bcnav1_frame(const broadcast& data, satellite sat, int64_t index);        //!< 18 s
bits bcnav2_frame(const broadcast& data, satellite sat, int64_t index);        //!< 3 s
bits glonass_half_string(const broadcast& data, satellite sat, int64_t index); //!< 1 s

//! Rounded to the fields of its legacy message, as a receiver would decode it.
ephemeris as_broadcast(ephemeris record);
klobuchar as_broadcast(klobuchar model);

//! The nearest that the modern messages can say. Its corrections make L2C and L5 as late as
//! P(Y) would be.
ephemeris modern_form(const ephemeris& legacy);

//! Why the legacy message cannot carry these values, if it cannot.
std::optional<std::string> misfit(const ephemeris& record);
std::optional<std::string> misfit(const klobuchar& model);

} // namespace gr::gpuwave::gnss
