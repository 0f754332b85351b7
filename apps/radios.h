// SPDX-License-Identifier: GPL-3.0-or-later
// Recordings for radios' own players.
#pragma once

#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave::command {

const std::vector<std::string>& radio_names();

//! Sets the format, and a rate that the radio makes exactly. Throws if the scenario cannot suit
//! it.
void fit_to_radio(const std::string& radio, scenario& scenario);

//! For a shell. It transmits `path` at the radio's least gain.
std::string transmit_command(const std::string& radio,
                             const std::string& path,
                             double sample_rate,
                             double center_freq);

} // namespace gr::gpuwave::command
