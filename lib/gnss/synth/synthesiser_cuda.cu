// SPDX-License-Identifier: GPL-3.0-or-later
// A block makes a tile. A thread keeps eight consecutive samples in registers through all the
// channels: one 16-byte load for each table row, and one sine and cosine for each channel.
#include "device/kernel_tools.cuh"
#include "gnss/synth/synthesiser.h"

namespace gr::gpuwave::gnss {
namespace {

constexpr int thread_samples = 8;
constexpr int block_threads = tile_samples / thread_samples;
constexpr int run_threads = run_samples / thread_samples;

struct render_job {
    const table_row* rows;
    const uint32_t* codes;
    const uint32_t* first_channels;
    const channel* channels;
    const track* tracks;
    uint64_t first_segment;
    unsigned segment_log2;
    uint64_t first_sample;
    size_t samples;
    float noise_rms;
    uint64_t seed;
    float2* out;
};

//! Adds this thread's quarter of a row, in pairs of 16-bit samples.
__device__ void add_row(const table_row* row, uint32_t (&pairs)[thread_samples / 2])
{
    const uint4 own = __ldg(reinterpret_cast<const uint4*>(row) + threadIdx.x % run_threads);
    pairs[0] = __vadd2(pairs[0], own.x);
    pairs[1] = __vadd2(pairs[1], own.y);
    pairs[2] = __vadd2(pairs[2], own.z);
    pairs[3] = __vadd2(pairs[3], own.w);
}

//! One of a pair of 16-bit samples, plus 2^23 + 2^15: placing its bits is quicker than
//! converting.
__device__ float biased(uint32_t pair, int which)
{
    return __uint_as_float(
        __byte_perm(pair ^ 0x80008000, 0x4b000000, which == 0 ? 0x7610 : 0x7632));
}

__device__ void add_tracks(const render_job& job,
                           const channel& channel,
                           const code_phase& phase,
                           uint32_t first,
                           uint32_t count,
                           float (&wave)[thread_samples])
{
    const float weight = float(phase.weight) * 0x1p-15F;
    for (uint32_t t = first; t < first + count; ++t) {
        const track track = job.tracks[t];
        uint32_t here[thread_samples / 2] = {};
        uint32_t next[thread_samples / 2] = {};
        const table_row* const rows = job.rows + track.first_row + phase.cell;
        for (uint32_t word_group = 0; word_group < channel.table.groups;
             word_group += groups_per_word) {
            const uint32_t chips =
                track.chips(job.codes, phase.chip + word_group * group_chips);
#pragma unroll
            for (uint32_t group = word_group; group < word_group + groups_per_word; ++group) {
                if (group < channel.table.groups) {
                    add_row(rows + channel.table.row_of(group, chips), here);
                    add_row(rows + channel.table.row_of(group, chips) + 1, next);
                }
            }
        }
#pragma unroll
        for (int i = 0; i < thread_samples; ++i) {
            const float low = biased(here[i / 2], i % 2);
            wave[i] += track.scale * ((low - (0x1p23F + 0x1p15F)) +
                                      weight * (biased(next[i / 2], i % 2) - low));
        }
    }
}

__device__ float2 phasor(float radians)
{
    float2 result;
    __sincosf(radians, &result.y, &result.x);
    return result;
}

template <bool IsComplex>
__device__ void add_channel(const render_job& job,
                            const channel& channel,
                            uint32_t run,
                            float2 (&sum)[thread_samples])
{
    const code_phase phase = channel.code_at(run);
    float real[thread_samples] = {};
    float imaginary[thread_samples] = {};
    add_tracks(job, channel, phase, channel.first_track, channel.real_tracks, real);
    if constexpr (IsComplex) {
        add_tracks(job, channel, phase, channel.first_track + channel.real_tracks,
                   channel.imaginary_tracks, imaginary);
    }
    const float2 step = phasor(radians_of(channel.carrier_step));
    float2 carrier =
        phasor(radians_of(channel.carrier_at(run) +
                          threadIdx.x % run_threads * thread_samples * channel.carrier_step));
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        sum[i].x += real[i] * carrier.x;
        sum[i].y += real[i] * carrier.y;
        if constexpr (IsComplex) {
            sum[i].x -= imaginary[i] * carrier.y;
            sum[i].y += imaginary[i] * carrier.x;
        }
        carrier = {carrier.x * step.x - carrier.y * step.y,
                   carrier.x * step.y + carrier.y * step.x};
    }
}

__device__ void
draw_noise(const render_job& job, uint64_t first_sample, float2 (&sum)[thread_samples])
{
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        const noise_draw draw(job.seed, first_sample + i);
        const float radius = job.noise_rms * __fsqrt_rn(fabsf(2 * __logf(draw.uniform)));
        const float2 turn = phasor(draw.angle);
        sum[i] = {radius * turn.x, radius * turn.y};
    }
}

