// SPDX-License-Identifier: GPL-3.0-or-later
// A column of Z bits is cut into equal chunks of at most 32, one for each of a few neighbouring
// lanes, and the whole code block stays in their registers. A rotation is then one funnel shift
// and one shuffle. The graph is unrolled at compile time and the shifts are parameters, so one
// kernel serves all lifting sizes.
#include "ldpc/encoder.h"
#include "ldpc/warp_tile.cuh"

#include <utility>

namespace gr::gpuwave::ldpc {
namespace {

using device::swap_bytes;
using device::warp_lanes;
using device::whole_warp;

constexpr unsigned lane_index_bits = 5;

//! Tables of twelve lane indices: 1, 1, 1... and 0, 1, 2...
constexpr uint64_t one_in_each_entry = ((uint64_t{1} << 60) - 1) / 31;
constexpr uint64_t counting_entries = one_in_each_entry * one_in_each_entry << lane_index_bits;

struct rotation {
    uint32_t bits;       //!< Within a chunk.
    uint32_t lane_entry; //!< Whole chunks, as a bit offset into a lane's table of sources.
};

template <int Graph>
struct encode_job {
    tiled_frames frames;
    int info_bits;
    int lifting_size;
    int rows;
    int chunk_bits;
    int frame_lanes;
    int lanes_reciprocal; //!< 2^16 / frame_lanes, rounded up.
    rotation to_first_parity;
    rotation rotations[base_graph<Graph>::edges.size()];
};

template <int Graph>
constexpr int first_edge(int row)
{
    int count = 0;
    for (const edge& edge : base_graph<Graph>::edges) {
        count += edge.row < row ? 1 : 0;
    }
    return count;
}

template <int Graph, int Row>
constexpr int row_begin = first_edge<Graph>(Row);
template <int Graph, int Edge>
constexpr int column_of = base_graph<Graph>::edges[Edge].column;

//! One lane's share of a code block. `WordsOut` promises 32-bit chunks and word-aligned output.
template <int Graph, bool WordsOut>
class lane_encoder
{
    using graph = base_graph<Graph>;
    static constexpr int info_columns = graph::info_columns;

public:
    __device__ lane_encoder(const encode_job<Graph>& job, const frame_tile& tile)
        : d_job(job), d_tile(tile), d_frame(tile.lane() * job.lanes_reciprocal >> 16),
          d_chunk(tile.lane() - d_frame * job.frame_lanes), d_is_active(d_frame < tile.count())
    {
        const int lane = tile.lane();
        // Counting up from this lane, less the frame's width from where that passes its end.
        const int to_end = lane_index_bits * (job.frame_lanes - d_chunk);
        d_sources = counting_entries + lane * one_in_each_entry -
                    (job.frame_lanes * one_in_each_entry << to_end);
        d_next_lane = job.frame_lanes == 1 ? lane : int(d_sources >> lane_index_bits);
    }

    //! `WordsIn` promises that a chunk is an aligned word, and all information or all filler.
    template <bool WordsIn>
    __device__ void load()
    {
        const unsigned frame_bit = d_tile.in_bit(d_frame);
        const uint32_t* const frame_words = d_tile.words() + frame_bit / 32 + d_chunk;
#pragma unroll
        for (int column = 0; column < info_columns; ++column) {
            const int bit = column * d_job.lifting_size + d_chunk * d_job.chunk_bits;
            if constexpr (WordsIn) {
                keep(column, bit < d_job.info_bits
                                 ? swap_bytes(frame_words[column * d_job.frame_lanes])
                                 : 0);
            } else {
                keep(column,
                     d_tile.bits_at(frame_bit + bit) &
                         top_bits(min(max(d_job.info_bits - bit, 0), d_job.chunk_bits)));
            }
        }
    }

    //! Unless `WordsOut`, the tile must be zero.
    __device__ void encode()
    {
        d_out_bit = d_tile.out_bit(d_frame) + d_chunk * d_job.chunk_bits;
        d_out = d_tile.words() + d_out_bit / 32;
#pragma unroll
        for (int column = punctured_columns; column < info_columns; ++column) {
            send(d_own[column]);
        }
        const uint32_t core[core_rows] = {info_part<0>(), info_part<1>(), info_part<2>(),
                                          info_part<3>()};
        keep(info_columns, trimmed(core[0] ^ core[1] ^ core[2] ^ core[3]));
        add_core_parity(info_columns, rotated(info_columns, d_job.to_first_parity));
        add_core_parity(info_columns + 1, core[0] ^ parity_part<0>());
        add_core_parity(info_columns + 2, core[1] ^ parity_part<1>());
        add_core_parity(info_columns + 3, core[2] ^ parity_part<2>());
        extend<core_rows>();
    }

private:
    __device__ uint32_t trimmed(uint32_t chunk) const
    {
        return WordsOut ? chunk : chunk & top_bits(d_job.chunk_bits);
    }

    //! Keeps 64 bits of the column from this lane's chunk on: all that a rotation can need.
    __device__ void keep(int column, uint32_t chunk)
    {
        const uint32_t next = __shfl_sync(whole_warp, chunk, d_next_lane);
        d_own[column] = WordsOut ? chunk : chunk | __funnelshift_rc(next, 0, d_job.chunk_bits);
        d_beyond[column] = WordsOut ? next : __funnelshift_rc(0, next, d_job.chunk_bits);
    }

    __device__ uint32_t rotated(int column, const rotation& by) const
    {
        return __shfl_sync(whole_warp,
                           __funnelshift_l(d_beyond[column], d_own[column], by.bits),
                           int(d_sources >> by.lane_entry));
    }

