// SPDX-License-Identifier: GPL-3.0-or-later
// Runs an engine on data in host memory, with no flowgraph.
#pragma once

#include "device/engine.h"
#include "device/gpu.h"

#include <vector>

namespace gr::gpuwave::device {

/*!
 * `gpu` is the engine's, or null. `job` has host addresses, and the device's copies are exactly
 * as long and as misaligned as they are.
 */
void run_on_host_data(engine& engine, const std::shared_ptr<gpu>& gpu, const job& job);

//! The output of `frames` frames of `in`, which is null for a source.
template <typename T = uint8_t>
std::vector<T> output_of(engine& engine,
                         const std::shared_ptr<gpu>& gpu,
                         const void* in,
                         size_t frames,
                         uint64_t first_frame = 0)
{
    std::vector<T> out(frames * engine.shape().out.bytes() / sizeof(T));
    run_on_host_data(engine, gpu,
                     {static_cast<const uint8_t*>(in), reinterpret_cast<uint8_t*>(out.data()),
                      first_frame, frames});
    return out;
}

} // namespace gr::gpuwave::device
