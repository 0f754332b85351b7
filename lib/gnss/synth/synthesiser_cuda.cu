// SPDX-License-Identifier: GPL-3.0-or-later
// A block makes a tile. A thread takes its samples through all the channels: one 16-byte load
// for each table row, and one sine and cosine for each channel.
#include "gnss/synth/synthesiser.h"
#include "gnss/synth/tile.cuh"

#include <array>

namespace gr::gpuwave::gnss {

namespace {

struct render_job {
    const uint4* rows; //!< A quarter of one for each thread of a run.
    const uint32_t* codes;
    const stretch* stretches;
    uint32_t stretch_count;
    const uint32_t* bounds;
    const channel* channels;
    const track* tracks;
    noise_setup noise;
    float2* out;
};

//! What the four threads of a run need of a channel. Each finds it for one of four channels.
struct run_start {
    uint32_t cell;
    uint32_t carrier;
    uint32_t words[most_words];
};

__device__ void
find_start(const render_job& job, const channel& channel, uint32_t run, run_start& start)
{
    const code_phase phase = channel.code_at(run);
    const table_shape table = channel.table;
    start.cell = phase.cell;
    start.carrier = channel.carrier_at(run);
    uint32_t* next = start.words;
    for (uint32_t i = 0; i < channel.tracks; ++i) {
        const track own = job.tracks[channel.first_track + i];
        for (uint32_t word = 0; word * table.word_groups < table.groups; ++word) {
            *next++ = own.bits(job.codes, table, phase.chip, word);
        }
    }
}

/*!
 * The sum of table rows at two neighbouring cells. A word holds two samples as low + 65536
 * high, so that plain additions serve both, and starts with the bias that keeps both above 0.
 */
class row_sum
{
public:
    __device__ void add(const uint4* row)
    {
        const auto add_to = [](uint4& sum, const uint4& more) {
            sum = {sum.x + more.x, sum.y + more.y, sum.z + more.z, sum.w + more.w};
        };
        add_to(d_here, __ldg(row));
        add_to(d_next, __ldg(row + run_threads));
    }

    __device__ float sample(int index, float weight) const
    {
        return weight * biased(d_next, index) +
               ((1 - weight) * biased(d_here, index) - (0x1p23F + 0x1p15F));
    }

private:
    //! Plus 2^23: placing its bits is quicker than converting.
    __device__ static float biased(const uint4& sum, int index)
    {
        const uint32_t pair = index < 2 ? sum.x : index < 4 ? sum.y : index < 6 ? sum.z : sum.w;
        return __uint_as_float(__byte_perm(pair, 0x4b000000, index % 2 == 0 ? 0x7610 : 0x7632));
    }

