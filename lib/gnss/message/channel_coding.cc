// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/message/channel_coding.h"

#include "gnss/message/parity_tables.h"
#include "gnss/signal/codes.h"

namespace gr::gpuwave::gnss {

namespace {

uint32_t number_at(const bits& page, size_t first, size_t count)
{
    uint32_t value = 0;
    for (size_t i = first; i < first + count; ++i) {
        value = value << 1 | page.at(i);
    }
    return value;
}

//! `generator` is without its highest term.
uint32_t
remainder_of(const bits& message, size_t first, size_t count, uint32_t generator, int degree)
{
    uint32_t rest = 0;
    for (size_t i = first; i < first + count; ++i) {
        rest = rest << 1 ^ ((rest >> (degree - 1) & 1) != message[i] ? generator : 0);
    }
    return rest;
}

//! Modulo x^6 + x + 1. Binary codes use its elements 0 and 1.
struct galois_field {
    galois_field()
    {
        for (unsigned a = 0; a < 64; ++a) {
            for (unsigned b = 0; b < 64; ++b) {
                unsigned sum = 0;
                for (int bit = 5; bit >= 0; --bit) {
                    sum = sum << 1 ^ (sum >> 5) * 0x43 ^ (b >> bit & 1) * a;
                }
                products.at(a).at(b) = uint8_t(sum);
                inverses.at(a) = sum == 1 ? uint8_t(b) : inverses.at(a);
            }
        }
    }

    void add_multiple(std::vector<uint8_t>& to,
                      const std::vector<uint8_t>& row,
                      uint8_t factor) const
    {
        if (factor == 1) {
            std::transform(to.begin(), to.end(), row.begin(), to.begin(), std::bit_xor());
        } else if (factor != 0) {
            std::transform(to.begin(), to.end(), row.begin(), to.begin(),
                           [&](uint8_t a, uint8_t b) { return a ^ products[factor][b]; });
        }
    }

    std::array<std::array<uint8_t, 64>, 64> products{};
    std::array<uint8_t, 64> inverses{};
};

//! A code of rate 1/2, by the parity that each symbol of a message adds.
class systematic_code
{
public:
    template <size_t Size>
    explicit systematic_code(const std::array<int16_t, Size>& ones) : d_symbol_bits(1)
    {
        matrix checks = empty(std::count(ones.begin(), ones.end(), -1));
        size_t row = 0;
        for (const int column : ones) {
            if (column < 0) {
                ++row;
            } else {
                checks.at(row).at(column) = 1;
            }
        }
        solve(checks);
    }

    template <size_t Size>
    explicit systematic_code(const std::array<std::array<uint8_t, 2>, Size>& entries)
        : d_symbol_bits(6)
    {
        matrix checks = empty(Size / 4);
        for (size_t i = 0; i < Size; ++i) {
            checks.at(i / 4).at(entries[i][0]) = entries[i][1];
        }
        solve(checks);
    }

    bits encoded(const bits& message) const
    {
        std::vector<uint8_t> parity(d_shares.size());
        for (size_t i = 0; i < d_shares.size(); ++i) {
            d_field.add_multiple(parity, d_shares[i],
                                 uint8_t(number_at(message, i * d_symbol_bits, d_symbol_bits)));
        }
        page_writer word;
        word.put(message);
        for (const uint8_t symbol : parity) {
            word.put(d_symbol_bits, symbol);
        }
        return word.page();
    }

private:
    using matrix = std::vector<std::vector<uint8_t>>;

    static matrix empty(size_t rows) { return {rows, std::vector<uint8_t>(2 * rows)}; }

    //! Gauss and Jordan's elimination turns the parity half into the identity.
    void solve(matrix& checks)
    {
        const size_t size = checks.size();
        for (size_t i = 0; i < size; ++i) {
            const size_t column = size + i;
            std::swap(checks[i],
                      *std::find_if(checks.begin() + long(i), checks.end(),
                                    [&](const auto& row) { return row[column] != 0; }));
            std::vector<uint8_t> pivot(2 * size);
            d_field.add_multiple(pivot, checks[i], d_field.inverses.at(checks[i][column]));
            for (auto& row : checks) {
                d_field.add_multiple(row, pivot, row[column]);
            }
            checks[i] = pivot;
        }
        d_shares.assign(size, std::vector<uint8_t>(size));
        for (size_t i = 0; i < size * size; ++i) {
            d_shares[i / size][i % size] = checks[i % size][i / size];
        }
    }

