// SPDX-License-Identifier: GPL-3.0-or-later
// Plain loops over the shared arithmetic, which Highway has compiled for each instruction set.
#include "quantize/arithmetic.h"
#include "quantize/engines.h"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "quantize/engines_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::quantize::HWY_NAMESPACE {

constexpr size_t chunk_values = 1024;

//! `steps_of(i)` gives value i in steps. Returns the samples clipped.
template <typename Coding, typename Steps>
uint32_t store_chunk(const Steps& steps_of,
                     size_t count,
                     const limits range,
                     bool complex,
                     uint8_t* HWY_RESTRICT out)
{
    using field = std::conditional_t<Coding::field_bits == 16, uint16_t, uint8_t>;
    constexpr bool packs = Coding::fields_per_byte > 1;
    std::array<field, chunk_values> loose;
    field* HWY_RESTRICT const fields = packs ? loose.data() : reinterpret_cast<field*>(out);

    uint32_t clipped = 0;
    for (size_t i = 0; i < count; ++i) {
        const float steps = steps_of(i);
        fields[i] = field(Coding::field(steps, range));
        clipped += range.clips(steps);
    }
    if (complex && clipped > 1) {
        for (size_t i = 0; i < count; i += 2) {
            clipped -= range.clips(steps_of(i)) & range.clips(steps_of(i + 1));
        }
    }
    if constexpr (packs) {
        for (size_t byte = 0; byte < count / Coding::fields_per_byte; ++byte) {
            uint8_t packed = 0;
            for (unsigned k = 0; k < Coding::fields_per_byte; ++k) {
                packed |= fields[byte * Coding::fields_per_byte + k] << Coding::position(k);
            }
            out[byte] = packed;
        }
    }
    return clipped;
}

uint64_t quantize_values(const settings& settings,
                         float gain,
                         uint64_t first_value,
                         const float* in,
                         size_t count,
                         uint8_t* out)
{
    const limits range(settings.format);
    const float scale = gain * range.steps_per_unit;
    const uint64_t seed = settings.seed;
    const bool complex = settings.format.values_per_sample == 2;
    return with_coding(settings.format, [&](auto coding) HWY_ATTR {
        using Coding = decltype(coding);
        uint64_t clipped = 0;
        for (size_t done = 0; done < count; done += chunk_values) {
            const size_t size = std::min(chunk_values, count - done);
            const float* const values = in + done;
            uint8_t* const stored = out + done * Coding::field_bits / 8;
            if (!settings.dither) {
                clipped +=
                    store_chunk<Coding>([=](size_t i) HWY_ATTR { return values[i] * scale; },
                                        size, range, complex, stored);
                continue;
            }
            std::array<float, chunk_values + 2> pairs;
            const uint64_t first = first_value + done;
            for (size_t pair = 0; pair <= size / 2; ++pair) {
                dither_of(seed, first / 2 + pair, &pairs[2 * pair]);
            }
            const float* const dither = &pairs[first % 2];
            clipped += store_chunk<Coding>(
                [=](size_t i) HWY_ATTR { return values[i] * scale + dither[i]; }, size, range,
                complex, stored);
        }
        return clipped;
    });
}

double window_energy(const float* values, size_t count)
{
    uint32_t exponent = 0;
    for (size_t i = 0; i < count; ++i) {
        exponent = std::max(exponent, agc::exponent_of(values[i]));
    }
    const float normaliser = agc::normaliser(exponent);
    uint64_t squares = 0;
    for (size_t i = 0; i < count; ++i) {
        squares += agc::square_of(values[i], normaliser);
    }
    return agc::energy_of(squares, normaliser);
}

template <typename Coding>
void restore(const uint8_t* HWY_RESTRICT in,
             size_t count,
             float divisor,
             float* HWY_RESTRICT out)
{
    for (size_t i = 0; i < count / Coding::fields_per_byte; ++i) {
        for (unsigned k = 0; k < Coding::fields_per_byte; ++k) {
            const int level = Coding::fields_per_byte > 1
                                  ? Coding::level(in[i] >> Coding::position(k))
                                  : Coding::level_at(in, i);
            out[i * Coding::fields_per_byte + k] = float(level) / divisor;
        }
    }
}

void dequantize_values(
    const format& format, float divisor, const uint8_t* in, size_t count, float* out)
{
    with_coding(format, [&](auto coding)
                            HWY_ATTR { restore<decltype(coding)>(in, count, divisor, out); });
}

} // namespace gr::gpuwave::quantize::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::quantize {
namespace {

HWY_EXPORT(quantize_values);
HWY_EXPORT(window_energy);
HWY_EXPORT(dequantize_values);

class cpu_quantizer : public quantizer
{
public:
    using quantizer::quantizer;

    void run(const device::job& job) override
    {
        const size_t values = values_per_frame();
        const auto* in = reinterpret_cast<const float*>(job.in);
        const float asked_gain = gain();
        if (!fixed().agc) {
            store(asked_gain, job.first_frame * values, in, job.frames * values, job.out);
            return;
        }
        const size_t own_values = values - job.padding_items * fixed().format.values_per_sample;
        const double rms = asked_gain * fixed().format.best_gaussian_rms();
        for (size_t i = 0; i < job.frames; ++i, in += values) {
            const uint64_t window = job.first_frame + i;
            d_energies[window % agc::kept_windows] =
                HWY_DYNAMIC_DISPATCH(window_energy)(in, values);
            d_agc_gain = agc::gain_of(d_energies.data(), window, values, own_values, rms);
            store(d_agc_gain, window * values, in, values, job.out + i * shape().out.bytes());
        }
    }

    void restart() override { d_clipped = 0; }
    float applied_gain() const override { return fixed().agc ? d_agc_gain.load() : gain(); }
    uint64_t clipped() const override { return d_clipped; }

private:
    void store(float gain, uint64_t first_value, const float* in, size_t count, uint8_t* out)
    {
        d_clipped +=
            HWY_DYNAMIC_DISPATCH(quantize_values)(fixed(), gain, first_value, in, count, out);
    }

    std::vector<double> d_energies = std::vector<double>(fixed().agc ? agc::kept_windows : 0);
    std::atomic<float> d_agc_gain{0};
    std::atomic<uint64_t> d_clipped{0};
};

class cpu_dequantizer : public dequantizer
{
public:
    using dequantizer::dequantizer;

    void run(const device::job& job) override
    {
        const auto restore = HWY_DYNAMIC_DISPATCH(dequantize_values);
        restore(fixed_format(), divisor(), job.in, values_in(job),
                reinterpret_cast<float*>(job.out));
    }
};

} // namespace

std::unique_ptr<quantizer> make_cpu_quantizer(const settings& settings)
{
    return std::make_unique<cpu_quantizer>(settings);
}

std::unique_ptr<dequantizer> make_cpu_dequantizer(const format& format, double gain)
{
    return std::make_unique<cpu_dequantizer>(format, gain);
}

} // namespace gr::gpuwave::quantize
#endif
