// SPDX-License-Identifier: GPL-3.0-or-later
// With columns of a few bits, a walk of the graph wastes most of each register. Here a lane
// takes a code block and adds, for each five bits of it, their share of the code word from a
// table. The 32 shares of one word fill a cache line, so a warp reads them at once.
#include "device/host_run.h"
#include "ldpc/encoder.h"
#include "ldpc/warp_tile.cuh"

namespace gr::gpuwave::ldpc {
namespace {

constexpr int group_bits = 5;
constexpr int patterns = 1 << group_bits;
constexpr int groups_per_word = 32 / group_bits;
constexpr int most_words = divide_up(66 * largest_dense_size, 32);

struct dense_job {
    tiled_frames frames;
    int groups;
    const uint32_t* shares; //!< By group, then word, then pattern.
};

//! The shortest frames are too little work for a warp, so its lanes take several.
constexpr int turns_for(int words) { return words <= 2 ? 4 : 1; }

template <int Words>
__device__ void
add_shares(const dense_job& job, const frame_tile& tile, int frame, uint32_t (&coded)[Words])
{
    for (int first = 0; first < job.groups; first += groups_per_word) {
        const uint32_t bits = tile.bits_at(tile.in_bit(frame) + first * group_bits);
#pragma unroll
        for (int i = 0; i < groups_per_word; ++i) {
            if (first + i < job.groups) {
                const uint32_t* const shares = job.shares + (first + i) * Words * patterns +
                                               (bits >> (32 - group_bits * (i + 1))) % patterns;
#pragma unroll
                for (int word = 0; word < Words; ++word) {
                    coded[word] ^= __ldg(shares + word * patterns);
                }
            }
        }
    }
}

template <int Words, int Turns = turns_for(Words)>
__global__ void __launch_bounds__(tile_block_threads)
    encode_densely(const __grid_constant__ dense_job job)
{
    const frame_tile tile(job.frames);
    if (tile.count() == 0) {
        return;
    }
    tile.load();
    const auto frame_of = [&](int turn) {
        return turn * int(device::warp_lanes) + tile.lane();
    };
    uint32_t coded[Turns][Words] = {};
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) {
        add_shares(job, tile, frame_of(turn), coded[turn]);
    }
    tile.clear();
#pragma unroll
    for (int i = 0; i < Turns * Words; ++i) {
        if (const int frame = frame_of(i / Words); frame < tile.count()) {
            tile.add_bits(tile.out_bit(frame) + 32 * (i % Words), coded[i / Words][i % Words]);
        }
    }
    tile.store();
}

template <size_t... Fewer>
auto kernel_for(size_t words, std::index_sequence<Fewer...> /*counts*/)
{
    return std::array{&encode_densely<Fewer + 1>...}.at(words - 1);
}

//! The code is linear, so each share is a sum of the code words of single bits.
std::vector<uint32_t> shares_of(const code& code, size_t words)
{
    const device::frame_shape shape = code.packed_shape();
    const size_t bits = code.info_bits();
    std::vector<uint8_t> units(bits * shape.in.items);
    for (size_t bit = 0; bit < bits; ++bit) {
        units[bit * shape.in.items + bit / 8] = 0x80 >> bit % 8;
    }
    const std::vector<uint8_t> coded =
        device::output_of(*make_cpu_encoder(code), nullptr, units.data(), bits);

    std::vector<uint32_t> shares(divide_up(bits, group_bits) * words * patterns);
    for (size_t bit = 0; bit < bits; ++bit) {
        for (size_t byte = 0; byte < shape.out.items; ++byte) {
            const uint32_t part = uint32_t{coded[bit * shape.out.items + byte]}
                                  << (24 - byte % 4 * 8);
            for (size_t pattern = 0; pattern < patterns; ++pattern) {
                shares[(bit / group_bits * words + byte / 4) * patterns + pattern] ^=
                    (pattern >> (group_bits - 1 - bit % group_bits) & 1) * part;
            }
        }
    }
    return shares;
}

class dense_encoder : public device::engine
{
public:
    dense_encoder(const code& code, const std::shared_ptr<device::gpu>& gpu)
        : engine(code.packed_shape()), d_gpu(device::as_cuda(gpu)),
          d_words(divide_up(code.coded_bits(), 32)),
          d_shares(d_gpu->copy_of(shares_of(code, d_words))),
          d_job{{shape(), turns_for(int(d_words)) * int(device::warp_lanes), 1},
                divide_up(code.info_bits(), group_bits),
                d_shares.data<uint32_t>()}
    {}

    void run(const device::job& job) override
    {
        d_job.frames.launch(*d_gpu, kernel_for(d_words, std::make_index_sequence<most_words>()),
                            d_job, job);
    }

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    size_t d_words;
    device::memory d_shares;
    dense_job d_job;
};

} // namespace

std::unique_ptr<device::engine> make_cuda_dense_encoder(const code& code,
                                                        const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<dense_encoder>(code, gpu);
}

} // namespace gr::gpuwave::ldpc
