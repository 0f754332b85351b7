// SPDX-License-Identifier: GPL-3.0-or-later
// How far the GNSS source's samples are from its own full model.
#include "bench/replica.h"
#include "bench/workload.h"
#include "device/host_run.h"
#include "gnss/source.h"

#include <gnuradio/fft/fft.h>
#include <gnuradio/fft/window.h>

#include <numeric>

namespace gr::gpuwave::bench {
namespace {

using namespace gnss;

constexpr double week_s = 604800;

class low_orbit : public trajectory
{
public:
    vector3 at(double t_s) const override
    {
        constexpr double radius = 6778e3;
        const double angle = t_s * top_speed_m_s() / radius;
        return vector3{std::cos(angle), 0.6 * std::sin(angle), 0.8 * std::sin(angle)} * radius;
    }
    double top_speed_m_s() const override { return 7670; }
};

trajectory_pointer turning_at_20_g()
{
    return make_circle({48, 11, 3000}, 300 * 300 / (20 * 9.80665), 300);
}

setup with_receiver(const scenario& scenario, const trajectory_pointer& receiver)
{
    setup made(scenario);
    made.controls =
        receiver ? std::make_shared<controls>(controls{receiver, {}, {}}) : made.controls;
    return made;
}

scenario one_clean_satellite(const signal& signal,
                             std::optional<double> sample_rate = std::nullopt,
                             double skip_s = 0)
{
    scenario scenario;
    scenario.signals = {signal.name};
    scenario.satellites = {
        satellite{signal.system, signal.system == gnss_system::beidou ? 27 : 7}.name()};
    scenario.elevation_mask = -90;
    scenario.sample_rate = sample_rate;
    scenario.skip = skip_s;
    scenario.noise = false;
    scenario.format = "fc32";
    return scenario;
}

//! With no Doppler, samples keep their place within the chips.
scenario
one_channel(const signal& signal, double sample_rate, double delay_m, double doppler_hz = 0)
{
    scenario scenario = one_clean_satellite(signal, sample_rate);
    scenario.channels = {{scenario.satellites, {}, delay_m, doppler_hz, std::nullopt}};
    return scenario;
}

samples generate(const setup& setup, const gpu_pointer& gpu, double seconds)
{
    const auto source = make_source(setup, gpu);
    const auto count = size_t(seconds * setup.bands[0].sample_rate);
    if (!setup.bands[0].is_real) {
        return device::output_of<std::complex<float>>(*source, gpu, nullptr, count);
    }
    const std::vector<float> values = device::output_of<float>(*source, gpu, nullptr, count);
    return {values.begin(), values.end()};
}

//! 100 ms, or at a high rate as many samples as that has at a low one.
samples generate_for_fit(const setup& setup, const gpu_pointer& gpu)
{
    return generate(setup, gpu, std::min(0.1, 4.1e5 / setup.bands[0].sample_rate));
}

double power_of(const samples& stream)
{
    return std::accumulate(stream.begin(), stream.end(), 0.0,
                           [](double sum, auto value) { return sum + std::norm(value); }) /
           double(stream.size());
}

samples difference(samples stream, const samples& other)
{
    std::transform(stream.begin(), stream.end(), other.begin(), stream.begin(), std::minus());
    return stream;
}

double decibels(double ratio) { return 10 * std::log10(ratio); }

//! The planner's code and carrier polynomials against the full model, for all satellites.
double worst_range_error_m(const trajectory_pointer& receiver, double span_s)
{
    scenario scenario = one_clean_satellite(known_signals()[0]);
    scenario.satellites.clear();
    scenario.signals = {"gps_l1ca", "gal_e1", "bds_b1i", "glo_l1", "qzs_l1ca"};
    scenario.group_delay = false;
    const setup setup = with_receiver(scenario, receiver);
    const band_setup& band = setup.bands[0];
    const band_tables tables(band);
    view planned(setup);
    planner planner(tables, planned, 1, scenario.cn0);
    const sky sky(setup.sky, setup.controls->receiver);

    constexpr int epochs = 1001;
    double worst = 0;
    for (int epoch = 0; epoch < epochs; ++epoch) {
        const int64_t sample =
            floor_to(int64_t(span_s * band.sample_rate * epoch / epochs), run_samples);
        const long double t_s =
            (static_cast<long double>(sample) + run_centre) / band.sample_rate;
        planner.begin();
        planner.add(0, sample, 1, 0);
        const plan& plan = planner.plan();
        const uint32_t run = plan.stretches[0].run_of(sample);
        for (size_t i = 0; i < tables.streams[0].transmitters.size(); ++i) {
            const band_tables::transmitter& from = tables.streams[0].transmitters[i];
            const double carrier_hz = from.path->carrier_hz;
            const double chip_m = speed_of_light / double(from.path->signal->chip_rate_hz);
            const double cycle_m = speed_of_light / carrier_hz;
            const channel& channel = plan.channels.at(i);
            const track& track = plan.tracks.at(channel.first_track);
            const path_delay delay = sky.observe(from.path->sat, double(t_s)).value().delay;
            const double chips = track.first_bit +
                                 std::ldexp(channel.fixed_code_at(run), -code_fraction_bits) +
                                 from.pulses->reach_chips;
            const double code_m =
                (sky.start() + t_s).fraction * speed_of_light - chips * chip_m;
            const double cycles =
                (channel.carrier_at(run) + run_centre * int32_t(channel.carrier_step)) *
                    0x1p-32 -
                double(std::fmod((carrier_hz - band.center_freq) * t_s, 1));
            worst = std::max({worst,
                              std::abs(std::remainder(code_m - delay.code_m(carrier_hz),
                                                      track.code_bits * chip_m)),
                              std::abs(std::remainder(
                                  cycles * cycle_m + delay.carrier_m(carrier_hz), cycle_m))});
        }
    }
    return worst;
}

std::vector<setup> phase_cases(const signal& signal)
{
    const auto chip_rate = double(signal.chip_rate_hz);
    const double usual = signal.default_sample_rate;
    std::vector<setup> cases;
    for (const double delay_m : {2e7, 2e7 + 17, 2e7 + 41}) {
        cases.emplace_back(one_channel(
            signal, usual < 6e6 ? 4.092e6 : chip_rate * std::floor(usual / chip_rate),
            delay_m));
    }
    cases.emplace_back(one_clean_satellite(signal, usual, week_s + 0.123));
    scenario off_centre = one_clean_satellite(signal, 2 * usual, week_s);
    off_centre.center_freq = signal.carrier_hz - 0.26 * usual;
    cases.emplace_back(off_centre);
    scenario wide = one_clean_satellite(signal, 500e6, week_s);
    wide.center_freq = 1386e6;
    cases.emplace_back(wide);
    wide.real = true;
    wide.sample_rate = 1.4e9;
    wide.center_freq = 1e9;
    cases.emplace_back(wide);
    cases.push_back(with_receiver(one_clean_satellite(signal, usual, 100), turning_at_20_g()));
    if (&signal == known_signals().data()) {
        cases.push_back(with_receiver(one_clean_satellite(signal, usual, 100),
                                      std::make_shared<low_orbit>()));
        cases.emplace_back(one_clean_satellite(signal, 2e8 / 77, week_s));
        for (const double rate : {1.023e6, 2.046e6, 3.069e6}) {
            cases.emplace_back(one_channel(signal, rate, 2e7 + 17));
        }
    }
    return cases;
}

struct impurity {
    double folded = 0; //!< With all spurs.
    double spur = 0;
};

/*!
 * With a short code and no data the spectrum is lines. At this rate, whatever folds lands
 * between them, as do the images of a stream whose rate is raised.
 */
impurity impurity_of(const signal& whole, const gpu_pointer& gpu, bool is_wide)
{
    constexpr size_t chips = 1023 * 2;
    signal plain = whole;
    for (component& part : plain.components) {
        part.code = [code = part.code](satellite sat) {
            bits cut = code(sat);
            cut.resize(chips);
            return cut;
        };
        part.message.reset();
        part.overlay = {};
    }
    constexpr double doppler_hz = 1234.5;
    const double spacing_hz = double(whole.chip_rate_hz) / chips;
    const double rate =
        is_wide ? 4 * (std::ceil(whole.bandwidth_hz / 0.8 / spacing_hz) + 0.5) * spacing_hz
                : (std::floor(whole.default_sample_rate / spacing_hz) + 0.5) * spacing_hz;
    setup setup(one_channel(whole, rate, 2e7, doppler_hz));
    band_setup& band = setup.bands[0];
    band.signals[0] = band.streams[0].signals[0] = band.paths[0].signal = &plain;

    const int size = 2 << std::ilogb(20 * rate / spacing_hz);
    gr::fft::fft_complex_fwd transform(size);
    const std::vector<float> window = gr::fft::window::blackman_harris(size, 92);
    const samples stream = generate(setup, gpu, (size + 1) / rate);
    std::transform(window.begin(), window.end(), stream.begin(), transform.get_inbuf(),
                   std::multiplies());
    transform.execute();

    const double carrier_hz = band.paths[0].carrier_hz;
    double total = 0;
    std::map<int64_t, double> gaps;
    for (int bin = 0; bin < size; ++bin) {
        const double lines = (std::remainder(bin, size) * rate / size - doppler_hz -
                              carrier_hz + band.center_freq) /
                             spacing_hz / (1 + doppler_hz / carrier_hz);
        const double power = std::norm(transform.get_outbuf()[bin]);
        total += power;
        if (std::abs(std::remainder(lines, 1)) > 0.25) {
            gaps[int64_t(std::floor(lines))] += power;
        }
    }
    impurity found;
    for (const auto& [line, power] : gaps) {
        // The gaps are half of the band, so twice their sum bounds the whole.
        found = {found.folded + 2 * power / total, std::max(found.spur, power / total)};
    }
    return found;
}

//! The power that passes, over the noise, and allowing for the band's loss.
double cn0_error_db(const signal& signal, const gpu_pointer& gpu, double cn0)
{
    scenario scenario = one_clean_satellite(signal);
    scenario.cn0 = cn0;
    const setup clean(scenario);
    scenario.noise = true;
    const band_setup& band = clean.bands[0];
    const samples alone = generate_for_fit(clean, gpu);
    const double density =
        power_of(difference(generate_for_fit(setup(scenario), gpu), alone)) / band.sample_rate;
    return std::abs(decibels(power_of(alone) /
                             band.power_kept(signal, band.paths[0].carrier_hz) / density) -
                    cn0);
}

//! The worst of each figure, and the signal that has it.
void add_signal_figures(const gpu_pointer& gpu, figures& found)
{
    figures worst{
        {kind_of(gpu), "code delay from at most 100 ms", 0, "mm", 20, true},
        {kind_of(gpu), "carrier phase, up to a week into a run", 0, "mm", 1, true},
        {kind_of(gpu), "folded power and all spurs, under the signal", HUGE_VAL, "dB", 30},
        {kind_of(gpu), "largest spur, under the signal", HUGE_VAL, "dB", 60},
        {kind_of(gpu), "C/N0 against the set value, 25 to 55 dB-Hz", 0, "dB", 0.2, true}};
    std::vector<std::string> names(worst.size());
    for (const signal& signal : known_signals()) {
        const auto note = [&](size_t index, double value) {
            if (worst[index].lower_is_better ? !(value <= worst[index].value)
                                             : !(value >= worst[index].value)) {
                worst[index].value = value;
                names[index] = signal.name;
            }
        };
        for (const setup& setup : phase_cases(signal)) {
            const channel_errors errors = fit_channel(setup, generate_for_fit(setup, gpu));
            note(0, 1e3 * std::abs(errors.code_m));
            note(1, 1e3 * std::abs(errors.carrier_m));
        }
        for (const bool is_wide : {false, true}) {
            // Only a high chip rate gives lines far enough apart for a short transform.
            if (!is_wide || signal.chip_rate_hz > 1e7) {
                const impurity seen = impurity_of(signal, gpu, is_wide);
                note(2, -decibels(seen.folded));
                note(3, -decibels(seen.spur));
            }
        }
        for (const double cn0 : {25, 55}) {
            note(4, cn0_error_db(signal, gpu, cn0));
        }
    }
    for (size_t i = 0; i < worst.size(); ++i) {
        found.emplace_back(worst[i]).what += fmt::format(" ({})", names[i]);
    }
}

figure weakest_of_many(const gpu_pointer& gpu)
{
    constexpr int channels = 168;
    constexpr double span_db = 55;
    scenario all = one_clean_satellite(known_signals()[0], 8e6);
    all.amplitude = 0.01;
    for (int i = 0; i < channels; ++i) {
        all.channels.push_back({{satellite{gnss_system::gps, 1 + i % 32}.name()},
                                {},
                                2e7 + 1234.5 * i,
                                37.0 * i,
                                all.cn0 + span_db * (double(i) / (channels - 1) - 1)});
    }
    scenario others = all;
    others.channels.erase(others.channels.begin());
    const setup whole(all);
    const double weakest = fit_channel(whole, difference(generate(whole, gpu, 0.01),
                                                         generate(setup(others), gpu, 0.01)))
                               .amplitude;
    return {kind_of(gpu),
            "level of the weakest of 168 channels that span 55 dB",
            std::abs(2 * decibels(weakest / *all.amplitude) + span_db),
            "dB",
            0.2,
            true};
}

} // namespace

figures measure_accuracy(const gpu_pointer& gpu)
{
    figures found{
        {"cpu", "interpolated range, at rest for a day",
         1e3 * worst_range_error_m(nullptr, 86400), "mm", 0.3, true},
        {"cpu", "interpolated range, turning at 20 g",
         1e3 * worst_range_error_m(turning_at_20_g(), 100), "mm", 0.3, true},
        {"cpu", "interpolated range, in low Earth orbit",
         1e3 * worst_range_error_m(std::make_shared<low_orbit>(), 5600), "mm", 0.3, true},
    };
    for (const gpu_pointer& on : back_ends(gpu)) {
        add_signal_figures(on, found);
        found.push_back(weakest_of_many(on));
    }
    for (const bool noise : gpu ? std::vector{true, false} : std::vector<bool>()) {
        double worst_db = HUGE_VAL;
        for (const signal& signal : known_signals()) {
            for (const double rate : {signal.default_sample_rate, 500e6}) {
                scenario scenario = one_clean_satellite(signal, rate);
                scenario.satellites.clear();
                scenario.noise = noise;
                const setup setup(scenario);
                const samples on_cpu = generate_for_fit(setup, nullptr);
                worst_db = std::min(
                    worst_db,
                    decibels(power_of(on_cpu) /
                             power_of(difference(generate_for_fit(setup, gpu), on_cpu))));
            }
        }
        found.push_back({"gpu",
                         fmt::format("GPU less CPU samples, {} noise, under the output",
                                     noise ? "with" : "without"),
                         worst_db, "dB", 70});
    }
    return found;
}

} // namespace gr::gpuwave::bench
