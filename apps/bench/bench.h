// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::gpuwave::bench {

struct options {
    std::vector<std::string> names;
    std::string device = "auto";
    bool json = false;
    size_t worst = 10;       //!< How many codes the sweep lists.
    std::string gps_sdr_sim; //!< The peer's program, to time it in the same run.
    std::string nav;         //!< The RINEX 2 file that it needs.
};

//! Returns the exit status. A missed target is reported; wrong output throws.
int run(const options& options);

} // namespace gr::gpuwave::bench
