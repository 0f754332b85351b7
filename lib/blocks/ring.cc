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
      d_base(reinterpret_cast<uint8_t*>(const_cast<char*>(d_buffer->base()))),
      d_bytes(size_t{d_buffer->bufsize()} * d_buffer->get_sizeof_item()),
      d_written(d_bytes)
{
}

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
        d_pin = gpu.pin(d_base, 2 * d_bytes);
        refused = !d_pin;
    });
    return !refused;
}

void ring::begin_writing(device::gpu& gpu, device::queue& queue, bool has_host_readers)
{
    if (!d_twin.owner) {
        d_twin = gpu.allocate_ring(d_bytes);
    }
    if (has_host_readers && !d_host_is_current) {
        const uint64_t oldest = d_written - d_bytes;
        queue.download(d_base + oldest % d_bytes, d_twin.data() + oldest % d_twin.size, d_bytes);
        queue.wait();
    }
    d_host_is_current = has_host_readers;
}

size_t ring::offset_of(const void* host) const
{
    return size_t(static_cast<const uint8_t*>(host) - d_base) % d_bytes;
}

uint8_t* ring::twin_to_write(const void* host, size_t bytes)
{
    // The nearest position with this offset: unlock() may skip a few items to align a block,
    // and a trimmed frame gives a few back.
    const uint64_t half_lap_back = d_written - d_bytes / 2;
    const uint64_t position = half_lap_back + (offset_of(host) + d_bytes - half_lap_back % d_bytes) % d_bytes;
    d_written = position + bytes;
    return d_twin.data() + position % d_twin.size;
}

const uint8_t* ring::twin_to_read(const void* host) const
{
    // The writer is always less than a lap ahead, however far it has got by now.
    const uint64_t written = d_written;
    const uint64_t position = written - (written - offset_of(host)) % d_bytes;
    return d_twin.data() + position % d_twin.size;
}

} // namespace gr::gpuwave
