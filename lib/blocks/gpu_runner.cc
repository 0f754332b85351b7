// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/gpu_runner.h"

#include "device/portable.h"

#include <algorithm>
#include <vector>

namespace gr::gpuwave {
namespace {

constexpr size_t vector_alignment = 256;
//! A job is cut into pieces so that one's copies overlap another's kernel. Copies of a quarter
//! batch reach the full rate of the bus.
constexpr size_t pieces_per_batch = 4;

} // namespace

gpu_runner::gpu_runner(std::shared_ptr<device::gpu> gpu, device::engine& engine)
    : d_gpu(std::move(gpu)), d_engine(engine), d_queue(d_gpu->make_queue())
{}

bool gpu_runner::connect(const neighbours& neighbours)
{
    d_uploads = neighbours.input && !neighbours.input_is_on_gpu;
    d_downloads = neighbours.output_has_host_readers;
    d_input = neighbours.input ? ring::of(neighbours.input) : nullptr;
    d_output = ring::of(neighbours.output);

    const bool input_is_ready = !d_uploads || d_input->pin(*d_gpu);
    const bool output_is_ready = !d_downloads || d_output->pin(*d_gpu);
    d_output->make_twin(*d_gpu);
    if (d_uploads && d_staging.size < d_input->bytes() + vector_alignment) {
        d_staging = d_gpu->allocate(d_input->bytes() + vector_alignment);
    }
    return input_is_ready && output_is_ready;
}

uint8_t* gpu_runner::staging_for(const device::job& job)
{
    // Misaligned as in the stream, so that a kernel can align input and output together.
    return d_staging.data() + job.first_frame * d_engine.shape().in.bytes() % vector_alignment;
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

void gpu_runner::run(const device::job& job, uint64_t items_read, uint64_t items_written)
{
    const size_t in_bytes = d_engine.shape().in.bytes();
    const size_t out_bytes = d_engine.shape().out.bytes();
    device::job on_gpu = job;
    on_gpu.out = d_output->twin_of(items_written);
    if (d_input) {
        on_gpu.in = d_uploads ? staging_for(job) : d_input->twin_of(items_read);
    }
    if (job.padding_items > 0) {
        run_padded(job, on_gpu);
        return;
    }

    const size_t copied_per_frame =
        std::max(d_uploads ? in_bytes : 0, d_downloads ? out_bytes : 0);
    const size_t piece_frames =
        copied_per_frame == 0
            ? job.frames
            : divide_up(d_gpu->batch_bytes / pieces_per_batch, copied_per_frame);
    for (size_t done = 0; done < job.frames; done += piece_frames) {
        const device::job piece = d_engine.slice(on_gpu, done, piece_frames);
        if (d_uploads) {
            upload(staging_for(job) + done * in_bytes, job.in + done * in_bytes,
                   piece.frames * in_bytes);
        }
        d_queue->launch([this, piece] { d_engine.run(piece); });
        if (d_downloads) {
            download(job.out + done * out_bytes, piece.out, piece.frames * out_bytes);
        }
    }
    if (d_uploads || d_downloads || d_engine.checks_input()) {
        d_queue->wait();
    }
}

void gpu_runner::run_padded(const device::job& job, device::job on_gpu)
{
    const device::frame_shape& shape = d_engine.shape();
    std::vector<uint8_t> given(shape.in.bytes() - job.padding_items * shape.in.item_bytes);
    if (d_uploads) {
        std::copy_n(job.in, given.size(), given.begin());
    } else {
        download(given.data(), on_gpu.in, given.size());
        d_queue->wait();
    }
    const device::memory frame = d_gpu->allocate(shape.in.bytes());
    upload(frame.data(), given.data(), given.size());
    on_gpu.in = frame.data();
    d_queue->launch([this, on_gpu] { d_engine.run(on_gpu); });
    if (d_downloads) {
        download(job.out, on_gpu.out, shape.out.bytes());
    }
    d_queue->wait();
}

} // namespace gr::gpuwave
