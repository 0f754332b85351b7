// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/buffer.h>

namespace gr::gpuwave {

/*!
 * Keeps a CPU in the first `window_bytes` of a ring that was sized for a GPU, so that they stay
 * in its cache. Once the writer is past them, the unread items move to the ring's start. Counts
 * of items and tags do not change.
 *
 * For the writer, between its calls. It does nothing while a reader is at work or far behind.
 */
void rewind(gr::buffer& ring, size_t window_bytes);

} // namespace gr::gpuwave
