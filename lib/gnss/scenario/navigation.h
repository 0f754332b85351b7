// SPDX-License-Identifier: GPL-3.0-or-later
// From navigation files to a sky.
#pragma once

#include "gnss/scenario/sky.h"

#include <gnuradio/gpuwave/scenario.h>

#include <set>

namespace gr::gpuwave::gnss {

/*!
 * Reads the files, chooses the start, and checks the keys about the sky. `route_start` is the
 * date of the route's first point, if it has one.
 */
sky::settings sky_for(const scenario& scenario,
                      const std::set<gnss_system>& systems,
                      const std::optional<gps_time>& route_start,
                      std::vector<std::string>& warnings);

/*!
 * The seconds from `skip` for which every system has records, if they end. Throws, with the
 * times that are covered, if that is not all of `duration_s`.
 */
std::optional<double> covered_s(const scenario& scenario,
                                const sky::settings& sky,
                                const std::set<gnss_system>& systems,
                                std::optional<double> duration_s);

} // namespace gr::gpuwave::gnss
