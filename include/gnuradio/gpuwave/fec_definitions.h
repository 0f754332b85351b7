// SPDX-License-Identifier: GPL-3.0-or-later
// Encoder definitions for gr-fec's FEC API. It hands over one frame at a time, so they run on
// the CPU. A byte is one bit. A frame that cannot be encoded is logged, and gives no output.
#pragma once

#include <gnuradio/fec/generic_encoder.h>

#include <optional>

namespace gr::gpuwave {

//! As ldpc_encoder. A tagged frame or PDU holds a whole number of code blocks.
fec::generic_encoder::sptr ldpc_encoder_def(int base_graph = 1,
                                            int lifting_size = 384,
                                            std::optional<double> code_rate = std::nullopt,
                                            int filler_bits = 0);

//! As nr_encoder. A tagged frame or PDU sets the size. G is the most whole bytes and symbols
//! that keep A / G at or above the rate.
fec::generic_encoder::sptr nr_encoder_def(
    int tb_size, double code_rate, int modulation_order = 2, int layers = 1, int rv = 0);

} // namespace gr::gpuwave
