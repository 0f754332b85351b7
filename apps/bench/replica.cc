// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/replica.h"

#include <map>
#include <numeric>
#include <utility>

namespace gr::gpuwave::bench {
namespace {

using complex = std::complex<double>;
using namespace gnss;

//! A zero-phase low-pass of its own design, as impulse and step response by samples from an
//! edge.
class edge_shape
{
public:
    static constexpr int half_span = 40;

    explicit edge_shape(double offset_cycles_per_sample)
    {
        for (int i = 0; i <= 2 * half_span * density; ++i) {
            const double t = double(i) / density - half_span;
            const double x = M_PI * t / half_span;
            const double window = 0.35875 + 0.48829 * std::cos(x) + 0.14128 * std::cos(2 * x) +
                                  0.01168 * std::cos(3 * x);
            const double sinc = t == 0 ? 0.9 : std::sin(0.9 * M_PI * t) / (M_PI * t);
            d_impulse.push_back(window * sinc *
                                std::polar(1.0, -2 * M_PI * offset_cycles_per_sample * t));
            d_step.push_back(i == 0 ? 0.0
                                    : d_step.back() +
                                          (d_impulse[i - 1] + d_impulse[i]) / (2.0 * density));
        }
    }

    complex impulse(double t) const { return read(d_impulse, t); }
    complex step(double t) const { return read(d_step, t); }

private:
    static constexpr int density = 256;

    static complex read(const std::vector<complex>& table, double t)
    {
        const double at =
            std::clamp((t + half_span) * density, 0.0, double(table.size()) - 1.001);
        const auto index = size_t(at);
        return table[index] + (table[index + 1] - table[index]) * (at - double(index));
    }

