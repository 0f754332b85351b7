// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/kernel_tools.cuh"
#include "quantize/arithmetic.h"
#include "quantize/engines.h"

#include <algorithm>

namespace gr::gpuwave::quantize {
namespace {

constexpr unsigned block_threads = 256;
//! The fewest values that fill whole bytes in every format.
constexpr int group_values = 8;
constexpr int groups_per_thread = 2;
//! Spreads the atomic additions of heavy clipping.
constexpr unsigned clip_counters = 32;

struct tally {
    unsigned long long clipped[clip_counters];
    float agc_gain;
};

struct quantize_job {
    const float* in; //!< Moved back to the start of the first group, as is `out`.
    uint8_t* out;
    size_t begin; //!< The values of the job, counted from there.
    size_t end;
    uint64_t first_group;
    bool is_aligned;
    bool is_complex;
    limits range;
    float gain;
    const float* window_gains; //!< Null with no AGC.
    unsigned window_groups_log2;
    uint64_t seed;
    tally* counts;
};

template <int Bytes>
struct alignas(Bytes) stored_group {
    std::
        conditional_t<(Bytes >= 4), uint32_t, std::conditional_t<Bytes == 2, uint16_t, uint8_t>>
            words[divide_up(Bytes, 4)];
};

struct alignas(16) float_quad {
    float values[4];
};

/*!
 * A thread takes groups of eight values: two 16-byte loads and one store. Groups are counted
 * from the start of the stream, so they stay aligned after a call of odd length, and only those
 * at the ends of a job go value by value.
 */
template <typename Coding, bool Dither>
__global__ void __launch_bounds__(block_threads) quantize_groups(const quantize_job job)
{
    constexpr int group_bytes = Coding::field_bits;
    const size_t own_first =
        size_t{blockIdx.x} * block_threads * groups_per_thread + threadIdx.x;
    const auto is_whole = [&](size_t group) {
        return job.is_aligned && group * group_values >= job.begin &&
               (group + 1) * group_values <= job.end;
    };
    const auto is_in_job = [&](size_t value) { return value >= job.begin && value < job.end; };

    float_quad loaded[groups_per_thread][2];
#pragma unroll
    for (int g = 0; g < groups_per_thread; ++g) {
        const size_t group = own_first + g * block_threads;
        if (is_whole(group)) {
            loaded[g][0] = reinterpret_cast<const float_quad*>(job.in)[2 * group];
            loaded[g][1] = reinterpret_cast<const float_quad*>(job.in)[2 * group + 1];
        } else {
#pragma unroll
            for (int i = 0; i < group_values; ++i) {
                const size_t value = group * group_values + i;
                loaded[g][i / 4].values[i % 4] = is_in_job(value) ? job.in[value] : 0.0F;
            }
        }
    }

    unsigned clipped = 0;
#pragma unroll
    for (int g = 0; g < groups_per_thread; ++g) {
        const size_t group = own_first + g * block_threads;
        if (group * group_values >= job.end) {
            break;
        }
        const float gain = job.window_gains != nullptr
                               ? job.window_gains[group >> job.window_groups_log2]
                               : job.gain;
        const float scale = gain * job.range.steps_per_unit;
        float dither[group_values];
        if constexpr (Dither) {
#pragma unroll
            for (int i = 0; i < group_values; i += 2) {
                dither_of(job.seed, (job.first_group + group) * (group_values / 2) + i / 2,
                          dither + i);
            }
        }
        stored_group<group_bytes> stored{};
        unsigned clips = 0;
#pragma unroll
        for (int i = 0; i < group_values; ++i) {
            float steps = loaded[g][i / 4].values[i % 4] * scale;
            if constexpr (Dither) {
                steps += dither[i];
            }
            stored.words[Coding::position(i) / 32] |= Coding::field(steps, job.range)
                                                      << (Coding::position(i) % 32);
            clips |= unsigned(job.range.clips(steps)) << i;
        }
        // The zeros that stand in for values outside the job never clip.
        clipped += __popc(job.is_complex ? (clips | clips >> 1) & 0x55 : clips);

        if (is_whole(group)) {
            reinterpret_cast<stored_group<group_bytes>*>(job.out)[group] = stored;
        } else {
#pragma unroll
            for (int byte = 0; byte < group_bytes; ++byte) {
                if (is_in_job(group * group_values + byte * 8 / Coding::field_bits)) {
                    job.out[group * group_bytes + byte] =
                        uint8_t(stored.words[byte / 4] >> (8 * (byte % 4)));
                }
            }
        }
    }
    if (__any_sync(device::whole_warp, clipped > 0)) {
        clipped = device::warp_sum(clipped);
        if (threadIdx.x % device::warp_lanes == 0) {
            atomicAdd(&job.counts->clipped[blockIdx.x % clip_counters], clipped);
        }
    }
}

//! A block takes one window and keeps it in registers between the two passes.
template <int ValuesPerSample>
__global__ void __launch_bounds__(block_threads)
    measure_windows(const float* in, uint64_t first_window, double* energies)
{
    constexpr int own_values = agc::window_samples * ValuesPerSample / block_threads;
    __shared__ uint32_t window_exponent;
    __shared__ unsigned long long window_squares;
    if (threadIdx.x == 0) {
        window_exponent = 0;
        window_squares = 0;
    }
    __syncthreads();

    float values[own_values];
    uint32_t exponent = 0;
#pragma unroll
    for (int i = 0; i < own_values; ++i) {
        values[i] = in[(size_t{blockIdx.x} * own_values + i) * block_threads + threadIdx.x];
        exponent = max(exponent, agc::exponent_of(values[i]));
    }
    atomicMax(&window_exponent, exponent);
    __syncthreads();

    const float normaliser = agc::normaliser(window_exponent);
    unsigned long long squares = 0;
#pragma unroll
    for (const float value : values) {
        squares += agc::square_of(value, normaliser);
    }
    squares = device::warp_sum(squares);
    if (threadIdx.x % device::warp_lanes == 0) {
        atomicAdd(&window_squares, squares);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        energies[(first_window + blockIdx.x) % agc::kept_windows] =
            agc::energy_of(window_squares, normaliser);
    }
}

__global__ void choose_gains(const double* energies,
                             uint64_t first_window,
                             size_t windows,
                             size_t values,
                             size_t own_values,
                             double rms,
                             float* gains,
                             tally* counts)
{
    const size_t i = device::global_thread();
    if (i < windows) {
        gains[i] = agc::gain_of(energies, first_window + i, values, own_values, rms);
        if (i + 1 == windows) {
            counts->agc_gain = gains[i];
        }
    }
}

//! A thread restores four values at a time, counted so that its store is aligned.
template <typename Coding>
__global__ void __launch_bounds__(block_threads) restore_quads(const uint8_t* __restrict__ in,
                                                               size_t count,
                                                               float divisor,
                                                               float* __restrict__ out)
{
    const size_t lead = device::misalignment(out, sizeof(float_quad)) / sizeof(float);
    float_quad restored[groups_per_thread];
    const auto first_of = [&](int q) {
        // Wraps below zero in the first quad, and so fails the tests against `count`.
        return 4 * ((size_t{blockIdx.x} * groups_per_thread + q) * block_threads +
                    threadIdx.x) -
               lead;
    };
#pragma unroll
    for (int q = 0; q < groups_per_thread; ++q) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const size_t value = first_of(q) + i;
            restored[q].values[i] = value < count ? float(Coding::level_at(in, value)) : 1.0F;
        }
    }
#pragma unroll
    for (int q = 0; q < groups_per_thread; ++q) {
        const size_t first = first_of(q);
#pragma unroll
        for (float& value : restored[q].values) {
            value /= divisor;
        }
        if (first < count && first + 3 < count) {
            *reinterpret_cast<float_quad*>(out + first) = restored[q];
            continue;
        }
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            if (first + i < count) {
                out[first + i] = restored[q].values[i];
            }
        }
    }
}

