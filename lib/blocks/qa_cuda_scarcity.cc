// SPDX-License-Identifier: GPL-3.0-or-later
// A real card that is full, cannot page-lock, or has little shared memory.
#include "blocks/qa_ramp.h"
#include "device/cuda_context.h"
#include "device/host_run.h"
#include "ldpc/encoder.h"
#include "testing/stand_in_gpu.h"

#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/gpuwave/stream_operations.h>

#include <gnuradio/blocks/null_sink.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

//! Holds all of the card's memory but about `left_bytes`.
std::vector<device::memory> fill_card(device::gpu& card, size_t left_bytes)
{
    const device::memory spared = card.allocate(left_bytes + 1);
    std::vector<device::memory> held;
    for (size_t bytes = size_t{1} << 36; bytes >= size_t{1} << 21;) {
        try {
            held.push_back(card.allocate(bytes));
        } catch (const std::runtime_error&) {
            bytes /= 2;
        }
    }
    return held;
}

//! The cause of a failure, at construction or later.
std::string error_of_wide_run()
{
    try {
        scenario sky;
        sky.format = "fc32";
        sky.duration = 1;
        const std::vector<std::shared_ptr<block>> ours{
            gnss_source::make(sky, device_name()),
            regroup::make(1, 1000, "complex", device_name()),
            fft_v::make(1000, true, {}, false, "complex", device_name())};
        const ramp_graph graph(0);
        graph.chain({ours[0], ours[1], ours[2], gr::blocks::null_sink::make(8000)});
        graph.top->run();
        return ours[0]->error() + ours[1]->error() + ours[2]->error();
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

class unpinning_card : public device::cuda_context
{
public:
    using cuda_context::cuda_context;

    std::string name() const override { return "unpinning"; }
    //! The driver itself refuses, and must be left with no error pending.
    std::shared_ptr<void> pin(void* /*host*/, size_t bytes) override
    {
        ++refusals;
        return cuda_context::pin(nullptr, bytes);
    }

    std::atomic<int> refusals{0};
};

} // namespace

GPUWAVE_TEST(scarcity, a_full_card_is_an_error_that_passes_with_it)
{
    for (const size_t left_mebibytes : {0, 100, 300}) {
        const auto held = fill_card(*gpu(), left_mebibytes << 20);
        assert_contains(error_of_wide_run(), "out of memory");
    }
    CPPUNIT_ASSERT_EQUAL(std::string(), error_of_wide_run());
}

GPUWAVE_TEST(scarcity, auto_passes_over_a_full_card)
{
    // A card that blocks already use is kept, so its name is freed first.
    stand_in_gpu::make(device_name());
    {
        const auto held = fill_card(*gpu(), size_t{100} << 20);
        const auto block = to_integers("auto");
        CPPUNIT_ASSERT(block->device() != device_name());
        assert_contains(device::why_auto_is_cpu(), "MiB are free");
        const ramp_graph graph(1000003);
        graph.chain({graph.source, block, to_floats("auto"), graph.sink});
        graph.run_and_check();
    }
    CPPUNIT_ASSERT_EQUAL(device_name(), to_integers("auto")->device());
    device::offer(gpu());
}

GPUWAVE_TEST(scarcity, pageable_buffers_give_the_same_stream)
{
    const auto card = std::make_shared<unpinning_card>(0);
    device::offer(card);
    const ramp_graph graph(50000017);
    graph.chain({graph.source, to_integers("unpinning"), to_floats("unpinning"), graph.sink});
    graph.run_and_check();
    CPPUNIT_ASSERT_EQUAL(2, card->refusals.load());
}

// The compiler holds fixed shared memory to the limit. The encoders size theirs by the code.
GPUWAVE_TEST(scarcity, every_code_fits_the_least_shared_memory_that_a_card_has)
{
    // No kernel asks for more, so this limit holds on any card.
    int limit = 0;
    CPPUNIT_ASSERT_EQUAL(cudaSuccess,
                         cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlock, 0));
    CPPUNIT_ASSERT_EQUAL(48 << 10, limit);
    CPPUNIT_ASSERT_EQUAL(cudaSuccess, cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));

    std::mt19937 random(1);
    const auto check = [&](const ldpc::code& code) {
        constexpr size_t frames = 70;
        const bytes in = random_bytes(random, frames * code.packed_shape().in.items);
        const auto coded_on = [&](const std::shared_ptr<device::gpu>& card) {
            return device::output_of(*ldpc::make_encoder(code, card), card, in.data(), frames);
        };
        CPPUNIT_ASSERT(coded_on(gpu()) == coded_on(nullptr));
    };
    for (const int base_graph : {1, 2}) {
        for (const int size : ldpc::lifting_sizes()) {
            ldpc::code code(base_graph, size);
            for (int i = 0; i < 8; ++i) {
                check({base_graph, size, std::nullopt, int(random() % code.info_bits())});
            }
            for (; code.rows >= 4; --code.rows) {
                check(code);
            }
        }
    }
    CPPUNIT_ASSERT_EQUAL(std::string(), error_of_wide_run());
    cudaDeviceSetCacheConfig(cudaFuncCachePreferNone);
}
