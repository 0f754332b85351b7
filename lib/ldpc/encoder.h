// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/gpu.h"
#include "ldpc/code.h"

namespace gr::gpuwave::ldpc {

//! A frame is one code block, packed.
std::unique_ptr<device::engine> make_encoder(const code& code,
                                             const std::shared_ptr<device::gpu>& gpu);

std::unique_ptr<device::engine> make_cpu_encoder(const code& code);
std::unique_ptr<device::engine> make_cuda_encoder(const code& code,
                                                  const std::shared_ptr<device::gpu>& gpu);

//! Up to this lifting size a generator matrix is quicker on a GPU than the graph.
constexpr int largest_dense_size = 7;
std::unique_ptr<device::engine>
make_cuda_dense_encoder(const code& code, const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::ldpc
