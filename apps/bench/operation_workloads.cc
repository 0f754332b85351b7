// SPDX-License-Identifier: GPL-3.0-or-later
// The stream operations in flowgraphs, and the search that is made of them.
#include "bench/direct.h"
#include "bench/operation_cases.h"
#include "bench/timing.h"
#include "blocks/stream_block.h"
#include "device/host_run.h"
#include "gnss/search/acquisition.h"
#include "gnss/source.h"
#include "stream/operation.h"

#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/top_block.h>

#include <hwy/targets.h>

#include <cfloat>

namespace gr::gpuwave::bench {

namespace {

using text = const std::string&;

//! An end of a flowgraph that leaves the stream on the GPU.
class resident_end : public stream_block
{
public:
    resident_end(const device::frame_shape& shape,
                 text device,
                 const stream::operation::body& body)
        : gr::block("resident_end", no_ports(), no_ports()), stream_block(device)
    {
        adopt(stream::make_operation(shape, gpu(), body));
    }
};

//! It costs nothing once its ring is full.
gr::block_sptr
resident_source(size_t item_bytes, const gpu_pointer& gpu, const device::memory& values)
{
    return gnuradio::make_block_sptr<resident_end>(
        device::frame_shape{{}, {item_bytes, 1}}, gpu->name(),
        [=](stream::operation& self, const device::job& job) {
            if (job.first_frame * item_bytes < 4 * values.size) {
                self.backend->copy(job.out, values.data(), job.frames * item_bytes);
            }
        });
}

double
resident_rate(const gr::block_sptr& block, const gpu_pointer& gpu, const device::memory& values)
{
    return block_rate(
        block, [&](size_t bytes) { return resident_source(bytes, gpu, values); },
        [&](size_t bytes) -> std::vector<gr::block_sptr> {
            // One byte comes back for many items, which keeps the queue from running ahead.
            return {gnuradio::make_block_sptr<resident_end>(
                        device::frame_shape{{bytes, divide_up(size_t{4096}, bytes)}, {1, 1}},
                        gpu->name(),
                        [](stream::operation& /*self*/, const device::job& /*job*/) {}),
                    gr::blocks::null_sink::make(1)};
        });
}

//! All that a block gives for two mebibytes of random floats on each input.
std::vector<float> words_from(const gr::block_sptr& block)
{
    std::vector<float> given(size_t{1} << 19);
    fill_random(reinterpret_cast<uint8_t*>(given.data()), given.size() * sizeof(float),
                data::floats);
    const auto flowgraph = gr::make_top_block("check");
    const auto in = block->input_signature();
    const auto out = block->output_signature();
    for (int port = 0; port < in->min_streams(); ++port) {
        flowgraph->connect(gr::blocks::vector_source_f::make(
                               given, false, in->sizeof_stream_item(port) / sizeof(float)),
                           0, block, port);
        std::reverse(given.begin(), given.end());
    }
    std::vector<gr::blocks::vector_sink_f::sptr> sinks;
    for (int port = 0; port < out->min_streams(); ++port) {
        flowgraph->connect(block, port,
                           sinks.emplace_back(gr::blocks::vector_sink_f::make(
                               out->sizeof_stream_item(port) / sizeof(float))),
                           0);
    }
    flowgraph->run();
    std::vector<float> words;
    for (const auto& sink : sinks) {
        const std::vector<float> own = sink->data();
        words.insert(words.end(), own.begin(), own.end());
    }
    return words;
}

//! Compares with the CPU back end's portable code.
void require_correct(const operation_case& own, text device)
{
    const std::vector<float> made = words_from(own.ours(device));
    hwy::DisableTargets(~HWY_STATIC_TARGET);
    const std::vector<float> expected = words_from(own.ours("cpu"));
    hwy::DisableTargets(0);
    size_t wrong = made.size() == expected.size() && !made.empty() ? 0 : SIZE_MAX;
    for (size_t i = 0; i < made.size() && wrong != SIZE_MAX; ++i) {
        // Indices read as subnormal floats, and must be equal.
        const float allowed =
            std::abs(expected[i]) < FLT_MIN ? 0 : 1e-4F * (1 + std::abs(expected[i]));
        wrong += std::abs(made[i] - expected[i]) <= allowed ? 0 : 1;
    }
    // Rounding may break a near tie of `nearest` either way.
    if (wrong > expected.size() / 50000) {
        throw std::runtime_error(
            fmt::format("the output of {} is wrong on {}", own.what, device));
    }
}

figures measure_on_gpu(const gpu_pointer& gpu)
{
    figures found;
    if constexpr (device::cuda_built) {
        if (!gpu) {
            return found;
        }
        device::memory values;
        std::vector<uint8_t> random(size_t{512} << 20);
        fill_random(random.data(), random.size(), data::floats);
        stream::make_backend(gpu)->assign(values, random);
        for (const operation_case& own : operation_cases()) {
            require_correct(own, gpu->name());
            const double rate = resident_rate(own.ours(gpu->name()), gpu, values);
            found.push_back(
                {"gpu", fmt::format("{}, {:.0f} GB/s in", own.what, rate / 1e9),
                 100 * rate * own.direct_bytes / direct_rate(own.direct, gpu, values),
                 "% of direct", 85});
        }
    }
    return found;
}

figures measure_on_cpu(const gpu_pointer& /*gpu*/)
{
    figures found;
    for (const operation_case& own : operation_cases()) {
        require_correct(own, "cpu");
        const double rate = host_rate(own.ours("cpu"), data::floats);
        found.push_back(
            own.stock ? figure{"cpu", fmt::format("{}, {:.1f} GB/s in", own.what, rate / 1e9),
                               rate / host_rate(own.stock(), data::floats), "x stock",
                               own.direct == "noise" ? 10 : 1}
                      : figure{"cpu", own.what, rate / 1e9, "GB/s in"});
    }
    return found;
}

figures measure_search(const gpu_pointer& gpu)
{
    scenario scenario = twelve_satellites();
    scenario.sample_rate = 4e6;
    scenario.format = "fc32";
    const gnss::signal& signal = gnss::signal_named("gps_l1ca");
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        gnss::acquisition search = std::move(
            gnss::acquisitions_for({&signal, 4e6, signal.carrier_hz, false, 5000, 0.01}, on)
                .at(0));
        const auto samples =
            device::output_of<gr_complex>(*gnss::make_source(gnss::setup(scenario), nullptr),
                                          nullptr, nullptr, search.input_samples());
        const auto backend = stream::make_backend(on);
        device::memory copy;
        const double seconds = median_of(9, [&] {
            return seconds_of([&] {
                const auto results = search.run(backend->assign(copy, samples));
                if (std::count_if(results.begin(), results.end(), std::logical_not()) != 20) {
                    throw std::runtime_error("the search did not find its twelve satellites");
                }
            });
        });
        found.push_back({kind_of(on), "32 L1 C/A codes, +-5 kHz, 10 ms at 4 MS/s, 12 refined",
                         1e3 * seconds, "ms", on ? std::optional(5.0) : std::nullopt, true});
    }
    return found;
}

} // namespace

std::vector<workload> operation_workloads()
{
    return {{"S1", measure_on_gpu}, {"S1c", measure_on_cpu}, {"search", measure_search}};
}

} // namespace gr::gpuwave::bench
