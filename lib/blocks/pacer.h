// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

#include <chrono>
#include <optional>

namespace gr::gpuwave {

/*!
 * Keeps a live source just ahead of real time. The clock of a radio is not the computer's, so
 * the source runs very slightly fast, and is held back by what waits at its sinks.
 */
class pacer
{
public:
    //! Finds the sinks. `item_rates` are those of the block's outputs.
    void start(const gr::block& source, const std::vector<double>& item_rates);

    //! The seconds of signal that may be made now.
    double room_s();
    void add(double seconds) { d_made_s += seconds; }
    //! Whether room_s() has found the sinks starved since this was last asked.
    bool fell_behind();

private:
    using clock = std::chrono::steady_clock;

    struct sink {
        gr::buffer_reader_sptr reader;
        double item_rate;
    };

    void find_sinks(const gr::buffer_sptr& buffer, double item_rate);
    double waiting_s() const;

    std::vector<sink> d_sinks;
    std::optional<clock::time_point> d_began;
    double d_made_s = 0;
    bool d_is_behind = false;
    bool d_has_news = false;
};

} // namespace gr::gpuwave
