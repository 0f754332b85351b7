// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/gpu.h"

namespace gr::gpuwave {

//! Large against a thread's wake-up, and small enough for the rings to stay in cache.
constexpr size_t cpu_batch_bytes = size_t{1} << 20;
constexpr size_t batches_per_ring = 4;

//! The items of the largest frame that an engine may change to while running.
struct frame_limit {
    size_t in_items;
    size_t out_items;
};

//! At least enough to hold `bytes`. Whole vectors of frames keep every call aligned.
size_t frames_in(size_t bytes, size_t frame_bytes);

//! How large a block's calls and buffers should be. Outputs count items of the one with the
//! most.
struct batch_sizes {
    batch_sizes() = default;
    //! `gpu` is null for the CPU.
    batch_sizes(const device::engine& engine, const device::gpu* gpu, const frame_limit& limit);

    size_t call = 1;
    size_t largest_call = 1;
    size_t output_ring = 1;
    //! The scheduler makes an input's ring at least twice as long as the input of one output
    //! multiple.
    size_t idle_multiple = 1;
    size_t idle_input = 1;
};

} // namespace gr::gpuwave
