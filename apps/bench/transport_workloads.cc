// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"
#include "ldpc/modulation/modulator.h"
#include "ldpc/transport/chain.h"

#include <fmt/format.h>

namespace gr::gpuwave::bench {
namespace {

struct transport_case {
    const char* name;
    nr_settings settings;
    double gpu_target; //!< In information Gbit/s, on an H100.
    double peer;       //!< srsRAN 25.10 on one Zen 5 core.
};

constexpr std::array<transport_case, 4> transport_cases{{
    {"T1", {1277992, 948.0 / 1024, 8, 1362816, 4}, 1000, 4.73},
    {"T2", {295176, 8.0 / 9, 6, 332076}, 1000, 2.5},
    {"T3", {42016, 0.5, 4, 84032}, 1000, 1.05},
    {"T4", {8424, 1.0 / 3, 2, 25272}, 700, 0.45},
}};

figures measure_transport(const transport_case& c, const gpu_pointer& gpu)
{
    const ldpc::transport_plan plan(c.settings);
    const engine_maker make = [&](const gpu_pointer& on) {
        return std::make_unique<ldpc::transport_encoder>(plan, ldpc::make_transport_chain(on));
    };
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        found.push_back(
            {kind_of(on),
             fmt::format("A={} G={} Qm={}, information bits", plan.tb_size,
                         c.settings.coded_bits, plan.modulation_order),
             engine_rate(make, on, data::bytes, large_call(plan.bits().shape(true), on)) *
                 plan.tb_size / 1e9,
             "Gbit/s", on ? c.gpu_target : 4 * c.peer});
    }
    return found;
}

figures measure_modulator(const gpu_pointer& gpu)
{
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        for (const int order : {2, 6, 10}) {
            const ldpc::modulation modulation(order, order * 273 * 156, 1);
            const engine_maker make = [&](const gpu_pointer& where) {
                auto modulator = ldpc::make_modulator(where);
                modulator->configure(modulation);
                return modulator;
            };
            found.push_back({kind_of(on), fmt::format("scrambling and mapping, Qm={}", order),
                             engine_rate(make, on, data::bytes,
                                         large_call(modulation.bits().shape(true), on)) *
                                 modulation.symbols / 1e9,
                             "GS/s"});
        }
    }
    return found;
}

} // namespace

std::vector<workload> transport_workloads()
{
    std::vector<workload> workloads;
    workloads.reserve(transport_cases.size() + 1);
    for (const transport_case& c : transport_cases) {
        workloads.push_back(
            {c.name, [c](const gpu_pointer& gpu) { return measure_transport(c, gpu); }});
    }
    workloads.push_back({"modulator", measure_modulator});
    return workloads;
}

} // namespace gr::gpuwave::bench
