// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/noise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/noise_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void draw(const noise_setup noise,
          uint64_t first_sample,
          size_t count,
          float* HWY_RESTRICT real,
          float* HWY_RESTRICT imaginary)
{
    for (size_t i = 0; i < count; ++i) {
        const noise_draw drawn(noise, first_sample + i);
        real[i] = drawn.uniform;
        imaginary[i] = drawn.angle;
    }
    constexpr hn::CappedTag<float, 16> floats;
    const auto spread = hn::Set(floats, -2 * noise.rms * noise.rms);
    for (size_t i = 0; i < count; i += hn::Lanes(floats)) {
        const auto radius =
            hn::Sqrt(hn::Abs(hn::Mul(spread, hn::Log(floats, hn::LoadU(floats, real + i)))));
        const auto angle = hn::LoadU(floats, imaginary + i);
        hn::StoreU(hn::Mul(radius, hn::Cos(floats, angle)), floats, real + i);
        hn::StoreU(hn::Mul(radius, hn::Sin(floats, angle)), floats, imaginary + i);
    }
}

} // namespace gr::gpuwave::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave {

HWY_EXPORT(draw);

void draw_gaussian(const noise_setup& noise,
                   uint64_t first_sample,
                   size_t count,
                   float* real,
                   float* imaginary)
{
    HWY_DYNAMIC_DISPATCH(draw)(noise, first_sample, count, real, imaginary);
}

} // namespace gr::gpuwave
#endif
