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

constexpr int test_prn = 7;
constexpr double week_s = 604800;

//! A circle at a constant speed.
class circling : public trajectory
{
public:
    circling(const vector3& centre,
             const vector3& first_radius,
             const vector3& second_radius,
             double speed_m_s)
        : d_centre(centre), d_first(first_radius), d_second(second_radius),
          d_speed_m_s(speed_m_s)
    {}

    site at(double t_s) const override
    {
        const double angle = t_s * d_speed_m_s / d_first.length();
        return site(d_centre + d_first * std::cos(angle) + d_second * std::sin(angle));
    }

    double top_speed_m_s() const override { return d_speed_m_s; }

private:
    vector3 d_centre;
    vector3 d_first;
    vector3 d_second;
    double d_speed_m_s;
};

std::shared_ptr<trajectory> turning_at_20_g()
{
    constexpr double speed = 300;
    constexpr double radius = speed * speed / (20 * 9.80665);
    const site centre(48, 11, 3000);
    return std::make_shared<circling>(centre.position, centre.east * radius,
                                      centre.north * radius, speed);
}

std::shared_ptr<trajectory> in_low_orbit()
{
    constexpr double radius = 6778e3;
    return std::make_shared<circling>(vector3{}, vector3{radius, 0, 0},
                                      vector3{0, 0.6 * radius, 0.8 * radius}, 7670);
}

scenario one_clean_satellite(double sample_rate, double skip_s = 0)
{
    scenario scenario;
    scenario.satellites = {satellite_name(test_prn)};
    scenario.elevation_mask = -90;
    scenario.sample_rate = sample_rate;
    scenario.skip = skip_s;
    scenario.noise = false;
    scenario.format = "fc32";
    return scenario;
}

//! A geostationary satellite and no atmosphere, so that samples keep their place within the
//! chips.
setup without_doppler(double sample_rate, double height_m)
{
    scenario scenario = one_clean_satellite(sample_rate);
    scenario.ionosphere = scenario.troposphere = "off";
    scenario.position = {10, 20, height_m};
    setup setup(scenario);
    ephemeris record;
    record.prn = test_prn;
    record.toe = record.toc = setup.sky.start;
    record.sqrt_a = std::cbrt(std::sqrt(earth_gravity_m3_s2) / earth_rotation_rad_s);
    record.omega0 =
        std::remainder(earth_rotation_rad_s * double(record.toe.second_of_week()), 2 * M_PI);
    setup.sky.constellation = std::make_shared<recorded_constellation>(std::vector{record});
    return setup;
}

