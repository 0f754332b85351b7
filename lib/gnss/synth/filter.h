// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::gpuwave::gnss {

//! The front-end filter is zero-phase, flat to this part of the sample rate on either side of
//! the centre, and 60 dB down from half the rate.
constexpr double flat_band = 0.4;

//! A Kaiser-windowed sinc.
struct low_pass {
    double cutoff; //!< In cycles a sample.
    int half_span; //!< In samples.
    double beta;

    double at(double t_samples) const;

    //! To raise the rate by `factor`: tap k of phase p, at k * factor + p, weighs the input k -
    //! half_span + 1 on.
    std::vector<float> interpolation_taps(int factor) const;
};

//! Its stop band must begin at half the rate: at a multiple of the chip rate, anything that
//! folded would bias the code delay.
constexpr low_pass front_end{0.45, 20, 6.2};
//! For a stream that fills no more than half of its band.
constexpr low_pass gentle{0.5, 4, 7};

} // namespace gr::gpuwave::gnss
