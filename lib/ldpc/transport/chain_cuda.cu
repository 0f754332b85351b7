// SPDX-License-Identifier: GPL-3.0-or-later
// Three kernels serve any mix of settings: each run of transport blocks gets an equal share of
// the grid, and reads its sizes from a table.
#include "ldpc/transport/chain.h"
#include "ldpc/warp_tile.cuh"

#include <utility>

namespace gr::gpuwave::ldpc {
namespace {

using device::warp_lanes;

//! A warp's lanes cover the largest code block, and an odd count spreads them over the banks.
constexpr int lane_words = 9;
constexpr int largest_block_bytes = 1056;
constexpr int lane_bits = 5;
constexpr unsigned match_threads = 128;
constexpr int thread_symbols = 32;

struct crc_constants {
    byte_crcs bytes;
    uint32_t lane_weights[warp_lanes]; //!< Past the words of the later lanes.
};

struct block_crcs {
    uint32_t of_tb; //!< Of the block's data alone.
    uint32_t own;
};

struct run_entry {
    transport_run run;
    block_crcs* crcs;
    uint32_t
        past_blocks[lane_bits + 1]; //!< Moves the transport block's CRC past 1, 2, 4... blocks.
    uint32_t past_last;
};

struct run_table {
    const run_entry* entries;
    unsigned share; //!< Thread blocks for each run.

