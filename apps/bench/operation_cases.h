// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <functional>

namespace gr::gpuwave::bench {

using block_maker = std::function<std::shared_ptr<block>(const std::string& device)>;

struct operation_case {
    std::string what;
    std::string direct; //!< The name of its baseline on a GPU.
    block_maker ours;
    std::function<gr::block_sptr()> stock = {};
    double direct_bytes = 1; //!< Of the baseline's input, for each of ours.
};

//! Each stream operation, at the sizes in `operation_sizes`.
std::vector<operation_case> operation_cases();

} // namespace gr::gpuwave::bench
