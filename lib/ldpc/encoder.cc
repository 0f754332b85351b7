// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/encoder.h"

namespace gr::gpuwave::ldpc {

std::unique_ptr<device::engine> make_encoder(const code& code,
                                             const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_encoder(code, gpu);
        }
    }
    return make_cpu_encoder(code);
}

} // namespace gr::gpuwave::ldpc
