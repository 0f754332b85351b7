// SPDX-License-Identifier: GPL-3.0-or-later
// One word of bits gives four symbols, each copied from a table.
#include "ldpc/modulation/modulator.h"
#include "ldpc/transport/plan.h"

#include <algorithm>
#include <cstring>

namespace gr::gpuwave::ldpc {
namespace {

using symbol = std::complex<float>;

//! `bits` has a word to spare after its end. Odd symbols take their points from `odd`.
template <int Order>
void map_symbols(
    const uint8_t* bits, size_t count, const symbol* even, const symbol* odd, symbol* out)
{
    const auto map_group = [&](size_t first, size_t size) {
        uint64_t word = 0;
        std::memcpy(&word, bits + first * Order / 8, sizeof word);
        word = __builtin_bswap64(word) << first * Order % 8;
        for (size_t i = 0; i < size; ++i) {
            std::memcpy(out + first + i,
                        (i % 2 == 0 ? even : odd) + (word << i * Order >> (64 - Order)),
                        sizeof(symbol));
        }
    };
    for (size_t first = 0; first + 4 <= count; first += 4) {
        device::prefetch_next_page(out + first);
        map_group(first, 4);
    }
    map_group(count - count % 4, count % 4);
}

class cpu_modulator : public modulator
{
public:
    void configure(const modulation& modulation) override
    {
        reshape(modulation.bits().shape(true));
        d_order = modulation.order;
        d_points = modulation.points();
        d_sequence = modulation.scrambling_sequence();
        d_scrambled.resize(d_sequence.size() + sizeof(uint64_t));
    }

    void run(const device::job& job) override
    {
        const size_t symbols = shape().out.items;
        const symbol* const odd = &d_points[d_points.size() - (size_t{1} << d_order)];
        for (size_t frame = 0; frame < job.frames; ++frame) {
            std::transform(d_sequence.begin(), d_sequence.end(),
                           job.in + frame * d_sequence.size(), d_scrambled.begin(),
                           std::bit_xor());
            with_order(d_order, [&](auto order) {
                map_symbols<order>(d_scrambled.data(), symbols, d_points.data(), odd,
                                   reinterpret_cast<symbol*>(job.out) + frame * symbols);
            });
        }
    }

private:
    int d_order = 0;
    std::vector<symbol> d_points;
    std::vector<uint8_t> d_sequence;
    std::vector<uint8_t> d_scrambled;
};

} // namespace

std::unique_ptr<modulator> make_cpu_modulator() { return std::make_unique<cpu_modulator>(); }

} // namespace gr::gpuwave::ldpc
