// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/band_generator.h"

#include <utility>

namespace gr::gpuwave::gnss {

namespace {

std::unique_ptr<synthesiser> make_synthesiser(const synthesis_tables& tables,
                                              const std::vector<float>& taps,
                                              const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_synthesiser(tables, taps, gpu);
        }
    }
    return make_cpu_synthesiser(tables, taps);
}

} // namespace

// Taking the real part of a signal halves its power.
band_generator::band_generator(const setup& setup,
                               size_t band,
                               const band_tables& tables,
                               view& view,
                               const std::shared_ptr<device::gpu>& gpu)
    : d_band(setup.bands[band]),
      d_planner(
          tables, view, d_band.amplitude * (d_band.is_real ? M_SQRT2 : 1), setup.given.cn0),
      d_quantizer(d_band.format ? quantize::make_quantizer({*d_band.format}, gpu) : nullptr)
{
    d_mixing.is_real = d_band.is_real;
    d_mixing.noise = {float(d_band.noise_rms), setup.given.seed + band * 0x9e3779b97f4a7c15};
    std::vector<float> taps;
    for (const stream_setup& own :
         d_band.is_direct() ? std::vector<stream_setup>() : d_band.streams) {
        const long double cycles =
            static_cast<long double>(own.center_freq - d_band.center_freq) / d_band.sample_rate;
        const bool has_gentle_stage = own.decimation > gentle_factor;
        const int factor = own.decimation / (has_gentle_stage ? gentle_factor : 1);
        d_mixing.streams[d_mixing.stream_count++] = {uint64_t(std::llround(cycles * 0x1p64L)),
                                                     factor,
                                                     has_gentle_stage,
                                                     uint32_t(taps.size()),
                                                     0,
                                                     0,
                                                     0,
                                                     0};
        const std::vector<float> sharp = front_end.interpolation_taps(factor);
        taps.insert(taps.end(), sharp.begin(), sharp.end());
    }
    const std::vector<float> weights = gentle.interpolation_taps(gentle_factor);
    std::copy(weights.begin(), weights.end(), d_mixing.gentle_weights);
    d_synthesiser = make_synthesiser(tables.data, taps, gpu);
}

size_t band_generator::plan_streams(int64_t first_sample, size_t samples)
{
    if (d_band.is_direct()) {
        d_planner.begin(d_mixing.noise);
        d_planner.add(0, first_sample, samples, 0);
        return 0;
    }
    d_planner.begin();
    d_mixing.first_sample = first_sample;
    d_mixing.samples = uint32_t(samples);
    size_t used = 0;
    const auto reserve = [&](size_t count) {
        return uint32_t(std::exchange(used, used + round_up(count, run_samples)));
    };
    for (int i = 0; i < d_mixing.stream_count; ++i) {
        mixed_stream& stream = d_mixing.streams[i];
        const int factor = stream.has_gentle_stage ? gentle_factor : 1;
        const int64_t first_read = d_mixing.first_run_sample() / factor -
                                   (stream.has_gentle_stage ? gentle.half_span - 1 : 0);
        const int64_t end_read = first_read + d_mixing.runs() * run_samples / factor +
                                 (stream.has_gentle_stage ? gentle_taps - 1 : 0);
        const int64_t first_position = floor_div(first_read, stream.sharp_factor);
        stream.positions =
            uint32_t(round_up(divide_up(end_read, stream.sharp_factor) - first_position, 8));
        stream.middle_offset = reserve(size_t{stream.positions} * stream.sharp_factor);
        stream.read_offset =
            stream.middle_offset + uint32_t(first_read - first_position * stream.sharp_factor);
        if (stream.sharp_factor == 1) {
            d_planner.add(i, first_position, stream.positions, stream.middle_offset);
        } else {
            stream.in_offset = reserve(stream.positions + sharp_taps - 1);
            d_planner.add(i, first_position - (front_end.half_span - 1),
                          stream.positions + sharp_taps - 1, stream.in_offset);
        }
    }
    return used;
}

void band_generator::generate(int64_t first_sample, size_t samples, uint8_t* out)
{
    const device::frame_shape shape = d_band.shape();
    // Streams at a low rate need longer parts to keep a back end busy.
    const size_t part_samples =
        d_synthesiser->part_samples() * (d_band.streams[0].decimation > gentle_factor ? 4 : 1);
    for (size_t done = 0; done < samples; done += part_samples) {
        const size_t count = std::min(part_samples, samples - done);
        uint8_t* const part_out = out + done / shape.in.items * shape.out.bytes();
        const size_t stream_floats = 2 * plan_streams(first_sample + int64_t(done), count);
        float* const scratch =
            d_synthesiser->scratch(stream_floats + (d_quantizer ? 2 * count : 0));
        float* const floats =
            d_quantizer ? scratch + stream_floats : reinterpret_cast<float*>(part_out);
        d_synthesiser->render(d_planner.plan(), d_band.is_direct() ? floats : scratch);
        if (!d_band.is_direct()) {
            d_synthesiser->mix(d_mixing, scratch, floats);
        }
        if (d_quantizer) {
            // Given as the start of a stream, which is how the scratch is aligned.
            d_quantizer->run({reinterpret_cast<const uint8_t*>(floats), part_out, 0,
                              count / shape.in.items});
        }
    }
}

void band_generator::restart()
{
    if (d_quantizer) {
        d_quantizer->restart();
    }
}

} // namespace gr::gpuwave::gnss
