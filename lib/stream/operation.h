// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/arguments.h"
#include "stream/operations.h"

#include <array>

namespace gr::gpuwave::stream {

//! An engine whose work is one function.
class operation : public device::engine
{
public:
    using body = std::function<void(operation&, const device::job&)>;

    operation(const device::frame_shape& shape, const gpu_pointer& gpu, body body)
        : engine(shape), backend(make_backend(gpu)), d_body(std::move(body)),
          d_batch_scale(device::runs_cuda(gpu) && !shape.compacts ? 2 : 1)
    {}

    void run(const device::job& job) override { d_body(*this, job); }
    size_t kept() const override { return kept_items; }
    size_t spare_taken() const override { return spare_frames_taken; }
    //! Their kernels are so short that a launch would show.
    size_t batch_scale() const override { return d_batch_scale; }

    const std::shared_ptr<stream::backend> backend;
    std::array<device::memory, 2> memory; //!< For the body's tables or scratch.
    size_t kept_items = 0;
    size_t spare_frames_taken = 0;

private:
    body d_body;
    size_t d_batch_scale;
};

inline std::unique_ptr<operation> make_operation(const device::frame_shape& shape,
                                                 const gpu_pointer& gpu,
                                                 const operation::body& body)
{
    return std::make_unique<operation>(shape, gpu, body);
}

template <typename T>
const T* input(const device::job& job, size_t port = 0)
{
    return reinterpret_cast<const T*>(job.input(port));
}
template <typename T>
T* output(const device::job& job, size_t port = 0)
{
    return reinterpret_cast<T*>(job.output(port));
}

//! Calls `body` with a value of the items' type.
template <typename Body>
void by_type(bool is_complex, const Body& body)
{
    if (is_complex) {
        body(complex_value{});
    } else {
        body(float{});
    }
}

inline size_t checked_count(const char* name, size_t value, size_t most = most_values)
{
    return checked(name, value, 1, most);
}

inline void require_finite(const char* name, std::complex<double> value)
{
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) {
        throw std::invalid_argument(fmt::format("{} must be finite", name));
    }
}

} // namespace gr::gpuwave::stream
