// SPDX-License-Identifier: GPL-3.0-or-later
// Runs an engine on data in host memory, with no flowgraph.
#pragma once

#include "device/engine.h"
#include "device/gpu.h"

#include <vector>

namespace gr::gpuwave::device {

//! Keeps its device memory from one job to the next.
class host_runner
{
public:
    //! `gpu` is the engine's, or null.
    explicit host_runner(std::shared_ptr<device::gpu> gpu);

    //! `job` has host addresses. The device's copies are as misaligned as they are, and at
    //! first exactly as long.
    void run(engine& engine, const job& job);

private:
    uint8_t* room_for(size_t slot, const uint8_t* host, size_t bytes);

    std::shared_ptr<device::gpu> d_gpu;
    std::unique_ptr<queue> d_queue;
    std::vector<memory> d_copies; //!< Of the inputs, then of the outputs.
};

//! The output of `frames` frames of `in`, which is null for a source.
template <typename T = uint8_t>
std::vector<T> output_of(engine& engine,
                         const std::shared_ptr<gpu>& gpu,
                         const void* in,
                         size_t frames,
                         uint64_t first_frame = 0)
{
    std::vector<T> out(frames * engine.shape().out.bytes() / sizeof(T));
    host_runner(gpu).run(engine, {static_cast<const uint8_t*>(in),
                                  reinterpret_cast<uint8_t*>(out.data()), first_frame, frames});
    return out;
}

} // namespace gr::gpuwave::device
