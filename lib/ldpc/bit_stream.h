// SPDX-License-Identifier: GPL-3.0-or-later
// Stands between a block and an engine that works on packed bits. It lets the engine be
// replaced, and its streams have one bit a byte.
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

//! False if a byte is above 1.
bool pack_bits(const uint8_t* in, size_t bits, uint8_t* out);
void unpack_bits(const uint8_t* in, size_t bits, uint8_t* out);

constexpr const char* above_one =
    "has a byte above 1, but a byte is one bit unless packed is set";

//! The bits in a frame.
struct frame_bits {
    size_t in;
    size_t out; //!< 0 if the output is complex symbols, which pass unchanged.
    size_t symbols = 0;

    device::frame_shape shape(bool packed) const;
};

class bit_stream : public device::engine
{
public:
    explicit bit_stream(bool packed = true) : engine({}), d_is_packed(packed) {}

    void load(std::shared_ptr<device::engine> inner, const frame_bits& bits);
    //! Only the shape changes: load() must follow before a job.
    void reframe(const frame_bits& bits) { reshape(bits.shape(d_is_packed)); }

    void run(const device::job& job) override { d_inner->run(job); }
    bool checks_input() const override { return !d_is_packed; }
    std::optional<device::refused_frame> first_refused() override;

protected:
    device::engine& inner() { return *d_inner; }
    const frame_bits& bits() const { return d_bits; }

    static constexpr uint64_t no_frame = UINT64_MAX;
    //! The first frame since restart() that had a byte above 1.
    virtual uint64_t first_bad_frame() { return no_frame; }

private:
    bool d_is_packed;
    std::shared_ptr<device::engine> d_inner;
    frame_bits d_bits{};
};

std::unique_ptr<bit_stream> make_bit_stream(bool packed,
                                            const std::shared_ptr<device::gpu>& gpu);
std::unique_ptr<bit_stream> make_cpu_unpacked();
std::unique_ptr<bit_stream> make_cuda_unpacked(const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::ldpc
