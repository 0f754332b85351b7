// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <optional>
#include <vector>

namespace gr::gpuwave {

/*!
 * Finds the satellites of one GNSS signal in a stream, by FFT search.
 *
 * For each search the output gets one vector: the C/N0 in dB-Hz of each of the system's
 * satellites (or of GLONASS's 14 channels), and 0 where none was found. The message port
 * "acquired" gets a list of dictionaries with the keys of `result`.
 */
class gnss_search : public virtual block
{
public:
    using sptr = std::shared_ptr<gnss_search>;

    struct result {
        //! Such as "G05". GLONASS's satellites share a code, so it is their channel: "R-7".
        std::string sat;
        std::string signal;
        double doppler_hz;
        double code_phase_chips; //!< The chip that arrives with the search's first sample.
        double cn0_dbhz;
    };

    /*!
     * @param center_freq The default is the signal's carrier.
     * @param duration Of the signal in each search, from 1 to 200 ms.
     * @param interval About the seconds from one search to the next.
     * @param type "complex", or "float" for the band from center_freq to half the rate above.
     */
    static sptr make(const std::string& signal = "gps_l1ca",
                     double sample_rate = 2.6e6,
                     std::optional<double> center_freq = std::nullopt,
                     double max_doppler = 5000,
                     double duration = 0.02,
                     double interval = 1,
                     const std::string& type = "complex",
                     const std::string& device = "auto");

    //! What the latest search found.
    virtual std::vector<result> acquired() const = 0;
};

} // namespace gr::gpuwave
