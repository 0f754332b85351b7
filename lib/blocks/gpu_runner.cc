// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/gpu_runner.h"

#include "device/portable.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace gr::gpuwave {
namespace {

constexpr size_t vector_alignment = 256;
//! A job is cut into pieces so that one's copies overlap another's kernel.
constexpr size_t pieces_per_batch = 4;

} // namespace

gpu_runner::gpu_runner(std::shared_ptr<device::gpu> gpu, device::engine& engine)
    : d_gpu(std::move(gpu)), d_engine(engine), d_queue(d_gpu->make_queue())
{}

bool gpu_runner::connect(const std::vector<connection>& inputs,
                         const std::vector<connection>& outputs)
{
    bool is_pinned = true;
    const auto attach = [&](std::vector<port>& ports,
                            const std::vector<connection>& connections) {
        ports.resize(connections.size());
        for (size_t i = 0; i < ports.size(); ++i) {
            ports[i].ring = ring::of(connections[i].buffer);
            ports[i].needs_copy = connections[i].needs_copy;
            is_pinned &= !ports[i].needs_copy || ports[i].ring->pin(*d_gpu);
        }
    };
    attach(d_inputs, inputs);
    attach(d_outputs, outputs);
    for (port& output : d_outputs) {
        output.ring->make_twin(*d_gpu);
    }
    for (port& input : d_inputs) {
        if (input.needs_copy) {
            d_gpu->reserve(input.staging, input.ring->bytes() + vector_alignment);
        }
    }
    return is_pinned;
}

void gpu_runner::wait()
{
    if (std::exchange(d_is_busy, false)) {
        d_queue->wait();
    }
}

gpu_runner::host_part
gpu_runner::host_part_of(const device::job& job, gr::block& block, size_t input) const
{
    if (d_inputs[input].needs_copy) {
        return {true, {}};
    }
    const size_t frame_items = d_engine.shape().in.items;
    const uint64_t begin = block.nitems_read(input);
    const uint64_t end = begin + job.frames * frame_items - job.padding_items;
    std::vector<ring::span> spans =
        d_inputs[input].ring->host_only_in({begin, end + job.spare_frames * frame_items});
    const bool is_whole = !spans.empty() && spans[0].begin == begin && spans[0].end >= end;
    return {is_whole, std::move(spans)};
}

bool gpu_runner::finds_on_host(const device::job& job, gr::block& block, size_t input) const
{
    return host_part_of(job, block, input).is_whole;
}

void gpu_runner::note_host_job(const device::job& job, gr::block& block)
{
    const uint64_t first = block.nitems_written(0);
    d_outputs[0].ring->add_host_only({first, first + d_engine.items_made(0, job.frames)});
}

const uint8_t* gpu_runner::place_input(const device::job& job, gr::block& block, size_t input)
{
    port& own = d_inputs[input];
    const host_part on_host = host_part_of(job, block, input);
    own.is_staged = on_host.is_whole;
    if (!own.is_staged) {
        const uint64_t first = block.nitems_read(input);
        complete_twin(*own.ring, on_host.spans, job.input(input), first);
        return own.ring->twin_of(first);
    }
    // A writer on the GPU leaves few jobs to the CPU, so their room is made as they come.
    d_gpu->reserve(own.staging, job.frames * d_engine.shape().in.bytes() + vector_alignment);
    return staging_for(input, job.first_frame);
}

void gpu_runner::complete_twin(const ring& source,
                               const std::vector<ring::span>& missing,
                               const uint8_t* host,
                               uint64_t first_item)
{
    if (missing.empty()) {
        return;
    }
    // Queued kernels may still read the twin's last lap, and the writer may soon reuse the
    // host's.
    d_queue->wait();
    const size_t item_bytes = d_engine.shape().in.item_bytes;
    for (const ring::span& own : missing) {
        upload(source.twin_of(own.begin), host + (own.begin - first_item) * item_bytes,
               (own.end - own.begin) * item_bytes);
    }
    d_queue->wait();
}

