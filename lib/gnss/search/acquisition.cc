// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/search/acquisition.h"

#include "device/arguments.h"
#include "device/cores.h"
#include "gnss/synth/pulse.h"
#include "stream/operations.h"

namespace gr::gpuwave::gnss {

namespace {

constexpr double usable_band = 0.42;
constexpr double least_power_in_band = 0.3;
//! A peak must be this many times as far above the floor as anything at another code phase.
//! Unlike a fixed threshold, that also holds against the cross-correlation of strong signals.
constexpr double least_prominence = 2;
//! And this unlikely in noise alone, as a Gaussian's standard deviations.
constexpr double least_deviations = 7;
//! Up to this period, the Doppler is read from the turn of the phase between periods.
constexpr double longest_turn_s = 0.0045;

//! Each thread transforms the samples again, so it should have several codes.
constexpr size_t least_lane_codes = 4;

int decimation_for(const search_settings& settings)
{
    const signal& signal = *settings.signal;
    const double needed = signal.channel_step_hz != 0 ? 3 * double(signal.chip_rate_hz)
                                                      : 0.8 * signal.default_sample_rate;
    return std::max(1, int(settings.sample_rate / needed));
}

replica replica_for(const search_settings& settings, double carrier_hz, double rate)
{
    const double whole = settings.sample_rate;
    const double middle_hz =
        settings.center_freq + (settings.is_real ? whole / 4 : 0) - carrier_hz;
    const double half_hz = usable_band * whole / (settings.is_real ? 2 : 1);
    return {*settings.signal, rate, std::max(-usable_band * rate, middle_hz - half_hz),
            std::min(usable_band * rate, middle_hz + half_hz)};
}

//! Where the parabola through values at -1, 0 and 1 is highest, and its value there.
std::pair<double, double> vertex_of(double before, double at, double after)
{
    const double bend = 2 * at - before - after;
    const double place = bend > 0         ? std::clamp((after - before) / (2 * bend), -1.0, 1.0)
                         : after > before ? 1
                                          : -1;
    return {place, at + place * (after - before) / 2 - place * place * bend / 2};
}

} // namespace

acquisition::acquisition(const search_settings& settings,
                         int channel,
                         std::vector<satellite> satellites,
                         const std::shared_ptr<device::gpu>& gpu)
    : d_settings(settings), d_channel(channel), d_satellites(std::move(satellites)),
      d_carrier_hz(settings.signal->carrier_hz + channel * settings.signal->channel_step_hz),
      d_decimation(decimation_for(settings)), d_rate(settings.sample_rate / d_decimation),
      d_replica(replica_for(settings, d_carrier_hz, d_rate)),
      d_lags(size_t(std::ceil(d_replica.period_samples()))),
      d_blocks(
          std::max(1L, std::lround(settings.duration_s * d_rate / d_replica.period_samples()))),
      d_step_hz(d_rate / d_replica.period_samples() *
                (d_replica.period_samples() > longest_turn_s * d_rate ? 2.0 / 3 : 0.5)),
      d_side_trials(int(std::lround(settings.max_doppler_hz / d_step_hz))),
      d_backend(stream::make_backend(gpu))
{
    const size_t lanes = gpu ? 1 : device::usable_cores(divide_up(codes(), least_lane_codes));
    while (d_lanes.size() < lanes) {
        const auto backend = stream::make_backend(gpu);
        d_lanes.push_back({backend, backend->make_transform(d_replica.size(), true),
                           backend->make_transform(d_replica.size(), false)});
    }
    d_backend->assign(d_codes, d_replica.spectra(d_satellites));
    std::vector<double> dopplers_hz;
    for (int trial = 0; trial <= 2 * d_side_trials; ++trial) {
        dopplers_hz.push_back(doppler_of(trial));
    }
    d_backend->assign(d_grid_pieces, pieces_for(dopplers_hz));
    std::vector<float> taps(size_t(d_decimation) * 2 * front_end.half_span);
    for (size_t i = 0; i < taps.size(); ++i) {
        taps[i] =
            float(front_end.at(double(i) / d_decimation - front_end.half_span) / d_decimation);
    }
    d_backend->assign(d_taps, taps);
}

size_t acquisition::input_samples() const
{
    // Refinement may go a little past the grid.
    const auto last_start = size_t(block_start(d_blocks - 1, doppler_of(-4)) + 1);
    return (last_start + d_replica.size() + (d_decimation > 1 ? front_end.half_span : 0)) *
           d_decimation;
}

//! Doppler shortens the code too.
double acquisition::block_start(size_t block, double doppler_hz) const
{
    return double(block) * d_replica.period_samples() / (1 + doppler_hz / d_carrier_hz);
}

double acquisition::code_phase_of(double lag) const
{
    return std::fmod(2 - lag / d_replica.period_samples(), 1) * double(d_replica.chips());
}

void acquisition::tune(const void* in)
{
    const size_t count = input_samples();
    const uint64_t step =
        stream::fixed_phase((d_settings.center_freq - d_carrier_hz) / d_settings.sample_rate);
    auto* const shifted = d_backend->room<complex_value>(d_shifted, count);
    d_backend->tabulate(
        d_settings.is_real
            ? stream::formula(
                  stream::rotated<float>{static_cast<const float*>(in), {0, 0, step}})
            : stream::rotated<complex_value>{static_cast<const complex_value*>(in),
                                             {0, 0, step}},
        1, count, shifted);
    d_samples = shifted;
    if (d_decimation > 1) {
        static_assert(2 * front_end.half_span % stream::filter_steps == 0);
        auto* const decimated =
            d_backend->room<complex_value>(d_decimated, count / d_decimation);
        d_backend->filter(
            stream::filtering<complex_value, float>{{nullptr, 0, shifted, int(count)},
                                                    d_taps.data<float>(),
                                                    2 * front_end.half_span,
                                                    d_decimation,
                                                    false,
                                                    int(count / d_decimation),
                                                    decimated});
        d_samples = decimated + front_end.half_span;
    }
}

//! Half a cycle more for each sample puts 0 Hz in the middle of the spectra.
std::vector<acquisition::piece>
acquisition::pieces_for(const std::vector<double>& dopplers_hz) const
{
    std::vector<piece> pieces;
    for (const double doppler_hz : dopplers_hz) {
        const uint64_t step = stream::fixed_phase(-doppler_hz / d_rate);
        for (size_t block = 0; block < d_blocks; ++block) {
            const auto first = uint64_t(std::lround(block_start(block, doppler_hz)));
            pieces.push_back({first, first * step, step + (uint64_t{1} << 63)});
        }
    }
    return pieces;
}

const stream::complex_value*
acquisition::block_spectra(lane& own, const piece* pieces, size_t rows)
{
    auto* const spectra =
        own.backend->room<complex_value>(own.spectra, rows * d_replica.size());
    own.forward->run(stream::rotated<complex_value>{d_samples, {}, pieces}, rows, spectra);
    return spectra;
}

const float*
acquisition::powers(lane& own, const complex_value* blocks, size_t first_code, size_t codes)
{
    const size_t size = d_replica.size();
    auto* const correlations =
        own.backend->room<complex_value>(own.products, codes * d_blocks * size);
    auto* const sums = own.backend->room<float>(own.powers, codes * d_lags);
    own.inverse->run(stream::cross_spectra{blocks,
                                           d_codes.data<complex_value>() + first_code * size,
                                           uint32_t(d_blocks), size},
                     codes * d_blocks, correlations);
    own.backend->tabulate(stream::summed_power{correlations, uint32_t(d_blocks), size}, codes,
                          d_lags, sums);
    return sums;
}

void acquisition::record(lane& own,
                         size_t first_code,
                         size_t end_code,
                         stream::lag_record* records)
{
    const size_t most_codes =
        divide_up(own.backend->working_set(), d_blocks * d_replica.size());
    for (int trial = 0; trial <= 2 * d_side_trials; ++trial) {
        const complex_value* const blocks =
            block_spectra(own, d_grid_pieces.data<piece>() + trial * d_blocks, d_blocks);
        for (size_t first = first_code; first < end_code; first += most_codes) {
            const size_t count = std::min(most_codes, end_code - first);
            stream::lag_record* const some = records + first * d_lags;
            own.backend->tabulate(
                stream::recorded{powers(own, blocks, first, count), some, trial}, 1,
                count * d_lags, some);
        }
    }
}

std::optional<acquisition::peak> acquisition::peak_of(const stream::lag_record* lags,
                                                      double floor) const
{
    const stream::lag_record* const best =
        std::max_element(lags, lags + d_lags,
                         [](const auto& a, const auto& b) { return a.highest < b.highest; });
    const auto width =
        ptrdiff_t(2 + 1.5 * d_replica.period_samples() / double(d_replica.chips()));
    float second = 0;
    for (const stream::lag_record* lag = lags; lag != lags + d_lags; ++lag) {
        if (const ptrdiff_t apart = std::abs(lag - best);
            apart > width && apart < ptrdiff_t(d_lags) - width) {
            second = std::max(second, lag->highest);
        }
    }
    // Wilson and Hilferty's form of the chi-squared distribution.
    const double variance = 1 / (9 * double(d_blocks));
    const double by_chance = std::pow(1 - variance + least_deviations * std::sqrt(variance), 3);
    if (best->highest > by_chance * floor &&
        best->highest - floor > least_prominence * (second - floor)) {
        return peak{doppler_of(best->trial), double(best - lags), best->highest};
    }
    return std::nullopt;
}

//! Each block's correlation, by Doppler and then by lag. Lags need not be whole.
std::vector<std::complex<float>> acquisition::probe(size_t code,
                                                    const std::vector<double>& dopplers_hz,
                                                    const std::vector<double>& lags)
{
    const size_t size = d_replica.size();
    std::vector<piece> pieces = pieces_for(dopplers_hz);
    const size_t rows = pieces.size();
    for (size_t d = 0; d < dopplers_hz.size(); ++d) {
        for (const double lag : lags) {
            for (size_t block = 0, row = d * d_blocks; block < d_blocks; ++block, ++row) {
                const double own =
                    lag + block_start(block, dopplers_hz[d]) - double(pieces[row].first);
                pieces.push_back({row * size, stream::fixed_phase(-own / 2),
                                  stream::fixed_phase(own / double(size))});
            }
        }
    }
    const size_t results = pieces.size() - rows;
    const piece* const stored = d_backend->assign(d_pieces, pieces);
    auto* const products =
        d_backend->room<complex_value>(d_lanes[0].products, pieces.size() * size);
    auto* const sums = d_backend->room<std::complex<float>>(d_lanes[0].powers, results);
    d_backend->tabulate(stream::cross_spectra{block_spectra(d_lanes[0], stored, rows),
                                              d_codes.data<complex_value>() + code * size,
                                              uint32_t(rows), size},
                        rows, size, products);
    d_backend->tabulate(stream::rotated<complex_value>{products, {}, stored + rows}, results,
                        size, products + rows * size);
    d_backend->reduce({stream::reduction::kind::sum, size, 2, 1, results,
                       reinterpret_cast<const float*>(products + rows * size),
                       reinterpret_cast<float*>(sums)});
    return d_backend->values_of(sums, results);
}

acquisition::peak acquisition::refined(size_t code, peak coarse)
{
    const auto around = [](double middle, double step) {
        return std::vector{middle - step, middle, middle + step};
    };
    std::vector<std::complex<float>> seen =
        probe(code, around(coarse.doppler_hz, d_step_hz / 2), around(coarse.lag, 0.5));
    const auto vertex = [&](size_t first, size_t stride) {
        std::array<double, 3> powers{};
        for (size_t i = 0; i < 3 * d_blocks; ++i) {
            powers.at(i / d_blocks) +=
                std::norm(seen[(first + i / d_blocks * stride) * d_blocks + i % d_blocks]);
        }
        return vertex_of(std::sqrt(powers[0]), std::sqrt(powers[1]), std::sqrt(powers[2]));
    };
    peak fine{coarse.doppler_hz + vertex(1, 3).first * d_step_hz / 2,
              coarse.lag + vertex(3, 1).first / 2, 0};

    seen = probe(code, {fine.doppler_hz}, around(fine.lag, 0.25));
    const auto [place, amplitude] = vertex(0, 1);
    fine.lag += place / 4;
    fine.power = amplitude * amplitude;
    if (const double period_s = d_replica.period_samples() / d_rate;
        period_s <= longest_turn_s) {
        // Squaring removes the data bits.
        std::complex<double> turn;
        for (size_t i = d_blocks + 1; i < 2 * d_blocks; ++i) {
            turn += std::pow(std::complex<double>(seen[i] * std::conj(seen[i - 1])), 2);
        }
        fine.doppler_hz += std::arg(turn) / (4 * M_PI * period_s);
    }
    return fine;
}

std::vector<std::optional<gnss_search::result>> acquisition::run(const void* in)
{
    tune(in);
    auto* const records = d_backend->room<stream::lag_record>(d_records, codes() * d_lags);
    const size_t lanes = d_lanes.size();
    device::side_by_side(lanes, [&](size_t i) {
        record(d_lanes[i], codes() * i / lanes, codes() * (i + 1) / lanes, records);
    });
    const std::vector<stream::lag_record> lags =
        d_backend->values_of(records, codes() * d_lags);
    double floor = 0;
    for (const stream::lag_record& lag : lags) {
        floor += lag.total;
    }
    floor /= double(lags.size()) * (2 * d_side_trials + 1);

    std::vector<std::optional<peak>> peaks;
    double found_power = 0;
    for (size_t code = 0; code < codes(); ++code) {
        if (auto& own = peaks.emplace_back(peak_of(&lags[code * d_lags], floor))) {
            own = refined(code, *own);
            found_power += own->power - floor;
        }
    }
    // The floor is noise, and what the satellites found add with all their components.
    const double share = d_replica.energy() / d_replica.period_samples() /
                         power_kept(*d_settings.signal, d_rate, 0);
    const double noise =
        std::max(floor - found_power * d_replica.leakage() / std::min(share, 1.0), floor / 10);
    std::vector<std::optional<gnss_search::result>> results(codes());
    for (size_t code = 0; code < codes(); ++code) {
        if (const std::optional<peak>& own = peaks[code]) {
            results[code] = {
                d_settings.signal->channel_step_hz != 0 ? fmt::format("R{:+}", d_channel)
                                                        : d_satellites[code].name(),
                d_settings.signal->name, own->doppler_hz, code_phase_of(own->lag),
                10 * std::log10((own->power - floor) / noise * d_rate / d_replica.energy())};
        }
    }
    return results;
}

acquisition::surface acquisition::surface_of(size_t code)
{
    surface made;
    for (size_t lag = 0; lag < d_lags; ++lag) {
        made.code_phase_chips.push_back(code_phase_of(double(lag)));
    }
    for (int trial = 0; trial <= 2 * d_side_trials; ++trial) {
        made.doppler_hz.push_back(doppler_of(trial));
        const std::vector<float> row = d_backend->values_of(
            powers(d_lanes[0],
                   block_spectra(d_lanes[0], d_grid_pieces.data<piece>() + trial * d_blocks,
                                 d_blocks),
                   code, 1),
            d_lags);
        made.power.insert(made.power.end(), row.begin(), row.end());
    }
    return made;
}

std::vector<int> search_settings::channels() const
{
    checked("sample_rate", sample_rate, 1e5, 2e9, "samples a second");
    checked("center_freq", center_freq, 0, 1e10, "Hz");
    checked("max_doppler", max_doppler_hz, 0, 1e5, "Hz");
    checked("duration", duration_s, 1e-3, 0.2, "s");
    const bool has_channels = signal->channel_step_hz != 0;
    std::vector<int> held;
    for (int channel = has_channels ? -7 : 0; channel <= (has_channels ? 6 : 0); ++channel) {
        if (power_kept(*signal, sample_rate / (is_real ? 2 : 1),
                       signal->carrier_hz + channel * signal->channel_step_hz - center_freq -
                           (is_real ? sample_rate / 4 : 0)) >= least_power_in_band) {
            held.push_back(channel);
        }
    }
    return held;
}

std::vector<acquisition> acquisitions_for(const search_settings& settings,
                                          const std::shared_ptr<device::gpu>& gpu)
{
    const signal& signal = *settings.signal;
    const bool has_channels = signal.channel_step_hz != 0;
    std::vector<satellite> satellites;
    for (int number = 1; number <= (has_channels ? 1 : facts_of(signal.system).satellites);
         ++number) {
        ephemeris record;
        record.sat = {signal.system, number};
        if (signal.is_sent_by(record)) {
            satellites.push_back(record.sat);
        }
    }
    std::vector<acquisition> all;
    for (const int channel : settings.channels()) {
        all.emplace_back(settings, channel, satellites, gpu);
    }
    return all;
}

} // namespace gr::gpuwave::gnss
