// SPDX-License-Identifier: GPL-3.0-or-later
// Chips as they look after the front-end filter.
#pragma once

#include "gnss/signal/signal.h"
#include "gnss/synth/filter.h"
#include "gnss/synth/plan.h"

namespace gr::gpuwave::gnss {

//! The part of a signal's power that passes, with its carrier `offset_hz` above the centre.
//! Interpolation filters it again.
double power_kept(const signal& signal,
                  double sample_rate,
                  double offset_hz,
                  bool is_interpolated = false);

//! The tables of a signal on one carrier.
struct pulse_set {
    struct pulse {
        std::vector<const component*> components;
        uint32_t real_rows = no_table;
        uint32_t imaginary_rows = no_table;
        bool is_inverted = false;
    };

    double chips_per_sample;
    double reach_chips; //!< From the start of a run's window to the run's centre.
    table_shape table;
    double real_scale = 0;
    double imaginary_scale = 0;
    double phase_cycles =
        0; //!< A signal that is all imaginary is made as a real one, a quarter ahead.
    std::vector<pulse> pulses;
};

//! Adds tables to `rows`, but none that is already there.
class pulse_builder
{
public:
    explicit pulse_builder(std::vector<table_row>& rows) : d_rows(rows) {}

    pulse_set tables_for(const signal& signal, double sample_rate, double offset_hz);

private:
    uint32_t rows_for(std::vector<float> shares, double scale, const table_shape& table);

    std::vector<table_row>& d_rows;
    std::vector<std::pair<std::vector<float>, uint32_t>> d_made;
};

} // namespace gr::gpuwave::gnss
