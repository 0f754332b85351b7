// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bench/bench.h"
#include "device/gpu.h"

#include <gnuradio/gpuwave/scenario.h>

#include <optional>
#include <vector>

namespace gr::gpuwave::bench {

struct figure {
    std::string device; //!< "cpu" or "gpu".
    std::string what;
    double value;
    std::string unit;
    std::optional<double> target = std::nullopt;
    bool lower_is_better = false;
};

using figures = std::vector<figure>;
//! Null where only the CPU is measured.
using gpu_pointer = std::shared_ptr<device::gpu>;

struct workload {
    std::string name;
    std::function<figures(const gpu_pointer&)> measure;
    bool runs_by_default = true;
};

std::vector<workload> ldpc_workloads(const options& options);
std::vector<workload> transport_workloads();
std::vector<workload> gnss_workloads(const options& options);
std::vector<workload> stream_workloads();
std::vector<workload> operation_workloads();
figures measure_accuracy(const gpu_pointer& gpu);
figures measure_width(const gpu_pointer& gpu);

inline const char* kind_of(const gpu_pointer& gpu) { return gpu ? "gpu" : "cpu"; }
inline std::string name_of(const gpu_pointer& gpu) { return gpu ? gpu->name() : "cpu"; }

//! The GPU if there is one, then null for the CPU.
inline std::vector<gpu_pointer> back_ends(const gpu_pointer& gpu)
{
    return gpu ? std::vector<gpu_pointer>{gpu, nullptr} : std::vector<gpu_pointer>(1);
}

//! The underflows in five minutes of a sink that stands in for a USRP. With no GPU, all runs on
//! one core.
figure
drain_like_a_radio(const std::string& name, const scenario& scenario, const gpu_pointer& gpu);

//! G1: twelve GPS satellites that never set, at 2.6 MS/s in sc16.
scenario twelve_satellites();

} // namespace gr::gpuwave::bench
