// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/workload.h"

#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>
#include <sched.h>

#include <thread>

namespace gr::gpuwave::bench {

namespace {

constexpr double run_s = 300;
//! An X310's transmit FIFO, of 32 MiB for each channel.
constexpr double buffer_bytes = 32 << 20;

//! Takes samples into a buffer that drains at the sample rate, from when the first arrive.
class stand_in_radio : public gr::sync_block
{
public:
    stand_in_radio(int item_bytes, double sample_rate, double buffer_bytes)
        : gr::sync_block("stand_in_radio",
                         gr::io_signature::make(1, 1, item_bytes),
                         gr::io_signature::make(0, 0, 0)),
          d_sample_rate(sample_rate), d_buffer_s(buffer_bytes / item_bytes / sample_rate)
    {}

    int work(int noutput_items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& /*outputs*/) override
    {
        const clock::time_point now = clock::now();
        d_underflows += d_empty_at && *d_empty_at < now ? 1 : 0;
        const int items = std::min(noutput_items, int(d_sample_rate * d_buffer_s / 8));
        d_empty_at = std::max(d_empty_at.value_or(now), now) + span_of(items / d_sample_rate);
        std::this_thread::sleep_until(*d_empty_at - span_of(d_buffer_s));
        return items;
    }

    int underflows() const { return d_underflows; }

private:
    using clock = std::chrono::steady_clock;
    static clock::duration span_of(double seconds)
    {
        return std::chrono::round<clock::duration>(std::chrono::duration<double>(seconds));
    }

    double d_sample_rate;
    double d_buffer_s;
    std::optional<clock::time_point> d_empty_at;
    int d_underflows = 0;
};

} // namespace

figure
drain_like_a_radio(const std::string& name, const scenario& scenario, const gpu_pointer& gpu)
{
    gpuwave::scenario timed = scenario;
    timed.duration = run_s;
    const auto source = gnss_source::make(timed, name_of(gpu));
    const auto radio = gnuradio::make_block_sptr<stand_in_radio>(
        source->output_signature()->sizeof_stream_item(0), source->sample_rate(), buffer_bytes);
    if (!gpu) {
        source->set_processor_affinity({sched_getcpu()});
        radio->set_processor_affinity(source->processor_affinity());
    }
    const auto flowgraph = gr::make_top_block("radio");
    flowgraph->connect(source, 0, radio, 0);
    flowgraph->run();
    if (!source->error().empty()) {
        throw std::runtime_error(source->error());
    }
    return {kind_of(gpu),
            fmt::format("underflows in {} s of {}", run_s, name),
            double(radio->underflows()),
            "",
            0,
            true};
}

} // namespace gr::gpuwave::bench