samples generate(const setup& setup, const gpu_pointer& gpu, double seconds)
{
    source source(setup, gpu);
    return device::output_of<std::complex<float>>(source, gpu, nullptr,
                                                  size_t(seconds * setup.sample_rate));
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
double worst_range_error_m(const std::shared_ptr<trajectory>& receiver, double span_s)
{
    scenario scenario = one_clean_satellite(2.6e6);
    scenario.satellites.clear();
    setup setup(scenario);
    if (receiver) {
        setup.sky.receiver = receiver;
    }
    planner planner(setup);
    const sky sky(setup.sky);
    const gnss::signal& signal = setup.signals.front();
    const chip_window window(signal, setup.sample_rate);
    const double chip_m = speed_of_light / double(signal.chip_rate_hz);
    const double cycle_m = speed_of_light / signal.carrier_hz;

    constexpr int epochs = 3001;
    double worst = 0;
    for (int epoch = 0; epoch < epochs; ++epoch) {
        const uint64_t sample =
            uint64_t(span_s * setup.sample_rate * epoch / epochs) / run_samples * run_samples;
        const auto run = uint32_t(sample % setup.segment_samples() / run_samples);
        const long double t_s =
            (static_cast<long double>(sample) + run_centre) / setup.sample_rate;
        const plan& plan = planner.plan_for(sample, 1);
        for (size_t i = 0; i < setup.prns.size(); ++i) {
            const channel& channel = plan.channels.at(i);
            const track& track = plan.tracks.at(channel.first_track);

            const path_delay delay = sky.observe(setup.prns[i], double(t_s)).value().delay;
            const double chips = track.first_chip +
                                 std::ldexp(channel.fixed_code_at(run), -code_fraction_bits) +
                                 window.reach_chips;
            const double code_m =
                (sky.start() + t_s).fraction * speed_of_light - chips * chip_m;
            const double cycles =
                (channel.carrier_at(run) + run_centre * int32_t(channel.carrier_step)) *
                0x1p-32;
            worst = std::max({worst,
                              std::abs(std::remainder(code_m - delay.code_m(signal),
                                                      track.code_length * chip_m)),
                              std::abs(std::remainder(
                                  cycles * cycle_m + delay.carrier_m(signal), cycle_m))});
        }
    }
    return worst;
}

std::vector<setup> phase_cases()
{
    std::vector<setup> cases;
    for (const double rate : {1.023e6, 2.046e6, 3.069e6, 4.092e6}) {
        for (const double height_m : {0.0, 17.0, 41.0}) {
            cases.push_back(without_doppler(rate, height_m));
        }
    }
    for (const double rate : {2e6, 2.6e6, 2e8 / 77, 25e6}) {
        cases.emplace_back(one_clean_satellite(rate, week_s + 0.123));
    }
    scenario off_centre = one_clean_satellite(5e6, week_s);
    off_centre.center_freq = gps_l1_hz - 1.3e6;
    cases.emplace_back(off_centre);
    for (const auto& receiver : {turning_at_20_g(), in_low_orbit()}) {
        cases.emplace_back(one_clean_satellite(2.6e6, 100)).sky.receiver = receiver;
    }

    // Two components in quadrature, with a subcarrier and an overlay.
    gnss::signal& pair = cases.emplace_back(one_clean_satellite(6e6, 5.95)).signals.front();
    const std::complex<double> level(0, std::sqrt(0.5));
    pair.components.push_back(
        {[](int prn) { return known_signals().front().components.front().code(prn + 1); },
         {level, -level},
         std::nullopt,
         [](int /*prn*/) { return bits{0, 0, 1, 0, 1, 1, 1}; }});
    pair.components.front().chip_levels = {std::abs(level)};
    return cases;
}

void add_phase_figures(const gpu_pointer& gpu, figures& found)
{
    double code_m = 0;
    double carrier_m = 0;
    for (const setup& setup : phase_cases()) {
        const channel_errors errors = fit_channel(setup, test_prn, generate(setup, gpu, 0.1));
        code_m = std::max(code_m, std::abs(errors.code_m));
        carrier_m = std::max(carrier_m, std::abs(errors.carrier_m));
    }
    found.push_back({kind_of(gpu), "code delay from 100 ms, worst of 20 cases", 1e3 * code_m,
                     "mm", 20, true});
    found.push_back({kind_of(gpu), "carrier phase likewise, up to a week into a run",
                     1e3 * carrier_m, "mm", 1, true});
}

//! With no data the code has lines 1 kHz apart. At these rates, whatever folds lands between
//! them.
void add_spectrum_figures(const gpu_pointer& gpu, figures& found)
{
    constexpr int size = 1 << 16;
    gr::fft::fft_complex_fwd transform(size);
    const std::vector<float> window = gr::fft::window::blackman_harris(size, 92);
    double folded = 0;
    double spur = 0;
    for (const double rate : {1.2005e6, 2.6005e6, 3.1005e6}) {
        setup setup(one_clean_satellite(rate));
        setup.signals.front().components.front().message.reset();
        const samples stream = generate(setup, gpu, (size + 1) / rate);
        const sky sky(setup.sky);
        const auto path_m = [&](double t_s) {
            return sky.observe(test_prn, t_s).value().delay.carrier_m(setup.signals.front());
        };
        const double doppler_hz =
            (path_m(0) - path_m(0.02)) / 0.02 * gps_l1_hz / speed_of_light;
        std::transform(window.begin(), window.end(), stream.begin(), transform.get_inbuf(),
                       std::multiplies());
        transform.execute();

        double total = 0;
        std::vector<double> gaps(size_t(rate / 1e3) + 20);
        for (int bin = 0; bin < size; ++bin) {
            const double lines = (std::remainder(bin, size) * rate / size - doppler_hz) / 1e3;
            const double power = std::norm(transform.get_outbuf()[bin]);
            total += power;
            if (std::abs(std::remainder(lines, 1)) > 0.25) {
                gaps.at(size_t(std::floor(lines) + std::floor(double(gaps.size()) / 2))) +=
                    power;
            }
        }
        // The gaps are half of the band, so twice their sum bounds the whole.
        folded = std::max(folded, 2 * std::accumulate(gaps.begin(), gaps.end(), 0.0) / total);
        spur = std::max(spur, *std::max_element(gaps.begin(), gaps.end()) / total);
    }
    found.push_back({kind_of(gpu), "folded power and all spurs, under the signal",
                     -decibels(folded), "dB", 30});
    found.push_back(
        {kind_of(gpu), "largest spur, under the signal", -decibels(spur), "dB", 60});
}

void add_level_figures(const gpu_pointer& gpu, figures& found)
{
    double cn0_error_db = 0;
    for (const double cn0 : {25, 35, 45, 55}) {
        scenario scenario = one_clean_satellite(2.6e6);
        scenario.cn0 = cn0;
        const setup clean(scenario);
        scenario.noise = true;
        const samples signal = generate(clean, gpu, 0.1);
        const double density =
            power_of(difference(generate(setup(scenario), gpu, 0.1), signal)) /
            clean.sample_rate;
        cn0_error_db = std::max(
            cn0_error_db,
            std::abs(decibels(std::pow(fit_channel(clean, test_prn, signal).amplitude, 2) /
                              density) -
                     cn0));
    }
    found.push_back({kind_of(gpu), "C/N0 against the set value, 25 to 55 dB-Hz", cn0_error_db,
                     "dB", 0.2, true});

    constexpr int channels = 168;
    constexpr double span_db = 55;
    setup all(one_clean_satellite(8e6));
    all.signals.resize(channels, all.signals.front());
    for (int i = 0; i < channels; ++i) {
        all.signals[i].components.front().chip_levels = {
            std::pow(10, span_db * (double(i) / (channels - 1) - 1) / 20)};
        all.signals[i].tgd_factor = 100.0 * i;
    }
    setup others = all;
    others.signals.erase(others.signals.begin());
    const double weakest =
        fit_channel(all, test_prn,
                    difference(generate(all, gpu, 0.01), generate(others, gpu, 0.01)))
            .amplitude;
    found.push_back({kind_of(gpu), "level of the weakest of 168 channels that span 55 dB",
                     std::abs(2 * decibels(weakest / all.amplitude)), "dB", 0.2, true});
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
         1e3 * worst_range_error_m(in_low_orbit(), 5600), "mm", 0.3, true},
    };
    for (const gpu_pointer& on : back_ends(gpu)) {
        add_phase_figures(on, found);
        add_spectrum_figures(on, found);
        add_level_figures(on, found);
    }
    for (const bool noise : gpu ? std::vector{true, false} : std::vector<bool>()) {
        scenario scenario = twelve_satellites();
        scenario.format = "fc32";
        scenario.noise = noise;
        const samples on_cpu = generate(setup(scenario), nullptr, 1);
        found.push_back(
            {"gpu",
             fmt::format("GPU less CPU samples, {} noise, under the output",
                         noise ? "with" : "without"),
             decibels(power_of(on_cpu) /
                      power_of(difference(generate(setup(scenario), gpu, 1), on_cpu))),
             "dB", 70});
    }
    return found;
}

} // namespace gr::gpuwave::bench
