// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/coder.h>
#include <gnuradio/gpuwave/nr_settings.h>

namespace gr::gpuwave {

/*!
 * Turns transport blocks of A bits into G coded bits (3GPP TS 38.212 clauses 7.2.1 to 7.2.6).
 *
 * Besides the members of nr_settings, those of nr_allocation can be changed, and then set the
 * sizes. A new tb_size or code_rate with no coded_bits sets G to the most that keeps A / G at
 * or above the rate.
 */
class nr_encoder : public virtual coder
{
public:
    using sptr = std::shared_ptr<nr_encoder>;

    /*!
     * The first arguments are those of nr_settings.
     * @param packed As for ldpc_encoder.
     * @param length_tag The key of a tag on each frame that gives its items. Empty for none.
     */
    static sptr make(int tb_size,
                     double code_rate,
                     int modulation_order,
                     int coded_bits,
                     int layers = 1,
                     int rv = 0,
                     int tbs_lbrm = 0,
                     bool packed = false,
                     const std::string& device = "auto",
                     const std::string& length_tag = "packet_len");

    //! Remembers the allocation, so that the MCS can change alone.
    static sptr from_mcs(const nr_allocation& allocation,
                         int rv = 0,
                         int tbs_lbrm = 0,
                         bool packed = false,
                         const std::string& device = "auto",
                         const std::string& length_tag = "packet_len");

    void set_code_rate(double code_rate) { change({{"code_rate", code_rate}}); }
    void set_mcs(int mcs) { change({{"mcs", mcs}}); }
    void set_rv(int rv) { change({{"rv", rv}}); }
};

} // namespace gr::gpuwave
