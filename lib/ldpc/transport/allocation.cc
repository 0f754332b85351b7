// SPDX-License-Identifier: GPL-3.0-or-later
// From an MCS and an allocation to the sizes of a transport block: TS 38.214 clause 5.1.3.
#include "device/portable.h"
#include "ldpc/limits.h"

#include <gnuradio/gpuwave/nr_settings.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::gpuwave {
namespace {

struct scheme {
    int modulation_order;
    double rate_x1024;
};

// clang-format off
//! Tables 5.1.3.1-1 to -4. Later indices are reserved for retransmissions.
const std::array<std::vector<scheme>, 4> mcs_tables{{
    {{2,120}, {2,157}, {2,193}, {2,251}, {2,308}, {2,379}, {2,449}, {2,526}, {2,602}, {2,679},
     {4,340}, {4,378}, {4,434}, {4,490}, {4,553}, {4,616}, {4,658}, {6,438}, {6,466}, {6,517},
     {6,567}, {6,616}, {6,666}, {6,719}, {6,772}, {6,822}, {6,873}, {6,910}, {6,948}},
    {{2,120}, {2,193}, {2,308}, {2,449}, {2,602}, {4,378}, {4,434}, {4,490}, {4,553}, {4,616},
     {4,658}, {6,466}, {6,517}, {6,567}, {6,616}, {6,666}, {6,719}, {6,772}, {6,822}, {6,873},
     {8,682.5}, {8,711}, {8,754}, {8,797}, {8,841}, {8,885}, {8,916.5}, {8,948}},
    {{2,30}, {2,40}, {2,50}, {2,64}, {2,78}, {2,99}, {2,120}, {2,157}, {2,193}, {2,251},
     {2,308}, {2,379}, {2,449}, {2,526}, {2,602}, {4,340}, {4,378}, {4,434}, {4,490}, {4,553},
     {4,616}, {6,438}, {6,466}, {6,517}, {6,567}, {6,616}, {6,666}, {6,719}, {6,772}},
    {{2,120}, {2,193}, {2,449}, {4,378}, {4,490}, {4,616}, {6,466}, {6,517}, {6,567}, {6,616},
     {6,666}, {6,719}, {6,772}, {6,822}, {6,873}, {8,682.5}, {8,711}, {8,754}, {8,797}, {8,841},
     {8,885}, {8,916.5}, {8,948}, {10,805.5}, {10,853}, {10,900.5}, {10,948}},
}};
// clang-format on

//! Table 5.1.3.2-1.
constexpr std::array small_sizes{
    24,   32,   40,   48,   56,   64,   72,   80,   88,   96,   104,  112,  120,  128,
    136,  144,  152,  160,  168,  176,  184,  192,  208,  224,  240,  256,  272,  288,
    304,  320,  336,  352,  368,  384,  408,  432,  456,  480,  504,  528,  552,  576,
    608,  640,  672,  704,  736,  768,  808,  848,  888,  928,  984,  1032, 1064, 1128,
    1160, 1192, 1224, 1256, 1288, 1320, 1352, 1416, 1480, 1544, 1608, 1672, 1736, 1800,
    1864, 1928, 2024, 2088, 2152, 2216, 2280, 2408, 2472, 2536, 2600, 2664, 2728, 2792,
    2856, 2976, 3104, 3240, 3368, 3496, 3624, 3752, 3824};

//! Clause 5.1.3.2, steps 3 and 4.
int tb_size_for(double info_bits, double code_rate)
{
    if (info_bits <= 3824) {
        const int step = 1 << std::max(3, std::ilogb(info_bits) - 6);
        return *std::lower_bound(small_sizes.begin(), small_sizes.end(),
                                 int(info_bits / step) * step);
    }
    const int step = 1 << (std::ilogb(info_bits - 24) - 5);
    const int rounded = std::max(3840, int(std::lround((info_bits - 24) / step)) * step);
    const int blocks = code_rate <= 0.25 ? divide_up(rounded + 24, 3816)
                       : rounded > 8424  ? divide_up(rounded + 24, 8424)
                                         : 1;
    return round_up(rounded + 24, 8 * blocks) - 24;
}

} // namespace

nr_settings nr_allocation::settings() const
{
    checked("mcs_table", mcs_table, 1, mcs_tables.size());
    const std::vector<scheme>& table = mcs_tables.at(mcs_table - 1);
    checked(fmt::format("mcs in table {}", mcs_table).c_str(), mcs, 0,
            int64_t(table.size()) - 1);
    checked("n_prb", n_prb, 1, 275);
    checked("re_per_prb", re_per_prb, 1, 168);
    checked("layers", layers, 1, 4);
    const int order = table[mcs].modulation_order;
    const double rate = table[mcs].rate_x1024 / 1024;
    return {tb_size_for(std::min(re_per_prb, 156) * n_prb * rate * order * layers, rate), rate,
            order, re_per_prb * n_prb * order * layers, layers};
}

} // namespace gr::gpuwave
