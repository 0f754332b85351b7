// SPDX-License-Identifier: GPL-3.0-or-later
// A tile at a time, and in it a channel at a time, so that the sums stay in the first cache.
#include "gnss/synth/synthesiser.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gnss/synth/synthesiser_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::gnss::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> floats;
constexpr size_t float_lanes = hn::MaxLanes(floats);
constexpr hn::CappedTag<int16_t, run_samples> shorts;
constexpr size_t short_lanes = hn::MaxLanes(shorts);
constexpr size_t tile_runs = tile_samples / run_samples;

template <size_t Size>
struct alignas(64) complex_array {
    std::array<float, Size> real;
    std::array<float, Size> imaginary;
};

//! The runs of a tile that are wanted, and the tile's place in its segment.
struct tile_span {
    size_t begin;
    size_t end;
    uint32_t first_run;
};

template <size_t Size, typename PhaseOf>
HWY_INLINE complex_array<Size> phasors(const PhaseOf& phase_of)
{
    complex_array<Size> result;
    for (uint32_t i = 0; i < Size; ++i) {
        result.real[i] = radians_of(phase_of(i));
    }
    for (size_t i = 0; i < Size; i += float_lanes) {
        const auto angle = hn::Load(floats, &result.real[i]);
        hn::Store(hn::Sin(floats, angle), floats, &result.imaginary[i]);
        hn::Store(hn::Cos(floats, angle), floats, &result.real[i]);
    }
    return result;
}

void draw_noise(const synthesis_tables& tables, uint64_t first_sample, const tile_span& span, complex_array<tile_samples>& sum)
{
    const uint64_t seed = tables.seed;
    for (size_t pair = span.begin * run_samples / 2; pair < span.end * run_samples / 2; ++pair) {
        noise_draws(seed, first_sample / 2 + pair, &sum.real[2 * pair], &sum.imaginary[2 * pair]);
    }
    const auto spread = hn::Set(floats, -2 * tables.noise_rms * tables.noise_rms);
    for (size_t i = span.begin * run_samples; i < span.end * run_samples; i += float_lanes) {
        const auto radius = hn::Sqrt(hn::Abs(hn::Mul(spread, hn::Log(floats, hn::Load(floats, &sum.real[i])))));
        const auto angle = hn::Load(floats, &sum.imaginary[i]);
        hn::Store(hn::Mul(radius, hn::Cos(floats, angle)), floats, &sum.real[i]);
        hn::Store(hn::Mul(radius, hn::Sin(floats, angle)), floats, &sum.imaginary[i]);
    }
}

void look_up(const synthesis_tables& tables, const channel channel, const track track, const tile_span span, int16_t* HWY_RESTRICT wave)
{
    const uint32_t* const codes = tables.codes.data();
    const table_row* const rows = tables.rows.data();
    for (size_t run = span.begin; run < span.end; ++run) {
        const code_phase phase = channel.code_at(span.first_run + run);
        std::array<hn::Vec<decltype(shorts)>, run_samples / short_lanes> here;
        here.fill(hn::Zero(shorts));
        auto next = here;
        row_cursor cursor(channel.table, track, phase, codes);
        while (const uint32_t groups = cursor.load_word()) {
            for (uint32_t group = 0; group < groups; ++group) {
                const table_row* const row = rows + cursor.next();
                for (size_t v = 0; v < here.size(); ++v) {
                    here[v] = hn::Add(here[v], hn::Load(shorts, row[0].samples + v * short_lanes));
                    next[v] = hn::Add(next[v], hn::Load(shorts, row[1].samples + v * short_lanes));
                }
            }
        }
        const auto weight = hn::Set(shorts, int16_t(phase.weight));
        for (size_t v = 0; v < here.size(); ++v) {
            hn::Store(hn::Add(here[v], hn::MulFixedPoint15(hn::Sub(next[v], here[v]), weight)), shorts, wave + run * run_samples + v * short_lanes);
        }
    }
}

