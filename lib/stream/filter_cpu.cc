// SPDX-License-Identifier: GPL-3.0-or-later
// Vectors of outputs, a phase at a time, so that no sum runs across a vector.
#include "stream/cpu_backend.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stream/filter_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::stream::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int strip = 256; //!< Positions.

//! sums[i] += taps[p * tap_stride] * in[i - p * in_stride], over the steps p.
void accumulate(const float* in,
                ptrdiff_t in_stride,
                const float* taps,
                ptrdiff_t tap_stride,
                int steps,
                float* HWY_RESTRICT sums,
                size_t count)
{
    constexpr hn::CappedTag<float, 16> floats;
    constexpr size_t lanes = hn::MaxLanes(floats);
    constexpr size_t vectors = 8;
    for (size_t done = 0; done < count; done += vectors * lanes) {
        hn::Vec<decltype(floats)> own[vectors]; // NOLINT(modernize-avoid-c-arrays): std::array
                                                // would drop its alignment
        for (size_t v = 0; v < vectors; ++v) {
            own[v] = hn::LoadU(floats, sums + done + v * lanes);
        }
        for (ptrdiff_t p = 0; p < steps; ++p) {
            const auto tap = hn::Set(floats, taps[p * tap_stride]);
            for (size_t v = 0; v < vectors; ++v) {
                own[v] = hn::MulAdd(
                    tap, hn::LoadU(floats, in + done + v * lanes - p * in_stride), own[v]);
            }
        }
        for (size_t v = 0; v < vectors; ++v) {
            hn::StoreU(own[v], floats, sums + done + v * lanes);
        }
    }
}

//! One strip's sums, for the real and the imaginary parts of the taps.
template <typename T, typename Tap>
struct strip_sums {
    static constexpr ptrdiff_t parts = floats_in<T>;
    static constexpr ptrdiff_t tap_parts = floats_in<Tap>;

    void add(const filtering<T, Tap>& job, const T* in, int phase)
    {
        // The zeros that round the steps up cost nothing here.
        int steps = job.steps;
        while (steps > 1 &&
               power_of(as_complex(job.taps[(steps - 1) * job.phases + phase])) == 0) {
            --steps;
        }
        for (ptrdiff_t part = 0; part < tap_parts; ++part) {
            accumulate(reinterpret_cast<const float*>(in), parts,
                       reinterpret_cast<const float*>(job.taps + phase) + part,
                       tap_parts * job.phases, steps,
                       reinterpret_cast<float*>(sums[part].data()), strip * parts);
        }
    }

    void store(T* out, ptrdiff_t stride, int count) const
    {
        for (int i = 0; i < count; ++i) {
            if constexpr (tap_parts == 2) {
                out[i * stride] =
                    sums[0][i] + complex_value{-sums[1][i].imaginary, sums[1][i].real};
            } else {
                out[i * stride] = sums[0][i];
            }
        }
    }

    alignas(64) std::array<std::array<T, strip>, tap_parts> sums{};
};

//! Every `stride`-th sample from `first` on, in a row.
template <typename T>
const T* plane_of(
    const with_history<T> in, int64_t first, int64_t stride, int count, T* HWY_RESTRICT room)
{
    if (first < 0 || first + (count - 1) * stride >= in.count) {
        for (int i = 0; i < count; ++i) {
            room[i] = in[int(std::min<int64_t>(first + i * stride, in.count))];
        }
    } else if (stride == 1) {
        return in.in + first;
    } else {
        for (int i = 0; i < count; ++i) {
            room[i] = in.in[first + i * stride];
        }
    }
    return room;
}

template <typename T, typename Tap>
void filter_strips(const filtering<T, Tap>& job, void* room)
{
    const int back = job.steps - 1;
    const auto plane = [&](int64_t done, int64_t stride, int phase) HWY_ATTR {
        return plane_of(job.in, (done - back) * stride - phase, stride, strip + back,
                        static_cast<T*>(room)) +
               back;
    };
    for (int done = 0; done < job.positions; done += strip) {
        const int count = std::min(strip, job.positions - done);
        if (job.interpolates) {
            const T* const in = plane(done, 1, 0);
            for (int phase = 0; phase < job.phases; ++phase) {
                strip_sums<T, Tap> sums;
                sums.add(job, in, phase);
                sums.store(job.out + ptrdiff_t{done} * job.phases + phase, job.phases, count);
            }
        } else {
            strip_sums<T, Tap> sums;
            for (int phase = 0; phase < job.phases; ++phase) {
                sums.add(job, plane(done, job.phases, phase), phase);
            }
            sums.store(job.out + done, 1, count);
        }
    }
}

void filter_any(const any_filtering& any, backend& backend, device::memory& scratch)
{
    std::visit(
        [&](const auto& job) HWY_ATTR {
            filter_strips(job, backend.room<complex_value>(scratch, strip + job.steps));
        },
        any);
}

} // namespace gr::gpuwave::stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::stream {

HWY_EXPORT(filter_any);

void cpu_backend::filter(const any_filtering& job)
{
    HWY_DYNAMIC_DISPATCH(filter_any)(job, *this, d_scratch);
}

} // namespace gr::gpuwave::stream
#endif
