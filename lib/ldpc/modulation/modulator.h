// SPDX-License-Identifier: GPL-3.0-or-later
// Scrambling and symbol mapping: TS 38.211 clauses 5.1 and 5.2.1.
#pragma once

#include "ldpc/bit_stream.h"

#include <complex>

namespace gr::gpuwave::ldpc {

struct modulation {
    //! Throws std::invalid_argument.
    modulation(int order,
               int frame_bits,
               std::optional<int64_t> c_init = std::nullopt,
               bool pi2_bpsk = false);

    int order;
    int symbols;
    std::optional<int64_t> c_init;
    bool alternates; //!< Odd symbols use the second half of points().

    frame_bits bits() const { return {size_t(symbols) * order, 0, size_t(symbols)}; }
    std::vector<std::complex<float>> points() const;
    //! One frame of it, packed. Zeros if there is no c_init.
    std::vector<uint8_t> scrambling_sequence() const;
};

//! A frame is packed bits in, and complex symbols out.
class modulator : public device::engine
{
public:
    modulator() : engine({}) {}
    //! Before the first job, and between jobs once those that were queued have ended.
    virtual void configure(const modulation& modulation) = 0;
};

std::unique_ptr<modulator> make_modulator(const std::shared_ptr<device::gpu>& gpu);
std::unique_ptr<modulator> make_cpu_modulator();
std::unique_ptr<modulator> make_cuda_modulator(const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::ldpc
