// SPDX-License-Identifier: GPL-3.0-or-later
// Samples arrive whole and in order, however blocks are wired.
#include "blocks/qa_ramp.h"
#include "device/cuda_gpu.h"
#include "testing/stand_in_gpu.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/copy.h>
#include <gnuradio/blocks/head.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/buffer.h>

#include <malloc.h>

#include <filesystem>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

//! Enough to wrap every ring.
uint64_t long_stream() { return (gpu() ? gpu()->batch_bytes : 1 << 20) * 5 / 4 + 17; }

uint64_t copied_bytes() { return gpu() ? gpu()->copied_bytes.load() : 0; }

void assert_copied(uint64_t before, uint64_t bytes)
{
    CPPUNIT_ASSERT_EQUAL(gpu() ? bytes : 0, copied_bytes() - before);
}

std::shared_ptr<ramp_sink> another_sink(unsigned history = 1, float scale = 1)
{
    return gnuradio::make_block_sptr<ramp_sink>(history, scale);
}

} // namespace

GPUWAVE_TEST(flow, no_item_or_tag_is_lost_and_nothing_is_copied_between_gpu_blocks)
{
    for (const uint64_t length : {0, 1, 1000, 50000017}) {
        const ramp_graph graph(length);
        graph.chain({graph.source, to_integers(), to_floats(), graph.sink});
        const uint64_t before = copied_bytes();
        graph.run_and_check();
        CPPUNIT_ASSERT_EQUAL((length + ramp_source::tag_interval - 1) /
                                 ramp_source::tag_interval,
                             graph.sink->placed_tags);
        assert_copied(before, 2 * length * sizeof(gr_complex));
    }
}

GPUWAVE_TEST(flow, a_writer_feeds_a_gpu_and_a_cpu_reader)
{
    const ramp_graph graph(long_stream());
    const auto writer = to_floats();
    const auto other = another_sink();
    graph.chain({graph.source, to_integers(), writer, to_integers(), to_floats(), graph.sink});
    graph.chain({writer, other});
    const uint64_t before = copied_bytes();
    graph.run_and_check();
    other->assert_whole(long_stream());
    assert_copied(before, 3 * long_stream() * sizeof(gr_complex));
}

GPUWAVE_TEST(flow, a_cpu_writer_feeds_two_gpu_readers)
{
    const ramp_graph graph(long_stream());
    const auto other = another_sink();
    graph.chain({graph.source, to_integers(), to_floats(), graph.sink});
    graph.chain({graph.source, to_integers(), to_floats(), other});
    graph.run_and_check();
    other->assert_whole(long_stream());
    if (const auto* stand_in = dynamic_cast<stand_in_gpu*>(gpu().get())) {
        CPPUNIT_ASSERT_EQUAL(3L, stand_in->live_pins.load());
    }
}

GPUWAVE_TEST(flow, a_diamond_with_a_small_buffered_branch_finishes)
{
    const ramp_graph graph(long_stream());
    const auto add = gr::blocks::add_cc::make();
    const auto copy = gr::blocks::copy::make(sizeof(gr_complex));
    const auto doubled = another_sink(1, 2);
    graph.chain({graph.source, to_integers(), to_floats(), add, doubled});
    graph.chain({graph.source, copy});
    graph.top->connect(copy, 0, add, 1);
    graph.top->run();
    doubled->assert_whole(long_stream());
}

GPUWAVE_TEST(flow, readers_with_history_see_earlier_items)
{
    const ramp_graph graph(long_stream());
    const auto before = another_sink(33);
    const auto after = another_sink(1001);
    graph.chain({graph.source, to_integers(), to_floats(), after});
    graph.chain({graph.source, before});
    graph.top->run();
    before->assert_whole(long_stream());
    after->assert_whole(long_stream());
}