class cuda_quantizer : public quantizer
{
public:
    cuda_quantizer(const settings& settings, const std::shared_ptr<device::gpu>& gpu)
        : quantizer(settings), d_gpu(device::as_cuda(gpu)),
          d_tally(gpu->allocate(sizeof(tally)))
    {
        if (settings.agc) {
            d_energies = gpu->allocate(agc::kept_windows * sizeof(double));
            d_gains = gpu->allocate(agc::most_windows_at_once * sizeof(float));
        }
    }

    void run(const device::job& job) override
    {
        if (!fixed().agc) {
            store(job);
            return;
        }
        const size_t values = values_per_frame();
        const int values_per_sample = fixed().format.values_per_sample;
        for (size_t done = 0; done < job.frames; done += agc::most_windows_at_once) {
            const device::job part = slice(job, done, agc::most_windows_at_once);
            device::launch(
                *d_gpu, values_per_sample == 2 ? measure_windows<2> : measure_windows<1>,
                part.frames, block_threads, 0, reinterpret_cast<const float*>(part.in),
                part.first_frame, d_energies.data<double>());
            device::launch(*d_gpu, choose_gains, divide_up(part.frames, device::warp_lanes),
                           device::warp_lanes, 0, d_energies.data<double>(), part.first_frame,
                           part.frames, values, values - job.padding_items * values_per_sample,
                           gain() * fixed().format.best_gaussian_rms(), d_gains.data<float>(),
                           d_tally.data<tally>());
            store(part);
        }
    }

