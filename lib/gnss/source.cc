// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/source.h"

namespace gr::gpuwave::gnss {
namespace {

std::unique_ptr<synthesiser> make_synthesiser(const synthesis_tables& tables,
                                              const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_synthesiser(tables, gpu);
        }
    }
    return make_cpu_synthesiser(tables);
}

} // namespace

source::source(gnss::setup setup, const std::shared_ptr<device::gpu>& gpu)
    : engine({{},
              setup.format ? setup.format->shape().out
                           : device::frame_side{2 * sizeof(float), 1}}),
      d_setup(std::move(setup)), d_planner(d_setup),
      d_synthesiser(make_synthesiser(d_planner.tables(), gpu)),
      d_quantizer(d_setup.format ? quantize::make_quantizer({*d_setup.format}, gpu) : nullptr)
{}

void source::run(const device::job& job)
{
    const size_t part_frames = d_synthesiser->part_samples() / frame_samples();
    for (size_t done = 0; done < job.frames; done += part_frames) {
        const device::job part = slice(job, done, part_frames);
        const uint64_t first = d_setup.first_sample + part.first_frame * frame_samples();
        const size_t count = part.frames * frame_samples();
        float* const samples =
            d_quantizer ? d_synthesiser->scratch() : reinterpret_cast<float*>(part.out);
        d_synthesiser->render(d_planner.plan_for(first, count), first, count, samples);
        if (d_quantizer) {
            // Given as the start of a stream, which is how the scratch is aligned.
            d_quantizer->run(
                {reinterpret_cast<const uint8_t*>(samples), part.out, 0, part.frames});
        }
        if (d_truth) {
            d_truth->write_until(first + count);
        }
    }
}

void source::restart()
{
    if (d_quantizer) {
        d_quantizer->restart();
    }
    if (d_setup.truth_path) {
        d_truth.emplace(d_setup);
    }
}

void source::flush()
{
    if (d_truth) {
        d_truth->flush();
    }
}

std::optional<uint64_t> source::length() const
{
    return d_setup.samples ? std::optional(divide_up(*d_setup.samples, frame_samples()))
                           : std::nullopt;
}

} // namespace gr::gpuwave::gnss