GPUWAVE_TEST(flow, back_ends_and_gpus_mix)
{
    const auto other_gpu = stand_in_gpu::make("other");
    const ramp_graph graph(long_stream());
    graph.chain({graph.source, to_integers(), to_floats("cpu"), to_integers("cpu"), to_floats(),
                 to_integers("other"), to_floats(), graph.sink});
    graph.run_and_check();
}

GPUWAVE_TEST(flow, unlock_in_full_flow_resumes_with_correct_items)
{
    const ramp_graph graph(UINT64_MAX);
    const auto last = to_floats();
    graph.chain({graph.source, to_integers(), to_floats(), to_integers(), last, graph.sink});
    graph.top->start();
    for (uint64_t round = 1; round <= 10; ++round) {
        graph.sink->wait_for(graph.sink->next + long_stream() / 7);
        graph.top->lock();
        // unlock() empties every buffer of the flowgraph, so the ramp goes back to what
        // arrived.
        graph.source->on_start = [&] { graph.source->next = graph.sink->next.load(); };
        graph.top->unlock();
    }
    graph.sink->wait_for(graph.sink->next + long_stream());
    graph.top->stop();
    graph.top->wait();
    graph.sink->assert_whole(graph.sink->next);
    CPPUNIT_ASSERT_EQUAL(std::string(), last->error());
}

GPUWAVE_TEST(flow, rewiring_starts_and_stops_host_copies)
{
    const uint64_t stage = long_stream();
    const ramp_graph graph(4 * stage);
    const auto middle = to_floats();
    const auto reader = to_integers();
    const auto last = to_floats();
    graph.chain({graph.source, to_integers(), middle, reader, last, graph.sink});
    graph.source->limit = 0;
    graph.top->start();
    const auto run_stage = [&](uint64_t bytes_an_item, const std::function<void()>& rewire) {
        graph.top->lock();
        rewire();
        graph.top->unlock();
        const uint64_t before = copied_bytes();
        graph.source->limit += stage;
        graph.sink->wait_for(graph.source->limit);
        assert_copied(before, bytes_an_item * stage);
    };
    run_stage(16, [] {});

    const auto tap = another_sink();
    tap->next = stage;
    run_stage(24, [&] { graph.chain({middle, tap}); });
    tap->wait_for(2 * stage);
    run_stage(16, [&] { graph.top->disconnect(middle, 0, tap, 0); });
    tap->assert_whole(2 * stage);

    run_stage(28, [&] {
        graph.top->disconnect(middle, 0, reader, 0);
        graph.top->disconnect(reader, 0, last, 0);
        graph.chain({middle, to_integers("cpu"), last});
    });
    graph.top->wait();
    graph.sink->assert_whole(4 * stage);
}

GPUWAVE_TEST(flow, a_second_run_has_the_same_buffers_and_output)
{
    const ramp_graph graph(long_stream());
    const auto last = to_floats();
    graph.chain({graph.source, to_integers(), last, graph.sink});
    graph.run_and_check();
    const unsigned first_size = last->detail()->output(0)->bufsize();
    graph.source->next = graph.sink->next = 0;
    graph.run_and_check();
    CPPUNIT_ASSERT_EQUAL(first_size, last->detail()->output(0)->bufsize());
}

GPUWAVE_TEST(flow, a_host_writer_has_a_smaller_ring_than_a_writer_on_the_gpu)
{
    const ramp_graph graph(1000);
    const auto middle = to_floats();
    graph.chain({graph.source, to_integers(), middle, to_integers(), to_floats(), graph.sink});
    for (int run = 0; run < 2; ++run) {
        graph.source->next = graph.sink->next = 0;
        graph.run_and_check();
        CPPUNIT_ASSERT_LESS(middle->detail()->output(0)->bufsize() / (gpu() ? 8 : 1),
                            graph.source->detail()->output(0)->bufsize());
    }
}

