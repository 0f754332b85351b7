// SPDX-License-Identifier: GPL-3.0-or-later
// The GPS legacy navigation message, IS-GPS-200 Appendix II.
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/message/layout.h"

namespace gr::gpuwave::gnss::lnav {

constexpr int subframe_bits = 300;
constexpr int subframe_s = 6;

//! Subframe `index` since the start of GPS time, as it goes on air.
bits subframe(const broadcast& data, int prn, int64_t index);

//! Fills in the parity bits and the two that zero it in words 2 and 10, and inverts as 20.3.5
//! says.
bits with_parity(bits source);

ephemeris as_broadcast(ephemeris record);
klobuchar as_broadcast(klobuchar model);

//! Why the message cannot carry these values, if it cannot.
std::optional<std::string> misfit(const ephemeris& record);
std::optional<std::string> misfit(const klobuchar& model);

} // namespace gr::gpuwave::gnss::lnav