    static constexpr uint32_t bias = 0x80008000;
    uint4 d_here{bias, bias, bias, bias};
    uint4 d_next{bias, bias, bias, bias};
};

template <bool Real, bool Imaginary>
__device__ void add_track(const uint4* real_rows,
                          const uint4* imaginary_rows,
                          const table_shape& table,
                          const uint32_t*& words,
                          row_sum& real,
                          row_sum& imaginary)
{
    for (uint32_t first = 0; first < table.groups; first += table.word_groups) {
        uint32_t bits = *words++;
        const uint32_t end = min(first + table.word_groups, uint32_t{table.groups});
#pragma unroll(Real&& Imaginary ? 2 : 3)
        for (uint32_t group = first; group < end; ++group, bits >>= table.group_bits) {
            const uint32_t row = table.row_of(group, bits) * run_threads;
            if constexpr (Real) {
                real.add(real_rows + row);
            }
            if constexpr (Imaginary) {
                imaginary.add(imaginary_rows + row);
            }
        }
    }
}

template <bool IsComplex>
__device__ void add_channel(const render_job& job,
                            const channel& channel,
                            const run_start& start,
                            float2 (&sum)[thread_samples])
{
    const table_shape table = channel.table;
    const uint32_t quarter = threadIdx.x % run_threads;
    const uint4* const rows = job.rows + (start.cell >> weight_bits) * run_threads + quarter;
    const uint32_t* words = start.words;
    row_sum real;
    row_sum imaginary;
    for (uint32_t i = 0; i < channel.tracks; ++i) {
        const track& own = job.tracks[channel.first_track + i];
        const uint4* const real_rows = rows + size_t{own.real_rows} * run_threads;
        const uint4* const imaginary_rows = rows + size_t{own.imaginary_rows} * run_threads;
        if (!IsComplex || own.imaginary_rows == no_table) {
            add_track<true, false>(real_rows, imaginary_rows, table, words, real, imaginary);
        } else if (own.real_rows == no_table) {
            add_track<false, true>(real_rows, imaginary_rows, table, words, real, imaginary);
        } else {
            add_track<true, true>(real_rows, imaginary_rows, table, words, real, imaginary);
        }
    }

    const float weight = float(start.cell % (1 << weight_bits)) * (1.0F / (1 << weight_bits));
    const float ratio = IsComplex ? __fdividef(channel.imaginary_scale, channel.real_scale) : 0;
    oscillator carrier(start.carrier + quarter * thread_samples * channel.carrier_step,
                       channel.carrier_step, channel.real_scale);
#pragma unroll
    for (int i = 0; i < thread_samples; ++i) {
        const float2 turn = carrier.take();
        const float in_phase = real.sample(i, weight);
        sum[i] = {sum[i].x + in_phase * turn.x, sum[i].y + in_phase * turn.y};
        if constexpr (IsComplex) {
            const float quadrature = ratio * imaginary.sample(i, weight);
            sum[i] = {sum[i].x - quadrature * turn.y, sum[i].y + quadrature * turn.x};
        }
    }
}

__global__ void __launch_bounds__(block_threads, 4) render_tiles(const render_job job)
{
    uint32_t index = 0;
    while (index + 1 < job.stretch_count &&
           job.stretches[index + 1].tiles_before <= blockIdx.x) {
        ++index;
    }
    const stretch own = job.stretches[index];
    const int64_t tile = own.tile_at(blockIdx.x - own.tiles_before);
    const int64_t first = tile + threadIdx.x * thread_samples;
    const uint32_t run = own.run_of(first);

    float2 sum[thread_samples] = {};
    draw_noise(job.noise, first, sum);
    const unsigned lane = threadIdx.x % device::warp_lanes;
    const auto start_of = [&](unsigned quarter) -> run_start& {
        return *reinterpret_cast<run_start*>(
            own_warp_memory()[lane - lane % run_threads + quarter]);
    };
    const uint32_t end = job.bounds[own.bound_of(tile) + 1];
    for (uint32_t c = job.bounds[own.bound_of(tile)], quarter = 0; c < end;
         ++c, quarter = (quarter + 1) % run_threads) {
        if (quarter == 0) {
            __syncwarp();
            find_start(job, job.channels[min(c + lane % run_threads, end - 1)], run,
                       start_of(lane % run_threads));
            __syncwarp();
        }
        const channel& channel = job.channels[c];
        if (channel.imaginary_scale != 0) {
            add_channel<true>(job, channel, start_of(quarter), sum);
        } else {
            add_channel<false>(job, channel, start_of(quarter), sum);
        }
    }
    store_samples(sum, uint32_t(first - own.first_sample), own.samples,
                  [&](uint32_t at, float2 value) { job.out[own.out_offset + at] = value; });
}

std::vector<uint32_t> paired(const std::vector<table_row>& rows)
{
    std::vector<uint32_t> words;
    words.reserve(rows.size() * run_samples / 2);
    for (const table_row& row : rows) {
        for (int i = 0; i < run_samples; i += 2) {
            words.push_back(uint32_t(row.samples[i] + 65536 * row.samples[i + 1]));
        }
    }
    return words;
}

class cuda_synthesiser : public synthesiser
{
public:
    cuda_synthesiser(const synthesis_tables& tables,
                     const std::vector<float>& taps,
                     const std::shared_ptr<device::gpu>& gpu)
        : d_gpu(device::as_cuda(gpu)), d_rows(d_gpu->copy_of(paired(tables.rows))),
          d_codes(d_gpu->copy_of(tables.codes)), d_taps(d_gpu->copy_of(taps))
    {}

    void render(const plan& plan, float* out) override
    {
        // One copy for the whole plan, since each costs microseconds.
        d_packed.clear();
        const std::array offsets{pack(plan.stretches), pack(plan.bounds), pack(plan.channels),
                                 pack(plan.tracks)};
        d_gpu->assign(d_plan, d_packed);
        const uint8_t* const base = d_plan.data();
        const render_job job{d_rows.data<uint4>(),
                             d_codes.data<uint32_t>(),
                             reinterpret_cast<const stretch*>(base + offsets[0]),
                             uint32_t(plan.stretches.size()),
                             reinterpret_cast<const uint32_t*>(base + offsets[1]),
                             reinterpret_cast<const channel*>(base + offsets[2]),
                             reinterpret_cast<const track*>(base + offsets[3]),
                             plan.noise,
                             reinterpret_cast<float2*>(out)};
        device::launch(*d_gpu, render_tiles,
                       plan.stretches.back().tiles_before + plan.stretches.back().tiles(),
                       block_threads, 0, job);
    }

    void mix(const mixing& job, float* scratch, float* out) override
    {
        launch_mixing(*d_gpu, job, d_taps.data<float>(), reinterpret_cast<float2*>(scratch),
                      out);
    }

    size_t part_samples() const override { return size_t{1} << 22; }

    float* scratch(size_t floats) override
    {
        d_gpu->reserve(d_scratch, floats * sizeof(float));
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

    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_rows;
    device::memory d_codes;
    device::memory d_taps;
    device::memory d_plan;
    device::memory d_scratch;
    std::vector<uint8_t> d_packed;
};

} // namespace

std::unique_ptr<synthesiser> make_cuda_synthesiser(const synthesis_tables& tables,
                                                   const std::vector<float>& taps,
                                                   const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_synthesiser>(tables, taps, gpu);
}

} // namespace gr::gpuwave::gnss
