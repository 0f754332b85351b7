// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/noise.h"

#include <cuda_runtime.h>

namespace gr::gpuwave {

__device__ inline float2 phasor(float radians)
{
    float2 result;
    __sincosf(radians, &result.y, &result.x);
    return result;
}

__device__ inline float2 gaussian(const noise_setup& noise, uint64_t sample)
{
    const noise_draw draw(noise, sample);
    const float square = fabsf(2 * __logf(draw.uniform)) + 1e-30F;
    const float radius = noise.rms * square * rsqrtf(square);
    const float2 turn = phasor(draw.angle);
    return {radius * turn.x, radius * turn.y};
}

} // namespace gr::gpuwave
