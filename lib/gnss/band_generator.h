// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/synth/planner.h"
#include "gnss/synth/synthesiser.h"
#include "quantize/engines.h"

namespace gr::gpuwave::gnss {

//! The signal path of one band, from a scenario to samples in their format.
class band_generator
{
public:
    //! All must outlive this.
    band_generator(const setup& setup,
                   size_t band,
                   const band_tables& tables,
                   view& view,
                   const std::shared_ptr<device::gpu>& gpu);

    //! Samples count from the scenario's start, and fill whole items. `out` is in the back
    //! end's memory.
    void generate(int64_t first_sample, size_t samples, uint8_t* out);

    uint64_t clipped() const { return d_quantizer ? d_quantizer->clipped() : 0; }
    void restart();

private:
    //! Plans the streams, and returns the complex samples of scratch that they need.
    size_t plan_streams(int64_t first_sample, size_t samples);

    const band_setup& d_band;
    planner d_planner;
    mixing d_mixing{};
    std::unique_ptr<synthesiser> d_synthesiser;
    std::unique_ptr<quantize::quantizer> d_quantizer;
};

} // namespace gr::gpuwave::gnss
