// SPDX-License-Identifier: GPL-3.0-or-later
// A tile at a time, and in it a channel at a time, so that the sums stay in the first cache.
#include "gnss/synth/synthesiser.h"

#include <algorithm>
#include <array>
#include <cstring>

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

void draw_noise(const noise_setup noise,
                uint64_t first_sample,
                const tile_span span,
                complex_array<tile_samples>& sum)
{
    if (noise.rms == 0) {
        sum = {};
        return;
    }
    const size_t begin = span.begin * run_samples;
    draw_gaussian(noise, first_sample + begin, span.end * run_samples - begin, &sum.real[begin],
                  &sum.imaginary[begin]);
}

//! Where each run's window begins.
struct code_phases {
    code_phases(const channel channel, uint32_t first_run)
    {
        for (uint32_t run = 0; run < tile_runs; ++run) {
            const code_phase phase = channel.code_at(first_run + run);
            chips[run] = phase.chip;
            cells[run] = phase.cell >> weight_bits;
            weights[run] = int32_t(phase.cell % (1 << weight_bits));
        }
    }

    per_run<uint32_t> chips;
    per_run<uint32_t> cells;
    per_run<int32_t> weights;
};

//! Where in a table each group of each run is, in samples. Finding them all first, by vectors
//! of runs, lets the loads of rows overlap.
struct row_offsets {
    std::array<per_run<uint32_t>, most_lookups> lookups;
    uint32_t count = 0;
};

