// SPDX-License-Identifier: GPL-3.0-or-later
// Chooses the workloads and prints their figures.
#include "bench/bench.h"

#include "bench/workload.h"

#include <gnuradio/gpuwave/devices.h>
#include <gnuradio/logger.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace gr::gpuwave::bench {
namespace {

std::vector<workload> chosen_workloads(const options& options)
{
    const std::vector<std::string>& names = options.names;
    std::vector<workload> all;
    for (const auto& group :
         {ldpc_workloads(options), transport_workloads(), gnss_workloads(options),
          stream_workloads(), operation_workloads()}) {
        all.insert(all.end(), group.begin(), group.end());
    }
    all.push_back({"accuracy", measure_accuracy});
    all.push_back({"width", measure_width, false});

    std::vector<workload> chosen;
    std::vector<std::string> known;
    for (const workload& workload : all) {
        known.push_back(workload.name);
        if (names.empty() && workload.runs_by_default) {
            chosen.push_back(workload);
        }
    }
    for (const std::string& name : names) {
        const size_t index = std::find(known.begin(), known.end(), name) - known.begin();
        if (index == known.size()) {
            throw std::invalid_argument(
                fmt::format("workload '{}' is unknown: use {}", name, fmt::join(known, ", ")));
        }
        chosen.push_back(all[index]);
    }
    return chosen;
}

bool is_met(const figure& figure)
{
    return figure.lower_is_better ? figure.value <= *figure.target
                                  : figure.value >= *figure.target;
}

void print_row(const std::string& name, const figure& figure)
{
    const std::string verdict = figure.target ? fmt::format("target {:.5g}: {}", *figure.target,
                                                            is_met(figure) ? "met" : "MISSED")
                                              : "";
    fmt::print("{:<10}{:<4}{:<60}{:>9.5g} {:<14}{}\n", name, figure.device, figure.what,
               figure.value, figure.unit, verdict);
    std::fflush(stdout);
}

nlohmann::ordered_json json_of(const figure& figure)
{
    nlohmann::ordered_json row{{"device", figure.device},
                               {"what", figure.what},
                               {"value", figure.value},
                               {"unit", figure.unit}};
    if (figure.target) {
        row["target"] = *figure.target;
        row["met"] = is_met(figure);
    }
    return row;
}

} // namespace

int run(const options& options)
{
    const std::vector<workload> workloads = chosen_workloads(options);
    const gpu_pointer gpu = device::open(options.device);
    gr::logging::singleton().set_default_level(gr::log_level::off);

    nlohmann::ordered_json report;
    for (const device_info& device : devices()) {
        if (device.name == "cpu" || (gpu && device.name == gpu->name())) {
            report[device.name == "cpu" ? "cpu" : "gpu"] = device.description;
            if (!options.json) {
                fmt::print("{}: {}\n", device.name, device.description);
            }
        }
    }
    for (const workload& workload : workloads) {
        auto& rows = report[workload.name] = nlohmann::ordered_json::array();
        for (const figure& figure : workload.measure(gpu)) {
            rows.push_back(json_of(figure));
            if (!options.json) {
                print_row(workload.name, figure);
            }
        }
        if (rows.empty() && !options.json) {
            fmt::print("{:<10}needs a GPU\n", workload.name);
        }
    }
    if (options.json) {
        fmt::print("{}\n", report.dump(2));
    }
    return 0;
}

} // namespace gr::gpuwave::bench
