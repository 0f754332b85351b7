// SPDX-License-Identifier: GPL-3.0-or-later
// GNU Radio moves the items of its single-mapped buffers by the same rule: under the buffer's
// mutex, while no block holds a pointer. Its custom_lock would wait for that moment, which a
// paced sink can put off for long.
#include "blocks/rewind.h"

#include <gnuradio/buffer_double_mapped.h>
#include <gnuradio/buffer_reader.h>

#include <algorithm>
#include <cstring>

namespace gr::gpuwave {
namespace {

// These members are protected, and the stock buffer cannot be derived from.
struct buffer_members : gr::buffer {
    static constexpr auto write_index = &buffer_members::d_write_index;
    static constexpr auto pointers_held = &buffer_members::d_active_pointer_counter;
};
struct reader_members : gr::buffer_reader {
    static constexpr auto read_index = &reader_members::d_read_index;
};

//! The scheduler counts items to know whether a reader is aligned for VOLK.
constexpr size_t aligned_items = 64;
//! Keeps the copy cheap beside the work that filled the window.
constexpr size_t least_written_per_moved = 16;

} // namespace

void rewind(gr::buffer& ring, size_t window_bytes)
{
    const size_t item_bytes = ring.get_sizeof_item();
    unsigned& end = ring.*buffer_members::write_index;
    // A reader may have brought a buffer type of its own.
    if (end * item_bytes < window_bytes ||
        dynamic_cast<gr::buffer_double_mapped*>(&ring) == nullptr) {
        return;
    }
    const gr::thread::scoped_lock lock(*ring.mutex());
    size_t unread = 0; // A reader's history is among them.
    for (size_t i = 0; i < ring.nreaders(); ++i) {
        unread = std::max<size_t>(unread, ring.reader(i)->items_available());
    }
    if (ring.*buffer_members::pointers_held > 0 || unread * least_written_per_moved > end) {
        return;
    }
    const size_t first = end - unread;
    const auto shift = unsigned(first - first % aligned_items);
    char* const base = const_cast<char*>(ring.base());
    std::memmove(base + (first - shift) * item_bytes, base + first * item_bytes,
                 unread * item_bytes);
    end -= shift;
    for (size_t i = 0; i < ring.nreaders(); ++i) {
        ring.reader(i)->*reader_members::read_index -= shift;
    }
}

} // namespace gr::gpuwave
