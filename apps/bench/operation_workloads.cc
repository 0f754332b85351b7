// SPDX-License-Identifier: GPL-3.0-or-later
// The stream operations in flowgraphs, and the search that is made of them.
#include "bench/direct.h"
#include "bench/timing.h"
#include "blocks/stream_block.h"
#include "device/host_run.h"
#include "gnss/search/acquisition.h"
#include "gnss/source.h"
#include "stream/operation.h"

#include <gnuradio/analog/noise_source.h>
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/complex_to_mag_squared.h>
#include <gnuradio/blocks/integrate.h>
#include <gnuradio/blocks/max_blk.h>
#include <gnuradio/blocks/multiply.h>
#include <gnuradio/blocks/multiply_conjugate_cc.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/blocks/rotator_cc.h>
#include <gnuradio/fft/fft_v.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/interp_fir_filter.h>
#include <gnuradio/gpuwave/stream_operations.h>
#include <gnuradio/top_block.h>

#include <numeric>

namespace gr::gpuwave::bench {

namespace {

using size = operation_sizes;
using text = const std::string&;

struct operation_case {
    std::string what;
    std::string direct; //!< The name of its baseline on a GPU.
    std::function<std::shared_ptr<block>(text device)> ours;
    std::function<gr::block_sptr()> stock = {};
    double direct_bytes = 1; //!< Of the baseline's input, for each of ours.
};

std::vector<operation_case> operation_cases()
{
    constexpr size_t vlen = size::vlen;
    std::vector<int> indices;
    std::vector<float> edges;
    std::vector<gr_complex> points;
    for (size_t i = 0; i < vlen; ++i) {
        indices.push_back(int(i * size::stride % vlen));
        edges.push_back(float(i) / 200 - 0.6F);
        points.emplace_back(float(i % 8) / 10 - 0.35F, float(i / 8 % 8) / 10 - 0.35F);
    }
    edges.resize(size::table);
    points.resize(size::points);
    const std::vector<float> window(vlen, 0.5F);
    const std::vector<float> taps(size::taps, 0.01F);
    const std::vector<gr_complex> own_taps(taps.begin(), taps.end());
    using namespace gr::blocks;
    // clang-format off
    return {
        {"multiply_const", "scale", [](text on) { return gpuwave::multiply_const::make(2, 1, "complex", on); },
         [] { return multiply_const_cc::make(2); }},
        {"add", "add", [](text on) { return add::make(2, 1, "complex", on); },
         [] { return add_cc::make(); }},
        {"multiply", "multiply", [](text on) { return gpuwave::multiply::make(2, 1, "complex", on); },
         [] { return multiply_cc::make(); }},
        {"multiply_conjugate", "multiply", [](text on) { return multiply_conjugate::make(1, on); },
         [] { return multiply_conjugate_cc::make(); }},
        {"complex_to_mag_squared", "power", [](text on) { return gpuwave::complex_to_mag_squared::make(1, on); },
         [] { return gr::blocks::complex_to_mag_squared::make(); }},
        {"nlog10", "log", [](text on) { return nlog10::make(10, 1, 0, on); },
         [] { return nlog10_ff::make(10); }},
        {"rotator", "rotate", [](text on) { return rotator::make(0.1, "complex", on); },
         [] { return rotator_cc::make(0.1); }},
        {"add_noise", "noise", [](text on) { return add_noise::make(1, 0, "complex", on); },
         [] { return gr::analog::noise_source_c::make(gr::analog::GR_GAUSSIAN, 1); }},
        {"fir_filter, 64 taps", "convolve", [=](text on) { return fir_filter::make(1, own_taps, "complex", on); },
         [=] { return gr::filter::fir_filter_ccf::make(1, taps); }},
        {"fir_filter, by 8", "convolve", [=](text on) { return fir_filter::make(size::factor, own_taps, "complex", on); },
         [=] { return gr::filter::fir_filter_ccf::make(size::factor, taps); }},
        {"interp_fir_filter, by 8", "convolve", [=](text on) { return interp_fir_filter::make(size::factor, own_taps, "complex", on); },
         [=] { return gr::filter::interp_fir_filter_ccf::make(size::factor, taps); }, size::factor},
        {"reduce, sum", "sum", [](text on) { return reduce::make("sum", 1, vlen, "float", false, on); },
         [] { return integrate_ff::make(vlen); }},
        {"reduce, max with index", "argmax", [](text on) { return reduce::make("max", vlen, 0, "float", true, on); },
         [] { return max_ff::make(vlen); }},
        {"reduce, across 64", "columns", [](text on) { return reduce::make("sum", vlen, size::across, "float", false, on); },
         [] { return integrate_ff::make(size::across, vlen); }},
        {"regroup", "scale", [](text on) { return regroup::make(1, vlen, "complex", on); }},
        {"gather", "gather", [=](text on) { return gather::make(indices, vlen, "complex", on); }},
        {"scatter", "gather", [=](text on) { return scatter::make(indices, vlen, "refuse", "complex", on); }},
        {"keep", "select", [](text on) { return keep::make(size::threshold, 1, true, on); }},
        {"sort with indices", "sort", [](text on) { return sort::make(vlen, false, true, on); }},
        {"top_k, 8", "sort", [](text on) { return top_k::make(vlen, 8, true, on); }},
        {"median", "sort", [](text on) { return median::make(vlen, on); }},
        {"search_sorted, 255", "search", [=](text on) { return search_sorted::make(edges, on); }},
        {"nearest, 64", "nearest", [=](text on) { return nearest::make(points, on); }},
        {"fft", "fft", [](text on) { return fft_v::make(vlen, true, {}, false, "complex", on); },
         [] { return gr::fft::fft_v<gr_complex, true>::make(vlen, {}); }},
        {"fft with window and shift", "windowed fft", [=](text on) { return fft_v::make(vlen, true, window, true, "complex", on); },
         [=] { return gr::fft::fft_v<gr_complex, true>::make(vlen, window, true); }},
    };
    // clang-format on
}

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

//! Input bytes a second, or output bytes for a source. `values` is empty on the CPU.
double operation_rate(const gr::block_sptr& block,
                      const gpu_pointer& gpu,
                      const device::memory& values)
{
    const auto flowgraph = gr::make_top_block("bench");
    const auto in = block->input_signature();
    const auto out = block->output_signature();
    const int inputs =
        in->max_streams() < 0 && block->name().rfind("max", 0) != 0 ? 2 : in->min_streams();
    for (int port = 0; port < inputs; ++port) {
        const size_t bytes = in->sizeof_stream_item(port);
        flowgraph->connect(gpu ? resident_source(bytes, gpu, values)
                               : make_random_source(bytes, data::floats),
                           0, block, port);
    }
    for (int port = 0; port < out->min_streams(); ++port) {
        const size_t bytes = out->sizeof_stream_item(port);
        const auto sink = gr::blocks::null_sink::make(gpu ? 1 : bytes);
        if (gpu) {
            // One byte comes back for many items, which keeps the queue from running ahead.
            const auto end = gnuradio::make_block_sptr<resident_end>(
                device::frame_shape{{bytes, divide_up(size_t{4096}, bytes)}, {1, 1}},
                gpu->name(), [](stream::operation& /*self*/, const device::job& /*job*/) {});
            flowgraph->connect(block, port, end, 0);
            flowgraph->connect(end, 0, sink, 0);
        } else {
            flowgraph->connect(block, port, sink, 0);
        }
    }
    flowgraph->start();
    const double rate = steady_rate([&] {
        return inputs > 0 ? block->nitems_read(0) * in->sizeof_stream_item(0)
                          : block->nitems_written(0) * out->sizeof_stream_item(0);
    });
    flowgraph->stop();
    flowgraph->wait();
    require_no_error(block);
    return rate;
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
            const double rate = operation_rate(own.ours(gpu->name()), gpu, values);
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
        const double rate = operation_rate(own.ours("cpu"), nullptr, {});
        found.push_back(
            own.stock ? figure{"cpu", fmt::format("{}, {:.1f} GB/s in", own.what, rate / 1e9),
                               rate / operation_rate(own.stock(), nullptr, {}), "x stock",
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
