// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda_context.h"
#include "device/cuda_gpu.h"
#include "stream/backend.h"

#include <optional>

namespace gr::gpuwave::stream {

class cuda_backend : public backend
{
public:
    explicit cuda_backend(std::shared_ptr<device::cuda_context> gpu) : d_gpu(std::move(gpu)) {}

    device::memory allocate(size_t bytes) override { return d_gpu->allocate(bytes); }
    void write(void* to, const void* from_host, size_t bytes) override
    {
        d_gpu->write(to, from_host, bytes);
    }
    void read(void* to_host, const void* from, size_t bytes) override
    {
        d_gpu->read(to_host, from, bytes);
    }
    void copy(void* to, const void* from, size_t bytes) override
    {
        device::cuda_copy(*d_gpu, to, from, bytes);
    }
    size_t working_set() const override { return size_t{1} << 25; }

    void tabulate(const formula& formula, size_t rows, size_t columns, void* out) override;
    void reduce(const reduction& job) override;
    selected select(const selection& job) override;
    void sort(const order_keys& keys,
              size_t rows,
              size_t columns,
              size_t needed,
              int32_t* order) override;
    void filter(const any_filtering& job) override;
    std::unique_ptr<transform> make_transform(size_t size, bool forward) override;

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_scratch;
    device::memory d_keys;
    device::memory d_result;
    device::memory d_columns; //!< 0 to n - 1, for each row that is sorted.
    device::memory d_bounds;
    device::memory d_tallies;
    std::optional<device::mailbox> d_total; //!< Of a selection.
    double d_share_kept = 0;                //!< In the latest one.
    std::pair<size_t, size_t> d_sorted_shape;
};

} // namespace gr::gpuwave::stream
