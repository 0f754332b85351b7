// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace gr::gpuwave {

struct device_info {
    std::string name;        //!< For the `device` argument of a block: "cpu" or "cuda:N".
    std::string description; //!< The CPU's instruction set, or the card and its memory.
};

//! The CPU, then every usable GPU.
std::vector<device_info> devices();

//! Why no GPU can be used, or nothing if one can.
std::string why_no_gpu();

} // namespace gr::gpuwave
