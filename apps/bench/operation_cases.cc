// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/operation_cases.h"

#include "bench/direct.h"

#include <gnuradio/analog/noise_source.h>
#include <gnuradio/blocks/add_blk.h>
#include <gnuradio/blocks/complex_to_mag_squared.h>
#include <gnuradio/blocks/integrate.h>
#include <gnuradio/blocks/max_blk.h>
#include <gnuradio/blocks/multiply.h>
#include <gnuradio/blocks/multiply_conjugate_cc.h>
#include <gnuradio/blocks/multiply_const.h>
#include <gnuradio/blocks/nlog10_ff.h>
#include <gnuradio/blocks/rotator_cc.h>
#include <gnuradio/fft/fft_v.h>
#include <gnuradio/filter/fir_filter_blk.h>
#include <gnuradio/filter/interp_fir_filter.h>
#include <gnuradio/gpuwave/stream_operations.h>

namespace gr::gpuwave::bench {

using size = operation_sizes;
using text = const std::string&;

std::vector<operation_case> operation_cases()
{
    constexpr size_t vlen = size::vlen;
    std::vector<int> indices;
    std::vector<float> edges;
    std::vector<gr_complex> points;
    for (size_t i = 0; i < vlen; ++i) {
        indices.push_back(int(i * size::stride % vlen));
        edges.push_back(float(i) / 200 - 0.6F);
        points.emplace_back(float(i % 8) / 10 - 0.35F, float(i / 8 % 8) / 10 - 0.35F);
    }
    edges.resize(size::table);
    points.resize(size::points);
    const std::vector<float> window(vlen, 0.5F);
    const std::vector<float> taps(size::taps, 0.01F);
    const std::vector<gr_complex> own_taps(taps.begin(), taps.end());
    using namespace gr::blocks;
    // clang-format off
    return {
        {"multiply_const", "scale", [](text on) { return gpuwave::multiply_const::make(2, 1, "complex", on); },
         [] { return multiply_const_cc::make(2); }},
        {"add", "add", [](text on) { return add::make(2, 1, "complex", on); },
         [] { return add_cc::make(); }},
        {"multiply", "multiply", [](text on) { return gpuwave::multiply::make(2, 1, "complex", on); },
         [] { return multiply_cc::make(); }},
        {"multiply_conjugate", "multiply", [](text on) { return multiply_conjugate::make(1, on); },
         [] { return multiply_conjugate_cc::make(); }},
        {"complex_to_mag_squared", "power", [](text on) { return gpuwave::complex_to_mag_squared::make(1, on); },
         [] { return gr::blocks::complex_to_mag_squared::make(); }},
        {"nlog10", "log", [](text on) { return nlog10::make(10, 1, 0, on); },
         [] { return nlog10_ff::make(10); }},
        {"rotator", "rotate", [](text on) { return rotator::make(0.1, "complex", on); },
         [] { return rotator_cc::make(0.1); }},
        {"add_noise", "noise", [](text on) { return add_noise::make(1, 0, "complex", on); },
         [] { return gr::analog::noise_source_c::make(gr::analog::GR_GAUSSIAN, 1); }},
        {"fir_filter, 64 taps", "convolve", [=](text on) { return fir_filter::make(1, own_taps, "complex", on); },
         [=] { return gr::filter::fir_filter_ccf::make(1, taps); }},
        {"fir_filter, by 8", "convolve", [=](text on) { return fir_filter::make(size::factor, own_taps, "complex", on); },
         [=] { return gr::filter::fir_filter_ccf::make(size::factor, taps); }},
        {"interp_fir_filter, by 8", "convolve", [=](text on) { return interp_fir_filter::make(size::factor, own_taps, "complex", on); },
         [=] { return gr::filter::interp_fir_filter_ccf::make(size::factor, taps); }, size::factor},
        {"reduce, sum", "sum", [](text on) { return reduce::make("sum", 1, vlen, "float", false, on); },
         [] { return integrate_ff::make(vlen); }},
        {"reduce, max with index", "argmax", [](text on) { return reduce::make("max", vlen, 0, "float", true, on); },
         [] { return max_ff::make(vlen); }},
        {"reduce, across 64", "columns", [](text on) { return reduce::make("sum", vlen, size::across, "float", false, on); },
         [] { return integrate_ff::make(size::across, vlen); }},
        {"regroup", "scale", [](text on) { return regroup::make(1, vlen, "complex", on); }},
        {"gather", "gather", [=](text on) { return gather::make(indices, vlen, "complex", on); }},
        {"scatter", "gather", [=](text on) { return scatter::make(indices, vlen, "refuse", "complex", on); }},
        {"keep", "select", [](text on) { return keep::make(size::threshold, 1, true, on); }},
        {"sort with indices", "sort", [](text on) { return sort::make(vlen, false, true, on); }},
        {"top_k, 8", "sort", [](text on) { return top_k::make(vlen, 8, true, on); }},
        {"median", "sort", [](text on) { return median::make(vlen, on); }},
        {"search_sorted, 255", "search", [=](text on) { return search_sorted::make(edges, on); }},
        {"nearest, 64", "nearest", [=](text on) { return nearest::make(points, on); }},
        {"fft", "fft", [](text on) { return fft_v::make(vlen, true, {}, false, "complex", on); },
         [] { return gr::fft::fft_v<gr_complex, true>::make(vlen, {}); }},
        {"fft with window and shift", "windowed fft", [=](text on) { return fft_v::make(vlen, true, window, true, "complex", on); },
         [=] { return gr::fft::fft_v<gr_complex, true>::make(vlen, window, true); }},
    };
    // clang-format on
}

} // namespace gr::gpuwave::bench