    //! The sum over the edges from `Edge` up to `End` whose columns are from `From` up to `To`.
    template <int Edge, int End, int From, int To>
    __device__ uint32_t sum() const
    {
        if constexpr (Edge == End) {
            return 0;
        } else if constexpr (column_of<Graph, Edge> < From || column_of<Graph, Edge> >= To) {
            return sum<Edge + 1, End, From, To>();
        } else {
            return rotated(column_of<Graph, Edge>, d_job.rotations[Edge]) ^
                   sum<Edge + 1, End, From, To>();
        }
    }

    template <int Row, int From, int To>
    __device__ uint32_t row_sum() const
    {
        return sum<row_begin<Graph, Row>, row_begin<Graph, Row + 1>, From, To>();
    }

    template <int Row>
    __device__ uint32_t info_part() const
    {
        return row_sum<Row, 0, info_columns>();
    }

    template <int Row>
    __device__ uint32_t parity_part() const
    {
        return row_sum<Row, info_columns, info_columns + Row + 1>();
    }

    __device__ void add_core_parity(int column, uint32_t chunk)
    {
        keep(column, trimmed(chunk));
        send(chunk);
    }

    template <int Row>
    __device__ void extend()
    {
        if constexpr (Row < graph::rows) {
            if (Row < d_job.rows) {
                send(row_sum<Row, 0, info_columns + core_rows>());
                extend<Row + 1>();
            }
        }
    }

    //! Appends the next column.
    __device__ void send(uint32_t chunk)
    {
        if constexpr (WordsOut) {
            if (d_is_active) {
                *d_out = swap_bytes(chunk);
            }
            d_out += d_job.frame_lanes;
        } else {
            if (d_is_active) {
                d_tile.add_bits(d_out_bit, trimmed(chunk));
            }
            d_out_bit += d_job.lifting_size;
        }
    }

    const encode_job<Graph>& d_job;
    const frame_tile& d_tile;
    int d_frame;
    int d_chunk;
    bool d_is_active;
    uint64_t d_sources = 0; //!< The lanes that hold the chunks 0, 1, 2... after this one.
    int d_next_lane;
    uint32_t d_own[info_columns + core_rows];
    uint32_t d_beyond[info_columns + core_rows];
    uint32_t* d_out = nullptr;
    unsigned d_out_bit = 0;
};

template <int Graph, bool WordsIn, bool WordsOut>
__global__ void __launch_bounds__(tile_block_threads)
    encode_frames(const __grid_constant__ encode_job<Graph> job)
{
    const frame_tile tile(job.frames);
    if (tile.count() == 0) {
        return;
    }
    tile.load();
    lane_encoder<Graph, WordsOut> encoder(job, tile);
    encoder.template load<WordsIn>();
    if constexpr (WordsOut) {
        __syncwarp();
    } else {
        tile.clear();
    }
    encoder.encode();
    tile.store();
}

//! Every lifting size is a power of two times at most 15, so halving ends evenly.
int chunk_bits_of(int lifting_size)
{
    int bits = lifting_size % 32 == 0 ? 32 : lifting_size;
    while (bits > 32) {
        bits /= 2;
    }
    return bits;
}

template <int Graph>
class cuda_encoder : public device::engine
{
public:
    cuda_encoder(const code& code, int chunk_bits, const std::shared_ptr<device::gpu>& gpu)
        : engine(code.packed_shape()),
          d_gpu(device::as_cuda(gpu)), d_job{
                                           {shape(),
                                            int(warp_lanes) / (code.lifting_size / chunk_bits),
                                            divide_up(code.lifting_size, 32)},
                                           code.info_bits(),
                                           code.lifting_size,
                                           code.rows,
                                           chunk_bits,
                                           code.lifting_size / chunk_bits,
                                           divide_up(1 << 16, code.lifting_size / chunk_bits)}
    {
        const auto rotation_by = [&](int shift) {
            return rotation{uint32_t(shift % chunk_bits),
                            lane_index_bits * uint32_t(shift / chunk_bits)};
        };
        d_job.to_first_parity = rotation_by(code.first_parity_shift());
        rotation* next = d_job.rotations;
        for (const lifted_edge& edge : code.edges()) {
            *next++ = rotation_by(edge.shift);
        }
    }

    void run(const device::job& job) override
    {

        const bool words_out = d_job.chunk_bits == 32 && device::misalignment(job.out, 4) == 0;
        const bool words_in = d_job.info_bits % 32 == 0 && device::misalignment(job.in, 4) == 0;
        const auto kernel = !words_out ? encode_frames<Graph, false, false>
                            : words_in ? encode_frames<Graph, true, true>
                                       : encode_frames<Graph, false, true>;
        d_job.frames.launch(*d_gpu, kernel, d_job, job);
    }

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    encode_job<Graph> d_job;
};

} // namespace

std::unique_ptr<device::engine> make_cuda_encoder(const code& code,
                                                  const std::shared_ptr<device::gpu>& gpu)
{
    if (code.lifting_size <= largest_dense_size) {
        return make_cuda_dense_encoder(code, gpu);
    }
    const int chunk_bits = chunk_bits_of(code.lifting_size);
    if (code.base_graph == 1) {
        return std::make_unique<cuda_encoder<1>>(code, chunk_bits, gpu);
    }
    return std::make_unique<cuda_encoder<2>>(code, chunk_bits, gpu);
}

} // namespace gr::gpuwave::ldpc