    std::vector<complex> d_impulse;
    std::vector<complex> d_step;
};

//! The unfiltered waveform, in `parts` equal steps a chip, for chips counted from the start of
//! GPS time.
std::vector<complex> levels_of(const gnss::signal& signal,
                               const sky& sky,
                               satellite sat,
                               int64_t first_chip,
                               size_t chips,
                               size_t parts)
{
    std::vector<complex> levels(chips * parts);
    for (const waveform& form : waveforms_of(signal)) {
        std::vector<unsigned> patterns(chips);
        for (size_t place = 0; place < form.components.size(); ++place) {
            const component& component = *form.components[place];
            const bits code = component.code(sat);
            const bits overlay = component.overlay ? component.overlay(sat) : bits(1);
            std::map<int64_t, bits> pages;
            for (size_t i = 0; i < chips; ++i) {
                const int64_t period = (first_chip + int64_t(i)) / int64_t(code.size());
                unsigned bit =
                    code[(first_chip + i) % code.size()] ^ overlay[period % overlay.size()];
                if (const auto& message = component.message) {
                    const int64_t symbol = period / message->periods_per_symbol;
                    bits& page = pages[symbol / message->page_symbols];
                    if (page.empty()) {
                        page = message->page(sky, sat, symbol / message->page_symbols);
                    }
                    bit ^= page[symbol % message->page_symbols];
                }
                patterns[i] |= bit << place;
            }
        }
        for (size_t i = 0; i < levels.size(); ++i) {
            levels[i] +=
                form.chips[patterns[i / parts]][i % parts * form.chips[0].size() / parts];
        }
    }
    return levels;
}

} // namespace

channel_errors fit_channel(const gnss::setup& whole, const samples& stream, size_t band)
{
    const band_setup& setup = whole.bands.at(band);
    const path_setup& path = setup.paths.at(0);
    const sky sky(whole.sky, whole.controls->receiver);
    const gnss::signal& signal = *path.signal;
    const double offset_hz = path.carrier_hz - setup.center_freq;
    const edge_shape edge(offset_hz / setup.sample_rate);
    size_t parts = 1;
    for (const component& component : signal.components) {
        parts = std::lcm(parts, component.chip_levels.size());
    }
    const double part_rate = double(signal.chip_rate_hz) * double(parts);
    const double part_samples = setup.sample_rate / part_rate;

    // The full model every 64 samples; a straight line between is good to a micrometre at 20 g.
    constexpr size_t stride = 64;
    const long double first_s = whole.time_of(0);
    const gps_time first_time = sky.start() + first_s;
    struct delays {
        double code_m;
        double carrier_m;
    };
    const auto delay_at = [&](size_t n) {
        const auto t_s = double(first_s + n / setup.sample_rate);
        const observation seen = sky.observe(path.sat, t_s).value();
        return delays{seen.delay.code_m(path.carrier_hz) +
                          speed_of_light * signal.components[0].delay_s(seen.delays) +
                          path.code_m + path.code_m_s * t_s,
                      seen.delay.carrier_m(path.carrier_hz) -
                          (path.phase_cycles + path.doppler_hz * t_s) * speed_of_light /
                              path.carrier_hz};
    };
    delays before{};
    delays after = delay_at(0);

    // Chips are counted from a whole second, early enough for any light time.
    const double margin_s = 1e-3;
    const auto skipped_chips =
        int64_t((first_time.fraction + 1 - after.code_m / speed_of_light - margin_s) *
                double(signal.chip_rate_hz));
    const auto chips = size_t((double(stream.size()) / setup.sample_rate + 2 * margin_s) *
                              double(signal.chip_rate_hz));
    const std::vector<complex> levels = levels_of(
        signal, sky, path.sat,
        (first_time.seconds - 1 - facts_of(signal.system).behind_gps_s) * signal.chip_rate_hz +
            skipped_chips,
        chips, parts);

    complex prompt = 0;
    complex slope_match = 0;
    complex slope_leak = 0;
    double energy = 0;
    double slope_energy = 0;
    for (size_t n = 0; n < stream.size(); ++n) {
        if (n % stride == 0) {
            before = std::exchange(after, delay_at(n + stride));
        }
        const auto between = [&](double a, double b) {
            return (a + (b - a) * double(n % stride) / stride) / speed_of_light;
        };
        const double place = (first_time.fraction + 1 + double(n) / setup.sample_rate -
                              between(before.code_m, after.code_m)) *
                                 part_rate -
                             double(skipped_chips * parts);
        const long double cycles =
            offset_hz * (first_s + n / static_cast<long double>(setup.sample_rate)) -
            path.carrier_hz * between(before.carrier_m, after.carrier_m);

        const auto first = size_t(place - edge_shape::half_span / part_samples);
        complex wave = levels.at(first) * edge.step(edge_shape::half_span);
        complex slope = 0;
        for (size_t k = first + 1; double(k) < place + edge_shape::half_span / part_samples;
             ++k) {
            if (const complex rise = levels.at(k) - levels[k - 1]; rise != 0.0) {
                wave += rise * edge.step((place - double(k)) * part_samples);
                slope += rise * edge.impulse((place - double(k)) * part_samples);
            }
        }
        // Tapered, or the two filters' difference would leave a bias at the stream's ends.
        const double weight = smooth_step(double(std::min(n, stream.size() - 1 - n)) /
                                          (0.05 * double(stream.size())));
        const complex seen =
            complex(stream[n]) *
            std::polar(weight, -2 * M_PI * double(cycles - std::floor(cycles)));
        prompt += seen * std::conj(wave);
        slope_match += seen * std::conj(slope);
        slope_leak += weight * wave * std::conj(slope);
        energy += weight * std::norm(wave);
        slope_energy += weight * std::norm(slope);
    }
    const complex gain = prompt / energy;
    const double late_samples = -std::real(slope_match / gain - slope_leak) /
                                (slope_energy - std::norm(slope_leak) / energy);
    return {late_samples / setup.sample_rate * speed_of_light,
            -std::arg(gain) / (2 * M_PI) * speed_of_light / path.carrier_hz, std::abs(gain)};
}

} // namespace gr::gpuwave::bench