    __device__ const run_entry& own() const { return entries[blockIdx.x / share]; }
    __device__ unsigned own_block() const { return blockIdx.x % share; }
    __device__ int own_warp() const
    {
        return int(own_block() * block_warps + threadIdx.x / warp_lanes);
    }
};

//! A warp copies the data of one code block, and finds its part of each CRC.
__global__ void __launch_bounds__(tile_block_threads)
    cut_blocks(run_table table, const crc_constants* __restrict__ constants, int tile_bytes)
{
    const run_entry& entry = table.own();
    const transport_plan plan = entry.run.plan;
    const crc_constants& tb_constants = constants[int(plan.tb_crc())];
    const crc_constants& own_constants = constants[int(crc_kind::crc24b)];
    __shared__ byte_crcs tb_bytes;
    __shared__ byte_crcs own_bytes;
    for (unsigned i = threadIdx.x; i < 256; i += tile_block_threads) {
        tb_bytes.of[i] = tb_constants.bytes.of[i];
        own_bytes.of[i] = own_constants.bytes.of[i];
    }
    __syncthreads();
    const warp_tile tile(tile_bytes);
    const int index = table.own_warp();
    if (index >= entry.run.blocks()) {
        return;
    }

    const int block = index % plan.blocks;
    const int bits = plan.data_bits(block);
    const int first = block * plan.block_bits;
    const uint8_t* const in =
        entry.run.in + size_t(index / plan.blocks) * plan.in_bytes() + first / 8;
    tile.load(in, divide_up(first % 8 + bits, 8));
    const int lead = 8 * warp_tile::lead_of(in) + first % 8;
    // Zero outside the data.
    const auto word_at = [&](int bit) {
        const int from = min(max(bit, 0), bits);
        return __funnelshift_rc(tile.bits_at(lead + from) & top_bits(bits - from), 0,
                                max(-bit, 0));
    };

    const int bytes = entry.run.segmented_bytes;
    uint8_t* const out = entry.run.segmented + size_t(index) * bytes;
    if (bytes % 4 == 0) {
        for (int i = tile.lane(); i < bytes / 4; i += warp_lanes) {
            reinterpret_cast<uint32_t*>(out)[i] = device::swap_bytes(word_at(32 * i));
        }
    } else {
        for (int i = tile.lane(); i < bytes; i += warp_lanes) {
            out[i] = uint8_t(word_at(8 * i) >> 24);
        }
    }

    // The last lane ends with the data, since zeros before a message change nothing.
    const auto crc_with = [&](const byte_crcs& table, const crc_constants& weights,
                              crc_kind kind) {
        uint32_t crc = 0;
#pragma unroll
        for (int i = 0; i < lane_words; ++i) {
            crc = table.after_word(
                crc ^ word_at(bits + 32 * (i - lane_words * (int(warp_lanes) - tile.lane()))));
        }
        return device::warp_reduce(product(crc, weights.lane_weights[tile.lane()], kind),
                                   [](uint32_t a, uint32_t b) { return a ^ b; });
    };
    const block_crcs crcs{crc_with(tb_bytes, tb_constants, plan.tb_crc()),
                          plan.blocks > 1 ? crc_with(own_bytes, own_constants, crc_kind::crc24b)
                                          : 0};
    if (tile.lane() == 0) {
        entry.crcs[index] = crcs;
    }
}

//! A warp joins the parts of one transport block's CRC, and writes all CRCs into its code
//! blocks.
__global__ void __launch_bounds__(tile_block_threads) attach_crcs(run_table table)
{
    const run_entry& entry = table.own();
    const transport_plan& plan = entry.run.plan;
    const int lane = int(threadIdx.x % warp_lanes);
    if (table.own_warp() >= entry.run.count) {
        return;
    }
    const size_t first = size_t(table.own_warp()) * plan.blocks;
    const block_crcs* const crcs = entry.crcs + first;
    const auto block_at = [&](int block) {
        return entry.run.segmented + (first + block) * entry.run.segmented_bytes;
    };
    constexpr crc_kind kind = crc_kind::crc24a;

    const int last = plan.blocks - 1;
    uint32_t tb_crc = 0;
    if (last > 0) {
        for (int block = last - int(round_up(last, warp_lanes)) + lane; block < last;
             block += warp_lanes) {
            if (block >= 0) {
                tb_crc =
                    product(tb_crc, entry.past_blocks[lane_bits], kind) ^ crcs[block].of_tb;
                attach(block_at(block), plan.block_bits, crcs[block].own, block_crc_bits);
            }
        }
        // Lane 0 ends with the sum.
#pragma unroll 1
        for (int level = 0; level < lane_bits; ++level) {
            tb_crc = product(tb_crc, entry.past_blocks[level], kind) ^
                     __shfl_xor_sync(device::whole_warp, tb_crc, 1 << level);
        }
        tb_crc = product(tb_crc, entry.past_last, kind);
    }
    if (lane == 0) {
        tb_crc ^= crcs[last].of_tb;
        attach(block_at(last), plan.data_bits(last), tb_crc, plan.tb_crc_bits);
        if (last > 0) {
            attach(block_at(last), plan.block_bits,
                   product(crcs[last].own ^ tb_crc, 1 << 24, crc_kind::crc24b), block_crc_bits);
        }
    }
}

__device__ uint32_t bits_at(const uint8_t* coded, int bit)
{
    bit += 8 * int(device::misalignment(coded, 4));
    const auto* words =
        reinterpret_cast<const uint32_t*>(coded - device::misalignment(coded, 4)) + bit / 32;
    return __funnelshift_l(device::swap_bytes(__ldg(words + 1)),
                           device::swap_bytes(__ldg(words)), bit);
}

//! Stores the first `bytes` of words that have their first byte on top, at any address.
template <int Words>
__device__ void store_words(const uint32_t (&words)[Words], int bytes, uint8_t* out)
{
    const int lead = int(device::misalignment(out, 4));
#pragma unroll
    for (int i = 0; i <= Words; ++i) {
        const uint32_t word = device::swap_bytes(
            __funnelshift_r(i < Words ? words[i] : 0, i > 0 ? words[i - 1] : 0, 8 * lead));
        const int at = 4 * i - lead;
        if (at >= 0 && at + 4 <= bytes) {
            *reinterpret_cast<uint32_t*>(out + at) = word;
        } else if (at < bytes) {
#pragma unroll
            for (int k = 0; k < 4; ++k) {
                if (at + k >= 0 && at + k < bytes) {
                    out[at + k] = uint8_t(word >> (8 * k));
                }
            }
        }
    }
}

template <int Order>
__device__ void match_symbols(const transport_run& run, size_t index, int first)
{
    const transport_plan plan = run.plan;
    const int in_short_blocks = plan.short_blocks * plan.short_symbols;
    const bool is_short = first < in_short_blocks;
    const int from_kind = is_short ? first : first - in_short_blocks;
    const int kind_symbols = is_short ? plan.short_symbols : plan.long_symbols;
    int block = from_kind / kind_symbols + (is_short ? 0 : plan.short_blocks);
    int symbol = from_kind % kind_symbols;

    uint32_t planes[Order] = {};
    for (int done = 0; done < thread_symbols && block < plan.blocks; ++block, symbol = 0) {
        const int count = min(thread_symbols - done, plan.symbols_of(block) - symbol);
        const uint8_t* const coded =
            run.coded + (index * plan.blocks + block) * run.coded_bytes;
#pragma unroll
        for (int plane = 0; plane < Order; ++plane) {
            int at = done;
            plan.for_each_stretch(block, plane, symbol, count, [&](int from, int bits) {
                planes[plane] |= (bits_at(coded, from) & top_bits(bits)) >> at;
                at += bits;
            });
        }
        done += count;
    }

    using group = symbol_group<Order>;
    uint32_t words[Order] = {};
#pragma unroll
    for (int g = 0; g < thread_symbols / group::symbols; ++g) {
        const uint64_t bits = group::interleaved(planes, 1, 32 - (g + 1) * group::symbols);
#pragma unroll
        for (int byte = 0; byte < group::bytes; ++byte) {
            const int at = g * group::bytes + byte;
            words[at / 4] |= uint32_t(bits >> (8 * (group::bytes - 1 - byte)) & 0xff)
                             << (24 - at % 4 * 8);
        }
    }
    const int offset = first / 8 * Order;
    store_words(words, min(4 * Order, plan.out_bytes() - offset),
                run.out + index * plan.out_bytes() + offset);
}

//! A thread makes 32 symbols of a transport block, from one word of each bit plane.
__global__ void __launch_bounds__(match_threads) match_rates(run_table table)
{
    const transport_run& run = table.own().run;
    const unsigned threads = divide_up(run.plan.symbols, thread_symbols);
    const unsigned thread = table.own_block() * match_threads + threadIdx.x;
    if (thread / threads < unsigned(run.count)) {
        with_order(run.plan.modulation_order, [&](auto order) {
            match_symbols<decltype(order)::value>(run, thread / threads,
                                                  int(thread % threads) * thread_symbols);
        });
    }
}

std::vector<crc_constants> make_crc_constants()
{
    std::vector<crc_constants> all(crc_kinds);
    for (int kind = 0; kind < crc_kinds; ++kind) {
        all[kind].bytes = byte_crcs::make(crc_kind(kind));
        for (unsigned lane = 0; lane < warp_lanes; ++lane) {
            all[kind].lane_weights[lane] =
                power_of_x(32 * lane_words * (warp_lanes - 1 - lane), crc_kind(kind));
        }
    }
    return all;
}

class cuda_chain : public transport_chain
{
public:
    explicit cuda_chain(const std::shared_ptr<device::gpu>& gpu)
        : transport_chain(gpu), d_gpu(device::as_cuda(gpu)),
          d_constants(d_gpu->copy_of(make_crc_constants()))
    {}

