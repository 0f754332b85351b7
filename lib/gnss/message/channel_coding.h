// SPDX-License-Identifier: GPL-3.0-or-later
// The error control of the navigation messages.
#pragma once

#include "gnss/message/layout.h"

namespace gr::gpuwave::gnss {

bits with_crc24q(const bits& message);

/*!
 * The code of rate 1/2 and length 7, with generators 171 and 133 in octal. The encoder starts
 * with the last six of `before` in its register, or with zeros.
 */
bits convolved(const bits& message, const bits& before = {}, bool inverts_second = false);

//! Written into rows of `columns`, and read by columns.
bits interleaved(const bits& symbols, size_t columns);

//! The first subframes of CNAV-2 and B-CNAV1.
bits bch_51_8(uint32_t value);
bits bch_21_6(uint32_t value);

enum class ldpc_code {
    cnav2_subframe2,
    cnav2_subframe3,
    bcnav1_subframe2,
    bcnav1_subframe3,
    bcnav2
};

//! The message, then as many parity bits.
bits ldpc_encoded(const bits& message, ldpc_code code);

// These take a page's bits with no parity, and give them as they go on air.

//! IS-GPS-200 20.3.5. It replaces the last two bits of words 2 and 10.
bits with_lnav_parity(const bits& data);
//! B1I ICD 5.1.3: BCH(15, 11), and interleaving within each word.
bits with_beidou_parity(const bits& data);
//! GLONASS ICD 4.7. The result is not yet modulated.
bits with_hamming_code(const bits& data);

} // namespace gr::gpuwave::gnss
