// SPDX-License-Identifier: GPL-3.0-or-later
// Chips as they look after the front-end filter.
#pragma once

#include "gnss/signal/signal.h"
#include "gnss/synth/plan.h"

namespace gr::gpuwave::gnss {

//! The filter is zero-phase, flat to this part of the sample rate on either side of the centre,
//! and 60 dB down from half the rate.
constexpr double flat_band = 0.4;

//! The part of a signal's power that passes, with its carrier `offset_hz` above the centre.
double power_kept(const signal& signal, double sample_rate, double offset_hz);

//! The window of chips that a run depends on.
struct chip_window {
    chip_window(const signal& signal, double sample_rate);

    double chips_per_sample;
    double reach_chips; //!< From the window's start to the run's centre.
    table_shape table;
};

//! The table of the real or the imaginary part of a component.
struct pulse_table {
    uint32_t first_row;
    double scale;
    bool is_imaginary;
};

//! Appends to `rows` the tables of those parts that are not zero.
std::vector<pulse_table> add_pulse_tables(const component& component,
                                          const chip_window& window,
                                          double offset_cycles_per_sample,
                                          std::vector<table_row>& rows);

} // namespace gr::gpuwave::gnss
