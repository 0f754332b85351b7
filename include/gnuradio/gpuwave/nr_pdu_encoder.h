// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

namespace gr::gpuwave {

/*!
 * An nr_encoder for PDUs of bytes, from the message port "in" to "out". All that are waiting
 * are encoded in one batch, and leave in their order.
 *
 * A PDU's metadata may hold any of nr_encoder's settings, for that PDU alone. By default its
 * length gives A, and the rate gives G. The metadata is passed on with the settings that were
 * used. A bad PDU is logged and leaves by the port "refused", with the cause under "error".
 */
class nr_pdu_encoder : public virtual block
{
public:
    using sptr = std::shared_ptr<nr_pdu_encoder>;

    //! @param packed Eight bits a byte, the first on top, as PDUs usually are. Otherwise one.
    static sptr make(double code_rate = 0.5,
                     int modulation_order = 2,
                     int layers = 1,
                     int rv = 0,
                     int tbs_lbrm = 0,
                     bool packed = true,
                     const std::string& device = "auto");
};

} // namespace gr::gpuwave
