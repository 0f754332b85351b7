// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "ldpc/base_graphs.h"
#include "ldpc/bit_stream.h"

#include <optional>
#include <vector>

namespace gr::gpuwave::ldpc {

//! The 51 sizes of TS 38.212 Table 5.3.2-1, in rising order.
const std::vector<int>& lifting_sizes();

struct lifted_edge {
    int row;
    int column;
    int shift; //!< Below Z.
};

/*!
 * A base graph at one lifting size, cut to the parity rows that are sent.
 *
 * Encoding follows from the graph's shape. The sum of the core rows' information parts is the
 * first parity column, rotated. In core rows 0 to 2 and in every later row, the last edge is a
 * new parity column with no shift, which is therefore the sum of the row's other edges.
 */
struct code {
    //! Throws std::invalid_argument, with the rule and the nearest values that follow it.
    code(int base_graph,
         int lifting_size,
         std::optional<double> code_rate = std::nullopt,
         int filler_bits = 0);

    int base_graph;
    int lifting_size;
    int filler_bits;
    int info_columns;
    int rows; //!< Parity columns that are computed.

    int info_bits() const { return info_columns * lifting_size - filler_bits; }
    int coded_bits() const { return (info_columns + rows - punctured_columns) * lifting_size; }
    frame_bits bits() const { return {size_t(info_bits()), size_t(coded_bits())}; }
    device::frame_shape packed_shape() const { return bits().shape(true); }

    //! All edges of the base graph, in its order.
    std::vector<lifted_edge> edges() const;
    //! The shift that turns the sum of the core rows into the first parity column.
    int first_parity_shift() const;

    //! The parity-check matrix, in MacKay's alist format.
    std::string alist() const;
};

} // namespace gr::gpuwave::ldpc
