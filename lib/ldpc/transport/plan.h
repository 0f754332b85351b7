// SPDX-License-Identifier: GPL-3.0-or-later
// The sizes that TS 38.212 clause 7.2 derives from a transport block's settings, and the
// arithmetic of rate matching that both back ends share.
#pragma once

#include "ldpc/bit_stream.h"
#include "ldpc/transport/crc.h"

#include <gnuradio/gpuwave/nr_settings.h>

namespace gr::gpuwave::ldpc {

constexpr int block_crc_bits = 24;

//! The largest G, a multiple of `unit`, that keeps A / G at or above the rate.
int coded_bits_at(int tb_size, double code_rate, int unit);

struct transport_plan {
    //! Throws std::invalid_argument, with the rule and the nearest values that follow it.
    explicit transport_plan(const nr_settings& settings);

    int tb_size;
    int tb_crc_bits;
    int base_graph;
    int blocks;
    int block_bits; //!< Of the transport block and its CRC, in each code block.
    int lifting_size;
    int rows; //!< Parity rows that are sent.

    int modulation_order;
    int symbols;
    int short_blocks; //!< The first blocks, which have `short_symbols`. The others have
                      //!< `long_symbols`.
    int short_symbols;
    int long_symbols;

    // Places in the circular buffer are counted without its fillers.
    int filler_place;
    int filler_bits;
    int cycle;
    int start;

    frame_bits bits() const { return {size_t(tb_size), size_t(symbols) * modulation_order}; }

    GPUWAVE_SHARED int in_bytes() const { return divide_up(tb_size, 8); }
    GPUWAVE_SHARED int out_bytes() const { return divide_up(symbols * modulation_order, 8); }
    GPUWAVE_SHARED crc_kind tb_crc() const
    {
        return tb_crc_bits == 16 ? crc_kind::crc16 : crc_kind::crc24a;
    }
    //! The bits of the transport block itself in a code block.
    GPUWAVE_SHARED int data_bits(int block) const
    {
        return block + 1 < blocks ? block_bits : block_bits - tb_crc_bits;
    }
    GPUWAVE_SHARED int symbols_of(int block) const
    {
        return block < short_blocks ? short_symbols : long_symbols;
    }

    /*!
     * Bit `plane` of a block's symbols is one run of its selected bits (clause 5.4.2.2). Calls
     * `use(bit of d, count)` for the stretches that make `count` of them from `symbol` on.
     */
    template <typename Use>
    GPUWAVE_SHARED void
    for_each_stretch(int block, int plane, int symbol, int count, const Use& use) const
    {
        int place = start + plane * symbols_of(block) + symbol;
        if (place >= cycle) {
            place %= cycle;
        }
        while (count > 0) {
            const bool is_early = place < filler_place;
            const int room = (is_early ? filler_place : cycle) - place;
            use(is_early ? place : place + filler_bits, count < room ? count : room);
            count -= room;
            place = place + room == cycle ? 0 : place + room;
        }
    }
};

//! Interleaving, in the fewest symbols that a word holds as whole bytes.
template <int Order>
struct symbol_group {
    static constexpr int symbols = Order > 8 ? 4 : 8;
    static constexpr int bytes = symbols * Order / 8;

    //! Plane i has bit i of each symbol, the first on top, above its lowest `skipped` bits.
    template <typename Word>
    GPUWAVE_SHARED static uint64_t interleaved(const Word* planes, size_t stride, int skipped)
    {
        uint64_t all = 0;
        for (int i = 0; i < Order; ++i) {
            uint64_t bits = planes[i * stride] >> skipped & ((1U << symbols) - 1);
            if constexpr (symbols == 8) {
                bits = spread<4>(bits);
            }
            all = all << 1 | spread<1>(spread<2>(bits));
        }
        return all;
    }

private:
    //! Runs of 2 * Width bits become runs of Width, each at its first symbol's place.
    template <int Width>
    GPUWAVE_SHARED static uint64_t spread(uint64_t bits)
    {
        uint64_t mask = 0;
        for (int first = 0; first < symbols; first += Width) {
            mask |= uint64_t{(1U << Width) - 1} << (first * Order);
        }
        return (bits | bits << (Width * (Order - 1))) & mask;
    }
};

//! Calls `use` with the order as an integral constant.
template <typename Use>
GPUWAVE_SHARED void with_order(int order, const Use& use)
{
    switch (order) {
    case 1:
        return use(std::integral_constant<int, 1>());
    case 2:
        return use(std::integral_constant<int, 2>());
    case 4:
        return use(std::integral_constant<int, 4>());
    case 6:
        return use(std::integral_constant<int, 6>());
    case 8:
        return use(std::integral_constant<int, 8>());
    default:
        return use(std::integral_constant<int, 10>());
    }
}

} // namespace gr::gpuwave::ldpc
