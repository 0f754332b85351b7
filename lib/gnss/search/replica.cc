// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/search/replica.h"

#include "stream/backend.h"

#include <numeric>

namespace gr::gpuwave::gnss {

namespace {

constexpr double longest_period_s = 0.021;
//! Chips are placed on a grid this much finer than the samples.
constexpr size_t oversampling = 2;

size_t chips_of(const signal& signal, const component& part)
{
    return part.code({signal.system, signal.system == gnss_system::beidou ? 19 : 1}).size();
}

std::vector<const component*> searched_parts(const signal& signal)
{
    auto part = std::find_if(signal.components.begin(), signal.components.end(),
                             [&](const component& tried) {
                                 return double(chips_of(signal, tried)) <=
                                        longest_period_s * double(signal.chip_rate_hz);
                             });
    std::vector<const component*> parts{&*part};
    while (++part != signal.components.end() && part->likeness != 0) {
        parts.push_back(&*part);
    }
    return parts;
}

//! 4, 5 or 6 times a power of two.
size_t quick_size(double least)
{
    const size_t unit = size_t{1} << (std::ilogb(least) - 2);
    const size_t units = divide_up(size_t(least) + 1, unit);
    return (units == 7 ? 8 : units) * unit;
}

} // namespace

double replica::period_s(const signal& signal)
{
    return double(chips_of(signal, *searched_parts(signal)[0])) / double(signal.chip_rate_hz);
}

replica::replica(const signal& signal, double sample_rate, double low_hz, double high_hz)
    : d_parts(searched_parts(signal)), d_chips(chips_of(signal, *d_parts[0])),
      d_period_samples(period_s(signal) * sample_rate),
      d_size(quick_size(2 * d_period_samples + 2)), d_chip_spectra(d_parts.size()),
      d_density(d_size)
{
    for (size_t bin = 0; bin < d_size; ++bin) {
        const double hz = (double(bin) / double(d_size) - 0.5) * sample_rate;
        for (size_t i = 0; i < d_parts.size(); ++i) {
            const std::complex<double> value =
                hz < low_hz || hz > high_hz
                    ? 0
                    : spectrum_of(d_parts[i]->chip_levels, hz / double(signal.chip_rate_hz)) *
                          d_period_samples / double(d_chips);
            d_density[bin] += std::norm(value);
            if (i > 0) {
                d_density[bin] +=
                    2 * d_parts[i]->likeness *
                    std::real(value *
                              std::conj(std::complex<double>(d_chip_spectra[i - 1].back())));
            }
            d_chip_spectra[i].emplace_back(value);
        }
    }
}

std::vector<std::complex<float>>
replica::spectra(const std::vector<satellite>& satellites) const
{
    const size_t fine_size = oversampling * d_size;
    const auto transform = stream::make_backend(nullptr)->make_transform(fine_size, true);
    // Sharing a chip between two points of the grid damps the band's edges.
    std::vector<float> lift(d_size);
    for (size_t bin = 0; bin < d_size; ++bin) {
        lift[bin] =
            float(std::pow(sinc((double(bin) / double(d_size) - 0.5) / oversampling), -2));
    }
    std::vector<std::complex<float>> all(satellites.size() * d_size);
    std::vector<std::complex<float>> fine(fine_size);
    for (size_t row = 0; row < satellites.size(); ++row) {
        for (size_t i = 0; i < d_parts.size(); ++i) {
            const bits code = d_parts[i]->code(satellites[row]);
            std::vector<float> impulses(fine_size);
            for (size_t chip = 0; chip < d_chips; ++chip) {
                const double place =
                    oversampling * d_period_samples * double(chip) / double(d_chips);
                const auto later = float(place - std::floor(place));
                const float level = code[chip] != 0 ? -1 : 1;
                impulses[size_t(place)] += level * (1 - later);
                impulses[size_t(place) + 1] += level * later;
            }
            transform->run(stream::weighted<float>{impulses.data(), fine_size}, 1,
                           reinterpret_cast<stream::complex_value*>(fine.data()));
            for (size_t bin = 0; bin < d_size; ++bin) {
                all[row * d_size + bin] +=
                    fine[bin < d_size / 2 ? fine_size + bin - d_size / 2 : bin - d_size / 2] *
                    lift[bin] * d_chip_spectra[i][bin];
            }
        }
    }
    return all;
}

double replica::energy() const
{
    return std::accumulate(d_density.begin(), d_density.end(), 0.0) * double(d_chips) /
           double(d_size);
}

double replica::leakage() const
{
    return double(d_size) / d_period_samples *
           std::inner_product(d_density.begin(), d_density.end(), d_density.begin(), 0.0) /
           std::pow(std::accumulate(d_density.begin(), d_density.end(), 0.0), 2);
}

} // namespace gr::gpuwave::gnss
