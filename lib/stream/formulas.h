// SPDX-License-Identifier: GPL-3.0-or-later
// The arithmetic of the stream operations, written once for both back ends.
#pragma once

#include "device/noise.h"
#include "stream/values.h"

#include <cfloat>
#include <variant>

namespace gr::gpuwave::stream {

template <typename T>
struct scaled {
    const T* in;
    T factor;

    GPUWAVE_SHARED T operator()(size_t /*row*/, size_t i) const { return in[i] * factor; }
};

//! The sum or product of two to four arrays.
template <typename T, bool Multiplies>
struct combined {
    static constexpr size_t most = 4;
    const T* in[most]; // NOLINT(modernize-avoid-c-arrays): also device code
    size_t count;

    GPUWAVE_SHARED static T join(T a, T b) { return Multiplies ? a * b : a + b; }
    GPUWAVE_SHARED T operator()(size_t /*row*/, size_t i) const
    {
        const T two = join(in[0][i], in[1][i]);
        return count == 2   ? two
               : count == 3 ? join(two, in[2][i])
                            : join(join(two, in[2][i]), in[3][i]);
    }
};

struct conjugate_product {
    const complex_value* in;
    const complex_value* other;

    GPUWAVE_SHARED complex_value operator()(size_t /*row*/, size_t i) const
    {
        return in[i] * conjugate(other[i]);
    }
};

struct power {
    const complex_value* in;

    GPUWAVE_SHARED float operator()(size_t /*row*/, size_t i) const { return power_of(in[i]); }
};

struct logarithm {
    const float* in;
    float per_octave;
    float offset;

    GPUWAVE_SHARED float operator()(size_t /*row*/, size_t i) const
    {
        return per_octave * log2f(in[i] < FLT_MIN ? FLT_MIN : in[i]) + offset;
    }
};

//! Each row is a piece of `in`, turned by a tone of its own. Each back end makes the tones.
template <typename T>
struct rotated {
    struct piece {
        uint64_t first;
        uint64_t phase; //!< Both in 2^-64 cycles.
        uint64_t step;
    };

    const T* in;
    piece only;
    const piece* pieces = nullptr; //!< If there are several rows.

    GPUWAVE_SHARED piece piece_of(size_t row) const
    {
        return pieces != nullptr ? pieces[row] : only;
    }
};

//! Each back end makes the noise. One complex sample of it serves two real ones.
template <typename T>
struct noisy {
    const T* in;
    noise_setup noise;
    uint64_t first_sample;
};

//! Each column is the sum of a list of the input's columns, which may be empty.
template <typename T>
struct routed {
    const T* in;
    size_t in_columns;
    const int32_t* first; //!< For each output column. A list ends at -1.
    const int32_t* next;  //!< For each input column. Null if no list has more than one.

    GPUWAVE_SHARED T operator()(size_t row, size_t column) const
    {
        const T* const own = in + row * in_columns;
        int32_t from = first[column];
        T sum = from < 0 ? T{} : own[from];
        while (next != nullptr && from >= 0 && (from = next[from]) >= 0) {
            sum = sum + own[from];
        }
        return sum;
    }
};

struct order_keys {
    const float* in;
    bool descending;

    GPUWAVE_SHARED uint32_t operator()(size_t /*row*/, size_t i) const
    {
        return order_key(in[i], descending);
    }
};

//! The first columns of a wider table of indices.
struct leading_ranks {
    const int32_t* order;
    size_t in_columns;

    GPUWAVE_SHARED int32_t operator()(size_t row, size_t column) const
    {
        return order[row * in_columns + column];
    }
};

struct ranked {
    const float* in;
    leading_ranks ranks;

    GPUWAVE_SHARED float operator()(size_t row, size_t column) const
    {
        return in[row * ranks.in_columns + ranks(row, column)];
    }
};

//! One value for each vector.
struct middle {
    ranked sorted;

    GPUWAVE_SHARED float operator()(size_t /*row*/, size_t i) const
    {
        const float low = sorted(i, (sorted.ranks.in_columns - 1) / 2);
        const float high = sorted(i, sorted.ranks.in_columns / 2);
        return low == high ? low : low / 2 + high / 2;
    }
};

//! How many entries of a sorted table are not above each value.
struct searched {
    const float* in;
    const float* table;
    uint32_t size;

