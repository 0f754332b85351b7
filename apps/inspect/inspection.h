// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"
#include "quantize/metadata.h"

namespace gr::gpuwave::command {

struct inspection {
    quantize::recording recording;    //!< With its rate and centre.
    std::vector<std::string> signals; //!< Empty for all that the band holds.
    double skip_s = 0;
    double duration_s = 0.02;
    double max_doppler_hz = 5000;
    bool wants_surface = false;

    //! The report, as `gpuwave inspect --json` prints it.
    nlohmann::ordered_json run(const std::shared_ptr<device::gpu>& gpu) const;
};

void print_table(const nlohmann::ordered_json& report);
//! `truth` may be empty. The picture's format follows from its name.
void plot(nlohmann::ordered_json report, const std::string& truth, const std::string& picture);

} // namespace gr::gpuwave::command
