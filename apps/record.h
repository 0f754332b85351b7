// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/gnss_source.h>

#include <functional>

namespace gr::gpuwave::command {

//! Writes each band to its file, with metadata beside it. `on_open` comes before the first
//! sample.
int record(const scenario& scenario,
           const std::string& device,
           const std::vector<std::string>& outputs,
           const std::function<void(const gnss_source&)>& on_open = {});

} // namespace gr::gpuwave::command
