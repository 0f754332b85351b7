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

//! Fits the first path of a band to `stream`, which begins at the setup's first sample.
channel_errors fit_channel(const gnss::setup& setup, const samples& stream, size_t band = 0);

} // namespace gr::gpuwave::bench
