// SPDX-License-Identifier: GPL-3.0-or-later
// From the name of a device to the device.
#include "device/cuda_gpu.h"
#include "device/gpu.h"

#include <gnuradio/gpuwave/devices.h>

#include <fmt/format.h>
#include <hwy/targets.h>

#include <charconv>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>

namespace gr::gpuwave {
namespace {

std::mutex registry_mutex;
std::map<std::string, std::weak_ptr<device::gpu>> registry;

std::string passed_over; //!< The last GPU that "auto" could not take, and why.

//! Enough for the rings of a few blocks.
constexpr size_t least_free_bytes = size_t{1} << 30;

const device::cuda_inventory& inventory()
{
    static const device::cuda_inventory found = [] {
        if constexpr (device::cuda_built) {
            return device::find_cuda_gpus();
        } else {
            return device::cuda_inventory{{}, "this is a CPU-only build, made without CUDA"};
        }
    }();
    return found;
}

std::optional<int> cuda_index(const std::string& name)
{
    const std::string prefix = "cuda:";
    if (name.rfind(prefix, 0) != 0) {
        return std::nullopt;
    }
    int index = 0;
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + prefix.size(), end, index);
    return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(index) : std::nullopt;
}

std::shared_ptr<device::gpu> open_cuda(int index, [[maybe_unused]] size_t needed_bytes)
{
    auto& slot = registry[fmt::format("cuda:{}", index)];
    auto gpu = slot.lock();
    if constexpr (device::cuda_built) {
        if (!gpu) {
            gpu = device::open_cuda_gpu(index);
            if (const size_t free = device::cuda_free_bytes(*gpu); free < needed_bytes) {
                throw std::runtime_error(fmt::format("only {} MiB are free", free >> 20));
            }
            slot = gpu;
        }
    }
    return gpu;
}

//! A GPU that other programs have filled, or hold alone, is passed over.
std::shared_ptr<device::gpu> open_any()
{
    for (const auto& [index, description] : inventory().gpus) {
        try {
            return open_cuda(index, least_free_bytes);
        } catch (const std::runtime_error& error) {
            passed_over = fmt::format("cuda:{} is in use: {}", index, error.what());
        }
    }
    return nullptr;
}

} // namespace

std::string why_no_gpu() { return inventory().why_none; }

std::vector<device_info> devices()
{
    // Highway numbers its targets from the best to the worst.
    const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
    std::vector<device_info> found{
        {"cpu", fmt::format("{} instructions", hwy::TargetName(usable & -usable))}};
    for (const auto& [index, description] : inventory().gpus) {
        found.push_back({fmt::format("cuda:{}", index), description});
    }
    return found;
}

std::string device::why_auto_is_cpu()
{
    const std::lock_guard lock(registry_mutex);
    return why_no_gpu() + passed_over;
}

void device::offer(const std::shared_ptr<gpu>& gpu)
{
    const std::lock_guard lock(registry_mutex);
    registry[gpu->name()] = gpu;
}

std::shared_ptr<device::gpu> device::open(const std::string& name)
{
    if (name == "cpu") {
        return nullptr;
    }
    const std::lock_guard lock(registry_mutex);

    if (const auto known = registry.find(name); known != registry.end()) {
        if (auto gpu = known->second.lock()) {
            return gpu;
        }
    }

    if (name == "auto") {
        return open_any();
    }

    const std::optional<int> asked = cuda_index(name);
    if (!asked && name != "cuda") {
        throw std::invalid_argument(
            fmt::format("device '{}' is unknown: use auto, cpu, cuda or cuda:N", name));
    }
    const auto& gpus = inventory().gpus;
    if (gpus.empty()) {
        throw std::runtime_error(fmt::format("device '{}' needs a GPU, but {}: use cpu or auto",
                                             name, why_no_gpu()));
    }
    const int index = asked.value_or(gpus.begin()->first);
    if (gpus.count(index) == 0) {
        throw std::invalid_argument(fmt::format(
            "device '{}' is not a usable GPU: `gpuwave devices` lists those that are", name));
    }
    return open_cuda(index, 0);
}

} // namespace gr::gpuwave
