// SPDX-License-Identifier: GPL-3.0-or-later
// Random bits as a function of their position, equal on every back end.
#pragma once

#include "device/portable.h"

#include <Random123/philox.h>

namespace gr::gpuwave {

//! Keeps two users of one seed independent.
enum class random_stream : uint32_t { noise, dither };

//! Four words from Philox4x32-7, the fewest rounds that pass BigCrush (Salmon et al., SC11).
GPUWAVE_SHARED philox4x32_ctr_t random_words(uint64_t seed, random_stream stream, uint64_t index)
{
    const philox4x32_ctr_t counter{{uint32_t(index), uint32_t(index >> 32), uint32_t(stream), 0}};
    const philox4x32_key_t key{{uint32_t(seed), uint32_t(seed >> 32)}};
    return philox4x32_R(7, counter, key);
}

} // namespace gr::gpuwave
