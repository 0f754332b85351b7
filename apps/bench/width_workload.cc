// SPDX-License-Identifier: GPL-3.0-or-later
// Every block between host neighbours that cost nothing, on each back end.
#include "bench/operation_cases.h"
#include "bench/timing.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/gnss_search.h>
#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/nr_encoder.h>
#include <gnuradio/gpuwave/nr_modulator.h>
#include <gnuradio/gpuwave/quantizer.h>

namespace gr::gpuwave::bench {

namespace {

using text = const std::string&;

struct block_case {
    std::string what;
    block_maker make;
    data kind = data::floats;
};

std::vector<block_case> block_cases()
{
    // clang-format off
    std::vector<block_case> all{
        {"gnss_source, G1", [](text on) { return gnss_source::make(twelve_satellites(), on); }},
        {"gnss_search, once a second", [](text on) { return gnss_search::make("gps_l1ca", 4e6, {}, 5000, 0.01, 1, "complex", on); }},
        {"ldpc_encoder, packed", [](text on) { return ldpc_encoder::make(1, 384, {}, 0, true, on); }, data::bytes},
        {"ldpc_encoder", [](text on) { return ldpc_encoder::make(1, 384, {}, 0, false, on); }, data::bits},
        {"nr_encoder, packed", [](text on) { return nr_encoder::make(42016, 0.5, 4, 84032, 1, 0, 0, true, on); }, data::bytes},
        {"nr_encoder", [](text on) { return nr_encoder::make(42016, 0.5, 4, 84032, 1, 0, 0, false, on); }, data::bits},
        {"nr_modulator, packed", [](text on) { return nr_modulator::make(4, 84032, 1, false, true, on); }, data::bytes},
        {"nr_modulator", [](text on) { return nr_modulator::make(4, 84032, 1, false, false, on); }, data::bits},
        {"quantizer", [](text on) { return quantizer::make("sc16", {}, 1, "complex", false, false, 0, on); }},
        {"quantizer with AGC and dither", [](text on) { return quantizer::make("sc8", {}, 1, "complex", true, true, 0, on); }},
        {"dequantizer", [](text on) { return dequantizer::make("sc16", {}, 1, "complex", on); }, data::bytes},
    };
    // clang-format on
    for (const operation_case& own : operation_cases()) {
        all.push_back({own.what, own.ours});
    }
    return all;
}

} // namespace

figures measure_width(const gpu_pointer& gpu)
{
    figures found;
    for (const block_case& own : block_cases()) {
        for (const gpu_pointer& on : back_ends(gpu)) {
            const double rate = host_rate(own.make(name_of(on)), own.kind);
            found.push_back({kind_of(on), own.what, rate / 1e9, "GB/s"});
        }
    }
    return found;
}

} // namespace gr::gpuwave::bench
