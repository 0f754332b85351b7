// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"
#include "gnss/source.h"
#include "testing/harness.h"

#include <numeric>

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

using samples = std::vector<std::complex<float>>;

scenario floats_at(double sample_rate)
{
    scenario scenario;
    scenario.format = "fc32";
    scenario.sample_rate = sample_rate;
    return scenario;
}

template <typename T = std::complex<float>>
std::vector<T> generate(const scenario& scenario,
                        size_t frames,
                        const std::shared_ptr<device::gpu>& on = gpu())
{
    source source(setup(scenario), on);
    return device::output_of<T>(source, on, nullptr, frames);
}

double mean_of(const samples& a,
               const samples& b,
               const std::function<double(std::complex<double>, std::complex<double>)>& term)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(), term) /
           double(a.size());
}

double power_of(const samples& a)
{
    return mean_of(a, a, [](auto x, auto /*same*/) { return std::norm(x); });
}

double difference_db(const samples& a, const samples& b)
{
    return 10 * std::log10(mean_of(a, b, [](auto x, auto y) { return std::norm(x - y); }) /
                           power_of(a));
}

} // namespace

GPUWAVE_TEST(gnss_source, a_sample_depends_only_on_its_index)
{
    on_each_variant([] {
        std::mt19937 random(1);
        scenario scenario = floats_at(2.6e6);
        const samples whole = generate(scenario, 1500000);
        source pieces(setup(scenario), gpu());
        for (int i = 0; i < 20; ++i) {
            const size_t count = 1 + random() % (i % 2 == 0 ? 40 : 100000);
            const size_t first = random() % (whole.size() - count);
            const samples expected(&whole[first], &whole[first + count]);
            CPPUNIT_ASSERT(expected == device::output_of<std::complex<float>>(
                                           pieces, gpu(), nullptr, count, first));
            scenario.skip = double(first) / 2.6e6;
            CPPUNIT_ASSERT(i > 2 || expected == generate(scenario, count));
        }
    });
}

GPUWAVE_TEST(gnss_source, back_ends_and_instruction_sets_agree)
{
    for (const auto& [rate, offset_hz] :
         {std::pair(7e5, 0.0), {2.6e6, 0.0}, {25e6, -7e6}, {500e6, 189.42e6}}) {
        for (const bool noise : {false, true}) {
            scenario scenario = floats_at(rate);
            scenario.center_freq = gps_l1_hz - offset_hz;
            scenario.noise = noise;
            scenario.skip = 1234.5678;
            const samples expected = generate(scenario, 100000, nullptr);
            on_each_variant([&] {
                CPPUNIT_ASSERT_LESS(
                    -70.0, difference_db(expected, generate(scenario, expected.size())));
            });
        }
    }
}

GPUWAVE_TEST(gnss_source, satellites_add_up_to_the_sky)
{
    scenario scenario = floats_at(2.6e6);
    scenario.noise = false;
    const samples whole = generate(scenario, 20000);
    samples sum(whole.size());
    for (const int prn : setup(scenario).first_in_view()) {
        scenario.satellites = {satellite_name(prn)};
        const samples one = generate(scenario, whole.size());
        std::transform(sum.begin(), sum.end(), one.begin(), sum.begin(), std::plus());
        const setup alone(scenario);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(power_kept(alone.signals.front(), 2.6e6, 0),
                                     power_of(one) / alone.amplitude / alone.amplitude, 0.01);
    }
    CPPUNIT_ASSERT_LESS(-120.0, difference_db(whole, sum));
}

GPUWAVE_TEST(gnss_source, the_noise_is_white_gaussian_and_seeded)
{
    scenario scenario = floats_at(2.6e6);
    scenario.cn0 = 0;
    const samples noise = generate(scenario, 2000000);
    const double power = power_of(noise);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(2.0 / 36, power, 2e-4);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(3,
                                 mean_of(noise, noise,
                                         [&](auto x, auto /*same*/) {
                                             return std::pow(2 * x.real() * x.real() / power,
                                                             2);
                                         }),
                                 0.03);
    const auto correlation = [&](const samples& other) {
        return std::hypot(
                   mean_of(noise, other,
                           [](auto x, auto y) { return (x * std::conj(y)).real(); }),
                   mean_of(noise, other, [](auto x, auto y) { return (x * y).imag(); })) /
               power;
    };
    for (const long lag : {1, 2, 32, 2048, 65536}) {
        samples later = noise;
        std::rotate(later.begin(), later.begin() + lag, later.end());
        CPPUNIT_ASSERT_LESS(0.003, correlation(later));
    }
    scenario.seed = 1;
    CPPUNIT_ASSERT_LESS(0.003, correlation(generate(scenario, noise.size())));
}

GPUWAVE_TEST(gnss_source, integer_formats_are_the_quantized_floats)
{
    scenario scenario = floats_at(2.6e6);
    scenario.skip = 0.0123;
    const samples floats = generate(scenario, 100000);
    for (const char* name : {"sc16", "sc8", "sc1"}) {
        scenario.format = name;
        const auto quantizer = quantize::make_quantizer({{name, {}}}, nullptr);
        const size_t frames = floats.size() / quantizer->shape().in.items;
        CPPUNIT_ASSERT(device::output_of(*quantizer, nullptr, floats.data(), frames) ==
                       generate<uint8_t>(scenario, frames));
        CPPUNIT_ASSERT_EQUAL(uint64_t{0}, quantizer->clipped());
    }
}

GPUWAVE_TEST(gnss, a_handover_bends_the_range_and_never_steps_it)
{
    scenario scenario;
    scenario.start = "2024-05-01T11:58:00 GPST";
    sky::settings settings = setup(scenario).sky;
    const record_on_air slot = settings.constellation->on_air(5, settings.start + 120).value();
    ephemeris shifted = slot.record;
    shifted.af0 += 3 / speed_of_light;
    const sky steady(settings);
    settings.constellation =
        std::make_shared<recorded_constellation>(std::vector{*slot.previous, shifted});
    const sky changing(settings);
    const auto gap_m = [&](const sky& sky, double t_s) {
        return steady.observe(5, t_s).value().delay.common_m -
               sky.observe(5, t_s + (steady.start() - sky.start())).value().delay.common_m;
    };
    for (int t_s = 100; t_s < 200; ++t_s) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(gap_m(changing, t_s), gap_m(changing, t_s + 1), 0.1);
    }
    CPPUNIT_ASSERT_DOUBLES_EQUAL(0, gap_m(changing, 120), 1e-6);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(3, gap_m(changing, 180), 0.15);

    // A run that begins just before the handover has the new record from its first sample.
    settings.start = settings.start + 114;
    CPPUNIT_ASSERT_DOUBLES_EQUAL(3, gap_m(sky(settings), 114), 0.15);
}

GPUWAVE_TEST(gnss, satellites_rise_and_set_at_the_mask)
{
    scenario scenario;
    scenario.elevation_mask = 10;
    const setup setup(scenario);
    const auto model = std::make_shared<sky>(setup.sky);
    const double spacing_s = double(setup.knot_samples()) / setup.sample_rate;
    for (delay_track& track : setup.make_tracks(model)) {
        for (int64_t interval = 0; double(interval) * spacing_s < 43200; interval += 97) {
            const double elevation = model->observe(track.prn(), double(interval) * spacing_s)
                                         .value()
                                         .direction.elevation_rad;
            CPPUNIT_ASSERT_EQUAL(elevation >= setup.mask_rad, track.seek(interval));
        }
    }
}
