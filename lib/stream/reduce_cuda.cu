// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/kernel_tools.cuh"
#include "stream/cuda_backend.h"

namespace gr::gpuwave::stream {

namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned thread_rows = 128;

struct summing {
    using partial = float;

    __device__ static float nothing() { return 0; }
    __device__ static float of(const reduction& /*job*/, float value, unsigned /*row*/)
    {
        return value;
    }
    __device__ static float join(float a, float b) { return a + b; }
    __device__ static void finish(const reduction& job, unsigned index, float sum)
    {
        job.out[index] = sum * job.scale;
    }
};

//! The least of keys with their rows below them is the first extreme.
struct choosing {
    using partial = uint64_t;

    __device__ static uint64_t nothing() { return UINT64_MAX; }
    __device__ static uint64_t of(const reduction& job, float value, unsigned row)
    {
        return uint64_t{order_key(value, job.folds == reduction::kind::maximum)} << 32 | row;
    }
    __device__ static uint64_t of(const reduction& /*job*/, uint64_t value, unsigned /*row*/)
    {
        return value;
    }
    __device__ static uint64_t join(uint64_t a, uint64_t b) { return a < b ? a : b; }
    __device__ static void finish(const reduction& job, unsigned index, uint64_t best)
    {
        const auto columns = unsigned(job.columns);
        job.out[index] =
            job.in[(index / columns * job.rows + uint32_t(best)) * columns + index % columns];
        if (job.out_rows != nullptr) {
            job.out_rows[index] = int32_t(best);
        }
    }
};

struct pass {
    unsigned rows;
    device::divider columns;
    device::divider chunks;
    unsigned results;
};

/*!
 * Folds each chunk of a column. Wide tables give it one thread, so that neighbours read
 * neighbouring columns, and narrow ones a warp. The order of a sum follows from the shape
 * alone.
 */
template <typename Fold, typename In, unsigned Lanes>
__global__ void __launch_bounds__(block_threads)
    fold_chunks(const reduction job, const pass own, const In* in, typename Fold::partial* out)
{
    const auto result = unsigned(device::global_thread() / Lanes);
    if (result >= own.results) {
        return;
    }
    const unsigned chunk = own.columns.quotient(result);
    const unsigned table = own.chunks.quotient(chunk);
    const unsigned first = (chunk - table * own.chunks.divisor) * thread_rows * Lanes;
    const unsigned end = min(first + thread_rows * Lanes, own.rows);
    in +=
        size_t{table} * own.rows * own.columns.divisor + (result - chunk * own.columns.divisor);

    auto folded = Fold::nothing();
    constexpr unsigned in_flight = 16;
    for (unsigned row = first + threadIdx.x % Lanes; row < end; row += in_flight * Lanes) {
        In values[in_flight];
#pragma unroll
        for (unsigned i = 0; i < in_flight; ++i) {
            values[i] = in[size_t{min(row + i * Lanes, end - 1)} * own.columns.divisor];
        }
#pragma unroll
        for (unsigned i = 0; i < in_flight; ++i) {
            if (row + i * Lanes < end) {
                folded = Fold::join(folded, Fold::of(job, values[i], row + i * Lanes));
            }
        }
    }
    if constexpr (Lanes > 1) {
        folded = device::warp_reduce(folded, Fold::join);
    }
    if (threadIdx.x % Lanes == 0) {
        if (own.chunks.divisor == 1) {
            Fold::finish(job, result, folded);
        } else {
            out[result] = folded;
        }
    }
}

template <typename Fold, typename In>
void fold(const device::cuda_context& gpu,
          const reduction& job,
          size_t rows,
          const In* in,
          typename Fold::partial* out)
{
    const unsigned lanes =
        job.columns < 8 && rows > device::warp_lanes ? device::warp_lanes : 1;
    const size_t chunks = divide_up(rows, thread_rows * lanes);
    const size_t results = job.tables * chunks * job.columns;
    device::launch(
        gpu, lanes == 1 ? fold_chunks<Fold, In, 1> : fold_chunks<Fold, In, device::warp_lanes>,
        divide_up(results * lanes, block_threads), block_threads, 0, job,
        pass{unsigned(rows), device::divider(job.columns), device::divider(chunks),
             unsigned(results)},
        in, out);
    if (chunks > 1) {
        fold<Fold>(gpu, job, chunks, static_cast<const typename Fold::partial*>(out),
                   out + results);
    }
}

} // namespace

void cuda_backend::reduce(const reduction& job)
{
    // All passes together leave less than twice what the first one does.
    const size_t partials = 2 * job.tables * job.columns *
                            (job.rows > thread_rows ? divide_up(job.rows, thread_rows) : 0);
    if (job.folds == reduction::kind::sum) {
        fold<summing>(*d_gpu, job, job.rows, job.in, room<float>(d_scratch, partials));
    } else {
        fold<choosing>(*d_gpu, job, job.rows, job.in, room<uint64_t>(d_scratch, partials));
    }
}

} // namespace gr::gpuwave::stream
