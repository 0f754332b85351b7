// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/batch_sizes.h"

#include "device/portable.h"

namespace gr::gpuwave {

size_t frames_in(size_t bytes, size_t frame_bytes)
{
    const size_t frames = divide_up(bytes, frame_bytes);
    return frames > 8 ? round_up(frames, 16) : frames;
}

batch_sizes::batch_sizes(const device::engine& engine,
                         const device::gpu* gpu,
                         const frame_limit& limit)
{
    const device::frame_shape& shape = engine.shape();
    const size_t frame_items = shape.most_out_items();
    size_t frame_bytes = shape.in.bytes();
    for (size_t port = 0; port < shape.outputs(); ++port) {
        frame_bytes = std::max(frame_bytes, shape.output(port).item_bytes * frame_items);
    }
    const size_t batch_bytes =
        (gpu != nullptr ? gpu->batch_bytes : cpu_batch_bytes) * engine.batch_scale();
    const size_t frames =
        std::max(frames_in(batch_bytes, frame_bytes), divide_up(limit.out_items, frame_items));
    // A writer on the GPU asks for a large ring itself. One on the host is quicker while its
    // ring fits the cache.
    const size_t idle_frames =
        gpu != nullptr && shape.inputs() > 0
            ? std::min(frames, frames_in(gpu->upload_bytes(), shape.in.bytes()))
            : frames;

    call = frames * frame_items;
    largest_call = call * batches_per_ring;
    idle_multiple = idle_frames * frame_items;
    idle_input = std::max(idle_frames * shape.in.items, limit.in_items);
    // One item of a ring stays empty, which would cost a batch. The scheduler rounds down to
    // the multiple.
    output_ring = largest_call + (idle_frames < frames ? idle_multiple : 0);
}

} // namespace gr::gpuwave
