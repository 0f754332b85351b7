// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/filter.h"

#include "gnss/signal/signal.h"

#include <cmath>

namespace gr::gpuwave::gnss {

namespace {

//! std::cyl_bessel_i writes the global `signgam`, and filters are made on several threads.
double bessel_i0(double x)
{
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-17 * sum; ++k) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

} // namespace

double low_pass::at(double t_samples) const
{
    const double edge = t_samples / half_span;
    return std::abs(edge) >= 1
               ? 0
               : 2 * cutoff * sinc(2 * cutoff * t_samples) *
                     bessel_i0(beta * std::sqrt(1 - edge * edge)) / bessel_i0(beta);
}

std::vector<float> low_pass::interpolation_taps(int factor) const
{
    std::vector<float> taps(size_t{2} * half_span * factor);
    for (int phase = 0; phase < factor; ++phase) {
        const auto tap = [&](int k) {
            return at(double(phase) / factor - (k - half_span + 1));
        };
        // Each phase passes 0 Hz exactly, or the carrier itself would have images.
        double sum = 0;
        for (int k = 0; k < 2 * half_span; ++k) {
            sum += tap(k);
        }
        for (int k = 0; k < 2 * half_span; ++k) {
            taps[size_t(k) * factor + phase] = float(tap(k) / sum);
        }
    }
    return taps;
}

} // namespace gr::gpuwave::gnss
