// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stream/backend.h"

namespace gr::gpuwave::stream {

class cpu_backend : public backend
{
public:
    device::memory allocate(size_t bytes) override;
    void write(void* to, const void* from_host, size_t bytes) override
    {
        copy(to, from_host, bytes);
    }
    void read(void* to_host, const void* from, size_t bytes) override
    {
        copy(to_host, from, bytes);
    }
    void copy(void* to, const void* from, size_t bytes) override;
    size_t working_set() const override { return size_t{1} << 14; }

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
    device::memory d_scratch;
};

//! Rows `first_row` and on of a formula, to the start of `out`.
void tabulate_rows(
    const formula& formula, size_t first_row, size_t rows, size_t columns, void* out);

} // namespace gr::gpuwave::stream
