// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/gpu.h"
#include "ldpc/code.h"

namespace gr::gpuwave::ldpc {

//! A frame is one code block.
std::unique_ptr<device::engine>
make_encoder(const code& code, bool packed, const std::shared_ptr<device::gpu>& gpu);

std::unique_ptr<device::engine> make_cpu_encoder(const code& code);
std::unique_ptr<device::engine> make_cuda_encoder(const code& code,
                                                  const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::ldpc
