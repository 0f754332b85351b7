// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>
#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave {

/*!
 * The signals of GNSS satellites as a receiver's antenna would get them, for receivers on a
 * cable or in a shielded box. The output is complex floats, or is quantized as the scenario
 * says.
 */
class gnss_source : public virtual block
{
public:
    using sptr = std::shared_ptr<gnss_source>;

    //! Reads the scenario's files and checks it. The truth file is written while running.
    static sptr make(const scenario& scenario = {}, const std::string& device = "auto");

    virtual double sample_rate() const = 0;
    virtual double center_freq() const = 0;
    //! Of the first sample, in UTC, as ISO 8601.
    virtual std::string start_time() const = 0;
    //! The satellites in the first sample, such as "G05".
    virtual std::vector<std::string> satellites() const = 0;
    //! The samples of this run that were saturated by an integer format.
    virtual uint64_t clipped() const = 0;

    /*!
     * Describes the file `recording`, which holds this stream, and returns the description's
     * path: SigMF's `recording`.sigmf-meta, or `recording`.json for a packed format.
     */
    virtual std::string write_metadata(const std::string& recording) const = 0;
};

} // namespace gr::gpuwave
