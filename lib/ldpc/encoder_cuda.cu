// SPDX-License-Identifier: GPL-3.0-or-later
// A column of Z bits is cut into equal chunks of at most 32, one for each of a few neighbouring
// lanes, and the whole code block stays in their registers. A rotation is then one funnel shift
// and one shuffle. The graph is unrolled at compile time and the shifts are parameters, so one
// kernel serves all lifting sizes. A warp's frames pass through shared memory, which makes
// global accesses whole and contiguous.
#include "device/kernel_tools.cuh"
#include "ldpc/encoder.h"

#include <utility>

namespace gr::gpuwave::ldpc {
namespace {

using device::swap_bytes;
using device::warp_lanes;
using device::whole_warp;

constexpr unsigned block_warps = 4;
constexpr unsigned lane_index_bits = 5;

struct rotation {
    uint32_t bits;       //!< Within a chunk.
    uint32_t lane_entry; //!< Whole chunks, as a bit offset into a lane's table of sources.
};

template <int Graph>
struct encode_job {
    const uint8_t* in;
    uint8_t* out;
    size_t frames;
    int in_bytes;
    int out_bytes;
    int info_bits;
    int lifting_size;
    int rows;
    int chunk_bits;
    int frame_lanes;
    int warp_frames;
    int warp_tile_bytes;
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

//! Both sides must be equally misaligned.
__device__ void warp_copy(uint8_t* to, const uint8_t* from, int bytes, int lane)
{
    constexpr int in_flight = 6;
    const int head = min(bytes, int(-reinterpret_cast<uintptr_t>(from) % sizeof(uint4)));
    const int vectors = (bytes - head) / int(sizeof(uint4));
    const int tail = head + vectors * int(sizeof(uint4));
    const auto* source = reinterpret_cast<const uint4*>(from + head);
    auto* target = reinterpret_cast<uint4*>(to + head);
#pragma unroll 1
    for (int first = lane; first < vectors; first += in_flight * warp_lanes) {
        uint4 held[in_flight];
#pragma unroll
        for (int i = 0; i < in_flight; ++i) {
            if (first + i * int(warp_lanes) < vectors) {
                held[i] = source[first + i * warp_lanes];
            }
        }
#pragma unroll
        for (int i = 0; i < in_flight; ++i) {
            if (first + i * int(warp_lanes) < vectors) {
                target[first + i * warp_lanes] = held[i];
            }
        }
    }
    if (lane < head) {
        to[lane] = from[lane];
    }
    if (tail + lane < bytes) {
        to[tail + lane] = from[tail + lane];
    }
}

__device__ uint32_t top_bits(int count) { return __funnelshift_rc(0, ~0U, count); }

//! One lane's share of a code block. `WordsOut` promises 32-bit chunks and word-aligned output.
template <int Graph, bool WordsOut>
class lane_encoder
{
    using graph = base_graph<Graph>;
    static constexpr int info_columns = graph::info_columns;

public:
    __device__ lane_encoder(const encode_job<Graph>& job, int lane)
        : d_job(job), d_frame(lane / job.frame_lanes), d_chunk(lane % job.frame_lanes)
    {
        for (int turn = 0, chunk = d_chunk; turn < job.frame_lanes; ++turn) {
            d_sources |= uint64_t((lane - d_chunk + chunk) % warp_lanes)
                         << (lane_index_bits * turn);
            chunk = chunk + 1 == job.frame_lanes ? 0 : chunk + 1;
        }
        d_next_lane = job.frame_lanes == 1 ? lane : int(d_sources >> lane_index_bits);
    }

    //! `WordsIn` promises that a chunk is an aligned word, and all information or all filler.
    template <bool WordsIn>
    __device__ void load(const uint32_t* tile, int lead_bytes, int frames)
    {
        d_is_active = d_frame < frames;
        const int frame_bit = 8 * (lead_bytes + (d_is_active ? d_frame : 0) * d_job.in_bytes);
        const uint32_t* const frame_words = tile + frame_bit / 32 + d_chunk;
#pragma unroll
        for (int column = 0; column < info_columns; ++column) {
            const int bit = column * d_job.lifting_size + d_chunk * d_job.chunk_bits;
            if constexpr (WordsIn) {
                keep(column, bit < d_job.info_bits
                                 ? swap_bytes(frame_words[column * d_job.frame_lanes])
                                 : 0);
            } else {
                const unsigned at = frame_bit + bit;
                const uint32_t bits = __funnelshift_l(swap_bytes(tile[at / 32 + 1]),
                                                      swap_bytes(tile[at / 32]), at);
                keep(column,
                     bits & top_bits(min(max(d_job.info_bits - bit, 0), d_job.chunk_bits)));
            }
        }
    }

