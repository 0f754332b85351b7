// SPDX-License-Identifier: GPL-3.0-or-later
// A thread makes a few symbols, a block's width apart, since writing them is all the cost.
#include "device/kernel_tools.cuh"
#include "ldpc/modulation/modulator.h"

#include <map>

namespace gr::gpuwave::ldpc {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned turns = 4;
//! An index fits 32 bits.
constexpr size_t part_symbols = size_t{1} << 28;

struct mapping {
    unsigned order;
    unsigned symbols;
    unsigned in_bytes;
    unsigned odd_offset; //!< Into the points.
    const uint8_t* sequence;
    const float2* points;
};

__global__ void map_symbols(const mapping map,
                            const uint8_t* __restrict__ in,
                            unsigned total,
                            float2* __restrict__ out)
{
    const auto index_in = [](unsigned turn) {
        return (blockIdx.x * turns + turn) * block_threads + threadIdx.x;
    };
    float2 made[turns];
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        const unsigned index = min(index_in(turn), total - 1);
        const unsigned symbol = index % map.symbols;
        const uint8_t* const frame = in + index / map.symbols * map.in_bytes;
        const auto byte_at = [&](unsigned bit) {
            return unsigned(frame[bit / 8] ^ __ldg(map.sequence + bit / 8));
        };
        // No order lets a symbol touch three bytes.
        const unsigned bit = symbol * map.order;
        const unsigned pair = byte_at(bit) << 8 | byte_at(bit + map.order - 1);
        made[turn] = __ldg(map.points + symbol % 2 * map.odd_offset +
                           (pair << (16 + bit % 8) >> (32 - map.order)));
    }
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
        if (index_in(turn) < total) {
            out[index_in(turn)] = made[turn];
        }
    }
}

class cuda_modulator : public modulator
{
public:
    explicit cuda_modulator(const std::shared_ptr<device::gpu>& gpu)
        : d_gpu(device::as_cuda(gpu))
    {}

    void configure(const modulation& modulation) override
    {
        reshape(modulation.bits().shape(true));
        // Each copy takes as long as a short job's kernel, so what can be kept is.
        device::memory& points = d_points[{modulation.order, modulation.alternates}];
        if (points.size == 0) {
            d_gpu->assign(points, modulation.points());
        }
        if (modulation.c_init != d_c_init || shape().in.items > d_sequence_bytes) {
            d_sequence_bytes = 0; // It is lost if the card is full.
            d_gpu->assign(d_sequence, modulation.scrambling_sequence());
            d_c_init = modulation.c_init;
            d_sequence_bytes = shape().in.items;
        }
        d_mapping = {unsigned(modulation.order), unsigned(modulation.symbols),
                     unsigned(shape().in.items), modulation.alternates ? 2U : 0U,
                     d_sequence.data(),          points.data<float2>()};
    }

    void run(const device::job& job) override
    {
        const size_t part_frames = part_symbols / d_mapping.symbols;
        for (size_t done = 0; done < job.frames; done += part_frames) {
            const device::job part = slice(job, done, part_frames);
            const auto total = unsigned(part.frames * d_mapping.symbols);
            device::launch(*d_gpu, map_symbols, divide_up(total, block_threads * turns),
                           block_threads, 0, d_mapping, part.in, total,
                           reinterpret_cast<float2*>(part.out));
        }
    }

private:
    std::shared_ptr<device::cuda_context> d_gpu;
    std::map<std::pair<int, bool>, device::memory> d_points; //!< By order and alternation.
    device::memory d_sequence;
    std::optional<int64_t> d_c_init;
    size_t d_sequence_bytes = 0;
    mapping d_mapping{};
};

} // namespace

std::unique_ptr<modulator> make_cuda_modulator(const std::shared_ptr<device::gpu>& gpu)
{
    return std::make_unique<cuda_modulator>(gpu);
}

} // namespace gr::gpuwave::ldpc
