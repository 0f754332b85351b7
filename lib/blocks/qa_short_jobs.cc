// SPDX-License-Identifier: GPL-3.0-or-later
// With "auto", coders move between the GPU and the CPU from one job to the next.
#include "blocks/back_end_trials.h"
#include "testing/harness.h"
#include "testing/stand_in_gpu.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/message_debug.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/gpuwave/nr_encoder.h>
#include <gnuradio/gpuwave/nr_modulator.h>
#include <gnuradio/gpuwave/nr_pdu_encoder.h>
#include <gnuradio/gpuwave/quantizer.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>

#include <cstring>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

constexpr int tb_size = 8424;
//! One frame's symbols are always a job for the CPU.
constexpr int coded_bits = 15200;

gr::tag_t tag_of(size_t offset, const char* name, size_t value)
{
    gr::tag_t tag;
    tag.offset = offset;
    tag.key = pmt::mp(name);
    tag.value = pmt::from_long(long(value));
    return tag;
}

//! Both the symbols and their signs. A new rv comes after each of the `gaps`, in frames, and a
//! new c_init after every `rvs_per_c_init` of them.
std::pair<std::vector<gr_complex>, bytes> chain_output(const std::string& device,
                                                       bool is_packed,
                                                       const std::vector<size_t>& gaps,
                                                       size_t rvs_per_c_init)
{
    const size_t frame_bytes = is_packed ? tb_size / 8 : tb_size;
    std::vector<gr::tag_t> tags;
    size_t frames = 0;
    for (size_t i = 0; i < gaps.size(); frames += gaps[i++]) {
        tags.push_back(tag_of(frames * frame_bytes, "rv", i % 4));
        tags.push_back(tag_of(frames * frame_bytes, "c_init", i / rvs_per_c_init));
    }
    std::mt19937 random(1);
    // The last frame is partial.
    bytes data = random_bytes(random, frames * frame_bytes - 5);
    for (uint8_t& byte : data) {
        byte &= is_packed ? 0xff : 1;
    }
    const auto symbols = gr::blocks::vector_sink_c::make();
    const auto signs = gr::blocks::vector_sink_b::make();
    const std::vector<gr::block_sptr> chain{
        gr::blocks::vector_source_b::make(data, false, 1, tags),
        nr_encoder::make(tb_size, 0.5, 4, coded_bits, 1, 0, 0, is_packed, device),
        nr_modulator::make(4, coded_bits, 7, false, is_packed, device),
        quantizer::make("sc1", std::nullopt, 1, "complex", false, false, 0, device), signs};
    const auto top = gr::make_top_block("test");
    for (size_t i = 1; i < chain.size(); ++i) {
        top->connect(chain[i - 1], 0, chain[i], 0);
    }
    top->connect(chain[2], 0, symbols, 0);
    top->run();
    CPPUNIT_ASSERT_EQUAL(frames * coded_bits / 4, symbols->data().size());
    return {symbols->data(), signs->data()};
}

//! What "auto" is in this suite.
std::shared_ptr<device::gpu> automatic()
{
    if (device::runs_cuda(gpu())) {
        return gpu();
    }
    auto stand_in = stand_in_gpu::make("auto");
    stand_in->batch_bytes *= 16;
    return stand_in;
}

//! Compares a repeating stream and its history with one period, until its items have moved
//! back in the ring often enough.
template <typename Item>
class rewind_watcher : public gr::sync_block
{
public:
    static constexpr int enough = 10;

    rewind_watcher(std::vector<Item> period, unsigned past)
        : gr::sync_block("rewind_watcher",
                         gr::io_signature::make(1, 1, sizeof(Item)),
                         gr::io_signature::make(0, 0, 0)),
          d_period(std::move(period))
    {
        set_history(past + 1);
    }

    int work(int items, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        const auto* const first = static_cast<const Item*>(in[0]);
        const size_t past = history() - 1;
        const size_t ring_items = detail()->input(0)->buffer()->bufsize();
        // A reader that wraps goes back by the whole ring.
        rewinds += int(first < d_next && first + ring_items != d_next);
        d_next = first + items;
        const uint64_t count = nitems_read(0);
        // In runs, since a ring is not rewound under a reader that falls behind.
        for (size_t i = count < past ? past - count : 0; i < items + past;) {
            const size_t phase = (count + i - past) % d_period.size();
            const size_t run = std::min(items + past - i, d_period.size() - phase);
            is_right &= std::memcmp(first + i, &d_period[phase], run * sizeof(Item)) == 0;
            i += run;
        }
        return rewinds >= enough || count > 100 * ring_items ? WORK_DONE : items;
    }

    int rewinds = 0;
    bool is_right = true;

private:
    std::vector<Item> d_period;
    const Item* d_next = nullptr;
};

} // namespace

GPUWAVE_TEST(short_jobs, any_mixture_of_long_and_short_jobs_gives_the_same_stream)
{
    const auto card = automatic();
    std::mt19937 random(2);
    std::vector<size_t> gaps(300);
    for (size_t& gap : gaps) {
        gap = random() % 10 == 0 ? 1 + random() % 300 : 1 + random() % 3;
    }
    for (const bool is_packed : {true, false}) {
        CPPUNIT_ASSERT(chain_output("auto", is_packed, gaps, 5) ==
                       chain_output("cpu", is_packed, gaps, 5));
    }
}

GPUWAVE_TEST(short_jobs, they_reach_the_gpu_only_where_a_reader_needs_them)
{
    const auto card = automatic();
    const uint64_t before = card->copied_bytes;
    const auto [symbols, signs] = chain_output("auto", true, std::vector<size_t>(100, 1), 1);
    CPPUNIT_ASSERT_EQUAL(uint64_t{symbols.size() * sizeof(gr_complex) + signs.size()},
                         card->copied_bytes - before);
}

