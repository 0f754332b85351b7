// SPDX-License-Identifier: GPL-3.0-or-later
// Complex Gaussian noise as a function of the sample index.
#pragma once

#include "device/random.h"

#include <cmath>

namespace gr::gpuwave {

//! From 2^-32 cycles to radians within +-pi.
GPUWAVE_SHARED float radians_of(uint32_t phase)
{
    return float(int32_t(phase)) * float(M_PI * 0x1p-31);
}

struct noise_setup {
    float rms = 0; //!< Of each part.
    uint64_t seed = 0;
    random_stream stream = random_stream::noise;
};

//! What Box and Muller's method turns into one sample of noise.
struct noise_draw {
    GPUWAVE_SHARED noise_draw(const noise_setup& noise, uint64_t sample)
    {
        const auto words = random_words(noise.seed, noise.stream, sample);
        uniform = (float(int32_t(words.v[0] >> 1)) + 0.5F) * 0x1p-31F;
        angle = radians_of(words.v[1]);
    }

    float uniform;
    float angle;
};

//! On the CPU. `count` is a multiple of 16.
void draw_gaussian(const noise_setup& noise,
                   uint64_t first_sample,
                   size_t count,
                   float* real,
                   float* imaginary);

} // namespace gr::gpuwave
