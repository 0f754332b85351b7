// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/transport/plan.h"

#include "ldpc/code.h"
#include "ldpc/limits.h"

#include <algorithm>

namespace gr::gpuwave::ldpc {
namespace {

void require_rate(double code_rate)
{
    if (!(code_rate > 0 && code_rate <= 1)) {
        throw std::invalid_argument(fmt::format(
            "code_rate is {}, but must be above 0 and at most 1: divide a table's rate by 1024",
            code_rate));
    }
}

//! Clauses 7.2.1, 7.2.2 and 5.2.2.
struct segmentation {
    segmentation(int tb_size, double code_rate)
        : crc_bits(tb_size > 3824 ? 24 : 16), bits(tb_size + crc_bits),
          base_graph(
              tb_size <= 292 || (tb_size <= 3824 && code_rate <= 0.67) || code_rate <= 0.25 ? 2
                                                                                            : 1)
    {
        const int most = base_graph == 1 ? 8448 : 3840;
        blocks = bits <= most ? 1 : divide_up(bits, most - block_crc_bits);
    }

    bool is_even() const { return bits % blocks == 0; }
    int used_columns() const
    {
        return base_graph == 1 ? 22 : bits > 640 ? 10 : bits > 560 ? 9 : bits > 192 ? 8 : 6;
    }

    int crc_bits;
    int bits;
    int base_graph;
    int blocks;
};

segmentation checked_segmentation(const nr_settings& settings)
{
    checked("tb_size", settings.tb_size, 1, largest_tb_size);
    require_rate(settings.code_rate);
    const segmentation cut(settings.tb_size, settings.code_rate);
    if (cut.is_even()) {
        return cut;
    }
    const auto nearest = [&](int step) {
        int size = settings.tb_size;
        while (!segmentation(size, settings.code_rate).is_even()) {
            size += step;
        }
        return size;
    };
    throw std::invalid_argument(
        fmt::format("tb_size is {}, but with its CRC it must divide evenly among {} code "
                    "blocks (TS 38.212 clause 5.2.2): the nearest are {} and {}",
                    settings.tb_size, cut.blocks, nearest(-1), nearest(1)));
}

} // namespace

int coded_bits_at(int tb_size, double code_rate, int unit)
{
    require_rate(code_rate);
    return unit * int(std::clamp(tb_size / code_rate / unit + 1e-9, 0.0, 1e9 / unit));
}

transport_plan::transport_plan(const nr_settings& settings)
    : tb_size(settings.tb_size), modulation_order(settings.modulation_order)
{
    const segmentation cut = checked_segmentation(settings);
    tb_crc_bits = cut.crc_bits;
    base_graph = cut.base_graph;
    blocks = cut.blocks;
    block_bits = cut.bits / blocks;
    const int known_bits = block_bits + (blocks > 1 ? block_crc_bits : 0);
    lifting_size = *std::lower_bound(lifting_sizes().begin(), lifting_sizes().end(),
                                     divide_up(known_bits, cut.used_columns()));

    // Clause 5.4.2.1.
    require_modulation_order(modulation_order);
    checked("layers", settings.layers, 1, 4);
    checked("rv", settings.rv, 0, 3);
    const int unit = modulation_order * settings.layers;
    checked("coded_bits", settings.coded_bits, int64_t{unit} * blocks, most_coded_bits);
    require_multiple("coded_bits", settings.coded_bits, "modulation_order times layers", unit);
    const int units = settings.coded_bits / unit;
    symbols = units * settings.layers;
    short_blocks = blocks - units % blocks;
    short_symbols = units / blocks * settings.layers;
    long_symbols = divide_up(units, blocks) * settings.layers;

    const code mother(base_graph, lifting_size);
    filler_place = known_bits - punctured_columns * lifting_size;
    int buffer_bits = mother.coded_bits();
    if (settings.tbs_lbrm != 0) {
        if (const int least = divide_up(2 * blocks * filler_place, 3);
            settings.tbs_lbrm < least) {
            throw std::invalid_argument(
                fmt::format("tbs_lbrm is {}, but must be 0, or at least {} for the buffer to "
                            "hold the systematic bits",
                            settings.tbs_lbrm, least));
        }
        buffer_bits = int(std::min<int64_t>(buffer_bits, 3 * int64_t{settings.tbs_lbrm} /
                                                             (2 * int64_t{blocks})));
    }
    filler_bits = std::min(mother.info_bits() - known_bits, buffer_bits - filler_place);
    cycle = buffer_bits - filler_bits;

    // Table 5.4.2.1-2.
    const int numerator =
        (base_graph == 1 ? std::array{0, 17, 33, 56} : std::array{0, 13, 25, 43})
            .at(settings.rv);
    const int k0 = numerator * buffer_bits / mother.coded_bits() * lifting_size;
    start = (k0 <= filler_place ? k0 : std::max(k0 - filler_bits, filler_place)) % cycle;

    const int sent_bits =
        std::min(start + long_symbols * modulation_order, cycle) + filler_bits;
    rows = std::max(core_rows, divide_up(sent_bits, lifting_size) + punctured_columns -
                                   mother.info_columns);
}

} // namespace gr::gpuwave::ldpc
