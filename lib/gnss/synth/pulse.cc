// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/pulse.h"

#include <algorithm>
#include <numeric>

namespace gr::gpuwave::gnss {

namespace {

using complex = std::complex<double>;

//! Linear interpolation between rows this close errs by about -73 dB.
constexpr int cells_per_sample = 16;
constexpr int most_group_bits = 5;
constexpr int points_per_sample = 128;

double filter_time(size_t point)
{
    return (double(point) + 0.5) / points_per_sample - front_end.half_span;
}

//! Its sum is 1.
const std::vector<double>& filter()
{
    static const std::vector<double> points = [] {
        std::vector<double> made(size_t{2} * front_end.half_span * points_per_sample);
        for (size_t i = 0; i < made.size() / 2; ++i) {
            made[i] = made[made.size() - 1 - i] = front_end.at(filter_time(i));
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
        const double at = std::clamp((t_samples + front_end.half_span) * points_per_sample, 0.0,
                                     double(d_values.size() - 1));
        const size_t index = std::min(size_t(at), d_values.size() - 2);
        return d_values[index] + (d_values[index + 1] - d_values[index]) * (at - double(index));
    }

private:
    std::vector<complex> d_values;
};

table_shape shape_for(double chips_per_sample, double reach_chips, int chip_bits)
{
    const int chips = int(std::ceil(2 * reach_chips)) + 1;
    const int groups = divide_up(chips, most_group_bits / chip_bits);
    if (groups > most_lookups) {
        throw std::logic_error("the sample rate is too low for a signal");
    }
    const int group_bits = divide_up(chips, groups) * chip_bits;
    return {uint32_t(std::ceil(cells_per_sample / chips_per_sample)), uint8_t(groups),
            uint8_t(group_bits), uint8_t(32 / group_bits), uint8_t(chip_bits)};
}

/*!
 * Each chip's share of a run, real and imaginary: by chip of the window, then by the patterns
 * whose highest bit is 0, then by cell and sample. The other patterns give the same inverted.
 */
std::array<std::vector<float>, 2>
chip_shares(const waveform& form, const pulse_set& set, const step_response& step)
{
    const int chips = set.table.groups * set.table.group_bits / set.table.chip_bits;
    const size_t patterns = form.chips.size() / 2;
    const size_t parts = form.chips[0].size();
    const size_t values = size_t{set.table.cells + 1} * run_samples;
    std::array<std::vector<float>, 2> shares;
    shares.fill(std::vector<float>(chips * patterns * values));
    std::vector<complex> steps(parts + 1);
    for (size_t i = 0; i < chips * values; ++i) {
        const size_t chip = i / values;
        const size_t cell = i % values / run_samples;
        const double from_start =
            (double(cell) / set.table.cells + set.reach_chips - double(chip)) /
                set.chips_per_sample +
            (double(i % run_samples) - run_centre);
        if (from_start < -front_end.half_span ||
            from_start - 1 / set.chips_per_sample > front_end.half_span) {
            continue;
        }
        for (size_t edge = 0; edge <= parts; ++edge) {
            steps[edge] =
                step(from_start - double(edge) / double(parts) / set.chips_per_sample);
        }
        for (size_t pattern = 0; pattern < patterns; ++pattern) {
            const size_t at = (chip * patterns + pattern) * values + i % values;
            for (size_t part = 0; part < parts; ++part) {
                const complex level = form.chips[pattern][part];
                const complex area = steps[part] - steps[part + 1];
                shares[0][at] += float(level.real() * area.real() - level.imag() * area.imag());
                shares[1][at] += float(level.real() * area.imag() + level.imag() * area.real());
            }
        }
    }
    return shares;
}

//! The largest value that any sequence of chips can give.
double worst_peak(const std::vector<float>& shares, const table_shape& table)
{
    const size_t values = size_t{table.cells + 1} * run_samples;
    const size_t chip_values = values << (table.chip_bits - 1);
    std::vector<float> sums(values);
    for (size_t first = 0; first < shares.size(); first += chip_values) {
        for (size_t i = 0; i < values; ++i) {
            float largest = 0;
            for (size_t at = first + i; at < first + chip_values; at += values) {
                largest = std::max(largest, std::abs(shares[at]));
            }
            sums[i] += largest;
        }
    }
    const double peak = *std::max_element(sums.begin(), sums.end());
    return peak > 1e-6 ? peak : 0;
}

} // namespace

double
power_kept(const signal& signal, double sample_rate, double offset_hz, bool is_interpolated)
{
    // An ideal filter of the same noise bandwidth.
    const double band_chips = 2 * (front_end.cutoff - (is_interpolated ? 0.019 : 0.008)) *
                              sample_rate / double(signal.chip_rate_hz);
    const int points = 256 + int(4 * band_chips);
    const std::vector<waveform> forms = waveforms_of(signal);
    double kept = 0;
    for (int i = 0; i < points; ++i) {
        const double frequency =
            ((i + 0.5) / points - 0.5) * band_chips - offset_hz / double(signal.chip_rate_hz);
        for (size_t f = 0; f < forms.size(); ++f) {
            for (const chip_shape& levels : forms[f].chips) {
                kept +=
                    std::norm(spectrum_of(levels, frequency)) / double(forms[f].chips.size());
            }
            if (const double likeness = forms[f].components[0]->likeness; likeness != 0) {
                kept += 2 * likeness *
                        std::real(spectrum_of(forms[f].chips[0], frequency) *
                                  std::conj(spectrum_of(forms[f - 1].chips[0], frequency)));
            }
        }
    }
    return kept * band_chips / points;
}

uint32_t
pulse_builder::rows_for(std::vector<float> shares, double scale, const table_shape& table)
{
    std::transform(shares.begin(), shares.end(), shares.begin(),
                   [=](float share) { return float(share / scale); });
    for (const auto& [made, first_row] : d_made) {
        if (std::equal(made.begin(), made.end(), shares.begin(), shares.end(),
                       [](float a, float b) { return std::abs(a - b) < 0.02F; })) {
            return first_row;
        }
    }
    const size_t first_row = d_rows.size();
    const size_t values = size_t{table.cells + 1} * run_samples;
    const uint32_t group_chips = table.group_bits / table.chip_bits;
    const uint32_t mask = (1U << table.chip_bits) - 1;
    d_rows.resize(first_row + table.row_of(table.groups, 0));
    std::vector<float> sums(values);
    for (uint32_t group = 0; group < table.groups; ++group) {
        for (uint32_t bits = 0; bits < 1U << table.group_bits; ++bits) {
            std::fill(sums.begin(), sums.end(), 0);
            for (uint32_t chip = 0; chip < group_chips; ++chip) {
                const uint32_t pattern = bits >> (chip * table.chip_bits) & mask;
                const float sign = pattern > mask / 2 ? -1 : 1;
                const float* const share =
                    &shares[(((group * group_chips + chip) << (table.chip_bits - 1)) +
                             std::min(pattern, mask - pattern)) *
                            values];
                for (size_t i = 0; i < values; ++i) {
                    sums[i] += sign * share[i];
                }
            }
            table_row* const rows = &d_rows[first_row + table.row_of(group, bits)];
            for (size_t i = 0; i < values; ++i) {
                rows[i / run_samples].samples[i % run_samples] =
                    int16_t(sums[i] + std::copysign(0.5F, sums[i]));
            }
        }
    }
    d_made.emplace_back(std::move(shares), first_row);
    return uint32_t(first_row);
}

pulse_set pulse_builder::tables_for(const signal& signal, double sample_rate, double offset_hz)
{
    // Sums of rows may wrap in 16 bits on the way, as long as the total cannot.
    constexpr double full_scale = 32700;
    const std::vector<waveform> forms = waveforms_of(signal);
    pulse_set set;
    set.chips_per_sample = double(signal.chip_rate_hz) / sample_rate;
    set.reach_chips = (run_centre + front_end.half_span) * set.chips_per_sample;
    set.table =
        shape_for(set.chips_per_sample, set.reach_chips, int(forms[0].components.size()));

    const step_response step(offset_hz / sample_rate);
    std::vector<std::array<std::vector<float>, 2>> shares;
    std::array<double, 2> scales{};
    for (const waveform& form : forms) {
        shares.push_back(chip_shares(form, set, step));
        for (size_t part = 0; part < 2; ++part) {
            scales.at(part) += worst_peak(shares.back().at(part), set.table) / full_scale;
        }
    }
    const size_t real = scales[0] > 0 ? 0 : 1;
    set.phase_cycles = 0.25 * double(real);
    set.real_scale = scales.at(real);
    set.imaginary_scale = scales.at(1 - real);

    for (size_t i = 0; i < forms.size(); ++i) {
        pulse_set::pulse& pulse =
            set.pulses.emplace_back(pulse_set::pulse{forms[i].components});
        // With one sign for all, pulses that differ only in it share a table, and so more of
        // them fit a cache.
        const complex first = forms[i].chips[0][0];
        pulse.is_inverted = first.real() + first.imag() < 0;
        for (size_t part = 0; part < 2; ++part) {
            if (worst_peak(shares[i].at(part), set.table) > 0) {
                (part == real ? pulse.real_rows : pulse.imaginary_rows) =
                    rows_for(std::move(shares[i].at(part)),
                             pulse.is_inverted ? -scales.at(part) : scales.at(part), set.table);
            }
        }
    }
    return set;
}

} // namespace gr::gpuwave::gnss