void find_rows(const uint32_t* codes,
               const table_shape table,
               const track track,
               const code_phases& phases,
               std::array<row_offsets, 2>& HWY_RESTRICT parts)
{
    per_run<uint32_t> bits;
    for (uint32_t group = 0; group < table.groups; ++group) {
        if (const uint32_t word = group / table.word_groups;
            group == word * table.word_groups) {
            for (size_t run = 0; run < tile_runs; ++run) {
                bits[run] = track.bits(codes, table, phases.chips[run], word);
            }
        }
        const uint32_t shift = group % table.word_groups * table.group_bits;
        for (size_t part = 0; part < 2; ++part) {
            const uint32_t first_row = part == 0 ? track.real_rows : track.imaginary_rows;
            if (first_row == no_table) {
                continue;
            }
            per_run<uint32_t>& offsets = parts[part].lookups[parts[part].count++];
            for (size_t run = 0; run < tile_runs; ++run) {
                offsets[run] =
                    (first_row + table.row_of(group, bits[run] >> shift) + phases.cells[run]) *
                    run_samples;
            }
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
        const int16_t* const row = rows + offsets.lookups[group][run];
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

    std::array<row_offsets, 2> parts;
    for (uint32_t i = 0; i < channel.tracks; ++i) {
        find_rows(tables.codes.data(), channel.table, plan.tracks[channel.first_track + i],
                  phases, parts);
    }
    for (size_t part = 0; part < 2; ++part) {
        const uint32_t lookups = parts[part].count;
        if (lookups == 0) {
            continue;
        }
        // The part's scale, and its quarter turn if it is imaginary, go into the steps.
        const float real = part == 0 ? channel.real_scale : 0;
        const float imaginary = part == 0 ? 0 : channel.imaginary_scale;
        complex_array<run_samples> steps;
        for (size_t k = 0; k < run_samples; ++k) {
            steps.real[k] = unit_steps.real[k] * real - unit_steps.imaginary[k] * imaginary;
            steps.imaginary[k] =
                unit_steps.real[k] * imaginary + unit_steps.imaginary[k] * real;
        }
        const int16_t* const rows = tables.rows[0].samples;
        for (size_t run = span.begin; run < span.end; ++run) {
            alignas(64) std::array<int16_t, run_samples> wave;
            look_up(rows, parts[part], lookups, run, phases.weights[run], wave.data());
            add_run(wave.data(), runs.real[run], runs.imaginary[run], steps, run * run_samples,
                    sum);
        }
    }
}

//! Writes the samples from `begin` to `end` of a tile.
HWY_INLINE void store_tile(const complex_array<tile_samples>& sum,
                           size_t begin,
                           size_t end,
                           float* HWY_RESTRICT out)
{
    for (size_t i = begin; i < end; ++i) {
        *out++ = sum.real[i];
        *out++ = sum.imaginary[i];
    }
}

void render_stretch(const synthesis_tables& tables,
                    const plan& plan,
                    const stretch& own,
                    float* out)
{
    for (uint32_t index = 0; index < own.tiles(); ++index) {
        const int64_t tile = own.tile_at(index);
        const size_t begin = std::max(tile, own.first_sample) - tile;
        const size_t end =
            std::min<int64_t>(tile_samples, own.first_sample + own.samples - tile);
        const tile_span span{begin / run_samples, divide_up(end, run_samples),
                             own.run_of(tile)};
        complex_array<tile_samples> sum;
        draw_noise(plan.noise, tile, span, sum);
        const uint32_t* const bounds = &plan.bounds[own.bound_of(tile)];
        for (uint32_t i = bounds[0]; i < bounds[1]; ++i) {
            add_channel(tables, plan, plan.channels[i], span, sum);
        }
        store_tile(sum, begin, end,
                   out + 2 * (own.out_offset + tile + begin - own.first_sample));
    }
}

//! Eight positions at a time, so that every output is worked out by the same instructions.
template <int Taps>
void raise_rate(const float* HWY_RESTRICT in,
                size_t positions,
                size_t factor,
                const float* taps,
                float* HWY_RESTRICT out)
{
    constexpr size_t block = 16;
    for (size_t first = 0; first < 2 * positions; first += block) {
        for (size_t phase = 0; phase < factor; ++phase) {
            alignas(64) std::array<float, block> sums;
            for (size_t lane = 0; lane < block; lane += float_lanes) {
                std::array sum{hn::Zero(floats), hn::Zero(floats), hn::Zero(floats),
                               hn::Zero(floats)};
#pragma GCC unroll 40
                for (size_t k = 0; k < Taps; ++k) {
                    sum[k % 4] =
                        hn::MulAdd(hn::Set(floats, taps[k * factor + phase]),
                                   hn::LoadU(floats, in + first + lane + 2 * k), sum[k % 4]);
                }
                hn::Store(hn::Add(hn::Add(sum[0], sum[1]), hn::Add(sum[2], sum[3])), floats,
                          &sums[lane]);
            }
            for (size_t i = 0; i < block; i += 2) {
                std::memcpy(out + (first + i) * factor + 2 * phase, &sums[i],
                            2 * sizeof(float));
            }
        }
    }
}

void add_stream(const mixing& job,
                const mixed_stream& stream,
                const float* scratch,
                size_t done,
                size_t runs,
                complex_array<tile_samples>& sum)
{
    std::array<float, size_t{2} * tile_samples> raised;
    const float* samples = scratch + 2 * (stream.read_offset +
                                          done / (stream.has_gentle_stage ? gentle_factor : 1));
    if (stream.has_gentle_stage) {
        raise_rate<gentle_taps>(samples, runs * run_samples / gentle_factor, gentle_factor,
                                job.gentle_weights, raised.data());
        samples = raised.data();
    }
    const uint64_t first = job.first_run_sample() + done;
    const auto starts = phasors<tile_runs>([&](uint32_t run) HWY_ATTR {
        return uint32_t((first + uint64_t{run} * run_samples) * stream.phase_step >> 32);
    });
    const auto steps = phasors<run_samples>(
        [&](uint32_t sample) HWY_ATTR { return uint32_t(sample * stream.phase_step >> 32); });
    for (size_t run = 0; run < runs; ++run, samples += size_t{2} * run_samples) {
        for (size_t i = 0; i < run_samples; ++i) {
            const float real =
                starts.real[run] * steps.real[i] - starts.imaginary[run] * steps.imaginary[i];
            const float imaginary =
                starts.real[run] * steps.imaginary[i] + starts.imaginary[run] * steps.real[i];
            sum.real[run * run_samples + i] +=
                samples[2 * i] * real - samples[2 * i + 1] * imaginary;
            sum.imaginary[run * run_samples + i] +=
                samples[2 * i] * imaginary + samples[2 * i + 1] * real;
        }
    }
}

void mix_streams(const mixing& job, const float* taps, float* scratch, float* out)
{
    for (int i = 0; i < job.stream_count; ++i) {
        if (const mixed_stream& stream = job.streams[i]; stream.sharp_factor > 1) {
            raise_rate<sharp_taps>(scratch + size_t{2} * stream.in_offset, stream.positions,
                                   stream.sharp_factor, taps + stream.first_tap,
                                   scratch + size_t{2} * stream.middle_offset);
        }
    }
    const size_t lead = job.first_sample - job.first_run_sample();
    for (size_t done = 0; done < lead + job.samples; done += tile_samples) {
        const size_t begin = std::max(done, lead) - done;
        const size_t end = std::min<size_t>(tile_samples, lead + job.samples - done);
        complex_array<tile_samples> sum;
        draw_noise(job.noise, job.first_run_sample() + done,
                   {0, divide_up(end, run_samples), 0}, sum);
        for (int i = 0; i < job.stream_count; ++i) {
            add_stream(job, job.streams[i], scratch, done, divide_up(end, run_samples), sum);
        }
        if (job.is_real) {
            std::copy(&sum.real[begin], sum.real.begin() + end, out + (done + begin - lead));
        } else {
            store_tile(sum, begin, end, out + 2 * (done + begin - lead));
        }
    }
}

} // namespace gr::gpuwave::gnss::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::gnss {
namespace {

HWY_EXPORT(render_stretch);
HWY_EXPORT(mix_streams);

class cpu_synthesiser : public synthesiser
{
public:
    cpu_synthesiser(const synthesis_tables& tables, std::vector<float> taps)
        : d_tables(tables), d_taps(std::move(taps))
    {}

    void render(const plan& plan, float* out) override
    {
        for (const stretch& own : plan.stretches) {
            HWY_DYNAMIC_DISPATCH(render_stretch)(d_tables, plan, own, out);
        }
    }

    void mix(const mixing& job, float* scratch, float* out) override
    {
        HWY_DYNAMIC_DISPATCH(mix_streams)(job, d_taps.data(), scratch, out);
    }

    size_t part_samples() const override { return size_t{1} << 15; }

    float* scratch(size_t floats) override
    {
        d_scratch.resize(std::max(d_scratch.size(), floats));
        return d_scratch.data();
    }

private:
    const synthesis_tables& d_tables;
    std::vector<float> d_taps;
    std::vector<float> d_scratch;
};

} // namespace

std::unique_ptr<synthesiser> make_cpu_synthesiser(const synthesis_tables& tables,
                                                  const std::vector<float>& taps)
{
    return std::make_unique<cpu_synthesiser>(tables, taps);
}

} // namespace gr::gpuwave::gnss
#endif
