// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"

#include <string>

namespace gr::gpuwave::bench {

//! What the S1 workloads are given.
struct operation_sizes {
    static constexpr size_t vlen = 4096;
    static constexpr size_t across = 64;
    static constexpr size_t table = 255;
    static constexpr size_t points = 64;
    static constexpr size_t taps = 64;
    static constexpr size_t factor = 8;
    static constexpr float threshold = 0.5F;
    //! Spreads neighbouring indices over the vector.
    static constexpr size_t stride = 1237;
};

//! Input bytes a second of the operation `name`, done by plain calls of CUB, Thrust or cuFFT on
//! `in`, which holds random floats. Defined only if CUDA is built.
double direct_rate(const std::string& name,
                   const std::shared_ptr<device::gpu>& gpu,
                   const device::memory& in);

} // namespace gr::gpuwave::bench
