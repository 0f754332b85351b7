// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/transport/chain.h"

#include <algorithm>

namespace gr::gpuwave::ldpc {
namespace {

std::pair<int, int> code_of(const transport_run& run)
{
    return {run.plan.base_graph, run.plan.lifting_size};
}

device::frame_shape total_shape(const std::vector<transport_plan>& plans)
{
    device::frame_shape shape{{1, 0}, {1, 0}};
    for (const transport_plan& plan : plans) {
        shape.in.items += plan.in_bytes();
        shape.out.items += plan.out_bytes();
    }
    return shape;
}

} // namespace

device::engine& transport_chain::encoder_for(int base_graph, int lifting_size, int rows)
{
    auto& encoder = d_encoders[{base_graph, lifting_size, rows}];
    if (!encoder) {
        code code(base_graph, lifting_size);
        code.rows = rows;
        encoder = make_encoder(code, d_gpu);
    }
    return *encoder;
}

void transport_chain::encode(std::vector<transport_run> runs)
{
    struct group {
        std::vector<transport_run>::iterator begin;
        std::vector<transport_run>::iterator end;
        device::engine* encoder = nullptr;
        size_t blocks = 0;
        size_t segmented_offset = 0;
        size_t coded_offset = 0;
    };
    const auto by_code = [](const auto& a, const auto& b) { return code_of(a) < code_of(b); };
    std::sort(runs.begin(), runs.end(), by_code);
    std::vector<group> groups;
    size_t bytes = 0;
    for (auto first = runs.begin(); first != runs.end(); first = groups.back().end) {
        group& same = groups.emplace_back(
            group{first, std::upper_bound(first, runs.end(), *first, by_code)});
        int rows = 0;
        for (auto run = same.begin; run != same.end; ++run) {
            rows = std::max(rows, run->plan.rows);
            same.blocks += run->blocks();
        }
        same.encoder = &encoder_for(first->plan.base_graph, first->plan.lifting_size, rows);
        same.segmented_offset = bytes;
        same.coded_offset =
            round_up(bytes + same.blocks * same.encoder->shape().in.items, spare_bytes);
        bytes = round_up(same.coded_offset + same.blocks * same.encoder->shape().out.items,
                         spare_bytes);
    }

    uint8_t* const base = scratch(bytes + spare_bytes);
    for (const group& same : groups) {
        size_t block = 0;
        for (auto run = same.begin; run != same.end; block += run++->blocks()) {
            run->segmented_bytes = int(same.encoder->shape().in.items);
            run->coded_bytes = int(same.encoder->shape().out.items);
            run->segmented = base + same.segmented_offset + block * run->segmented_bytes;
            run->coded = base + same.coded_offset + block * run->coded_bytes;
        }
    }
    segment(runs);
    for (const group& same : groups) {
        same.encoder->run({same.begin->segmented, same.begin->coded, 0, same.blocks});
    }
    match(runs);
}

std::unique_ptr<transport_chain> make_transport_chain(const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_transport_chain(gpu);
        }
    }
    return make_cpu_transport_chain();
}

void transport_encoder::run(const device::job& job)
{
    // Few bits may be sent of many that are encoded.
    const size_t coded_bytes = size_t(d_plan.blocks) * d_plan.rows * d_plan.lifting_size / 8;
    const size_t part_frames = divide_up(
        d_chain->part_bytes(), shape().in.items + std::max(shape().out.items, coded_bytes));
    for (size_t done = 0; done < job.frames; done += part_frames) {
        const device::job part = slice(job, done, part_frames);
        d_chain->encode({{d_plan, part.in, part.out, int(part.frames)}});
    }
}

mixed_encoder::mixed_encoder(std::vector<transport_plan> plans, transport_chain& chain)
    : engine(total_shape(plans)), d_plans(std::move(plans)), d_chain(chain)
{}

void mixed_encoder::run(const device::job& job)
{
    std::vector<transport_run> runs;
    const uint8_t* in = job.in;
    uint8_t* out = job.out;
    for (size_t i = 0; i < job.frames * d_plans.size(); ++i) {
        const transport_plan& plan = d_plans[i % d_plans.size()];
        runs.push_back({plan, in, out, 1});
        in += plan.in_bytes();
        out += plan.out_bytes();
    }
    d_chain.encode(std::move(runs));
}

} // namespace gr::gpuwave::ldpc
