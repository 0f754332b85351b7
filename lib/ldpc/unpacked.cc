// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/unpacked.h"

#include <fmt/format.h>

namespace gr::gpuwave::ldpc {

unpacked_engine::unpacked_engine(std::unique_ptr<device::engine> packed,
                                 size_t in_bits,
                                 size_t out_bits)
    : engine({{1, in_bits}, {1, out_bits}}), d_packed(std::move(packed))
{}

std::optional<device::refused_frame> unpacked_engine::first_refused()
{
    const uint64_t frame = first_bad_frame();
    if (frame == no_frame) {
        return std::nullopt;
    }
    return device::refused_frame{
        frame,
        fmt::format("input frame {} (counted from 0) has a byte above 1, but a byte is one bit "
                    "unless packed is set",
                    frame)};
}

std::unique_ptr<device::engine> make_unpacked(std::unique_ptr<device::engine> packed,
                                              size_t in_bits,
                                              size_t out_bits,
                                              const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_unpacked(std::move(packed), in_bits, out_bits, gpu);
        }
    }
    return make_cpu_unpacked(std::move(packed), in_bits, out_bits);
}

} // namespace gr::gpuwave::ldpc
