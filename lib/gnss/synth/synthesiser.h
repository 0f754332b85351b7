// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"
#include "gnss/synth/plan.h"

namespace gr::gpuwave::gnss {

//! Sums the channels of a plan and the noise. Pointers are in the back end's memory.
class synthesiser
{
public:
    virtual ~synthesiser() = default;

    //! Writes interleaved I and Q. Samples count from the scenario's start.
    virtual void
    render(const plan& plan, uint64_t first_sample, size_t samples, float* out) = 0;

    //! The most samples to render at once, so that they are still in cache for the quantizer.
    virtual size_t part_samples() const = 0;
    //! Room for that many.
    virtual float* scratch() = 0;
};

//! `tables` must outlive the result.
std::unique_ptr<synthesiser> make_cpu_synthesiser(const synthesis_tables& tables);
std::unique_ptr<synthesiser> make_cuda_synthesiser(const synthesis_tables& tables,
                                                   const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::gnss
