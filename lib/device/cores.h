// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <sched.h>

#include <algorithm>
#include <future>
#include <vector>

namespace gr::gpuwave::device {

//! Those that the calling thread may run on, up to `most`.
inline size_t usable_cores(size_t most)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? std::min<size_t>(CPU_COUNT(&cores), most)
               : most;
}

//! Calls `turn(i)` for each i below `count` side by side, the first on this thread.
template <typename Turn>
void side_by_side(size_t count, const Turn& turn)
{
    std::vector<std::future<void>> others;
    for (size_t i = 1; i < count; ++i) {
        others.push_back(std::async(std::launch::async, std::cref(turn), i));
    }
    turn(0);
    for (std::future<void>& other : others) {
        other.get();
    }
}

} // namespace gr::gpuwave::device
