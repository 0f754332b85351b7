// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/ring.h"

#include <map>

namespace gr::gpuwave {
namespace {

std::mutex rings_mutex;
std::map<const gr::buffer*, std::weak_ptr<ring>> rings;

} // namespace

std::shared_ptr<ring> ring::of(const gr::buffer_sptr& buffer)
{
    const std::lock_guard lock(rings_mutex);
    auto& slot = rings[buffer.get()];
    auto shared = slot.lock();
    if (!shared) {
        slot = shared = std::make_shared<ring>(buffer);
    }
    return shared;
}

ring::ring(gr::buffer_sptr buffer)
    : d_buffer(std::move(buffer)),
      d_bytes(size_t{d_buffer->bufsize()} * d_buffer->get_sizeof_item())
{}

ring::~ring()
{
    const std::lock_guard lock(rings_mutex);
    const auto slot = rings.find(d_buffer.get());
    if (slot != rings.end() && slot->second.expired()) {
        rings.erase(slot);
    }
}

bool ring::pin(device::gpu& gpu)
{
    bool refused = false;
    std::call_once(d_pin_once, [&] {
        d_pin = gpu.pin(const_cast<char*>(d_buffer->base()), 2 * d_bytes);
        refused = !d_pin;
    });
    return !refused;
}

void ring::make_twin(device::gpu& gpu)
{
    d_host_only.clear();
    if (!d_twin.owner) {
        d_twin = gpu.allocate_ring(d_bytes);
    }
}

void ring::add_host_only(span items)
{
    const std::lock_guard lock(d_mutex);
    if (!d_host_only.empty() && d_host_only.back().end == items.begin) {
        d_host_only.back().end = items.end;
    } else {
        d_host_only.push_back(items);
    }
    while (d_host_only.front().end + d_buffer->bufsize() < items.end) {
        d_host_only.pop_front();
    }
}

std::vector<ring::span> ring::host_only_in(span items) const
{
    const std::lock_guard lock(d_mutex);
    std::vector<span> found;
    for (const span& own : d_host_only) {
        if (own.begin < items.end && items.begin < own.end) {
            found.push_back({std::max(own.begin, items.begin), std::min(own.end, items.end)});
        }
    }
    return found;
}

uint8_t* ring::twin_of(uint64_t item) const
{
    return d_twin.data() + item * d_buffer->get_sizeof_item() % d_twin.size;
}

} // namespace gr::gpuwave
