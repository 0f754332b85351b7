// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::gpuwave::bench {

struct options {
    std::vector<std::string> names;
    std::string device = "auto";
    bool json = false;
};

//! Returns the exit status. A missed target is reported; wrong output throws.
int run(const options& options);

} // namespace gr::gpuwave::bench
