// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <optional>

namespace gr::gpuwave {

/*!
 * Undoes a quantizer that has the same format, bits and gain. Two bits become +-0.25 and
 * +-0.75, and one bit +-1, each divided by the gain.
 */
class dequantizer : public virtual block
{
public:
    using sptr = std::shared_ptr<dequantizer>;

    //! @param output_type "complex" or "float".
    static sptr make(const std::string& format = "sc16",
                     std::optional<int> bits = std::nullopt,
                     double gain = 1.0,
                     const std::string& output_type = "complex",
                     const std::string& device = "auto");

    //! Applies from the block's next call.
    virtual void set_gain(double gain) = 0;
    virtual double gain() const = 0;
};

} // namespace gr::gpuwave
