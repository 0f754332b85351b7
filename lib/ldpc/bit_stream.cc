// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/bit_stream.h"

#include <fmt/format.h>

namespace gr::gpuwave::ldpc {

device::frame_shape frame_bits::shape(bool packed) const
{
    const size_t byte_bits = packed ? 8 : 1;
    return {{1, divide_up(in, byte_bits)},
            out > 0 ? device::frame_side{1, divide_up(out, byte_bits)}
                    : device::frame_side{2 * sizeof(float), symbols}};
}

void bit_stream::load(std::shared_ptr<device::engine> inner, const frame_bits& bits)
{
    d_inner = std::move(inner);
    d_bits = bits;
    reframe(bits);
}

std::optional<device::refused_frame> bit_stream::first_refused()
{
    const uint64_t frame = first_bad_frame();
    if (frame == no_frame) {
        return std::nullopt;
    }
    return device::refused_frame{
        frame, fmt::format("input frame {} (counted from 0) {}", frame, above_one)};
}

std::unique_ptr<bit_stream> make_bit_stream(bool packed,
                                            const std::shared_ptr<device::gpu>& gpu)
{
    if (packed) {
        return std::make_unique<bit_stream>();
    }
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_unpacked(gpu);
        }
    }
    return make_cpu_unpacked();
}

} // namespace gr::gpuwave::ldpc
