// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/rewind.h"
#include "testing/harness.h"

#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/buffer_reader.h>

#include <numeric>

using namespace gr::gpuwave;

namespace {

constexpr size_t window_items = 4096;

//! A ring in which each item is its own count.
struct counting_ring {
    gr::block_sptr owner = gr::blocks::null_sink::make(sizeof(uint32_t));
    gr::buffer_sptr ring = gr::make_buffer(16 * window_items, sizeof(uint32_t), 1, 1, owner);

    uint32_t* end() const { return static_cast<uint32_t*>(ring->write_pointer()); }
    void write(int items) const
    {
        std::iota(end(), end() + items, uint32_t(ring->nitems_written()));
        ring->update_write_pointer(items);
    }
    //! True if the items have moved.
    bool rewinds() const
    {
        const uint32_t* const before = end();
        rewind(*ring, window_items * sizeof(uint32_t));
        return end() != before;
    }
};

} // namespace

GPUWAVE_TEST(rewind, readers_keep_their_items_their_history_and_their_alignment)
{
    const counting_ring own;
    const std::vector<int> histories{0, 7, 100};
    std::vector<gr::buffer_reader_sptr> readers;
    readers.reserve(histories.size());
    for (const int history : histories) {
        readers.push_back(gr::buffer_add_reader(own.ring, history, own.owner));
    }
    std::mt19937 random(1);
    int rewinds = 0;
    int wraps = 0;
    for (int step = 0; step < 20000; ++step) {
        const uint32_t* const before = own.end();
        own.write(std::min(int(random() % 300), own.ring->space_available()));
        wraps += int(own.end() < before);
        rewinds += int(own.rewinds());
        const size_t which = random() % readers.size();
        // One reader sleeps now and then, until the ring is full.
        if (which == 0 && step % 4000 < 1000) {
            continue;
        }
        gr::buffer_reader& reader = *readers[which];
        const auto* const items = static_cast<const uint32_t*>(reader.read_pointer());
        const int64_t first = int64_t(reader.nitems_read()) - histories[which];
        CPPUNIT_ASSERT_EQUAL(int64_t(own.ring->nitems_written()) - first,
                             int64_t{reader.items_available()});
        CPPUNIT_ASSERT_EQUAL(uintptr_t{0}, (uintptr_t(items) - first * sizeof *items) % 64);
        for (int64_t i = std::max<int64_t>(-first, 0); i < reader.items_available(); ++i) {
            CPPUNIT_ASSERT(items[i] == first + i);
        }
        const int fresh = reader.items_available() - histories[which];
        reader.update_read_pointer(fresh - std::min(fresh, int(random() % 20)));
    }
    CPPUNIT_ASSERT_GREATER(50, rewinds);
    CPPUNIT_ASSERT_GREATER(2, wraps);
}

GPUWAVE_TEST(rewind, nothing_moves_within_the_window_or_under_a_reader_at_work)
{
    const counting_ring own;
    const auto reader = gr::buffer_add_reader(own.ring, 0, own.owner);
    own.write(window_items - 1);
    reader->update_read_pointer(window_items - 10);
    CPPUNIT_ASSERT(!own.rewinds());
    own.write(1);
    own.ring->increment_active();
    CPPUNIT_ASSERT(!own.rewinds());
    own.ring->decrement_active();
    CPPUNIT_ASSERT(own.rewinds());
}
