// SPDX-License-Identifier: GPL-3.0-or-later
// A stream whose every item says where it belongs, and a sink that checks it.
#pragma once

#include "testing/harness.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/quantizer.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>

#include <thread>

namespace gr::gpuwave::testing {

//! Passes a quantizer and a dequantizer of 16 bits unchanged, and is unique for 2^30 items.
inline gr_complex ramp_at(uint64_t index)
{
    return {float(index & 0x7fff) / 32767, float(index >> 15 & 0x7fff) / 32767};
}

inline gr::io_signature::sptr complex_ports(int count)
{
    return gr::io_signature::make(count, count, sizeof(gr_complex));
}

//! Calls are of uneven length, and each multiple of 100,003 is tagged with its index.
class ramp_source : public gr::sync_block
{
public:
    static constexpr uint64_t tag_interval = 100003;

    explicit ramp_source(uint64_t length)
        : gr::sync_block("ramp", complex_ports(0), complex_ports(1)), length(length),
          limit(length)
    {}

    bool start() override
    {
        on_start();
        return true;
    }

    int work(int noutput_items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& outputs) override
    {
        if (next == length) {
            return WORK_DONE;
        }
        const auto count = std::min<uint64_t>({uint64_t(noutput_items),
                                               std::min<uint64_t>(length, limit) - next,
                                               1 + d_random() % 300000});
        for (uint64_t i = 0; i < count; ++i) {
            static_cast<gr_complex*>(outputs[0])[i] = ramp_at(next + i);
        }
        for (uint64_t index = (next + tag_interval - 1) / tag_interval * tag_interval;
             index < next + count; index += tag_interval) {
            add_item_tag(0, nitems_written(0) + index - next, pmt::intern("index"),
                         pmt::from_uint64(index));
        }
        next += count;
        return int(count);
    }

    std::function<void()> on_start = [] {};
    std::atomic<uint64_t> length;
    std::atomic<uint64_t> limit; //!< The stream pauses here.
    std::atomic<uint64_t> next{0};

private:
    std::mt19937 d_random{1};
};

class ramp_sink : public gr::sync_block
{
public:
    explicit ramp_sink(unsigned history = 1, float scale = 1)
        : gr::sync_block("check", complex_ports(1), complex_ports(0)), d_scale(scale)
    {
        set_history(history);
    }

    int work(int noutput_items,
             gr_vector_const_void_star& inputs,
             gr_vector_void_star& /*outputs*/) override
    {
        const auto* in = static_cast<const gr_complex*>(inputs[0]);
        const uint64_t first = next;
        for (uint64_t i = 0; i < noutput_items + history() - 1; ++i) {
            const uint64_t place = first + i + 1;
            wrong += in[i] == (place < history() ? gr_complex()
                                                 : d_scale * ramp_at(place - history()))
                         ? 0
                         : 1;
        }
        std::vector<gr::tag_t> seen;
        get_tags_in_window(seen, 0, 0, noutput_items);
        for (const gr::tag_t& tag : seen) {
            placed_tags +=
                pmt::to_uint64(tag.value) == first + tag.offset - nitems_read(0) ? 1 : 0;
        }
        next += noutput_items;
        return noutput_items;
    }

    void assert_whole(uint64_t length) const
    {
        CPPUNIT_ASSERT_EQUAL(length, next.load());
        CPPUNIT_ASSERT_EQUAL(uint64_t{0}, wrong);
    }

    void wait_for(uint64_t items) const
    {
        for (int milliseconds = 0; next < items; ++milliseconds) {
            CPPUNIT_ASSERT_MESSAGE("the stream stalled", milliseconds < 20000);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }

    std::atomic<uint64_t> next{0};
    uint64_t wrong = 0;
    uint64_t placed_tags = 0;

private:
    float d_scale;
};

inline quantizer::sptr to_integers(const std::string& device = device_name())
{
    return quantizer::make("sc16", std::nullopt, 1, "complex", false, false, 0, device);
}

inline dequantizer::sptr to_floats(const std::string& device = device_name())
{
    return dequantizer::make("sc16", std::nullopt, 1, "complex", device);
}

//! A flowgraph from a ramp to a sink, with the middle left to the test.
struct ramp_graph {
    explicit ramp_graph(uint64_t length)
        : source(gnuradio::make_block_sptr<ramp_source>(length))
    {}

    void chain(const std::vector<gr::basic_block_sptr>& blocks) const
    {
        for (size_t i = 1; i < blocks.size(); ++i) {
            top->connect(blocks[i - 1], 0, blocks[i], 0);
        }
    }

    void run_and_check() const
    {
        top->run();
        sink->assert_whole(source->length);
    }

    gr::top_block_sptr top = gr::make_top_block("test");
    std::shared_ptr<ramp_source> source;
    std::shared_ptr<ramp_sink> sink = gnuradio::make_block_sptr<ramp_sink>();
};

} // namespace gr::gpuwave::testing
