// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/code.h"

#include "device/portable.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace gr::gpuwave::ldpc {
namespace {

constexpr int largest_lifting_size = 384;
constexpr double rate_tolerance = 1e-6;

//! Sizes are a * 2^j, and a set has one a: 2, 3, 5, 7, 9, 11, 13 or 15.
int set_index(int lifting_size)
{
    while (lifting_size % 2 == 0) {
        lifting_size /= 2;
    }
    return lifting_size / 2;
}

void check_lifting_size(int size)
{
    const std::vector<int>& sizes = lifting_sizes();
    const auto above = std::lower_bound(sizes.begin(), sizes.end(), size);
    if (above != sizes.end() && *above == size) {
        return;
    }
    const std::string nearest = above == sizes.begin() ? fmt::format("is {}", *above)
                                : above == sizes.end()
                                    ? fmt::format("is {}", above[-1])
                                    : fmt::format("are {} and {}", above[-1], *above);
    throw std::invalid_argument(fmt::format(
        "lifting_size is {}, but must be in TS 38.212 Table 5.3.2-1: the nearest {}", size,
        nearest));
}

template <typename Use>
auto with_graph(int number, const Use& use)
{
    return number == 1 ? use(base_graph<1>()) : use(base_graph<2>());
}

} // namespace

const std::vector<int>& lifting_sizes()
{
    static const std::vector<int> sizes = [] {
        std::vector<int> found;
        for (int size = 2; size <= largest_lifting_size; ++size) {
            if (set_index(size) < 8) {
                found.push_back(size);
            }
        }
        return found;
    }();
    return sizes;
}

code::code(int base_graph, int lifting_size, std::optional<double> code_rate, int filler_bits)
    : base_graph(base_graph), lifting_size(lifting_size), filler_bits(filler_bits),
      info_columns(with_graph(base_graph, [](auto graph) { return graph.info_columns; })),
      rows(with_graph(base_graph, [](auto graph) { return graph.rows; }))
{
    if (base_graph != 1 && base_graph != 2) {
        throw std::invalid_argument(
            fmt::format("base_graph is {}, but must be 1 or 2", base_graph));
    }
    check_lifting_size(lifting_size);
    if (filler_bits < 0 || info_bits() < 1) {
        throw std::invalid_argument(fmt::format(
            "filler_bits is {}, but must be from 0 to {} in a block of {} bits", filler_bits,
            info_columns * lifting_size - 1, info_columns * lifting_size));
    }
    if (!code_rate) {
        return;
    }
    const auto rate_with = [&](int bits) { return double(info_bits()) / (bits - filler_bits); };
    if (!(*code_rate + rate_tolerance >= rate_with(coded_bits()) && *code_rate <= 1)) {
        throw std::invalid_argument(fmt::format(
            "code_rate is {}, but must be from {:.6f}, the mother code's rate, to 1",
            *code_rate, rate_with(coded_bits())));
    }
    while (rows > core_rows &&
           rate_with(coded_bits() - lifting_size) <= *code_rate + rate_tolerance) {
        --rows;
    }
}

std::vector<lifted_edge> code::edges() const
{
    const size_t set = set_index(lifting_size);
    return with_graph(base_graph, [&](auto graph) {
        std::vector<lifted_edge> lifted(graph.edges.size());
        std::transform(
            graph.edges.begin(), graph.edges.end(), lifted.begin(), [&](const edge& edge) {
                return lifted_edge{edge.row, edge.column, edge.shift.at(set) % lifting_size};
            });
        return lifted;
    });
}

int code::first_parity_shift() const
{
    // Of this column's three core edges two are equal, and cancel in the sum as they do here.
    int shift = 0;
    for (const lifted_edge& edge : edges()) {
        if (edge.row < core_rows && edge.column == info_columns) {
            shift ^= edge.shift;
        }
    }
    return (lifting_size - shift) % lifting_size;
}

std::string code::alist() const
{
    // Counted from 1.
    std::vector<std::vector<int>> checks_of_bit(size_t(info_columns + rows) * lifting_size);
    std::vector<std::vector<int>> bits_of_check(size_t(rows) * lifting_size);
    for (const lifted_edge& edge : edges()) {
        for (int i = 0; i < lifting_size && edge.row < rows; ++i) {
            const int check = edge.row * lifting_size + i;
            const int bit = edge.column * lifting_size + (i + edge.shift) % lifting_size;
            checks_of_bit[bit].push_back(check + 1);
            bits_of_check[check].push_back(bit + 1);
        }
    }
    std::vector<size_t> most;
    std::string weights;
    std::string lists;
    for (auto* side : {&checks_of_bit, &bits_of_check}) {
        std::vector<size_t> sizes;
        for (const auto& list : *side) {
            sizes.push_back(list.size());
        }
        most.push_back(*std::max_element(sizes.begin(), sizes.end()));
        weights += fmt::format("{}\n", fmt::join(sizes, " "));
        for (auto& list : *side) {
            list.resize(most.back());
            lists += fmt::format("{}\n", fmt::join(list, " "));
        }
    }
    return fmt::format("{} {}\n{}\n{}{}", checks_of_bit.size(), bits_of_check.size(),
                       fmt::join(most, " "), weights, lists);
}

} // namespace gr::gpuwave::ldpc