    //! Halves the `left` entries from `first` on.
    GPUWAVE_SHARED uint32_t narrowed(float value, uint32_t first, uint32_t left) const
    {
        return value < table[int32_t(first + (left - 1) / 2)] ? first : first + (left + 1) / 2;
    }
    GPUWAVE_SHARED int32_t operator()(size_t /*row*/, size_t i) const
    {
        uint32_t first = 0;
        for (uint32_t left = size; left > 0; left /= 2) {
            first = narrowed(in[i], first, left);
        }
        return int32_t(first);
    }
};

struct nearest_point {
    const complex_value* in;
    const complex_value* points;
    int32_t count;

    GPUWAVE_SHARED void
    consider(complex_value value, int32_t point, float& least, int32_t& best) const
    {
        const float distance = power_of(
            {value.real - points[point].real, value.imaginary - points[point].imaginary});
        best = distance < least ? point : best;
        least = distance < least ? distance : least;
    }
    GPUWAVE_SHARED int32_t operator()(size_t /*row*/, size_t i) const
    {
        float least = HUGE_VALF;
        int32_t best = 0;
        for (int32_t point = 0; point < count; ++point) {
            consider(in[i], point, least, best);
        }
        return best;
    }
};

//! What goes into a transform: each row, begun at its column `roll`, and weighted.
template <typename T>
struct weighted {
    const T* in;
    size_t columns;
    size_t roll = 0;
    const complex_value* weights = nullptr; //!< By output column.

    GPUWAVE_SHARED complex_value operator()(size_t row, size_t column) const
    {
        const size_t from = column + roll < columns ? column + roll : column + roll - columns;
        const complex_value value = as_complex(in[row * columns + from]);
        return weights != nullptr ? value * weights[column] : value;
    }
};

//! The spectrum of every block's correlation with every code, the blocks of a code together.
struct cross_spectra {
    const complex_value* blocks;
    const complex_value* codes;
    uint32_t block_count;
    size_t columns;

    GPUWAVE_SHARED complex_value operator()(size_t row, size_t column) const
    {
        return blocks[uint32_t(row) % block_count * columns + column] *
               conjugate(codes[uint32_t(row) / block_count * columns + column]);
    }
};

//! The power at each lag of each code, summed over its blocks.
struct summed_power {
    const complex_value* correlations;
    uint32_t block_count;
    size_t in_columns;

    GPUWAVE_SHARED float term(size_t row, size_t block, size_t column) const
    {
        return power_of(correlations[(row * block_count + block) * in_columns + column]);
    }
    GPUWAVE_SHARED float operator()(size_t row, size_t column) const
    {
        float sum = 0;
        for (size_t block = 0; block < block_count; ++block) {
            sum += term(row, block, column);
        }
        return sum;
    }
};

//! What a lag has seen over a series of trials.
struct lag_record {
    float highest;
    int32_t trial;
    float total;
};

struct recorded {
    const float* in;
    const lag_record* earlier;
    int32_t trial;

    GPUWAVE_SHARED lag_record operator()(size_t /*row*/, size_t i) const
    {
        const lag_record old = trial == 0 ? lag_record{} : earlier[i];
        return {in[i] > old.highest ? in[i] : old.highest,
                in[i] > old.highest ? trial : old.trial, old.total + in[i]};
    }
};

template <typename Formula>
auto some_element(const Formula& formula) -> decltype(formula(0, 0));
template <typename T>
complex_value some_element(const rotated<T>& formula);
template <typename T>
T some_element(const noisy<T>& formula);
template <typename Formula>
using element_of = decltype(some_element(std::declval<Formula>()));

/*!
 * Each gives one element of a table from its row and column. One that ignores the row is for a
 * single row, which may lie where its input does.
 */
using formula = std::variant<scaled<float>,
                             scaled<complex_value>,
                             combined<float, false>,
                             combined<float, true>,
                             combined<complex_value, true>,
                             conjugate_product,
                             power,
                             logarithm,
                             rotated<float>,
                             rotated<complex_value>,
                             noisy<float>,
                             noisy<complex_value>,
                             routed<float>,
                             routed<complex_value>,
                             order_keys,
                             leading_ranks,
                             ranked,
                             middle,
                             searched,
                             nearest_point,
                             weighted<float>,
                             weighted<complex_value>,
                             cross_spectra,
                             summed_power,
                             recorded>;

} // namespace gr::gpuwave::stream
