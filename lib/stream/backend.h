// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"
#include "stream/formulas.h"

#include <vector>

namespace gr::gpuwave::stream {

//! Folds the rows of each of several tables into one row.
struct reduction {
    enum class kind { sum, minimum, maximum };

    kind folds;
    size_t rows;
    size_t columns;
    float scale = 1; //!< Of a sum.
    size_t tables = 0;
    const float* in = nullptr;
    float* out = nullptr;
    int32_t* out_rows = nullptr; //!< Where each extreme was, if wanted.
};

//! Keeps the values above, or below, a threshold, and their positions.
struct selection {
    const float* in;
    size_t count;
    float threshold;
    bool above;
    int64_t first_position;
    float* out;
    int64_t* positions;
    size_t spare = 0; //!< Further values, which may be taken if no more than `count` are kept.
};

struct selected {
    size_t kept;
    bool took_spare = false;
};

//! The samples of a job, after those that were kept from earlier ones. Beyond both are zeros.
template <typename T>
struct with_history {
    const T* history_end;
    int history;
    const T* in;
    int count;

    GPUWAVE_SHARED T operator[](int i) const
    {
        return i >= count || i < -history ? T{} : (i < 0 ? history_end : in)[i];
    }
};

/*!
 * A polyphase filter. With step p of phase q at `taps[p * phases + q]`, position n has the sums
 * over p of that tap times in[n - p] when interpolating, which are its outputs; and times
 * in[(n - p) * phases - q] when decimating, which add up to its output.
 */
template <typename T, typename Tap>
struct filtering {
    with_history<T> in;
    const Tap* taps;
    int steps; //!< A multiple of `filter_steps`.
    int phases;
    bool interpolates;
    int positions;
    T* out;
};
constexpr int filter_steps = 8;
using any_filtering = std::variant<filtering<float, float>,
                                   filtering<complex_value, float>,
                                   filtering<complex_value, complex_value>>;

//! Unnormalised transforms of one size and direction.
class transform
{
public:
    virtual ~transform() = default;
    //! Of each row of a formula of complex values.
    virtual void run(const formula& in, size_t rows, complex_value* out) = 0;
};

/*!
 * The few primitives that all stream operations are made of. Pointers are in its own memory,
 * and a call has fewer than 2^31 values. On a GPU the calls are queued in order.
 */
class backend
{
public:
    virtual ~backend() = default;

    //! Filled with zeros.
    virtual device::memory allocate(size_t bytes) = 0;
    virtual void write(void* to, const void* from_host, size_t bytes) = 0;
    virtual void read(void* to_host, const void* from, size_t bytes) = 0;
    virtual void copy(void* to, const void* from, size_t bytes) = 0;
    //! How many values a sequence of calls should pass from one to the next.
    virtual size_t working_set() const = 0;

    virtual void tabulate(const formula& formula, size_t rows, size_t columns, void* out) = 0;
    virtual void reduce(const reduction& job) = 0;
    virtual selected select(const selection& job) = 0;
    //! Each row's columns by rising key, equal ones in order. Only the first `needed` count.
    virtual void sort(
        const order_keys& keys, size_t rows, size_t columns, size_t needed, int32_t* order) = 0;
    virtual void filter(const any_filtering& job) = 0;
    virtual std::unique_ptr<transform> make_transform(size_t size, bool forward) = 0;

    //! Grows `scratch` as needed; its contents are then lost.
    template <typename T>
    T* room(device::memory& scratch, size_t count)
    {
        if (scratch.size < count * sizeof(T)) {
            const size_t bytes = std::max(count * sizeof(T), scratch.size * 3 / 2);
            scratch = {};
            scratch = allocate(bytes);
        }
        return scratch.data<T>();
    }

    template <typename T>
    const T* assign(device::memory& to, const std::vector<T>& values)
    {
        write(room<T>(to, values.size()), values.data(), values.size() * sizeof(T));
        return to.data<T>();
    }

    template <typename T>
    std::vector<T> values_of(const T* from, size_t count)
    {
        std::vector<T> values(count);
        read(values.data(), from, count * sizeof(T));
        return values;
    }
};

std::shared_ptr<backend> make_backend(const std::shared_ptr<device::gpu>& gpu);
std::shared_ptr<backend> make_cuda_backend(const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::stream
