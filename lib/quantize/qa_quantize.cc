// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"
#include "quantize/engines.h"
#include "testing/harness.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;
using quantize::format;

namespace {

using floats = std::vector<float>;

struct format_case {
    std::string name;
    int bits;
};

std::vector<format_case> all_formats()
{
    return {{"sc16", 16}, {"sc16", 12}, {"sc16", 2}, {"sc16", 1}, {"sc8", 8},     {"sc8", 4},
            {"sc8", 2},   {"sc8", 1},   {"sc4", 4},  {"sc2", 2},  {"sc2_msb", 2}, {"sc1", 1}};
}

floats gaussian(size_t count, double rms, unsigned seed = 1)
{
    std::mt19937 random(seed);
    std::normal_distribution<double> distribution(0, rms);
    floats values(count);
    std::generate(values.begin(), values.end(), [&] { return distribution(random); });
    return values;
}

struct level {
    int value;
    bool clipped;
};

//! The documented rule, written plainly.
level reference_level(float x, float gain, int bits)
{
    if (bits == 1) {
        return {x * gain < 0 ? -1 : 1, false};
    }
    if (bits == 2) {
        const float y = std::isnan(x) ? 0 : x * gain;
        return {y < -0.5F ? -3 : y < 0 ? -1 : y < 0.5F ? 1 : 3, y < -1 || y >= 1};
    }
    const int highest = (1 << (bits - 1)) - 1;
    const double rounded = std::isnan(x) ? 0 : std::nearbyint(x * (gain * float(highest)));
    return {int(std::clamp<double>(rounded, -highest - 1, highest)),
            rounded > highest || rounded < -highest - 1};
}

void append_level(const std::string& name, size_t index, int level, bytes& out)
{
    const int per_byte = name == "sc4"                        ? 2
                         : name == "sc1"                      ? 8
                         : name == "sc2" || name == "sc2_msb" ? 4
                                                              : 1;
    const int place = int(index % per_byte);
    if (place == 0) {
        out.push_back(0);
    }
    const int pair = (level - 1) / 2 & 3;
    out.back() |= name == "sc1"       ? (level > 0 ? 0x80 >> place : 0)
                  : name == "sc2"     ? pair << (2 * place)
                  : name == "sc2_msb" ? pair << (6 - 2 * place)
                  : name == "sc4"     ? (level & 15) << (4 * place)
                                      : level & 255;
    if (name == "sc16") {
        out.push_back(level >> 8);
    }
}

//! In calls of random length, unless `seed` is 0.
bytes run_in_pieces(device::engine& engine,
                    const std::shared_ptr<device::gpu>& on,
                    const void* in,
                    size_t in_bytes,
                    unsigned seed)
{
    std::mt19937 random(seed);
    const size_t frames = in_bytes / engine.shape().in.bytes();
    bytes out(frames * engine.shape().out.bytes(), 0xaa);
    const device::job whole{static_cast<const uint8_t*>(in), out.data(), 0, frames};
    for (size_t done = 0; done < frames;) {
        const device::job piece = engine.slice(
            whole, done,
            seed == 0 ? frames : 1 + random() % (random() % 2 == 0 ? 9 : frames / 3));
        device::host_runner(on).run(engine, piece);
        done += piece.frames;
    }
    return out;
}

bytes quantized(const quantize::settings& settings,
                const floats& in,
                unsigned seed = 0,
                const std::shared_ptr<device::gpu>& on = gpu())
{
    return run_in_pieces(*quantize::make_quantizer(settings, on), on, in.data(), 4 * in.size(),
                         seed);
}

floats restored(const format& format, double gain, const bytes& in, unsigned seed = 0)
{
    const bytes out = run_in_pieces(*quantize::make_dequantizer(format, gain, gpu()), gpu(),
                                    in.data(), in.size(), seed);
    return {reinterpret_cast<const float*>(out.data()),
            reinterpret_cast<const float*>(out.data() + out.size())};
}

double dot(const floats& a, const floats& b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                              std::multiplies<double>());
}

floats awkward_values(int bits)
{
    floats values = gaussian(24000, 0.6);
    const floats special{NAN, INFINITY, -INFINITY, 0,     -0.0F,   1,
                         -1,  0.5F,     -0.5F,     1e30F, -1e-40F, 1e-40F};
    std::copy(special.begin(), special.end(), values.begin());
    const double highest = std::max((1 << (bits - 1)) - 1, 1);
    for (int i = 0; i < 20; ++i) { // Ties, around zero and at both ends.
        values[100 + i] = float((i - 9.5) / highest);
        values[200 + i] = float((highest + 2.5 - i) / highest);
        values[300 + i] = -values[200 + i];
    }
    return values;
}

void check_against_reference(const format_case& c, const char* type, float gain)
{
    const format format(c.name, c.bits, type);
    const floats in = awkward_values(c.bits);
    bytes expected;
    floats expected_back;
    std::vector<bool> clipped(in.size() / format.values_per_sample);
    for (size_t i = 0; i < in.size(); ++i) {
        const level level = reference_level(in[i], gain, c.bits);
        append_level(c.name, i, level.value, expected);
        clipped[i / format.values_per_sample] =
            clipped[i / format.values_per_sample] || level.clipped;
        expected_back.push_back(
            float(level.value) /
            (gain * float(c.bits <= 2 ? c.bits * c.bits : (1 << (c.bits - 1)) - 1)));
    }
    const std::string label =
        fmt::format("{} at {} bits, {}, gain {}", c.name, c.bits, type, gain);
    const auto engine = quantize::make_quantizer({format, gain}, gpu());
    CPPUNIT_ASSERT_MESSAGE(
        label, expected == run_in_pieces(*engine, gpu(), in.data(), 4 * in.size(), c.bits));
    CPPUNIT_ASSERT_EQUAL_MESSAGE(
        label, uint64_t(std::count(clipped.begin(), clipped.end(), true)), engine->clipped());
    CPPUNIT_ASSERT_MESSAGE(label, expected_back == restored(format, gain, expected, c.bits));
}

} // namespace

