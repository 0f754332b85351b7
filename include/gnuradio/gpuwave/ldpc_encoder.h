// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/coder.h>

namespace gr::gpuwave {

/*!
 * Encodes 5G NR code blocks (3GPP TS 38.212 clause 5.3.2).
 *
 * A frame of K - F bits, where K is 22 Z or 10 Z, becomes the standard's d: the code word
 * without its first 2 Z bits, with the F fillers in place as 0.
 */
class ldpc_encoder : public virtual coder
{
public:
    using sptr = std::shared_ptr<ldpc_encoder>;

    /*!
     * @param base_graph 1 or 2.
     * @param lifting_size Z: one of the 51 sizes from 2 to 384.
     * @param code_rate Cuts d to the fewest columns n with (K - F) / (n Z - F) <= code_rate,
     *        but no fewer than the core of 24 or 12. The default is all 66 or 50.
     * @param filler_bits F, below K.
     * @param packed Eight bits a byte, the first on top, each frame padded to a whole byte.
     *        Otherwise a byte is one bit, and a value above 1 ends the stream with an error.
     * @param length_tag If not empty, the key of a tag on each frame that gives its items.
     */
    static sptr make(int base_graph = 1,
                     int lifting_size = 384,
                     std::optional<double> code_rate = std::nullopt,
                     int filler_bits = 0,
                     bool packed = false,
                     const std::string& device = "auto",
                     const std::string& length_tag = "");

    void set_code_rate(std::optional<double> code_rate) { change({{"code_rate", code_rate}}); }

    //! The parity-check matrix of the columns in use, punctured ones included, in MacKay's
    //! alist format.
    virtual std::string alist() const = 0;
};

} // namespace gr::gpuwave
