// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"

#include "device/portable.h"

namespace gr::gpuwave::device {

host_runner::host_runner(std::shared_ptr<device::gpu> gpu)
    : d_gpu(std::move(gpu)), d_queue(d_gpu ? d_gpu->make_queue() : nullptr)
{}

uint8_t* host_runner::room_for(size_t slot, const uint8_t* host, size_t bytes)
{
    const size_t lead = reinterpret_cast<uintptr_t>(host) % 16;
    d_copies.resize(std::max(d_copies.size(), slot + 1));
    d_gpu->reserve(d_copies[slot], lead + bytes);
    return d_copies[slot].data() + lead;
}

void host_runner::run(engine& engine, const job& job)
{
    if (!d_gpu) {
        engine.run(job);
        return;
    }
    const frame_shape& shape = engine.shape();
    const size_t piece_frames =
        divide_up(d_gpu->batch_bytes, std::max(shape.in.bytes(), shape.out.bytes()));
    for (size_t done = 0; done < job.frames; done += piece_frames) {
        const device::job piece = engine.slice(job, done, piece_frames);
        device::job on_gpu = piece;
        for (size_t port = 0; port < shape.inputs(); ++port) {
            uint8_t* const copy =
                room_for(port, piece.input(port), piece.frames * shape.in.bytes());
            d_queue->upload(copy, piece.input(port), piece.frames * shape.in.bytes());
            on_gpu.input(port) = copy;
        }
        for (size_t port = 0; port < shape.outputs(); ++port) {
            on_gpu.output(port) = room_for(shape.inputs() + port, piece.output(port),
                                           piece.frames * shape.output(port).bytes());
        }
        d_queue->launch([&] { engine.run(on_gpu); });
        for (size_t port = 0; port < shape.outputs(); ++port) {
            d_queue->download(piece.output(port), on_gpu.output(port),
                              piece.frames * shape.output(port).bytes());
        }
        d_queue->wait();
    }
}

} // namespace gr::gpuwave::device