void add_channel(const synthesis_tables& tables, const plan& plan, const channel& channel, const tile_span span, complex_array<tile_samples>& sum)
{
    const auto runs = phasors<tile_runs>([&](uint32_t run) HWY_ATTR { return channel.carrier_at(span.first_run + run); });
    const auto steps = phasors<run_samples>([&](uint32_t sample) HWY_ATTR { return sample * channel.carrier_step; });
    constexpr hn::Rebind<int16_t, decltype(floats)> narrow;
    constexpr hn::Rebind<int32_t, decltype(floats)> wide;

    for (uint32_t i = 0; i < uint32_t(channel.real_tracks + channel.imaginary_tracks); ++i) {
        const track& track = plan.tracks[channel.first_track + i];
        alignas(64) std::array<int16_t, tile_samples> wave;
        look_up(tables, channel, track, span, wave.data());

        // The track's scale, and its quarter turn if it is imaginary, go into the steps.
        const bool is_real = i < channel.real_tracks;
        for (size_t lane = 0; lane < run_samples; lane += float_lanes) {
            const auto cosine = hn::Mul(hn::Load(floats, &steps.real[lane]), hn::Set(floats, track.scale));
            const auto sine = hn::Mul(hn::Load(floats, &steps.imaginary[lane]), hn::Set(floats, track.scale));
            const auto step_real = is_real ? cosine : hn::Neg(sine);
            const auto step_imaginary = is_real ? sine : cosine;
            for (size_t run = span.begin; run < span.end; ++run) {
                const size_t at = run * run_samples + lane;
                const auto run_real = hn::Set(floats, runs.real[run]);
                const auto run_imaginary = hn::Set(floats, runs.imaginary[run]);
                const auto value = hn::ConvertTo(floats, hn::PromoteTo(wide, hn::Load(narrow, &wave[at])));
                const auto real = hn::NegMulAdd(run_imaginary, step_imaginary, hn::Mul(run_real, step_real));
                const auto imaginary = hn::MulAdd(run_imaginary, step_real, hn::Mul(run_real, step_imaginary));
                hn::Store(hn::MulAdd(value, real, hn::Load(floats, &sum.real[at])), floats, &sum.real[at]);
                hn::Store(hn::MulAdd(value, imaginary, hn::Load(floats, &sum.imaginary[at])), floats, &sum.imaginary[at]);
            }
        }
    }
}

void render_samples(const synthesis_tables& tables, const plan& plan, uint64_t first_sample, size_t samples, float* HWY_RESTRICT out)
{
    const uint64_t end_sample = first_sample + samples;
    for (uint64_t tile = first_sample - first_sample % tile_samples; tile < end_sample; tile += tile_samples) {
        const size_t begin = std::max(tile, first_sample) - tile;
        const size_t end = std::min(tile + tile_samples, end_sample) - tile;
        const tile_span span{begin / run_samples, divide_up(end, run_samples), uint32_t(tile % tables.segment_samples / run_samples)};
        complex_array<tile_samples> sum;
        if (tables.noise_rms > 0) {
            draw_noise(tables, tile, span, sum);
        } else {
            sum = {};
        }
        const size_t segment = tile / tables.segment_samples - plan.first_segment;
        for (uint32_t i = plan.first_channels[segment]; i < plan.first_channels[segment + 1]; ++i) {
            add_channel(tables, plan, plan.channels[i], span, sum);
        }
        for (size_t i = begin; i < end; ++i) {
            *out++ = sum.real[i];
            *out++ = sum.imaginary[i];
        }
    }
}

} // namespace gr::gpuwave::gnss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::gnss {
namespace {

HWY_EXPORT(render_samples);

class cpu_synthesiser : public synthesiser
{
public:
    explicit cpu_synthesiser(const synthesis_tables& tables) : d_tables(tables) {}

    void render(const plan& plan, uint64_t first_sample, size_t samples, float* out) override
    {
        HWY_DYNAMIC_DISPATCH(render_samples)(d_tables, plan, first_sample, samples, out);
    }

    size_t part_samples() const override { return d_scratch.size() / 2; }
    float* scratch() override { return d_scratch.data(); }

private:
    const synthesis_tables& d_tables;
    std::vector<float> d_scratch = std::vector<float>(size_t{2} * 8 * tile_samples);
};

} // namespace

std::unique_ptr<synthesiser> make_cpu_synthesiser(const synthesis_tables& tables) { return std::make_unique<cpu_synthesiser>(tables); }

} // namespace gr::gpuwave::gnss
#endif
