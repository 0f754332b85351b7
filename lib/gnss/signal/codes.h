// SPDX-License-Identifier: GPL-3.0-or-later
// Spreading codes as the interface documents' logic levels: 0 is sent as +1, and 1 as -1.
#pragma once

#include "gnss/message/layout.h"
#include "gnss/satellite.h"

namespace gr::gpuwave::gnss {

//! Hexadecimal digits, the first bit on top.
bits from_digits(std::string_view digits, size_t length);

/*!
 * The output of a shift register. Stages count from 1, the highest of `feedback` is the last,
 * and bit 0 of `state` is stage 1. The output is the last stage unless `outputs` names others
 * to add.
 */
bits shift_register(const std::vector<int>& feedback,
                    uint32_t state,
                    size_t length,
                    const std::vector<int>& outputs = {});

// GPS and QZSS.
bits l1ca_code(satellite sat);
bits l1c_code(satellite sat, bool pilot);
bits l1c_overlay(satellite sat);
bits l2c_code(satellite sat, bool is_long);
bits l5_code(satellite sat, bool pilot);

enum class sideband { e5a, e5b };
bits e1_code(satellite sat, bool pilot);
bits e5_code(satellite sat, sideband side, bool pilot);
bits e5_overlay(satellite sat, sideband side, bool pilot);

bits b1i_code(satellite sat);
bits b1c_code(satellite sat, bool pilot);
bits b1c_overlay(satellite sat);
bits b2a_code(satellite sat, bool pilot);
bits b2a_overlay(satellite sat, bool pilot);

bits glonass_code();

// The overlays that all satellites share.
bits neuman_hofman_10();
bits neuman_hofman_20();
bits e1c_overlay();

} // namespace gr::gpuwave::gnss
