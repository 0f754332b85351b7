// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/coder.h>

namespace gr::gpuwave {

/*!
 * Scrambles frames of bits and maps them to symbols of mean power 1 (3GPP TS 38.211 clauses 5.1
 * and 5.2.1). A bit of 0 is positive, unlike in GNU Radio's own BPSK.
 *
 * It follows the tags by which an encoder announces a new modulation_order or coded_bits.
 */
class nr_modulator : public virtual coder
{
public:
    using sptr = std::shared_ptr<nr_modulator>;

    /*!
     * @param modulation_order Bits a symbol: 1, 2, 4, 6, 8 or 10.
     * @param frame_bits A multiple of that. Scrambling and the pi/2 rotation restart with each
     *        frame.
     * @param c_init Seeds the scrambler, from 0 to 2^31 - 1. The default is no scrambling.
     * @param pi2_bpsk Turns every second symbol by a quarter, while modulation_order is 1.
     * @param packed As for ldpc_encoder.
     * @param length_tag The key of a tag on each frame that gives its symbols. Empty for none.
     */
    static sptr make(int modulation_order,
                     int frame_bits,
                     std::optional<int64_t> c_init = std::nullopt,
                     bool pi2_bpsk = false,
                     bool packed = false,
                     const std::string& device = "auto",
                     const std::string& length_tag = "packet_len");

    void set_c_init(std::optional<int64_t> c_init) { change({{"c_init", c_init}}); }
};

} // namespace gr::gpuwave
