// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <vector>

namespace gr::gpuwave {

//! How a transport block is coded (3GPP TS 38.212 clause 7.2).
struct nr_settings {
    int tb_size = 0;          //!< A, in bits.
    double code_rate = 0;     //!< The target rate, up to 1. It chooses the base graph.
    int modulation_order = 2; //!< Qm: 1, 2, 4, 6, 8 or 10.
    int coded_bits = 0;       //!< G.
    int layers = 1;
    int rv = 0;
    int tbs_lbrm = 0; //!< Limits the circular buffer (clause 5.4.2.1), unless 0.
};

//! What a scheduler grants (TS 38.214 clause 5.1.3).
struct nr_allocation {
    int mcs = 0;
    int n_prb = 0;
    int mcs_table =
        1; //!< Table 5.1.3.1-1 (64-QAM), -2 (256-QAM), -3 (low rates) or -4 (1024-QAM).
    int re_per_prb = 156; //!< Resource elements for data in one resource block, over the slot.
    int layers = 1;

    //! With the transport block size and G. Throws std::invalid_argument.
    nr_settings settings() const;
};

//! The symbols of TS 38.211 clause 5.1, by their bits read as a number with the first on top.
std::vector<std::complex<float>> nr_constellation_points(int modulation_order);

} // namespace gr::gpuwave
