// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"
#include "ldpc/encoder.h"

#include <gnuradio/gpuwave/ldpc_encoder.h>

#include <fmt/format.h>

namespace gr::gpuwave::bench {
namespace {

struct code_case {
    const char* name;
    int base_graph;
    int lifting_size;
    int rate_numerator;
    int rate_denominator;
    double gpu_target; //!< In information Gbit/s, on an H100.
    double cpu_target; //!< On one Zen 5 core: 10 times srsRAN 25.10, and 18 times on L1.
};

constexpr std::array<code_case, 9> code_cases{{
    {"L1", 1, 384, 1, 3, 4800, 40.7},
    {"L2", 1, 384, 1, 2, 6400, 32.5},
    {"L3", 1, 384, 8, 9, 9000, 63},
    {"L4", 1, 88, 1, 3, 2700, 7.6},
    {"L5", 1, 88, 1, 2, 3600, 10.7},
    {"L6", 1, 88, 8, 9, 5000, 22.2},
    {"L7", 2, 384, 1, 5, 3200, 20.5},
    {"L8", 2, 52, 1, 5, 1800, 3.8},
    {"L9", 1, 15, 1, 3, 1200, 1.3},
}};

engine_maker encoder_of(const ldpc::code& code, bool packed = true)
{
    return [=](const gpu_pointer& gpu) {
        auto stream = ldpc::make_bit_stream(packed, gpu);
        stream->load(ldpc::make_encoder(code, gpu), code.bits());
        return stream;
    };
}

double blocks_per_second(const ldpc::code& code, const gpu_pointer& gpu)
{
    return engine_rate(encoder_of(code), gpu, data::bytes,
                       large_call(code.packed_shape(), gpu));
}

figures measure_code(const code_case& c, const gpu_pointer& gpu)
{
    const ldpc::code code(c.base_graph, c.lifting_size,
                          double(c.rate_numerator) / c.rate_denominator);
    const std::string what = fmt::format("BG{} Z={} rate {}/{}, information bits", c.base_graph,
                                         c.lifting_size, c.rate_numerator, c.rate_denominator);
    figures found;
    if (gpu) {
        found.push_back({"gpu", what, blocks_per_second(code, gpu) * code.info_bits() / 1e9,
                         "Gbit/s", c.gpu_target});
    }
    found.push_back({"cpu", what, blocks_per_second(code, nullptr) * code.info_bits() / 1e9,
                     "Gbit/s", c.cpu_target});
    return found;
}

struct swept_code {
    figure found;
    double margin;
};

//! On a GPU the share of the copy rate, which has a target; on the CPU the information rate.
swept_code
measure_swept(const engine_timer& timer, const ldpc::code& code, const gpu_pointer& gpu)
{
    const device::frame_shape shape = code.packed_shape();
    const double frames = timer.rate(encoder_of(code), large_call(shape, gpu));
    const double gbits = frames * code.info_bits() / 1e9;
    const std::string what =
        fmt::format("BG{} Z={} rate {:.2f}", code.base_graph, code.lifting_size,
                    double(code.info_bits()) / code.coded_bits());
    if (!gpu) {
        return {{"cpu", what, gbits, "Gbit/s"}, gbits};
    }
    const double share =
        100 * frames * double(shape.in.bytes() + shape.out.bytes()) / copy_rate(gpu);
    const double target = code.lifting_size % 32 == 0 ? 80 : code.lifting_size > 32 ? 45 : 20;
    return {{"gpu", fmt::format("{}, {:.0f} Gbit/s", what, gbits), share, "% of copy", target},
            share / target};
}

//! All 102 codes at five rates, the worst first.
figures measure_sweep(const gpu_pointer& gpu, size_t listed)
{
    const size_t bytes = large_call({{1, 0}, {1, 1}}, gpu) + (size_t{1} << 20);
    const engine_timer timer(gpu, data::bytes, bytes / 2, bytes);
    std::vector<swept_code> swept;
    for (const int base_graph : {1, 2}) {
        for (const int size : ldpc::lifting_sizes()) {
            for (const double rate :
                 {base_graph == 1 ? 1.0 / 3 : 0.2, 0.4, 0.5, 0.7, 8.0 / 9}) {
                swept.push_back(measure_swept(timer, {base_graph, size, rate}, gpu));
            }
        }
    }
    std::sort(swept.begin(), swept.end(),
              [](const auto& a, const auto& b) { return a.margin < b.margin; });
    figures found;
    if (gpu) {
        const auto misses = std::count_if(swept.begin(), swept.end(),
                                          [](const auto& code) { return code.margin < 1; });
        found.push_back(
            {"gpu",
             fmt::format("of {} codes and rates, those under their target", swept.size()),
             double(misses), "", 0, true});
    }
    for (size_t i = 0; i < std::min(listed, swept.size()); ++i) {
        found.push_back(swept[i].found);
    }
    return found;
}

figures measure_small_batches(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    const auto microseconds = [&](size_t blocks) {
        return 1e6 * double(blocks) /
               engine_rate(encoder_of({1, 384}), gpu, data::bytes, blocks);
    };
    return {{"gpu", "L1, one block a launch", microseconds(1), "us", 7.2, true},
            {"gpu", "L1, 100 blocks a launch", microseconds(100), "us", 7.5, true}};
}

figures measure_unpacked(const gpu_pointer& gpu)
{
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        for (const ldpc::code& code : {ldpc::code(1, 384), ldpc::code(2, 15, 0.5, 3)}) {
            const device::frame_shape shape = code.bits().shape(false);
            const double bytes =
                engine_rate(encoder_of(code, false), on, data::bits, large_call(shape, on)) *
                double(shape.in.items + shape.out.items);
            const std::string what =
                fmt::format("BG{} Z={} with one bit a byte, bytes in plus out", code.base_graph,
                            code.lifting_size);
            found.push_back(on ? figure{"gpu", what, 100 * bytes / copy_rate(on), "% of copy"}
                               : figure{"cpu", what, bytes / 1e9, "GB/s"});
        }
    }
    return found;
}

figures measure_flowgraph(const gpu_pointer& gpu)
{
    const auto coded_gbits = [](const gpu_pointer& on, bool packed) {
        const auto encoder = ldpc_encoder::make(1, 384, std::nullopt, 0, packed, name_of(on));
        return flowgraph_rate(
                   {make_random_source(1, packed ? data::bytes : data::bits), encoder},
                   encoder_of({1, 384}, packed)) *
               (packed ? 8 : 1) / 1e9;
    };
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        found.push_back({kind_of(on), "L1 in a flowgraph, host to host, coded bits",
                         coded_gbits(on, true), "Gbit/s",
                         on ? std::optional(250.0) : std::nullopt});
        found.push_back(
            {kind_of(on), "the same with one bit a byte", coded_gbits(on, false), "Gbit/s"});
    }
    return found;
}

} // namespace

std::vector<workload> ldpc_workloads(const options& options)
{
    std::vector<workload> workloads;
    workloads.reserve(code_cases.size());
    for (const code_case& c : code_cases) {
        workloads.push_back(
            {c.name, [c](const gpu_pointer& gpu) { return measure_code(c, gpu); }});
    }
    workloads.push_back(
        {"sweep", [=](const gpu_pointer& gpu) { return measure_sweep(gpu, options.worst); },
         false});
    workloads.push_back({"latency", measure_small_batches});
    workloads.push_back({"unpacked", measure_unpacked});
    workloads.push_back({"LF", measure_flowgraph});
    return workloads;
}

} // namespace gr::gpuwave::bench