    //! Unless `WordsOut`, the tile must be zero.
    __device__ void encode(uint32_t* tile, int lead_bytes)
    {
        d_out_bit = 8 * (lead_bytes + d_frame * d_job.out_bytes) + d_chunk * d_job.chunk_bits;
        d_out = WordsOut ? tile + d_out_bit / 32 : tile;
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
            chunk = trimmed(chunk);
            if (d_is_active) {
                atomicOr(&d_out[d_out_bit / 32],
                         swap_bytes(__funnelshift_r(chunk, 0, d_out_bit)));
                atomicOr(&d_out[d_out_bit / 32 + 1],
                         swap_bytes(__funnelshift_r(0, chunk, d_out_bit)));
            }
            d_out_bit += d_job.lifting_size;
        }
    }

    const encode_job<Graph>& d_job;
    int d_frame;
    int d_chunk;
    bool d_is_active = false;
    uint64_t d_sources = 0; //!< The lanes that hold the chunks 0, 1, 2... after this one.
    int d_next_lane;
    uint32_t d_own[info_columns + core_rows];
    uint32_t d_beyond[info_columns + core_rows];
    uint32_t* d_out = nullptr;
    unsigned d_out_bit = 0;
};

template <int Graph, bool WordsIn, bool WordsOut>
__global__ void __launch_bounds__(block_warps* warp_lanes)
    encode_frames(const __grid_constant__ encode_job<Graph> job)
{
    extern __shared__ uint4 tiles[];
    const int lane = int(threadIdx.x % warp_lanes);
    // Taken from one lane, so the compiler knows that the warp branches as one.
    const unsigned warp = __shfl_sync(whole_warp, threadIdx.x / warp_lanes, 0);
    const size_t first_frame = (size_t{blockIdx.x} * block_warps + warp) * job.warp_frames;
    if (first_frame >= job.frames) {
        return;
    }
    const int frames = int(min(size_t(job.warp_frames), job.frames - first_frame));
    uint4* const tile = tiles + warp * job.warp_tile_bytes / sizeof(uint4);
    const uint8_t* const in = job.in + first_frame * job.in_bytes;
    uint8_t* const out = job.out + first_frame * job.out_bytes;
    const int in_lead = int(device::misalignment(in, sizeof(uint4)));
    const int out_lead = int(device::misalignment(out, sizeof(uint4)));

    warp_copy(reinterpret_cast<uint8_t*>(tile) + in_lead, in, frames * job.in_bytes, lane);
    lane_encoder<Graph, WordsOut> encoder(job, lane);
    __syncwarp();
    encoder.template load<WordsIn>(reinterpret_cast<const uint32_t*>(tile), in_lead, frames);
    __syncwarp();
    if constexpr (!WordsOut) {
        for (unsigned i = lane; i < job.warp_tile_bytes / sizeof(uint4); i += warp_lanes) {
            tile[i] = uint4{};
        }
        __syncwarp();
    }
    encoder.encode(reinterpret_cast<uint32_t*>(tile), out_lead);
    __syncwarp();
    warp_copy(out, reinterpret_cast<const uint8_t*>(tile) + out_lead, frames * job.out_bytes,
              lane);
}

template <int Graph>
class cuda_encoder : public device::engine
{
public:
    cuda_encoder(const code& code, const std::shared_ptr<device::gpu>& gpu)
        : engine(code.packed_shape()), d_gpu(device::as_cuda(gpu))
    {
        // Every lifting size is a power of two times at most 15, so halving ends evenly.
        int chunk_bits = code.lifting_size % 32 == 0 ? 32 : code.lifting_size;
        while (chunk_bits > 32) {
            chunk_bits /= 2;
        }
        d_job.in_bytes = int(shape().in.items);
        d_job.out_bytes = int(shape().out.items);
        d_job.info_bits = code.info_bits();
        d_job.lifting_size = code.lifting_size;
        d_job.rows = code.rows;
        d_job.chunk_bits = chunk_bits;
        d_job.frame_lanes = code.lifting_size / chunk_bits;
        d_job.warp_frames = int(warp_lanes) / d_job.frame_lanes;
        // With room for the misalignment and for a word past the end.
        d_job.warp_tile_bytes = int(
            round_up(d_job.warp_frames * shape().out.items, sizeof(uint4)) + 2 * sizeof(uint4));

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
        d_job.in = job.in;
        d_job.out = job.out;
        d_job.frames = job.frames;
        const bool words_out = d_job.chunk_bits == 32 && device::misalignment(job.out, 4) == 0;
        const bool words_in = d_job.info_bits % 32 == 0 && device::misalignment(job.in, 4) == 0;
        const auto kernel = !words_out ? encode_frames<Graph, false, false>
                            : words_in ? encode_frames<Graph, true, true>
                                       : encode_frames<Graph, false, true>;
        device::launch(*d_gpu, kernel, divide_up(job.frames, block_warps * d_job.warp_frames),
                       block_warps * warp_lanes, size_t{block_warps} * d_job.warp_tile_bytes,
                       d_job);
    }

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    encode_job<Graph> d_job{};
};

} // namespace

std::unique_ptr<device::engine> make_cuda_encoder(const code& code,
                                                  const std::shared_ptr<device::gpu>& gpu)
{
    if (code.base_graph == 1) {
        return std::make_unique<cuda_encoder<1>>(code, gpu);
    }
    return std::make_unique<cuda_encoder<2>>(code, gpu);
}

} // namespace gr::gpuwave::ldpc