uint8_t* gpu_runner::staging_for(size_t input, uint64_t first_frame)
{
    // Misaligned as in the stream, so that a kernel can align input and output together.
    return d_inputs[input].staging.data() +
           first_frame * d_engine.shape().in.bytes() % vector_alignment;
}

void gpu_runner::upload(uint8_t* to, const uint8_t* from, size_t bytes)
{
    d_queue->upload(to, from, bytes);
    d_gpu->copied_bytes += bytes;
}

void gpu_runner::download(uint8_t* to, const uint8_t* from, size_t bytes)
{
    d_queue->download(to, from, bytes);
    d_gpu->copied_bytes += bytes;
}

void gpu_runner::download_outputs(const device::job& job, const device::job& on_gpu)
{
    for (size_t i = 0; i < d_outputs.size(); ++i) {
        if (d_outputs[i].needs_copy) {
            download(job.output(i), on_gpu.output(i),
                     d_engine.items_made(i, job.frames) *
                         d_engine.shape().output(i).item_bytes);
        }
    }
}

void gpu_runner::run(const device::job& job, gr::block& block)
{
    d_is_busy = true;
    const device::frame_shape& shape = d_engine.shape();
    device::job on_gpu = job;
    size_t copied_per_frame = 0;
    for (size_t i = 0; i < d_inputs.size(); ++i) {
        on_gpu.input(i) = place_input(job, block, i);
        copied_per_frame =
            std::max(copied_per_frame, d_inputs[i].is_staged ? shape.in.bytes() : 0);
    }
    on_gpu.spare_frames = copied_per_frame == 0 ? job.spare_frames : 0;
    for (size_t i = 0; i < d_outputs.size(); ++i) {
        on_gpu.output(i) = d_outputs[i].ring->twin_of(block.nitems_written(i));
        copied_per_frame =
            std::max(copied_per_frame, d_outputs[i].needs_copy ? shape.output(i).bytes() : 0);
    }
    if (job.padding_items > 0) {
        run_padded(job, on_gpu);
        return;
    }

    const size_t piece_bytes = std::clamp(
        job.frames * copied_per_frame / pieces_per_batch, d_gpu->upload_bytes() / 2,
        d_gpu->batch_bytes * std::min<size_t>(d_engine.batch_scale(), 2) / pieces_per_batch);
    const size_t piece_frames = copied_per_frame == 0 || shape.compacts
                                    ? job.frames
                                    : divide_up(piece_bytes, copied_per_frame);
    for (size_t done = 0; done < job.frames; done += piece_frames) {
        const device::job on_host = d_engine.slice(job, done, piece_frames);
        const device::job piece = d_engine.slice(on_gpu, done, piece_frames);
        for (size_t i = 0; i < d_inputs.size(); ++i) {
            if (d_inputs[i].is_staged) {
                upload(staging_for(i, job.first_frame) + done * shape.in.bytes(),
                       on_host.input(i), piece.frames * shape.in.bytes());
            }
        }
        d_queue->launch([this, piece] { d_engine.run(piece); });
        download_outputs(on_host, piece);
    }

    if (copied_per_frame > 0 || d_engine.checks_input()) {
        wait();
    }
}

void gpu_runner::run_padded(const device::job& job, device::job on_gpu)
{
    const device::frame_shape& shape = d_engine.shape();
    std::vector<uint8_t> given(shape.in.bytes() - job.padding_items * shape.in.item_bytes);
    if (d_inputs[0].is_staged) {
        std::copy_n(job.in, given.size(), given.begin());
    } else {
        download(given.data(), on_gpu.in, given.size());
        d_queue->wait();
    }
    const device::memory frame = d_gpu->allocate(shape.in.bytes());
    upload(frame.data(), given.data(), given.size());
    on_gpu.in = frame.data();
    d_queue->launch([this, on_gpu] { d_engine.run(on_gpu); });
    download_outputs(job, on_gpu);
    d_queue->wait();
}

} // namespace gr::gpuwave