GPUWAVE_TEST(short_jobs, readers_on_either_side_follow_a_ring_that_is_rewound)
{
    const auto card = automatic();
    constexpr size_t frames = 12;
    std::vector<gr::tag_t> tags;
    for (const size_t frame : {0, 1, 2, 5, 6}) {
        tags.push_back(tag_of(frame * coded_bits / 8, "c_init", frame));
    }
    std::mt19937 random(5);
    const bytes data = random_bytes(random, frames * coded_bits / 8);
    const auto run = [&](const std::string& device, const gr::block_sptr& symbols,
                         const gr::block_sptr& signs) {
        const auto top = gr::make_top_block("test");
        const auto modulator = nr_modulator::make(4, coded_bits, 0, false, true, device);
        const auto slicer =
            quantizer::make("sc1", std::nullopt, 1, "complex", false, false, 0, device);
        const bool is_endless = device == "auto";
        top->connect(gr::blocks::vector_source_b::make(data, is_endless, 1, tags), 0, modulator,
                     0);
        top->connect(modulator, 0, symbols, 0);
        top->connect(modulator, 0, slicer, 0);
        top->connect(slicer, 0, signs, 0);
        top->run();
    };
    const auto symbols = gr::blocks::vector_sink_c::make();
    const auto signs = gr::blocks::vector_sink_b::make();
    run("cpu", symbols, signs);
    const auto of_symbols =
        gnuradio::make_block_sptr<rewind_watcher<gr_complex>>(symbols->data(), 100);
    const auto of_signs = gnuradio::make_block_sptr<rewind_watcher<uint8_t>>(signs->data(), 0);
    run("auto", of_symbols, of_signs);
    CPPUNIT_ASSERT_EQUAL(of_symbols->enough, of_symbols->rewinds);
    CPPUNIT_ASSERT(of_symbols->is_right && of_signs->is_right);
}

GPUWAVE_TEST(short_jobs, tags_that_change_nothing_leave_a_job_long)
{
    const auto card = automatic();
    constexpr size_t frames = 100;
    for (const size_t values : {1, 2}) {
        std::vector<gr::tag_t> tags;
        for (size_t frame = 0; frame < frames; ++frame) {
            tags.push_back(tag_of(frame * coded_bits / 8, "c_init", frame % values));
        }
        const uint64_t before = card->copied_bytes;
        const auto modulator = nr_modulator::make(4, coded_bits, 0, false, true, "auto");
        const auto top = gr::make_top_block("test");
        top->connect(
            gr::blocks::vector_source_b::make(bytes(frames * coded_bits / 8), false, 1, tags),
            0, modulator, 0);
        top->connect(modulator, 0, gr::blocks::vector_sink_c::make(), 0);
        top->run();
        CPPUNIT_ASSERT_EQUAL(values == 1, card->copied_bytes > before);
    }
}

GPUWAVE_TEST(short_jobs, arrays_and_pdus_of_any_length_are_coded_as_on_the_cpu)
{
    const auto card = automatic();
    std::mt19937 random(3);
    for (const size_t frames : {1, 200}) {
        const bytes data = random_bytes(random, frames * tb_size / 8);
        std::vector<bytes> made;
        for (const char* device : {"auto", "cpu"}) {
            bytes& coded = made.emplace_back(frames * coded_bits / 8);
            nr_encoder::make(tb_size, 0.5, 4, coded_bits, 1, 0, 0, true, device)
                ->process(data.data(), frames, coded.data());

            const auto encoder = nr_pdu_encoder::make(0.5, 4, 1, 0, 0, true, device);
            const auto sink = gr::blocks::message_debug::make();
            const auto top = gr::make_top_block("test");
            top->msg_connect(encoder, "out", sink, "store");
            encoder->_post(
                pmt::mp("in"),
                pmt::cons(pmt::make_dict(),
                          pmt::init_u8vector(frames == 1 ? 1053 : 159749, data.data())));
            encoder->_post(pmt::mp("system"), pmt::cons(pmt::mp("done"), pmt::from_long(1)));
            top->run();
            const bytes pdu = pmt::u8vector_elements(pmt::cdr(sink->get_message(0)));
            coded.insert(coded.end(), pdu.begin(), pdu.end());
        }
        CPPUNIT_ASSERT(made[0] == made[1]);
    }
}

GPUWAVE_TEST(short_jobs, each_size_goes_to_the_back_end_that_is_quicker_at_it)
{
    using microseconds = std::chrono::microseconds;
    back_end_trials trials;
    std::mt19937 random(4);
    // The machine's load changes between the rounds.
    for (const size_t cpu_bytes_per_us : {1000, 8000, 2500}) {
        microseconds taken{};
        microseconds least{};
        for (int job = 0; job < 300000; ++job) {
            const size_t bytes = size_t{1000} << random() % 12;
            const microseconds cpu(bytes / cpu_bytes_per_us);
            const microseconds gpu(70 + bytes / 50000);
            const microseconds own = trials.picks_cpu(bytes) ? cpu : gpu;
            const microseconds delay(random() % 50 == 0 ? 5000 : 0);
            for (const microseconds spent : {own / 2, own - own / 2 + delay}) {
                const auto began = back_end_trials::clock::now();
                trials.start_clock(began);
                trials.stop_clock(began + spent);
            }
            taken += own;
            least += std::min(cpu, gpu);
        }
        CPPUNIT_ASSERT_LESS(1.02, double(taken.count()) / double(least.count()));
    }
}
