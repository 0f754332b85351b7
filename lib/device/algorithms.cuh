// SPDX-License-Identifier: GPL-3.0-or-later
// The parts of CUB and Thrust that are used.
#pragma once

#ifdef __CUDACC__
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform.h>
#endif

#include "device/cuda_context.h"

namespace gr::gpuwave::device {

//! CUB's calls first ask how much room they need.
template <typename Call>
void call_cub(cuda_context& gpu, memory& scratch, const Call& call)
{
    size_t bytes = 0;
    check(call(nullptr, bytes), "size a call of CUB");
    gpu.reserve(scratch, bytes + 1);
    check(call(scratch.data(), bytes), "run a call of CUB");
}

} // namespace gr::gpuwave::device
