// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/pulse.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace gr::gpuwave::gnss {
namespace {

using complex = std::complex<double>;

// A Kaiser-windowed sinc. Its stop band must begin at half the rate: at a multiple of the chip
// rate, anything that folded would bias the code delay.
constexpr double cutoff = 0.45;
constexpr int half_span_samples = 20;
constexpr double kaiser_beta = 6.2;
//! Linear interpolation between rows this close errs by about -73 dB.
constexpr int cells_per_sample = 16;

double sinc(double x) { return x == 0 ? 1 : std::sin(M_PI * x) / (M_PI * x); }

constexpr int points_per_sample = 128;

double filter_time(size_t point)
{
    return (double(point) + 0.5) / points_per_sample - half_span_samples;
}

//! Its sum is 1.
const std::vector<double>& filter()
{
    static const std::vector<double> points = [] {
        std::vector<double> made(size_t{2} * half_span_samples * points_per_sample);
        for (size_t i = 0; i < made.size() / 2; ++i) {
            const double edge = filter_time(i) / half_span_samples;
            made[i] = made[made.size() - 1 - i] =
                sinc(2 * cutoff * filter_time(i)) *
                std::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - edge * edge));
        }
        const double sum = std::accumulate(made.begin(), made.end(), 0.0);
        for (double& point : made) {
            point /= sum;
        }
        return made;
    }();
    return points;
}

//! The filter's response to a step, as seen from a carrier that is off the centre.
class step_response
{
public:
    explicit step_response(double offset_cycles_per_sample) : d_values(1)
    {
        for (size_t i = 0; i < filter().size(); ++i) {
            d_values.push_back(
                d_values.back() +
                filter()[i] *
                    std::polar(1.0, -2 * M_PI * offset_cycles_per_sample * filter_time(i)));
        }
    }

    complex operator()(double t_samples) const
    {
        const double at = std::clamp((t_samples + half_span_samples) * points_per_sample, 0.0,
                                     double(d_values.size() - 1));
        const size_t index = std::min(size_t(at), d_values.size() - 2);
        return d_values[index] + (d_values[index + 1] - d_values[index]) * (at - double(index));
    }

private:
    std::vector<complex> d_values;
};

//! Each chip's share of a run, by chip of the window, then cell, then sample.
std::vector<complex>
chip_shares(const component& component, const chip_window& window, const step_response& step)
{
    const auto& levels = component.chip_levels;
    const int chips = int(window.table.groups) * __builtin_popcount(window.table.pattern_mask);
    std::vector<complex> shares;
    shares.reserve(size_t(chips) * (window.table.cells + 1) * run_samples);
    for (int chip = 0; chip < chips; ++chip) {
        for (uint32_t cell = 0; cell <= window.table.cells; ++cell) {
            const double centre_chips =
                double(cell) / window.table.cells + window.reach_chips - chip;
            for (int sample = 0; sample < run_samples; ++sample) {
                complex share = 0;
                for (size_t edge = 0; edge <= levels.size(); ++edge) {
                    const complex rise = (edge < levels.size() ? levels[edge] : 0.0) -
                                         (edge > 0 ? levels[edge - 1] : 0.0);
                    share += rise * step((centre_chips - double(edge) / double(levels.size())) /
                                             window.chips_per_sample +
                                         (sample - run_centre));
                }
                shares.push_back(share);
            }
        }
    }
    return shares;
}

//! The largest value that any sequence of chips can give.
double worst_peak(const std::vector<double>& shares, size_t per_chip)
{
    std::vector<double> sums(per_chip);
    for (size_t i = 0; i < shares.size(); ++i) {
        sums[i % per_chip] += std::abs(shares[i]);
    }
    return *std::max_element(sums.begin(), sums.end());
}

void add_rows(const std::vector<double>& shares,
              const table_shape& table,
              double scale,
              std::vector<table_row>& rows)
{
    const size_t pattern_chips = __builtin_popcount(table.pattern_mask);
    const size_t pattern_rows = table.cells + 1;
    for (size_t group = 0; group < table.groups; ++group) {
        for (uint32_t pattern = 0; pattern <= table.pattern_mask; ++pattern) {
            for (size_t cell = 0; cell < pattern_rows; ++cell) {
                table_row& row = rows.emplace_back();
                for (int sample = 0; sample < run_samples; ++sample) {
                    double sum = 0;
                    for (size_t bit = 0; bit < pattern_chips; ++bit) {
                        const double share =
                            shares[((group * pattern_chips + bit) * pattern_rows + cell) *
                                       run_samples +
                                   sample];
                        sum += (pattern >> bit) % 2 != 0 ? -share : share;
                    }
                    row.samples[sample] = int16_t(std::lrint(sum / scale));
                }
            }
        }
    }
}

} // namespace

double power_kept(const signal& signal, double sample_rate, double offset_hz)
{
    // An ideal filter of the same noise bandwidth.
    const double band_chips = 2 * (cutoff - 0.006) * sample_rate / double(signal.chip_rate_hz);
    const int points = 256 + int(4 * band_chips);
    double kept = 0;
    for (const component& component : signal.components) {
        const auto parts = double(component.chip_levels.size());
        for (int i = 0; i < points; ++i) {
            const double frequency = ((i + 0.5) / points - 0.5) * band_chips -
                                     offset_hz / double(signal.chip_rate_hz);
            complex spectrum = 0;
            for (size_t part = 0; part < component.chip_levels.size(); ++part) {
                spectrum += component.chip_levels[part] *
                            std::polar(1.0, -2 * M_PI * frequency * double(part) / parts);
            }
            kept += std::norm(spectrum * sinc(frequency / parts) / parts) * band_chips / points;
        }
    }
    return kept;
}

chip_window::chip_window(const signal& signal, double sample_rate)
    : chips_per_sample(double(signal.chip_rate_hz) / sample_rate),
      reach_chips((run_centre + half_span_samples) * chips_per_sample)
{
    const int chips = int(std::ceil(2 * reach_chips)) + 1;
    table = {uint32_t(divide_up(chips, group_chips)), (1U << std::min(chips, group_chips)) - 1,
             uint32_t(std::ceil(cells_per_sample / chips_per_sample))};
    if (table.groups > most_groups) {
        throw std::logic_error("the sample rate is too low for " + signal.name);
    }
}

std::vector<pulse_table> add_pulse_tables(const component& component,
                                          const chip_window& window,
                                          double offset_cycles_per_sample,
                                          std::vector<table_row>& rows)
{
    // Sums of rows may wrap in 16 bits on the way, as long as the total cannot.
    constexpr double full_scale = 32700;
    const std::vector<complex> shares =
        chip_shares(component, window, step_response(offset_cycles_per_sample));
    std::vector<pulse_table> tables;
    for (const bool is_imaginary : {false, true}) {
        std::vector<double> part(shares.size());
        std::transform(shares.begin(), shares.end(), part.begin(), [&](complex share) {
            return is_imaginary ? share.imag() : share.real();
        });
        if (const double peak = worst_peak(part, size_t{window.table.cells + 1} * run_samples);
            peak > 1e-9) {
            tables.push_back({uint32_t(rows.size()), peak / full_scale, is_imaginary});
            add_rows(part, window.table, tables.back().scale, rows);
        }
    }
    return tables;
}

} // namespace gr::gpuwave::gnss
