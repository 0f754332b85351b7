// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"
#include "gnss/synth/mixing.h"

namespace gr::gpuwave::gnss {

//! Pointers are in the back end's memory. Complex samples are I, then Q.
class synthesiser
{
public:
    virtual ~synthesiser() = default;

    //! Sums the channels of a plan, and its noise.
    virtual void render(const plan& plan, float* out) = 0;
    virtual void mix(const mixing& job, float* scratch, float* out) = 0;

    //! The most samples to make at once, so that they are still in cache for the next step.
    virtual size_t part_samples() const = 0;
    //! Room for that many floats. It may move with each call.
    virtual float* scratch(size_t floats) = 0;
};

//! `tables` must outlive the result. `taps` are those of the sharp filters.
std::unique_ptr<synthesiser> make_cpu_synthesiser(const synthesis_tables& tables,
                                                  const std::vector<float>& taps);
std::unique_ptr<synthesiser> make_cuda_synthesiser(const synthesis_tables& tables,
                                                   const std::vector<float>& taps,
                                                   const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::gnss
