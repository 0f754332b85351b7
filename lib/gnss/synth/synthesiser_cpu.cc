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

template <typename T>
using per_run = std::array<T, tile_runs>;

template <size_t Size>
struct alignas(64) complex_array {
    std::array<float, Size> real;
    std::array<float, Size == tile_samples ? 512 : 16>
        gap; //!< Addresses 4 KiB apart would stall each other's loads.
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

void draw_noise(const synthesis_tables& tables,
                uint64_t first_sample,
                const tile_span& span,
                complex_array<tile_samples>& sum)
{
    const uint64_t seed = tables.seed;
    for (size_t i = span.begin * run_samples; i < span.end * run_samples; ++i) {
        const noise_draw draw(seed, first_sample + i);
        sum.real[i] = draw.uniform;
        sum.imaginary[i] = draw.angle;
    }
    const auto spread = hn::Set(floats, -2 * tables.noise_rms * tables.noise_rms);
    for (size_t i = span.begin * run_samples; i < span.end * run_samples; i += float_lanes) {
        const auto radius =
            hn::Sqrt(hn::Abs(hn::Mul(spread, hn::Log(floats, hn::Load(floats, &sum.real[i])))));
        const auto angle = hn::Load(floats, &sum.imaginary[i]);
        hn::Store(hn::Mul(radius, hn::Cos(floats, angle)), floats, &sum.real[i]);
        hn::Store(hn::Mul(radius, hn::Sin(floats, angle)), floats, &sum.imaginary[i]);
    }
}

//! Where each run's window begins.
struct code_phases {
    code_phases(const channel channel, uint32_t first_run)
    {
        for (uint32_t run = 0; run < tile_runs; ++run) {
            const code_phase phase = channel.code_at(first_run + run);
            chips[run] = phase.chip;
            cells[run] = phase.cell;
            weights[run] = phase.weight;
        }
    }

