// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"

#include <gnuradio/buffer.h>

#include <atomic>
#include <memory>
#include <mutex>

namespace gr::gpuwave {

/*!
 * What GPU blocks add to one of the scheduler's buffers: a page lock, and a twin on the device.
 * The buffer's writer and readers share one, which lives until the last of them lets go.
 *
 * A place in the twin follows from the host address, and not from the scheduler's item counts,
 * because unlock() zeroes those while unread items remain.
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

    /*!
     * For the writer, before its first call and after each unlock(). Makes the twin, and gives
     * the host what it missed if host readers have only now appeared: they may have history.
     */
    void begin_writing(device::gpu& gpu, device::queue& queue, bool has_host_readers);

    //! For the writer: the twin of the next `bytes`, which start at `host`.
    uint8_t* twin_to_write(const void* host, size_t bytes);
    //! The twin of unread bytes.
    const uint8_t* twin_to_read(const void* host) const;

private:
    size_t offset_of(const void* host) const;

    gr::buffer_sptr d_buffer; // First, so that the pages are unlocked before they are unmapped.
    uint8_t* d_base;
    size_t d_bytes;
    std::once_flag d_pin_once;
    std::shared_ptr<void> d_pin;
    device::memory d_twin;
    bool d_host_is_current = true;
    //! Bytes written plus one lap, so equal to the host's write offset modulo its size.
    std::atomic<uint64_t> d_written;
};

} // namespace gr::gpuwave
