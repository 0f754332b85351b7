// SPDX-License-Identifier: GPL-3.0-or-later
// An ideal receiver for one channel, in float64. It shares the range model with the
// synthesiser, and neither its filter, its tables nor its phase polynomials.
#pragma once

#include "gnss/scenario/setup.h"

#include <complex>

namespace gr::gpuwave::bench {

using samples = std::vector<std::complex<float>>;

struct channel_errors {
    double code_m;
    double carrier_m;
    double amplitude; //!< Before band-limiting.
};

//! Fits the first signal of `prn` to `stream`, which begins at the setup's first sample.
channel_errors fit_channel(const gnss::setup& setup, int prn, const samples& stream);

} // namespace gr::gpuwave::bench