__global__ void __launch_bounds__(block_threads) render_tiles(const render_job job)
{
    const uint64_t tile = (job.first_sample / tile_samples + blockIdx.x) * tile_samples;
    const uint64_t own_first = tile + threadIdx.x * thread_samples;
    const uint64_t segment = tile >> job.segment_log2;
    const auto run = uint32_t(own_first - (segment << job.segment_log2)) / run_samples;

    float2 sum[thread_samples] = {};
    if (job.noise_rms > 0) {
        draw_noise(job, own_first, sum);
    }
    const uint32_t* const bounds = job.first_channels + (segment - job.first_segment);
    for (uint32_t c = bounds[0]; c < bounds[1]; ++c) {
        const channel channel = job.channels[c];
        if (channel.imaginary_tracks > 0) {
            add_channel<true>(job, channel, run, sum);
        } else {
            add_channel<false>(job, channel, run, sum);
        }
    }

    // Turned in shared memory, so that a warp's stores are contiguous. The padding spreads the
    // banks.
    __shared__ float2 turned[block_threads][thread_samples + 1];
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        turned[threadIdx.x][i] = sum[i];
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < tile_samples; i += block_threads) {
        const uint64_t index = tile + i - job.first_sample; // Wraps before the first sample.
        if (index < job.samples) {
            job.out[index] = turned[i / thread_samples][i % thread_samples];
        }
    }
}

class cuda_synthesiser : public synthesiser
{
public:
    cuda_synthesiser(const synthesis_tables& tables, const std::shared_ptr<device::gpu>& gpu)
        : d_tables(tables), d_gpu(device::as_cuda(gpu)), d_rows(d_gpu->copy_of(tables.rows)),
          d_codes(d_gpu->copy_of(tables.codes))
    {}

    void render(const plan& plan, uint64_t first_sample, size_t samples, float* out) override
    {
        // One copy for the whole plan, since each costs microseconds.
        d_packed.clear();
        const size_t first_channels = pack(plan.first_channels);
        const size_t channels = pack(plan.channels);
        const size_t tracks = pack(plan.tracks);
        d_gpu->reserve(d_plan, d_packed.size());
        d_gpu->write(d_plan.data(), d_packed.data(), d_packed.size());

        const render_job job{d_rows.data<table_row>(),
                             d_codes.data<uint32_t>(),
                             reinterpret_cast<const uint32_t*>(d_plan.data() + first_channels),
                             reinterpret_cast<const channel*>(d_plan.data() + channels),
                             reinterpret_cast<const track*>(d_plan.data() + tracks),
                             plan.first_segment,
                             unsigned(std::ilogb(double(d_tables.segment_samples))),
                             first_sample,
                             samples,
                             d_tables.noise_rms,
                             d_tables.seed,
                             reinterpret_cast<float2*>(out)};
        device::launch(*d_gpu, render_tiles,
                       divide_up(first_sample % tile_samples + samples, tile_samples),
                       block_threads, 0, job);
    }

    size_t part_samples() const override { return size_t{1} << 22; }

    float* scratch() override
    {
        d_gpu->reserve(d_scratch, part_samples() * sizeof(float2));
        return d_scratch.data<float>();
    }

private:
    template <typename T>
    size_t pack(const std::vector<T>& values)
    {
        const size_t offset = round_up(d_packed.size(), sizeof(uint4));
        const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
        d_packed.resize(offset);
        d_packed.insert(d_packed.end(), bytes, bytes + values.size() * sizeof(T));
        return offset;
    }

    const synthesis_tables& d_tables;
    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_rows;
    device::memory d_codes;
    device::memory d_plan;
    device::memory d_scratch;
    std::vector<uint8_t> d_packed;
};

} // namespace

std::unique_ptr<synthesiser> make_cuda_synthesiser(const synthesis_tables& tables,
                                                   const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_synthesiser>(tables, gpu);
}

} // namespace gr::gpuwave::gnss
