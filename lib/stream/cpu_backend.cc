// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/cpu_backend.h"

#include <gnuradio/fft/fft.h>
#include <hwy/aligned_allocator.h>
#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::gpuwave::stream {

namespace {

template <bool Forward>
class cpu_transform : public transform
{
public:
    explicit cpu_transform(size_t size) : d_size(size), d_fft(int(size)) {}

    void run(const formula& in, size_t rows, complex_value* out) override
    {
        for (size_t row = 0; row < rows; ++row) {
            tabulate_rows(in, row, 1, d_size, d_fft.get_inbuf());
            d_fft.execute();
            std::copy_n(reinterpret_cast<const complex_value*>(d_fft.get_outbuf()), d_size,
                        out + row * d_size);
        }
    }

private:
    size_t d_size;
    gr::fft::fft<gr_complex, Forward> d_fft;
};

} // namespace

device::memory cpu_backend::allocate(size_t bytes)
{
    const std::shared_ptr<uint8_t> block(
        new (std::align_val_t(HWY_ALIGNMENT)) uint8_t[bytes](),
        [](uint8_t* freed) { operator delete[](freed, std::align_val_t(HWY_ALIGNMENT)); });
    return {block, bytes};
}

void cpu_backend::copy(void* to, const void* from, size_t bytes)
{
    std::copy_n(static_cast<const uint8_t*>(from), bytes, static_cast<uint8_t*>(to));
}

void cpu_backend::sort(
    const order_keys& keys, size_t rows, size_t columns, size_t needed, int32_t* order)
{
    auto* const pairs = room<uint64_t>(d_scratch, columns);
    const hwy::Sorter sorter;
    for (size_t row = 0; row < rows; ++row) {
        for (size_t column = 0; column < columns; ++column) {
            pairs[column] = uint64_t{keys(0, row * columns + column)} << 32 | column;
        }
        // A heap wins only when few values enter it.
        if (needed * 64 <= columns) {
            std::partial_sort(pairs, pairs + needed, pairs + columns);
        } else {
            sorter(pairs, columns, hwy::SortAscending());
        }
        std::copy_n(pairs, needed, order + row * columns);
    }
}

std::unique_ptr<transform> cpu_backend::make_transform(size_t size, bool forward)
{
    if (forward) {
        return std::make_unique<cpu_transform<true>>(size);
    }
    return std::make_unique<cpu_transform<false>>(size);
}

std::shared_ptr<backend> make_backend(const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_backend(gpu);
        }
    }
    return std::make_shared<cpu_backend>();
}

} // namespace gr::gpuwave::stream
