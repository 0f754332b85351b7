// SPDX-License-Identifier: GPL-3.0-or-later
// Gives an engine that works on packed bits streams of one bit a byte.
#pragma once

#include "device/engine.h"
#include "device/gpu.h"
#include "device/portable.h"

namespace gr::gpuwave::ldpc {

constexpr uint64_t low_bit_of_each_byte = 0x0101010101010101;
//! The products of this with eight bits do not overlap, so no carry disturbs them.
constexpr uint64_t bit_spreader = 0x8040201008040201;

//! Eight bytes of 0 or 1, read as a little-endian word, to one byte with the first on top.
GPUWAVE_SHARED uint8_t pack_byte(uint64_t bytes)
{
    return uint8_t((bytes * bit_spreader) >> 56);
}

GPUWAVE_SHARED uint64_t unpack_byte(uint8_t byte)
{
    return ((byte * bit_spreader) >> 7) & low_bit_of_each_byte;
}

class unpacked_engine : public device::engine
{
public:
    unpacked_engine(std::unique_ptr<device::engine> packed, size_t in_bits, size_t out_bits);

    bool checks_input() const override { return true; }
    std::optional<device::refused_frame> first_refused() override;

protected:
    device::engine& packed() { return *d_packed; }

    static constexpr uint64_t no_frame = UINT64_MAX;
    //! The first frame since restart() that had a byte above 1.
    virtual uint64_t first_bad_frame() = 0;

private:
    std::unique_ptr<device::engine> d_packed;
};

std::unique_ptr<device::engine> make_unpacked(std::unique_ptr<device::engine> packed,
                                              size_t in_bits,
                                              size_t out_bits,
                                              const std::shared_ptr<device::gpu>& gpu);

std::unique_ptr<device::engine>
make_cpu_unpacked(std::unique_ptr<device::engine> packed, size_t in_bits, size_t out_bits);
std::unique_ptr<device::engine> make_cuda_unpacked(std::unique_ptr<device::engine> packed,
                                                   size_t in_bits,
                                                   size_t out_bits,
                                                   const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::ldpc
