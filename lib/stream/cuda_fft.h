// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/cuda_context.h"
#include "stream/values.h"

#include <map>

namespace gr::gpuwave::stream {

//! cuFFT's complex transforms of one size. The library is loaded by the first that is made, so
//! that nothing else needs it or waits for it.
class cuda_fft
{
public:
    cuda_fft(std::shared_ptr<device::cuda_context> gpu, size_t size, bool forward);
    ~cuda_fft();
    cuda_fft(const cuda_fft&) = delete;
    cuda_fft& operator=(const cuda_fft&) = delete;

    //! `out` may be `in`.
    void run(const complex_value* in, size_t rows, complex_value* out);

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    size_t d_size;
    bool d_forward;
    std::map<size_t, int> d_plans; //!< By their number of rows.
};

} // namespace gr::gpuwave::stream