GPUWAVE_TEST(flow, a_stop_in_mid_stream_leaves_correct_items)
{
    const ramp_graph graph(UINT64_MAX);
    const auto last = to_floats();
    graph.chain({graph.source, to_integers(), last, graph.sink});
    for (int run = 0; run < 3; ++run) {
        graph.source->next = graph.sink->next = 0;
        graph.top->start();
        graph.sink->wait_for(long_stream() / 3);
        graph.top->stop();
        graph.top->wait();
        graph.sink->assert_whole(graph.sink->next);
        CPPUNIT_ASSERT_EQUAL(std::string(), last->error());
    }
}

GPUWAVE_TEST(flow, limits_on_call_size_do_not_hang)
{
    const ramp_graph graph(300001);
    const auto limited = to_floats();
    limited->set_max_noutput_items(1000);
    graph.chain({graph.source, to_integers(), limited, graph.sink});
    graph.top->run(512);
    graph.sink->assert_whole(300001);
}

GPUWAVE_TEST(flow, a_last_partial_frame_is_padded_and_keeps_its_tag)
{
    for (const bool from_gpu : {false, true}) {
        const ramp_graph graph(ramp_source::tag_interval + 1 + 2);
        const auto sink = gr::blocks::vector_sink_b::make();
        const auto signs =
            quantizer::make("sc1", std::nullopt, -1, "complex", false, false, 0, device_name());
        graph.chain({graph.source, to_integers(), to_floats(from_gpu ? device_name() : "cpu"),
                     signs, sink});
        graph.top->run();
        // 100,006 samples: the last byte has two that are negative, then two of zero.
        CPPUNIT_ASSERT_EQUAL(size_t{25002}, sink->data().size());
        CPPUNIT_ASSERT_EQUAL(0x0f, int(sink->data().back()));
        CPPUNIT_ASSERT_EQUAL(uint64_t{25000}, sink->tags().back().offset);
    }
}

GPUWAVE_TEST(flow, another_readers_end_does_not_pad_a_frame)
{
    const ramp_graph graph(UINT64_MAX);
    const auto sink = gr::blocks::vector_sink_b::make();
    graph.chain(
        {graph.source,
         quantizer::make("sc1", std::nullopt, -1, "complex", false, false, 0, device_name()),
         sink});
    graph.chain({graph.source, gr::blocks::head::make(sizeof(gr_complex), 3), graph.sink});
    graph.source->limit = 1001;
    graph.top->start();
    graph.sink->wait_for(3);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    graph.top->stop();
    graph.top->wait();
    CPPUNIT_ASSERT_EQUAL(size_t{250}, sink->data().size());
}

GPUWAVE_TEST(leaks, a_thousand_flowgraphs_leave_nothing_behind)
{
    if (gpu()) {
        gpu()->batch_bytes = size_t{1} << 18; // Page-locking would otherwise take minutes.
    }
    const auto run = [](int count) {
        for (int i = 0; i < count; ++i) {
            const ramp_graph graph(1000);
            graph.chain({graph.source, to_integers(), to_floats(), graph.sink});
            graph.run_and_check();
        }
    };
    const auto device_use = []() -> long {
        if constexpr (device::cuda_built) {
            if (device::runs_cuda(gpu())) {
                return -long(device::cuda_free_bytes(*gpu()));
            }
        }
        const auto* stand_in = dynamic_cast<stand_in_gpu*>(gpu().get());
        return stand_in != nullptr ? stand_in->live_allocations + stand_in->live_pins : 0;
    };
    const auto open_files = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };

    run(20);
    const long device_before = device_use();
    const auto files_before = open_files();
    const size_t heap_before = mallinfo2().uordblks;
    run(1000);
    CPPUNIT_ASSERT_EQUAL(0L, gr::buffer_ncurrently_allocated());
    CPPUNIT_ASSERT_EQUAL(device_before, device_use());
    CPPUNIT_ASSERT_EQUAL(files_before, open_files());
    CPPUNIT_ASSERT_LESS(heap_before + (size_t{1} << 19), mallinfo2().uordblks);
}
