// SPDX-License-Identifier: GPL-3.0-or-later
// Plain loops that the compiler vectorises for each instruction set.
#include "stream/cpu_backend.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stream/formulas_cpu.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::gpuwave::stream::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

//! Where a formula has an inner loop, it goes outside one over this many elements.
constexpr size_t strip = 256;

template <typename Formula>
void fill_row(const Formula formula, size_t row, size_t columns, void* table)
{
    auto* const out = static_cast<decltype(formula(0, 0))*>(table);
#pragma GCC ivdep
    for (size_t column = 0; column < columns; ++column) {
        out[column] = formula(row, column);
    }
}

template <typename T>
void fill_row(const weighted<T> formula, size_t row, size_t columns, void* table)
{
    auto* const HWY_RESTRICT out = static_cast<complex_value*>(table);
    const size_t wrap = columns - formula.roll;
    for (const auto& [begin, end] : {std::pair{size_t{0}, wrap}, std::pair{wrap, columns}}) {
        const T* const in = formula.in + row * columns + (begin + formula.roll) % columns;
        for (size_t i = 0; i < end - begin; ++i) {
            out[begin + i] = formula.weights != nullptr
                                 ? as_complex(in[i]) * formula.weights[begin + i]
                                 : as_complex(in[i]);
        }
    }
}

void fill_row(const logarithm formula, size_t /*row*/, size_t columns, void* table)
{
    auto* const out = static_cast<float*>(table);
    const auto fill = [&](auto tag, size_t i) HWY_ATTR {
        const auto value = hn::LoadU(tag, formula.in + i);
        const auto octaves =
            hn::IfThenElse(hn::Le(value, hn::Set(tag, FLT_MAX)),
                           hn::Log2(tag, hn::Max(value, hn::Set(tag, FLT_MIN))), value);
        hn::StoreU(
            hn::MulAdd(octaves, hn::Set(tag, formula.per_octave), hn::Set(tag, formula.offset)),
            tag, out + i);
    };
    constexpr hn::ScalableTag<float> floats;
    size_t i = 0;
    for (; i + hn::Lanes(floats) <= columns; i += hn::Lanes(floats)) {
        fill(floats, i);
    }
    for (; i < columns; ++i) {
        fill(hn::CappedTag<float, 1>(), i);
    }
}

//! One sine for each strip, times a table for the samples in it.
template <typename T>
void fill_row(const rotated<T> formula, size_t row, size_t columns, void* table)
{
    const auto own = formula.piece_of(row);
    const auto turn_of = [](uint64_t phase) {
        const float radians = radians_of(uint32_t(phase >> 32));
        return complex_value{std::cos(radians), std::sin(radians)};
    };
    std::array<complex_value, strip> turns;
    for (size_t i = 0; i < strip; ++i) {
        turns[i] =
            i < 16 || i % 16 == 0 ? turn_of(i * own.step) : turns[i % 16] * turns[i - i % 16];
    }
    for (size_t done = 0; done < columns; done += strip) {
        const complex_value start = turn_of(own.phase + done * own.step);
        const T* const in = formula.in + own.first + done;
        complex_value* const out = static_cast<complex_value*>(table) + done;
        const size_t count = std::min(strip, columns - done);
#pragma GCC ivdep
        for (size_t i = 0; i < count; ++i) {
            out[i] = start * turns[i] * in[i];
        }
    }
}

template <typename T>
void fill_row(const noisy<T> formula, size_t /*row*/, size_t columns, void* table)
{
    constexpr size_t parts = floats_in<T>;
    const auto* const in = reinterpret_cast<const float*>(formula.in);
    std::array<float, strip> real;
    std::array<float, strip> imaginary;
    std::array<float, 2 * strip> values;
    for (size_t done = 0; done < columns * parts;) {
        const uint64_t first = formula.first_sample * parts + done;
        draw_gaussian(formula.noise, first / 2, strip, real.data(), imaginary.data());
        for (size_t i = 0; i < strip; ++i) {
            values[2 * i] = real[i];
            values[2 * i + 1] = imaginary[i];
        }
        const size_t count = std::min(values.size() - first % 2, columns * parts - done);
        for (size_t i = 0; i < count; ++i) {
            static_cast<float*>(table)[done + i] = in[done + i] + values[first % 2 + i];
        }
        done += count;
    }
}

void fill_row(const searched formula, size_t /*row*/, size_t columns, void* table)
{
    for (size_t done = 0; done < columns; done += strip) {
        const size_t count = std::min(strip, columns - done);
        std::array<uint32_t, strip> first{};
        for (uint32_t left = formula.size; left > 0; left /= 2) {
            for (size_t i = 0; i < count; ++i) {
                first[i] = formula.narrowed(formula.in[done + i], first[i], left);
            }
        }
        std::copy_n(first.begin(), count, static_cast<int32_t*>(table) + done);
    }
}

void fill_row(const nearest_point formula, size_t /*row*/, size_t columns, void* table)
{
    for (size_t done = 0; done < columns; done += strip) {
        const size_t count = std::min(strip, columns - done);
        std::array<int32_t, strip> best{};
        std::array<float, strip> least;
        least.fill(HUGE_VALF);
        for (int32_t point = 0; point < formula.count; ++point) {
            for (size_t i = 0; i < count; ++i) {
                const complex_value& value = formula.in[done + i];
                float own_least = least[i];
                int32_t own_best = best[i];
                formula.consider({value.real, value.imaginary}, point, own_least, own_best);
                least[i] = own_least;
                best[i] = own_best;
            }
        }
        std::copy_n(best.begin(), count, static_cast<int32_t*>(table) + done);
    }
}

void fill_row(const summed_power formula, size_t row, size_t columns, void* table)
{
    auto* const HWY_RESTRICT out = static_cast<float*>(table);
    std::fill_n(out, columns, 0.0F);
    for (size_t block = 0; block < formula.block_count; ++block) {
        for (size_t column = 0; column < columns; ++column) {
            out[column] += formula.term(row, block, column);
        }
    }
}

void fill_rows(const formula& any, size_t first_row, size_t rows, size_t columns, void* out)
{
    std::visit(
        [&](const auto& own) HWY_ATTR {
            for (size_t row = 0; row < rows; ++row) {
                fill_row(own, first_row + row, columns,
                         static_cast<element_of<decltype(own)>*>(out) + row * columns);
            }
        },
        any);
}

} // namespace gr::gpuwave::stream::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::gpuwave::stream {

HWY_EXPORT(fill_rows);

void tabulate_rows(
    const formula& formula, size_t first_row, size_t rows, size_t columns, void* out)
{
    HWY_DYNAMIC_DISPATCH(fill_rows)(formula, first_row, rows, columns, out);
}

void cpu_backend::tabulate(const formula& formula, size_t rows, size_t columns, void* out)
{
    tabulate_rows(formula, 0, rows, columns, out);
}

} // namespace gr::gpuwave::stream
#endif