    per_run<uint32_t> chips;
    per_run<uint32_t> cells;
    per_run<int32_t> weights;
};

//! Where in a table each group of each run is, in samples. Finding them all first, by vectors
//! of runs, lets the loads of rows overlap.
using row_offsets = std::array<per_run<uint32_t>, most_groups>;

void find_rows(const uint32_t* codes,
               const table_shape table,
               const track track,
               const code_phases& phases,
               row_offsets& HWY_RESTRICT offsets)
{
    per_run<uint32_t> chips;
    for (uint32_t group = 0; group < table.groups; ++group) {
        if (group % groups_per_word == 0) {
            for (size_t run = 0; run < tile_runs; ++run) {
                chips[run] = track.chips(codes, phases.chips[run] + group * group_chips);
            }
        }
        for (size_t run = 0; run < tile_runs; ++run) {
            offsets[group][run] =
                (table.row_of(group, chips[run]) + phases.cells[run]) * run_samples;
        }
    }
}

HWY_INLINE void look_up(const int16_t* rows,
                        const row_offsets& offsets,
                        uint32_t groups,
                        size_t run,
                        int32_t weight,
                        int16_t* wave)
{
    std::array<hn::Vec<decltype(shorts)>, run_samples / short_lanes> here;
    here.fill(hn::Zero(shorts));
    auto next = here;
#pragma GCC unroll 2
    for (uint32_t group = 0; group < groups; ++group) {
        const int16_t* const row = rows + offsets[group][run];
        for (size_t v = 0; v < here.size(); ++v) {
            here[v] = hn::Add(here[v], hn::Load(shorts, row + v * short_lanes));
            next[v] = hn::Add(next[v], hn::Load(shorts, row + run_samples + v * short_lanes));
        }
    }
    for (size_t v = 0; v < here.size(); ++v) {
        const auto step =
            hn::MulFixedPoint15(hn::Sub(next[v], here[v]), hn::Set(shorts, int16_t(weight)));
        hn::Store(hn::Add(here[v], step), shorts, wave + v * short_lanes);
    }
}

//! Adds a run's wave on its carrier, which is the run's own phasor times each sample's step.
HWY_INLINE void add_run(const int16_t* wave,
                        float first_real,
                        float first_imaginary,
                        const complex_array<run_samples>& steps,
                        size_t first,
                        complex_array<tile_samples>& sum)
{
    constexpr hn::Rebind<int16_t, decltype(floats)> narrow;
    constexpr hn::Rebind<int32_t, decltype(floats)> wide;
    const auto run_real = hn::Set(floats, first_real);
    const auto run_imaginary = hn::Set(floats, first_imaginary);
    for (size_t lane = 0; lane < run_samples; lane += float_lanes) {
        const auto step_real = hn::Load(floats, &steps.real[lane]);
        const auto step_imaginary = hn::Load(floats, &steps.imaginary[lane]);
        const auto real =
            hn::NegMulAdd(run_imaginary, step_imaginary, hn::Mul(run_real, step_real));
        const auto imaginary =
            hn::MulAdd(run_imaginary, step_real, hn::Mul(run_real, step_imaginary));
        const auto value =
            hn::ConvertTo(floats, hn::PromoteTo(wide, hn::Load(narrow, wave + lane)));
        const size_t at = first + lane;
        hn::Store(hn::MulAdd(value, real, hn::Load(floats, &sum.real[at])), floats,
                  &sum.real[at]);
        hn::Store(hn::MulAdd(value, imaginary, hn::Load(floats, &sum.imaginary[at])), floats,
                  &sum.imaginary[at]);
    }
}

void add_channel(const synthesis_tables& tables,
                 const plan& plan,
                 const channel channel,
                 const tile_span span,
                 complex_array<tile_samples>& sum)
{
    const auto runs = phasors<tile_runs>(
        [&](uint32_t run) HWY_ATTR { return channel.carrier_at(span.first_run + run); });
    const auto unit_steps = phasors<run_samples>(
        [&](uint32_t sample) HWY_ATTR { return sample * channel.carrier_step; });
    const code_phases phases(channel, span.first_run);

    for (uint32_t i = 0; i < uint32_t(channel.real_tracks + channel.imaginary_tracks); ++i) {
        const track track = plan.tracks[channel.first_track + i];
        // The track's scale, and its quarter turn if it is imaginary, go into the steps.
        const float real = i < channel.real_tracks ? track.scale : 0;
        const float imaginary = track.scale - real;
        complex_array<run_samples> steps;
        for (size_t k = 0; k < run_samples; ++k) {
            steps.real[k] = unit_steps.real[k] * real - unit_steps.imaginary[k] * imaginary;
            steps.imaginary[k] =
                unit_steps.real[k] * imaginary + unit_steps.imaginary[k] * real;
        }
        row_offsets offsets;
        find_rows(tables.codes.data(), channel.table, track, phases, offsets);
        const int16_t* const rows = tables.rows[track.first_row].samples;
        for (size_t run = span.begin; run < span.end; ++run) {
            alignas(64) std::array<int16_t, run_samples> wave;
            look_up(rows, offsets, channel.table.groups, run, phases.weights[run], wave.data());
            add_run(wave.data(), runs.real[run], runs.imaginary[run], steps, run * run_samples,
                    sum);
        }
    }
}

void render_samples(const synthesis_tables& tables,
                    const plan& plan,
                    uint64_t first_sample,
                    size_t samples,
                    float* HWY_RESTRICT out)
{
    const uint64_t end_sample = first_sample + samples;
    for (uint64_t tile = first_sample - first_sample % tile_samples; tile < end_sample;
         tile += tile_samples) {
        const size_t begin = std::max(tile, first_sample) - tile;
        const size_t end = std::min(tile + tile_samples, end_sample) - tile;
        const tile_span span{begin / run_samples, divide_up(end, run_samples),
                             uint32_t(tile % tables.segment_samples / run_samples)};
        complex_array<tile_samples> sum;
        if (tables.noise_rms > 0) {
            draw_noise(tables, tile, span, sum);
        } else {
            sum = {};
        }
        const size_t segment = tile / tables.segment_samples - plan.first_segment;
        for (uint32_t i = plan.first_channels[segment]; i < plan.first_channels[segment + 1];
             ++i) {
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

std::unique_ptr<synthesiser> make_cpu_synthesiser(const synthesis_tables& tables)
{
    return std::make_unique<cpu_synthesiser>(tables);
}

} // namespace gr::gpuwave::gnss
#endif