    void restart() override { d_gpu->fill(d_tally.data(), 0, sizeof(tally)); }

    float applied_gain() const override
    {
        return fixed().agc ? d_gpu->read(d_tally.data<tally>()).agc_gain : gain();
    }

    uint64_t clipped() const override
    {
        uint64_t total = 0;
        for (const uint64_t count : d_gpu->read(d_tally.data<tally>()).clipped) {
            total += count;
        }
        return total;
    }

private:
    void store(const device::job& job)
    {
        const format& format = fixed().format;
        const uint64_t first_value = job.first_frame * values_per_frame();
        const size_t lead = first_value % group_values;
        const float* const in = reinterpret_cast<const float*>(job.in) - lead;
        uint8_t* const out = job.out - lead * format.field_bits() / 8;
        const quantize_job groups{in,
                                  out,
                                  lead,
                                  lead + job.frames * values_per_frame(),
                                  first_value / group_values,
                                  device::misalignment(in, sizeof(float_quad)) == 0 &&
                                      device::misalignment(out, format.field_bits()) == 0,
                                  format.values_per_sample == 2,
                                  limits(format),
                                  gain(),
                                  d_gains.data<float>(),
                                  unsigned(std::ilogb(double(values_per_frame())) - 3),
                                  fixed().seed,
                                  d_tally.data<tally>()};
        const auto kernel = with_coding(format, [&](auto coding) {
            using Coding = decltype(coding);
            return fixed().dither ? quantize_groups<Coding, true>
                                  : quantize_groups<Coding, false>;
        });
        device::launch(*d_gpu, kernel,
                       divide_up(groups.end, block_threads * groups_per_thread * group_values),
                       block_threads, 0, groups);
    }

    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_tally;
    device::memory d_energies;
    device::memory d_gains;
};

class cuda_dequantizer : public dequantizer
{
public:
    cuda_dequantizer(const format& format, double gain, const std::shared_ptr<device::gpu>& gpu)
        : dequantizer(format, gain), d_gpu(device::as_cuda(gpu))
    {}

    void run(const device::job& job) override
    {
        const auto kernel = with_coding(
            fixed_format(), [](auto coding) { return &restore_quads<decltype(coding)>; });
        device::launch(*d_gpu, kernel,
                       divide_up(values_in(job) + 3, 4 * block_threads * groups_per_thread),
                       block_threads, 0, job.in, values_in(job), divisor(),
                       reinterpret_cast<float*>(job.out));
    }

private:
    std::shared_ptr<device::cuda_context> d_gpu;
};

} // namespace

std::unique_ptr<quantizer> make_cuda_quantizer(const settings& settings,
                                               const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_quantizer>(settings, gpu);
}

std::unique_ptr<dequantizer> make_cuda_dequantizer(const format& format,
                                                   double gain,
                                                   const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_dequantizer>(format, gain, gpu);
}

} // namespace gr::gpuwave::quantize
