// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/truth_file.h"
#include "gnss/synth/planner.h"
#include "gnss/synth/synthesiser.h"
#include "quantize/engines.h"

namespace gr::gpuwave::gnss {

//! The whole signal path, from a scenario to samples in their format. Jobs may come in any
//! order, unless a truth file is written.
class source : public device::engine
{
public:
    source(gnss::setup setup, const std::shared_ptr<device::gpu>& gpu);

    const gnss::setup& setup() const { return d_setup; }
    uint64_t clipped() const { return d_quantizer ? d_quantizer->clipped() : 0; }

    void run(const device::job& job) override;
    void restart() override;
    void flush() override;
    std::optional<uint64_t> length() const override;

private:
    size_t frame_samples() const { return d_quantizer ? d_quantizer->shape().in.items : 1; }

    gnss::setup d_setup;
    planner d_planner;
    std::unique_ptr<synthesiser> d_synthesiser;
    std::unique_ptr<quantize::quantizer> d_quantizer;
    std::optional<truth_file> d_truth;
};

} // namespace gr::gpuwave::gnss