    galois_field d_field;
    int d_symbol_bits;
    matrix d_shares;
};

template <const auto& Table>
bits encoded_by(const bits& message)
{
    static const systematic_code code(Table);
    return code.encoded(message);
}

} // namespace

bits with_crc24q(const bits& message)
{
    return page_writer()
        .put(message)
        .put(24, remainder_of(message, 0, message.size(), 0x864cfb, 24))
        .page();
}

bits convolved(const bits& message, const bits& before, bool inverts_second)
{
    // The newest bit is the lowest, so the generators are mirrored.
    uint32_t state = before.empty() ? 0 : number_at(before, before.size() - 6, 6);
    bits symbols;
    symbols.reserve(2 * message.size());
    for (const uint8_t bit : message) {
        state = state << 1 | bit;
        symbols.push_back(__builtin_parity(state & 0117));
        symbols.push_back(__builtin_parity(state & 0155) ^ (inverts_second ? 1 : 0));
    }
    return symbols;
}

bits interleaved(const bits& symbols, size_t columns)
{
    bits read;
    read.reserve(symbols.size());
    for (size_t column = 0; column < columns; ++column) {
        for (size_t i = column; i < symbols.size(); i += columns) {
            read.push_back(symbols[i]);
        }
    }
    return read;
}

bits bch_51_8(uint32_t value) { return shift_register({1, 4, 5, 6, 7, 8}, value, 51); }
bits bch_21_6(uint32_t value) { return shift_register({2, 4, 5, 6}, value, 21); }

bits ldpc_encoded(const bits& message, ldpc_code code)
{
    using namespace parity_tables;
    constexpr std::array encoders{encoded_by<cnav2_subframe2>, encoded_by<cnav2_subframe3>,
                                  encoded_by<bcnav1_subframe2>, encoded_by<bcnav1_subframe3>,
                                  encoded_by<bcnav2>};
    return encoders.at(size_t(code))(message);
}

bits with_lnav_parity(const bits& data)
{
    constexpr int data_bits = 24;
    // Table 20-XIV, over D29*, D30* and d1 to d24.
    constexpr std::array<uint32_t, 6> checks{0x2ec7cd2, 0x1763e69, 0x2bb1f34,
                                             0x15d8f9a, 0x1aec7cd, 0x22dea27};
    page_writer air;
    uint32_t last_two = 0;
    const auto parity_of = [&](uint32_t word) {
        uint32_t parity = 0;
        for (const uint32_t check : checks) {
            parity = parity << 1 | __builtin_parity(check & (last_two << data_bits | word));
        }
        return parity;
    };
    for (size_t index = 0; index < 10; ++index) {
        uint32_t word = number_at(data, index * data_bits, data_bits);
        if (index == 1 || index == 9) {
            for (word &= ~3U; parity_of(word) % 4 != 0;) {
                ++word;
            }
        }
        const uint32_t parity = parity_of(word);
        air.put(data_bits, last_two % 2 != 0 ? ~word : word).put(6, parity);
        last_two = parity % 4;
    }
    return air.page();
}

bits with_beidou_parity(const bits& data)
{
    const auto block_at = [&](size_t first) {
        return page_writer()
            .put(data, first, 11)
            .put(4, remainder_of(data, first, 11, 0b0011, 4))
            .page();
    };
    page_writer air;
    air.put(data, 0, 15).put(block_at(15));
    for (size_t first = 26; first < data.size(); first += 22) {
        air.put(interleaved(page_writer().put(block_at(first)).put(block_at(first + 11)).page(),
                            15));
    }
    return air.page();
}

bits with_hamming_code(const bits& data)
{
    // The last data bit has the first place that is no power of two.
    uint32_t checks = 0;
    uint32_t all = 0;
    uint32_t place = 2;
    for (auto bit = data.rbegin(); bit != data.rend(); ++bit) {
        place += (place & (place + 1)) == 0 ? 2 : 1;
        checks ^= *bit * place;
        all ^= *bit;
    }
    return page_writer().put(data).put(1, all ^ __builtin_parity(checks)).put(7, checks).page();
}

} // namespace gr::gpuwave::gnss
