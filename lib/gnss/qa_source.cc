// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"
#include "gnss/source.h"
#include "testing/harness.h"
#include "testing/stand_in_gpu.h"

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
    return device::output_of<T>(*make_source(setup(scenario), on), on, nullptr, frames);
}

//! With streams at several rates, and a change of level.
scenario wide_band(bool is_real = false)
{
    scenario scenario = floats_at(is_real ? 1.1e9 : 500e6);
    scenario.signals = {"gps_l1ca", "gps_l1c", "gps_l2c", "gal_e5", "glo_l1"};
    scenario.satellites = {"G02", "G13", "E03", "R04"};
    scenario.elevation_mask = -90;
    scenario.center_freq = is_real ? 1110e6 : 1386e6;
    scenario.real = is_real;
    scenario.levels = {{{{"G02"}, {}, 1e-3, 2e-3}, {}, {}, false}};
    return scenario;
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
        for (scenario scenario : {floats_at(2.6e6), wide_band(), wide_band(true)}) {
            const size_t width = scenario.real ? 1 : 2;
            const std::vector<float> whole = generate<float>(scenario, 1500000);
            const auto pieces = make_source(setup(scenario), gpu());
            for (int i = 0; i < 20; ++i) {
                const size_t count = 1 + random() % (i % 2 == 0 ? 40 : 100000);
                const size_t first = random() % (whole.size() / width - count);
                const std::vector<float> expected(&whole[first * width],
                                                  &whole[(first + count) * width]);
                CPPUNIT_ASSERT(expected ==
                               device::output_of<float>(*pieces, gpu(), nullptr, count, first));
                scenario.skip = double(first) / *scenario.sample_rate;
                CPPUNIT_ASSERT(i > 1 || expected == generate<float>(scenario, count));
            }
        }
    });
}

GPUWAVE_TEST(gnss_source, back_ends_and_instruction_sets_agree)
{
    std::vector<scenario> scenarios{floats_at(7e5),  floats_at(2.6e6), floats_at(25e6),
                                    floats_at(40e6), floats_at(150e6), wide_band(),
                                    wide_band(true)};
    scenarios[2].center_freq = gps_l1_hz + 7e6;
    scenarios[2].signals = {"gps_l1c", "gal_e1", "bds_b1c", "qzs_l1ca"};
    scenarios[3].signals = {"gal_e5"};
    // One stream at the full rate, and one at a quarter.
    scenarios[4].signals = {"gal_e5", "gps_l2c"};
    for (scenario scenario : scenarios) {
        for (const bool noise : {false, true}) {
            scenario.noise = noise;
            scenario.skip = 1234.5678;
            const samples expected = generate(scenario, 100000, nullptr);
            on_each_variant([&] {
                CPPUNIT_ASSERT_LESS(-70.0, difference_db(expected, generate(scenario, 100000)));
            });
        }
    }
}

GPUWAVE_TEST(gnss_source, several_devices_give_the_same_bytes)
{
    for (scenario scenario : {floats_at(2.6e6), wide_band()}) {
        scenario.format = "sc8";
        const auto member = gpu() ? gpu() : stand_in_gpu::make("member");
        source team(setup(scenario), {member, member, member});
        CPPUNIT_ASSERT(device::output_of(team, nullptr, nullptr, 1000003) ==
                       generate<uint8_t>(scenario, 1000003));
    }
}

GPUWAVE_TEST(gnss_source, satellites_add_up_to_the_sky)
{
    scenario scenario = floats_at(2.6e6);
    scenario.noise = false;
    const samples whole = generate(scenario, 20000);
    samples sum(whole.size());
    const setup all(scenario);
    for (const satellite& sat : view(all).satellites_at(0)) {
        scenario.satellites = {sat.name()};
        const samples one = generate(scenario, whole.size());
        std::transform(sum.begin(), sum.end(), one.begin(), sum.begin(), std::plus());
        CPPUNIT_ASSERT_DOUBLES_EQUAL(power_kept(known_signals()[0], 2.6e6, 0),
                                     power_of(one) / std::pow(all.bands[0].amplitude, 2), 0.01);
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
