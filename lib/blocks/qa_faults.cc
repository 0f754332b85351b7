// SPDX-License-Identifier: GPL-3.0-or-later
// A failure ends the flowgraph and leaves its cause.
#include "blocks/qa_ramp.h"
#include "blocks/stream_block.h"
#include "quantize/engines.h"
#include "testing/stand_in_gpu.h"

#include <gnuradio/blocks/null_sink.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

//! Runs an endless stream, which only a failure can end, and returns the blocks' errors.
std::string errors_of_endless_run(const std::string& device)
{
    const ramp_graph graph(UINT64_MAX);
    const auto first = to_integers(device);
    const auto second = to_floats(device);
    graph.chain({graph.source, first, second, graph.sink});
    graph.top->run();
    graph.sink->assert_whole(graph.sink->next);
    return first->error() + second->error();
}

//! A quantizer that first does harm to its job.
class faulty_block : public stream_block
{
public:
    using harm = std::function<void(device::job&)>;

    explicit faulty_block(const harm& harm)
        : gr::block("faulty", no_ports(), no_ports()), stream_block(device_name())
    {
        adopt(std::make_unique<engine>(quantize::make_quantizer({{"sc16", {}}}, gpu()), harm));
    }

private:
    struct engine : device::engine {
        engine(std::unique_ptr<device::engine> real, harm harm)
            : device::engine(real->shape()), real(std::move(real)), do_harm(std::move(harm))
        {}

        void run(const device::job& job) override
        {
            device::job harmed = job;
            do_harm(harmed);
            real->run(harmed);
        }

        std::unique_ptr<device::engine> real;
        harm do_harm;
    };
};

std::string error_after(const faulty_block::harm& harm)
{
    const ramp_graph graph(UINT64_MAX);
    const auto block = gnuradio::make_block_sptr<faulty_block>(harm);
    graph.chain({graph.source, block, gr::blocks::null_sink::make(4)});
    graph.top->run();
    return block->error();
}

} // namespace

GPUWAVE_TEST(faults, each_failed_allocation_ends_the_run)
{
    for (const long successes : {0, 1, 2}) {
        const auto failing = stand_in_gpu::make("failing");
        failing->allocations_until_failure = successes;
        assert_contains(errors_of_endless_run("failing"), "out of memory");
        CPPUNIT_ASSERT_EQUAL(0L, failing->live_allocations + failing->live_pins);
    }
}

GPUWAVE_TEST(faults, a_failed_launch_ends_the_run)
{
    for (const long successes : {0, 1, 7, 100}) {
        const auto failing = stand_in_gpu::make("failing");
        failing->launches_until_failure = successes;
        assert_contains(errors_of_endless_run("failing"), "failed to launch");
    }
}

GPUWAVE_TEST(faults, a_new_run_clears_the_error)
{
    const auto failing = stand_in_gpu::make("failing");
    const ramp_graph graph(1000);
    const auto block = to_integers("failing");
    graph.chain({graph.source, block, to_floats("cpu"), graph.sink});
    failing->launches_until_failure = 0;
    graph.top->run();
    assert_contains(block->error(), "failed to launch");
    graph.source->next = 0;
    graph.run_and_check();
    CPPUNIT_ASSERT_EQUAL(std::string(), block->error());
}

GPUWAVE_TEST(faults, memory_that_cannot_be_pinned_still_works)
{
    const auto refusing = stand_in_gpu::make("refusing");
    refusing->refuses_pins = true;
    const ramp_graph graph(1000003);
    graph.chain({graph.source, to_integers("refusing"), to_floats("refusing"), graph.sink});
    graph.run_and_check();
}

GPUWAVE_TEST(faults, device_names_are_checked)
{
    for (const char* name : {"gpu", "", "cuda:", "cuda:x", "CPU"}) {
        assert_contains(error_of([&] { to_integers(name); }), "auto, cpu, cuda or cuda:N");
    }
    assert_contains(error_of([] { to_integers("cuda:99"); }), "cuda:99");
}

GPUWAVE_TEST(cuda_faults, cuda_errors_end_the_run)
{
    assert_contains(error_after([](device::job& /*job*/) { gpu()->allocate(size_t{1} << 50); }),
                    "out of memory");
    assert_contains(
        error_after([](device::job& /*job*/) { gpu()->allocate_ring(size_t{1} << 45); }),
        "could not allocate a ring");
    // Last, because it leaves the process with no working context.
    assert_contains(error_after([](device::job& job) { job.out = nullptr; }),
                    "illegal memory access");
}
