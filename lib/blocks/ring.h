// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"

#include <gnuradio/buffer.h>

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace gr::gpuwave {

/*!
 * What GPU blocks add to one of the scheduler's buffers: a page lock, and a twin on the device.
 * The buffer's writer and readers share one, which lives until the last of them lets go.
 */
class ring
{
public:
    static std::shared_ptr<ring> of(const gr::buffer_sptr& buffer);

    explicit ring(gr::buffer_sptr buffer);
    ~ring();
    ring(const ring&) = delete;
    ring& operator=(const ring&) = delete;

    size_t bytes() const { return d_bytes; }

    //! Page-locks the buffer unless that has been tried. False if this try was refused.
    bool pin(device::gpu& gpu);

    //! For the writer, before its first call.
    void make_twin(device::gpu& gpu);

    //! By the scheduler's count of items, which unlock() zeroes as it empties the buffer.
    uint8_t* twin_of(uint64_t item) const;

    struct span {
        uint64_t begin;
        uint64_t end;
    };
    //! For a writer that made these items on the CPU, and left them out of the twin.
    void add_host_only(span items);
    std::vector<span> host_only_in(span items) const;

private:
    gr::buffer_sptr d_buffer; // First, so that the pages are unlocked before they are unmapped.

    size_t d_bytes;
    std::once_flag d_pin_once;
    std::shared_ptr<void> d_pin;
    device::memory d_twin;
    mutable std::mutex d_mutex;
    std::deque<span> d_host_only;
};

} // namespace gr::gpuwave
