// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/encoder.h"

#include "ldpc/unpacked.h"

namespace gr::gpuwave::ldpc {
namespace {

std::unique_ptr<device::engine> make_packed_encoder(const code& code,
                                                    const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_encoder(code, gpu);
        }
    }
    return make_cpu_encoder(code);
}

} // namespace

std::unique_ptr<device::engine>
make_encoder(const code& code, bool packed, const std::shared_ptr<device::gpu>& gpu)
{
    auto encoder = make_packed_encoder(code, gpu);
    return packed ? std::move(encoder)
                  : make_unpacked(std::move(encoder), code.info_bits(), code.coded_bits(), gpu);
}

} // namespace gr::gpuwave::ldpc
