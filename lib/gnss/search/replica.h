// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/signal/signal.h"

namespace gr::gpuwave::gnss {

//! One code period of what a search correlates with: the pilot, unless its code is too long.
class replica
{
public:
    //! Only the frequencies from `low_hz` to `high_hz` around the carrier are kept.
    replica(const signal& signal, double sample_rate, double low_hz, double high_hz);

    static double period_s(const signal& signal);

    size_t chips() const { return d_chips; }
    double period_samples() const { return d_period_samples; }
    //! Of a transform that holds two periods, and so always a whole one between two data bits.
    size_t size() const { return d_size; }

    //! One for each satellite, with 0 Hz in the middle. The whole signal has a power of 1.
    std::vector<std::complex<float>> spectra(const std::vector<satellite>& satellites) const;

    //! The sum of the squares of its samples.
    double energy() const;
    //! What another code of this shape adds to every lag, for each unit of its own peak.
    double leakage() const;

private:
    std::vector<const component*> d_parts;
    size_t d_chips;
    double d_period_samples;
    size_t d_size;
    std::vector<std::vector<std::complex<float>>> d_chip_spectra; //!< For each part.
    std::vector<double> d_density; //!< Of all parts together, for each chip.
};

} // namespace gr::gpuwave::gnss
