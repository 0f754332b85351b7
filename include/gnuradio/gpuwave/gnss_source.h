// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>
#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave {

/*!
 * The signals of GNSS satellites as a receiver's antenna would get them, for receivers on a
 * cable or in a shielded box. Each band is one output, of floats or quantized as the scenario
 * says.
 *
 * The message port "command" takes a dictionary with the keys of scenario::command, or one
 * pair. The port "status" gives the time, position and satellites once in each second of the
 * scenario.
 */
class gnss_source : public virtual block
{
public:
    using sptr = std::shared_ptr<gnss_source>;

    /*!
     * Reads the scenario's files and checks it. The truth files are written while running.
     * @param device May also be several GPUs, as in "cuda:0,1". They take turns.
     */
    static sptr make(const scenario& scenario = {}, const std::string& device = "auto");

    virtual size_t bands() const = 0;
    virtual double sample_rate(size_t band = 0) const = 0;
    virtual double center_freq(size_t band = 0) const = 0;
    //! Of the first sample, in UTC, as ISO 8601.
    virtual std::string start_time() const = 0;
    //! In seconds, if the stream ends.
    virtual std::optional<double> duration() const = 0;
    //! The satellites in the first sample, such as "G05".
    virtual std::vector<std::string> satellites() const = 0;
    //! The samples of this run that were saturated by an integer format.
    virtual uint64_t clipped() const = 0;
    //! How often this run fell behind real time. Only live and timed runs count it.
    virtual uint64_t late() const = 0;
    //! Of the next sample to be made, in seconds since the scenario's start.
    virtual double time() const = 0;

    //! Throws std::invalid_argument, and then changes nothing. Commands given before a run's
    //! first sample hold in later runs too.
    virtual void command(const scenario::command& command) = 0;

    //! The receiver goes there smoothly, as fast as live_acceleration allows.
    void set_position(const std::vector<double>& position)
    {
        command({{}, position, {}, std::nullopt});
    }
    void set_velocity(const std::vector<double>& velocity)
    {
        command({{}, {}, velocity, std::nullopt});
    }
    //! With no satellites named, these apply to all.
    void set_cn0(double cn0, const scenario::names& satellites = {})
    {
        command({{{satellites, {}, 0, {}}, cn0, {}, {}}, {}, {}, {}});
    }
    void set_on(bool on, const scenario::names& satellites = {})
    {
        command({{{satellites, {}, 0, {}}, {}, {}, on}, {}, {}, {}});
    }

    /*!
     * Describes the file `recording`, which holds a band, and returns the description's path:
     * SigMF's `recording`.sigmf-meta, or `recording`.json for a packed format.
     */
    virtual std::string write_metadata(const std::string& recording, size_t band = 0) const = 0;
};

} // namespace gr::gpuwave
