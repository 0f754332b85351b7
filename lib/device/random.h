// SPDX-License-Identifier: GPL-3.0-or-later
// Random bits as a function of their position, equal on every back end.
#pragma once

#include "device/portable.h"

// Its SSE types are not used, and CUDA 12.0 cannot read GCC 12's headers for them.
#define R123_USE_SSE 0
#include <Random123/threefry.h>

namespace gr::gpuwave {

//! Keeps two users of one seed independent.
enum class random_stream : uint32_t { noise, dither, added_noise };

/*!
 * Two words from Threefry2x32-13, the fewest rounds that pass BigCrush (Salmon et al., SC11).
 * Unlike Philox it has no wide multiplication, so compilers vectorise it well.
 * `index` is below 2^60.
 */
GPUWAVE_SHARED threefry2x32_ctr_t random_words(uint64_t seed,
                                               random_stream stream,
                                               uint64_t index)
{
    const threefry2x32_ctr_t counter{
        {uint32_t(index), uint32_t(index >> 32) | uint32_t(stream) << 28}};
    const threefry2x32_key_t key{{uint32_t(seed), uint32_t(seed >> 32)}};
    return threefry2x32_R(13, counter, key);
}

} // namespace gr::gpuwave
