// SPDX-License-Identifier: GPL-3.0-or-later
// What makes fewer values of many.
#include "stream/cpu_backend.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stream/reduce_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::stream::HWY_NAMESPACE {

constexpr size_t lanes = 32;

//! In double, so that millions of rows lose nothing.
void sum_table(const reduction& job, const float* in, float* out, double* HWY_RESTRICT sums)
{
    const size_t values = job.rows * job.columns;
    // Narrow rows are taken several at a time.
    const size_t width = job.columns <= 2 && values >= 2 * lanes ? lanes : job.columns;
    std::fill_n(sums, width, 0.0);
    size_t done = 0;
    if (width == lanes) {
        std::array<double, lanes> own{};
        for (; done + lanes <= values; done += lanes) {
#pragma GCC unroll 1
            for (size_t i = 0; i < lanes; ++i) {
                own[i] += in[done + i];
            }
        }
        std::copy(own.begin(), own.end(), sums);
    }
    for (; done < values; done += width) {
        for (size_t i = 0; i < std::min(width, values - done); ++i) {
            sums[i] += in[done + i];
        }
    }
    for (size_t half = width / 2; half >= job.columns; half /= 2) {
        for (size_t i = 0; i < half; ++i) {
            sums[i] += sums[half + i];
        }
    }
    for (size_t i = 0; i < job.columns; ++i) {
        out[i] = float(sums[i] * job.scale);
    }
}

//! A strip's best key is found by vectors, and only the winning strip is searched for it.
int32_t extreme_row(const float* in, size_t rows, bool descending)
{
    constexpr size_t strip = 128;
    uint32_t best = UINT32_MAX;
    size_t best_strip = 0;
    for (size_t done = 0; done < rows; done += strip) {
        uint32_t own = UINT32_MAX;
        const size_t end = std::min(done + strip, rows);
        for (size_t row = done; row < end; ++row) {
            own = std::min(own, order_key(in[row], descending));
        }
        best_strip = own < best ? done : best_strip;
        best = std::min(best, own);
    }
    int32_t first = INT32_MAX;
    const auto end = int32_t(std::min(best_strip + strip, rows));
    for (auto row = int32_t(best_strip); row < end; ++row) {
        first = std::min(first, order_key(in[row], descending) == best ? row : INT32_MAX);
    }
    return first;
}

void extreme_rows(const reduction job,
                  const float* in,
                  uint32_t* HWY_RESTRICT keys,
                  int32_t* HWY_RESTRICT rows)
{
    const bool descending = job.folds == reduction::kind::maximum;
    if (job.columns == 1) {
        rows[0] = extreme_row(in, job.rows, descending);
        return;
    }
    std::fill_n(keys, job.columns, UINT32_MAX);
    std::fill_n(rows, job.columns, 0);
    for (size_t row = 0; row < job.rows; ++row) {
        for (size_t i = 0; i < job.columns; ++i) {
            const uint32_t key = order_key(in[row * job.columns + i], descending);
            rows[i] = key < keys[i] ? int32_t(row) : rows[i];
            keys[i] = std::min(keys[i], key);
        }
    }
}

void reduce_tables(const reduction& job, double* scratch)
{
    for (size_t table = 0; table < job.tables; ++table) {
        const float* const in = job.in + table * job.rows * job.columns;
        float* const out = job.out + table * job.columns;
        if (job.folds == reduction::kind::sum) {
            sum_table(job, in, out, scratch);
            continue;
        }
        int32_t* const rows = job.out_rows != nullptr
                                  ? job.out_rows + table * job.columns
                                  : reinterpret_cast<int32_t*>(scratch) + job.columns;
        extreme_rows(job, in, reinterpret_cast<uint32_t*>(scratch), rows);
        for (size_t i = 0; i < job.columns; ++i) {
            out[i] = in[rows[i] * job.columns + i];
        }
    }
}

size_t select_values(const selection job)
{
    const float* const in = job.in;
    const size_t count = job.count;
    const float threshold = job.threshold;
    const float sign = job.above ? 1 : -1;
    namespace hn = hwy::HWY_NAMESPACE;
    constexpr hn::ScalableTag<float> floats;
    size_t kept = 0;
    for (size_t done = 0; done < count; done += hn::Lanes(floats)) {
        if (done + hn::Lanes(floats) <= count &&
            hn::AllFalse(floats,
                         hn::Gt(hn::Mul(hn::LoadU(floats, in + done), hn::Set(floats, sign)),
                                hn::Set(floats, sign * threshold)))) {
            continue;
        }
        for (size_t i = done; i < std::min(done + hn::Lanes(floats), count); ++i) {
            job.out[kept] = in[i];
            job.positions[kept] = job.first_position + int64_t(i);
            kept += sign * in[i] > sign * threshold ? 1 : 0;
        }
    }
    return kept;
}

} // namespace gr::gpuwave::stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::stream {

HWY_EXPORT(reduce_tables);
HWY_EXPORT(select_values);

void cpu_backend::reduce(const reduction& job)
{
    HWY_DYNAMIC_DISPATCH(reduce_tables)(job, room<double>(d_scratch, job.columns + 32));
}

selected cpu_backend::select(const selection& job)
{
    return {HWY_DYNAMIC_DISPATCH(select_values)(job)};
}

} // namespace gr::gpuwave::stream
#endif
