// SPDX-License-Identifier: GPL-3.0-or-later
// Settings by name, as messages, tags and PDUs carry them.
#pragma once

#include <gnuradio/gpuwave/coder.h>
#include <gnuradio/gpuwave/nr_settings.h>

namespace gr::gpuwave {

//! Each throws std::invalid_argument that names the setting.
double number_in(const coder_settings& settings, const std::string& name);
int whole_in(const coder_settings& settings, const std::string& name);
std::optional<double> setting_from(const std::string& name, const pmt::pmt_t& value);

pmt::pmt_t pmt_of(const std::string& name, double value);

//! Of a dictionary, or of one pair. Keys that are not symbols are left out.
std::map<std::string, pmt::pmt_t> entries_of(const pmt::pmt_t& dictionary);

//! `current` with `changes` made. A name that it lacks is refused.
coder_settings overlaid(coder_settings current, const coder_settings& changes);

//! With the allocation's members, which have no value until an MCS is given.
coder_settings named(const nr_settings& settings);
coder_settings named(const nr_allocation& allocation);
nr_settings nr_settings_in(const coder_settings& settings);
//! As overlaid(), and with the sizes that follow from the changes.
coder_settings changed_nr_settings(const coder_settings& current,
                                   const coder_settings& changes);

} // namespace gr::gpuwave