GPUWAVE_TEST(quantize, every_format_follows_the_documented_rule)
{
    on_each_variant([] {
        for (const format_case& c : all_formats()) {
            check_against_reference(c, "complex", 1);
            check_against_reference(c, "float", 0.73F);
        }
    });
}

GPUWAVE_TEST(quantize, agc_and_dither_ignore_back_end_and_batching)
{
    floats in = gaussian(size_t{8192} * 80, 3e-7);
    std::transform(in.begin() + 50000, in.begin() + 90000, in.begin() + 50000,
                   [](float x) { return 1e3F * x; });
    in[7] = NAN;
    in[70000] = INFINITY;
    for (const format_case& c : all_formats()) {
        for (const bool agc : {false, true}) {
            const quantize::settings settings{
                {c.name, c.bits, c.bits % 4 == 0 ? "complex" : "float"},
                agc ? 0.9 : 1e6,
                agc,
                !agc || c.bits > 4,
                5};
            const bytes expected = quantized(settings, in, 0, nullptr);
            on_each_variant([&] {
                CPPUNIT_ASSERT_MESSAGE(c.name, expected == quantized(settings, in, 3));
            });
        }
    }
}

GPUWAVE_TEST(quantize, gaussian_noise_shows_the_textbook_loss)
{
    const floats in = gaussian(size_t{1} << 21, 123);
    for (const auto& [name, bits, loss_db] :
         {std::tuple("sc1", 1, 1.96), {"sc2", 2, 0.55}, {"sc4", 4, 0.05}}) {
        const format format(name, bits);
        const floats out = restored(format, 1, quantized({format, 1, true}, in));
        CPPUNIT_ASSERT_DOUBLES_EQUAL(
            loss_db, -10 * std::log10(std::pow(dot(in, out), 2) / dot(in, in) / dot(out, out)),
            0.015);
    }
}

GPUWAVE_TEST(quantize, the_agc_finds_the_best_level_at_any_input_level)
{
    for (const double rms : {1e-20, 1.0, 1e20}) {
        const floats in = gaussian(size_t{1} << 20, rms);
        for (const int bits : {2, 4, 8}) {
            const format format("sc8", bits);
            const auto agc = quantize::make_quantizer({format, 1, true}, gpu());
            run_in_pieces(*agc, gpu(), in.data(), 4 * in.size(), 0);
            const auto error_at = [&](double gain) {
                floats error = restored(format, gain, quantized({format, gain}, in));
                std::transform(error.begin(), error.end(), in.begin(), error.begin(),
                               std::minus());
                return dot(error, error);
            };
            const double gain = agc->applied_gain();
            CPPUNIT_ASSERT_LESS(std::min(error_at(0.9 * gain), error_at(1.1 * gain)),
                                error_at(gain));
        }
    }
}

GPUWAVE_TEST(quantize, the_agc_does_not_clip_the_onset_of_a_burst)
{
    floats in = gaussian(size_t{8192} * 100, 1);
    std::fill_n(in.begin(), 8192 * 90, 0.0F);
    const auto agc = quantize::make_quantizer({{"sc16", 16}, 1, true}, gpu());
    run_in_pieces(*agc, gpu(), in.data(), 4 * in.size(), 0);
    CPPUNIT_ASSERT_EQUAL(uint64_t{0}, agc->clipped());
}

GPUWAVE_TEST(quantize, dither_makes_the_error_independent_of_the_input)
{
    const format format("sc8", 8);
    for (const double steps : {0.0, 0.3, 0.5}) {
        const floats in(400000, float(steps / 127));
        floats error = restored(format, 1.0 / 127, quantized({format, 1, false, true, 1}, in));
        std::transform(error.begin(), error.end(), error.begin(),
                       [&](float x) { return x - steps; });
        CPPUNIT_ASSERT_DOUBLES_EQUAL(0, dot(error, floats(in.size(), 1)) / double(in.size()),
                                     0.004);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(0.25, dot(error, error) / double(in.size()), 0.004);
        CPPUNIT_ASSERT(quantized({format, 1, false, true, 1}, in) !=
                       quantized({format, 1, false, true, 2}, in));
    }
}

GPUWAVE_TEST(quantize, bad_settings_say_what_is_allowed)
{
    assert_contains(error_of([] { format("sc12", {}); }), "sc16, sc8");
    assert_contains(error_of([] { format("sc8", 12); }), "4 to 8");
    assert_contains(error_of([] { format("sc16", 3); }), "bits is 3");
    assert_contains(error_of([] { format("sc2", 1); }), "only 2");
    assert_contains(error_of([] { format("sc8", {}, "short"); }), "complex or float");
    assert_contains(error_of([] {
                        quantize::make_quantizer({{"sc8", {}}, NAN}, gpu());
                    }),
                    "gain");
    assert_contains(error_of([] {
                        quantize::make_dequantizer({"sc8", {}}, 0, gpu());
                    }),
                    "gain");
}
