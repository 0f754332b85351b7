// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/pacer.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>

#include <utility>

namespace gr::gpuwave {

namespace {

//! With the 2 ms for which the next block may hold samples, this makes 20.
constexpr double lead_s = 0.018;
//! More than two crystals differ by.
constexpr double haste = 1.0002;

} // namespace

void pacer::start(const gr::block& source, const std::vector<double>& item_rates)
{
    *this = {};
    for (size_t port = 0; port < item_rates.size(); ++port) {
        find_sinks(source.detail()->output(port), item_rates[port]);
    }
}

void pacer::find_sinks(const gr::buffer_sptr& buffer, double item_rate)
{
    for (size_t i = 0; i < buffer->nreaders(); ++i) {
        const gr::block_sptr block = buffer->reader(i)->link();
        const gr::block_detail_sptr detail = block->detail();
        for (int port = 0; port < detail->noutputs(); ++port) {
            find_sinks(detail->output(port), item_rate * block->relative_rate());
        }
        for (int port = 0; port < detail->ninputs() && detail->noutputs() == 0; ++port) {
            if (detail->input(port).get() == buffer->reader(i)) {
                d_sinks.push_back({detail->input(port), item_rate});
            }
        }
    }
}

double pacer::waiting_s() const
{
    double longest_s = 0;
    for (const sink& own : d_sinks) {
        const gr::block_sptr block = own.reader->link();
        const gr::thread::scoped_lock lock(*own.reader->mutex());
        // One that needs more before it can work must not be starved of it.
        const int items = own.reader->items_available() -
                          (block->output_multiple() + int(block->history()) - 2);
        longest_s = std::max(longest_s, block->detail()->done() ? 0 : items / own.item_rate);
    }
    return longest_s;
}

double pacer::room_s()
{
    d_began = d_began.value_or(clock::now());
    const double played_s =
        haste * std::chrono::duration<double>(clock::now() - *d_began).count();
    const double at_sinks_s = waiting_s();
    // Time that a sink has not taken, as before a timed start, is not owed to it.
    if (at_sinks_s > lead_s / 2) {
        d_made_s = std::max(d_made_s, played_s + at_sinks_s);
    }
    const double ahead_s = d_made_s - played_s;
    d_has_news |= ahead_s < -0.001 && !d_is_behind;
    d_is_behind = ahead_s < (d_is_behind ? lead_s / 4 : -0.001);
    return lead_s - std::max(ahead_s, at_sinks_s);
}

bool pacer::fell_behind() { return std::exchange(d_has_news, false); }

} // namespace gr::gpuwave