    size_t part_bytes() const override { return size_t{64} << 20; }

private:
    uint8_t* scratch(size_t bytes) override
    {
        d_gpu->reserve(d_scratch, bytes);
        return d_scratch.data();
    }

    //! Gives each run the thread blocks that the one with the most `work` needs.
    template <typename Work, typename Kernel, typename... Arguments>
    void launch(const std::vector<transport_run>& runs,
                const Work& work,
                Kernel kernel,
                unsigned threads,
                size_t shared_bytes,
                const Arguments&... arguments)
    {
        size_t share = 0;
        for (const transport_run& run : runs) {
            share = std::max(share, divide_up(size_t(work(run)), threads));
        }
        device::launch(*d_gpu, kernel, share * runs.size(), threads, shared_bytes,
                       run_table{d_table.data<run_entry>(), unsigned(share)}, arguments...);
    }

    void segment(const std::vector<transport_run>& runs) override
    {
        size_t blocks = 0;
        for (const transport_run& run : runs) {
            blocks += run.blocks();
        }
        d_gpu->reserve(d_crcs, blocks * sizeof(block_crcs));
        std::vector<run_entry> entries;
        auto* crcs = d_crcs.data<block_crcs>();
        for (const transport_run& run : runs) {
            run_entry& entry = entries.emplace_back(run_entry{run, crcs, {}, 0});
            crcs += run.blocks();
            if (constexpr crc_kind kind = crc_kind::crc24a; run.plan.blocks > 1) {
                entry.past_last = power_of_x(run.plan.block_bits - run.plan.tb_crc_bits, kind);
                uint32_t power = product(entry.past_last, 1 << 24, kind);
                for (uint32_t& past : entry.past_blocks) {
                    past = std::exchange(power, product(power, power, kind));
                }
            }
        }
        d_gpu->assign(d_table, entries);

        const int tile_bytes = warp_tile::bytes_for(largest_block_bytes + 1);
        launch(
            runs, [](const transport_run& run) { return size_t{warp_lanes} * run.blocks(); },
            cut_blocks, tile_block_threads, size_t{block_warps} * tile_bytes,
            d_constants.data<crc_constants>(), tile_bytes);
        launch(
            runs, [](const transport_run& run) { return size_t{warp_lanes} * run.count; },
            attach_crcs, tile_block_threads, 0);
    }

    void match(const std::vector<transport_run>& runs) override
    {
        launch(
            runs,
            [](const transport_run& run) {
                return size_t(run.count) * divide_up(run.plan.symbols, thread_symbols);
            },
            match_rates, match_threads, 0);
    }

    std::shared_ptr<device::cuda_context> d_gpu;
    device::memory d_constants;
    device::memory d_scratch;
    device::memory d_crcs;
    device::memory d_table;
};

} // namespace

std::unique_ptr<transport_chain>
make_cuda_transport_chain(const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_chain>(gpu);
}

} // namespace gr::gpuwave::ldpc
