// SPDX-License-Identifier: GPL-3.0-or-later
#include "testing/stand_in_gpu.h"

#include "device/portable.h"

#include <sys/mman.h>

#include <cstring>
#include <stdexcept>

namespace gr::gpuwave::testing {
namespace {

class stand_in_queue : public device::queue
{
public:
    explicit stand_in_queue(std::shared_ptr<stand_in_gpu> gpu) : d_gpu(std::move(gpu)) {}

    void upload(void* to, const void* from, size_t bytes) override
    {
        download(to, from, bytes);
    }
    void download(void* to, const void* from, size_t bytes) override
    {
        d_gpu->put_off([=] { std::memcpy(to, from, bytes); });
    }

    void launch(const std::function<void()>& kernels) override
    {
        if (d_gpu->launches_until_failure-- == 0) {
            throw std::runtime_error("the stand-in failed to launch");
        }
        d_gpu->put_off(kernels);
    }

    void wait() override { d_gpu->catch_up(); }

private:
    std::shared_ptr<stand_in_gpu> d_gpu;
};

uint8_t* map(size_t bytes)
{
    return static_cast<uint8_t*>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
}

} // namespace

std::shared_ptr<stand_in_gpu> stand_in_gpu::make(const std::string& name)
{
    auto gpu = std::make_shared<stand_in_gpu>();
    gpu->d_name = name;
    gpu->batch_bytes = size_t{1} << 18;
    device::offer(gpu);
    return gpu;
}

device::memory stand_in_gpu::own(uint8_t* data, size_t size, size_t mapped)
{
    ++live_allocations;
    device::memory memory{{data,
                           [mapped, self = shared_from_this()](uint8_t* freed) {
                               self->catch_up();
                               munmap(freed, mapped);
                               --self->live_allocations;
                           }},
                          size};
    if (allocations_until_failure-- == 0) {
        throw std::runtime_error("the stand-in is out of memory");
    }
    return memory;
}

device::memory stand_in_gpu::allocate(size_t bytes) { return own(map(bytes), bytes, bytes); }

device::memory stand_in_gpu::allocate_ring(size_t bytes)
{
    // An odd granule, so that a twin is rarely as long as its buffer.
    const size_t size = round_up(bytes, size_t{7} << 16);
    uint8_t* const first = map(2 * size);
    mremap(first, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, first + size);
    return own(first, size, 2 * size);
}

std::shared_ptr<void> stand_in_gpu::pin(void* host, size_t /*bytes*/)
{
    if (refuses_pins) {
        return nullptr;
    }
    ++live_pins;
    return {host, [self = shared_from_this()](void*) { --self->live_pins; }};
}

std::unique_ptr<device::queue> stand_in_gpu::make_queue()
{
    return std::make_unique<stand_in_queue>(shared_from_this());
}

void stand_in_gpu::put_off(std::function<void()> work)
{
    const std::lock_guard lock(d_mutex);
    d_work.push_back(std::move(work));
}

void stand_in_gpu::catch_up()
{
    const std::lock_guard lock(d_mutex);
    for (; !d_work.empty(); d_work.pop_front()) {
        d_work.front()();
    }
}

} // namespace gr::gpuwave::testing
