// SPDX-License-Identifier: GPL-3.0-or-later
// The way in to CUDA for code that must also compile without it. Defined only if cuda_built.
#pragma once

#include "device/gpu.h"

#include <map>

namespace gr::gpuwave::device {

struct cuda_inventory {
    std::map<int, std::string> gpus; //!< Descriptions, by CUDA's index.
    std::string why_none;
};

cuda_inventory find_cuda_gpus();
std::shared_ptr<gpu> open_cuda_gpu(int index);

//! For benchmarks: the mean time on the device of `repeats` back-to-back calls of `kernels`.
double cuda_seconds(gpu& gpu, int repeats, const std::function<void()>& kernels);
//! Queues a copy within the device.
void cuda_copy(gpu& gpu, void* to, const void* from, size_t bytes);

size_t cuda_free_bytes(gpu& gpu);

} // namespace gr::gpuwave::device
