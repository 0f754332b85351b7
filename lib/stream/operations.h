// SPDX-License-Identifier: GPL-3.0-or-later
// The stream operations as engines, each written once for both back ends.
#pragma once

#include "device/engine.h"
#include "stream/backend.h"

#include <complex>
#include <mutex>

namespace gr::gpuwave::stream {

using engine_pointer = std::unique_ptr<device::engine>;
using gpu_pointer = std::shared_ptr<device::gpu>;
using complex_list = std::vector<std::complex<float>>;

//! The most values in a vector, a table, or all that one result is made from.
constexpr size_t most_values = size_t{1} << 24;

//! The items of a port.
struct layout {
    //! `type` is "complex" or "float".
    layout(const std::string& type, size_t vlen);

    bool is_complex;
    size_t vlen;

    size_t floats() const { return is_complex ? 2 * vlen : vlen; }
    device::frame_side side(size_t items = 1) const
    {
        return {floats() * sizeof(float), items};
    }
};

//! A value that any thread may change while an engine runs. It applies from the next job.
template <typename T>
class setting
{
public:
    //! `check` throws for a value that is refused.
    setting(const T& value, std::function<void(const T&)> check) : d_check(std::move(check))
    {
        set(value);
    }

    void set(const T& value)
    {
        d_check(value);
        const std::lock_guard lock(d_mutex);
        d_value = std::make_shared<const T>(value);
    }

    //! Another pointer after each change.
    std::shared_ptr<const T> latest() const
    {
        const std::lock_guard lock(d_mutex);
        return d_value;
    }

private:
    std::function<void(const T&)> d_check;
    mutable std::mutex d_mutex;
    std::shared_ptr<const T> d_value;
};

template <typename T>
struct tunable {
    engine_pointer engine;
    std::shared_ptr<setting<T>> value;
};

// The blocks of the same names say what these do. All throw std::invalid_argument.
tunable<std::complex<float>>
multiply_const(std::complex<float> k, const layout& items, const gpu_pointer& gpu);
engine_pointer
combine(bool multiplies, size_t inputs, const layout& items, const gpu_pointer& gpu);
engine_pointer multiply_conjugate(size_t vlen, const gpu_pointer& gpu);
engine_pointer mag_squared(size_t vlen, const gpu_pointer& gpu);
engine_pointer nlog10(float n, size_t vlen, float k, const gpu_pointer& gpu);
tunable<double> rotator(double phase_inc, bool is_complex, const gpu_pointer& gpu);
tunable<double>
add_noise(double amplitude, uint64_t seed, bool is_complex, const gpu_pointer& gpu);
tunable<complex_list> fir_filter(size_t factor,
                                 bool interpolates,
                                 const complex_list& taps,
                                 bool is_complex,
                                 const gpu_pointer& gpu);
engine_pointer reduce(const std::string& operation,
                      const layout& items,
                      size_t across,
                      bool indices,
                      const gpu_pointer& gpu);
engine_pointer regroup(const layout& in, size_t out_vlen, const gpu_pointer& gpu);
engine_pointer
gather(const std::vector<int>& indices, const layout& in, const gpu_pointer& gpu);
engine_pointer scatter(const std::vector<int>& indices,
                       const layout& out,
                       const std::string& repeats,
                       const gpu_pointer& gpu);
tunable<float> keep(float threshold, size_t vlen, bool above, const gpu_pointer& gpu);
engine_pointer
sort(size_t vlen, bool descending, size_t count, bool indices, const gpu_pointer& gpu);
engine_pointer median(size_t vlen, const gpu_pointer& gpu);
engine_pointer search_sorted(const std::vector<float>& table, const gpu_pointer& gpu);
engine_pointer nearest(const complex_list& points, const gpu_pointer& gpu);
engine_pointer fft(const layout& in,
                   bool forward,
                   const std::vector<float>& window,
                   bool shift,
                   const gpu_pointer& gpu);

//! In 2^-64 cycles.
inline uint64_t fixed_phase(double cycles)
{
    return uint64_t(int64_t(std::remainder(cycles, 1) * 0x1p63)) * 2;
}

} // namespace gr::gpuwave::stream
