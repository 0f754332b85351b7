// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <optional>

namespace gr::gpuwave {

/*!
 * Turns float samples into the integers that radios and receivers read. Both back ends give the
 * same bytes, however the stream is cut into calls.
 *
 * From 4 bits up a value is x * gain * (2^(bits-1) - 1) in float32, rounded ties to even,
 * saturated and right-justified; NaN gives 0. Two bits are +-1 and +-3, with thresholds at
 * x * gain = 0 and +-0.5. One bit is the sign, and zero counts as positive.
 */
class quantizer : public virtual block
{
public:
    using sptr = std::shared_ptr<quantizer>;

    /*!
     * @param format "sc16" or "sc8", where an item is one sample; or "sc4", "sc2", "sc2_msb" or
     *        "sc1", which are packed into bytes. A last byte is filled up with zero samples.
     * @param bits For sc16 and sc8: 1, 2, or from 4 to the format's width, the default.
     * @param gain With `agc`, relative to the level that it sets.
     * @param input_type "complex" or "float".
     * @param agc Sets the level of least error for Gaussian input, from the power of the last
     *        2^18 samples. It holds back up to 4096 samples.
     * @param dither Adds triangular noise of +-1 step, made from `seed`.
     */
    static sptr make(const std::string& format = "sc16",
                     std::optional<int> bits = std::nullopt,
                     double gain = 1.0,
                     const std::string& input_type = "complex",
                     bool agc = false,
                     bool dither = false,
                     uint64_t seed = 0,
                     const std::string& device = "auto");

    //! Applies from the block's next call.
    virtual void set_gain(double gain) = 0;
    virtual double gain() const = 0;

    //! The gain on the latest sample, the AGC's part included.
    virtual double applied_gain() const = 0;

    //! The samples of this run whose I or Q was saturated. Always 0 at one bit.
    virtual uint64_t clipped() const = 0;
};

} // namespace gr::gpuwave
