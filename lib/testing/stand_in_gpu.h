// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"

#include <deque>
#include <mutex>

namespace gr::gpuwave::testing {

/*!
 * A GPU made of host memory, whose kernels are the CPU back ends. It puts all work off until
 * someone waits, so a missing wait shows as wrong data, and it fails on request.
 */
class stand_in_gpu : public device::gpu, public std::enable_shared_from_this<stand_in_gpu>
{
public:
    //! Blocks find it under `name`.
    static std::shared_ptr<stand_in_gpu> make(const std::string& name);

    std::string name() const override { return d_name; }
    bool runs_cuda() const override { return false; }
    device::memory allocate(size_t bytes) override;
    device::memory allocate_ring(size_t bytes) override;
    std::shared_ptr<void> pin(void* host, size_t bytes) override;
    std::unique_ptr<device::queue> make_queue() override;

    void put_off(std::function<void()> work);
    void catch_up();

    std::atomic<long> allocations_until_failure{-1};
    std::atomic<long> launches_until_failure{-1};
    std::atomic<bool> refuses_pins{false};
    std::atomic<long> live_allocations{0};
    std::atomic<long> live_pins{0};

private:
    device::memory own(uint8_t* data, size_t size, size_t mapped);

    std::string d_name;
    std::mutex d_mutex;
    std::deque<std::function<void()>> d_work;
};

} // namespace gr::gpuwave::testing
