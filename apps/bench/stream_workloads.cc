// SPDX-License-Identifier: GPL-3.0-or-later
// The quantizer, and the moving of samples between blocks.
#include "bench/timing.h"
#include "gnss/source.h"

#include <gnuradio/blocks/complex_to_interleaved_short.h>
#include <gnuradio/blocks/null_source.h>
#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/gpuwave/quantizer.h>

namespace gr::gpuwave::bench {
namespace {

engine_maker quantizer_of(const quantize::settings& settings)
{
    return [=](const gpu_pointer& gpu) { return quantize::make_quantizer(settings, gpu); };
}

engine_maker dequantizer_of(const quantize::format& format)
{
    return [=](const gpu_pointer& gpu) { return quantize::make_dequantizer(format, 1, gpu); };
}

double frames_per_second(const engine_maker& make, const gpu_pointer& gpu, data kind)
{
    return engine_rate(make, gpu, kind, large_call(make(nullptr)->shape(), gpu));
}

figures measure_ceilings(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    return {{"gpu", "device copy, bytes read plus written", copy_rate(gpu) / 1e9, "GB/s"},
            {"gpu", "pinned download, 32 MiB a copy", download_rate(gpu) / 1e9, "GB/s"}};
}

figures measure_formats(const gpu_pointer& gpu)
{
    const std::vector<std::pair<const char*, std::optional<int>>> formats{
        {"sc16", {}}, {"sc16", 12}, {"sc8", {}}, {"sc4", {}}, {"sc2", {}}, {"sc1", {}}};
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        const auto add = [&](const std::string& what, const engine_maker& make, data kind,
                             std::optional<double> target) {
            const device::frame_shape shape = make(nullptr)->shape();
            const double frames = frames_per_second(make, on, kind);
            const double gigasamples =
                frames * double(std::max(shape.in.items, shape.out.items)) / 1e9;
            found.push_back(
                on ? figure{"gpu", fmt::format("{}, {:.0f} GS/s", what, gigasamples),
                            100 * frames * double(shape.in.bytes() + shape.out.bytes()) /
                                copy_rate(on),
                            "% of copy", target}
                   : figure{"cpu", what, gigasamples, "GS/s"});
        };
        for (const auto& [name, bits] : formats) {
            const quantize::format format(name, bits);
            add(fmt::format("fc32 to {}{}", name, bits ? " at 12 bits" : ""),
                quantizer_of({format}), data::floats, 90);
        }
        add("fc32 to sc16 with dither", quantizer_of({{"sc16", {}}, 1, false, true}),
            data::floats, std::nullopt);
        add("sc16 to fc32", dequantizer_of({"sc16", {}}), data::bytes, std::nullopt);
        add("sc2 to fc32", dequantizer_of({"sc2", {}}), data::bytes, std::nullopt);
    }
    return found;
}

figures measure_against_stock(const gpu_pointer& /*gpu*/)
{
    // The one stock source that keeps up makes zeros. Q1 has the same code on random samples.
    const auto rate = [](const gr::block_sptr& block) {
        return flowgraph_rate({gr::blocks::null_source::make(sizeof(gr_complex)), block}) / 1e6;
    };
    const double stock = rate(gr::blocks::complex_to_interleaved_short::make(true, 32767));
    const double ours =
        rate(quantizer::make("sc16", std::nullopt, 1, "complex", false, false, 0, "cpu"));
    return {
        {"cpu",
         fmt::format("fc32 to sc16, {:.0f} MS/s against the stock block's {:.0f}", ours, stock),
         ours / stock, "x stock", 8}};
}

figures measure_download(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    scenario scenario = twelve_satellites();
    scenario.format = "fc32";
    const double bytes =
        flowgraph_rate({gnss_source::make(scenario, gpu->name())}) * sizeof(gr_complex);
    return {{"gpu",
             fmt::format("gnss_source in fc32 into a null sink, {:.1f} GB/s", bytes / 1e9),
             100 * bytes / download_rate(gpu), "% of download", 85}};
}

figures measure_chain(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    // It ends in one bit a value, so that the last download is not the limit.
    constexpr double samples_per_byte = 4;
    const scenario scenario = twelve_satellites();
    const engine_maker source = [&](const gpu_pointer& on) {
        return gnss::make_source(gnss::setup(scenario), on);
    };
    const double joint =
        1 / (1 / frames_per_second(source, gpu, data::bytes) +
             1 / frames_per_second(dequantizer_of({"sc16", {}}), gpu, data::bytes) +
             1 / (samples_per_byte *
                  frames_per_second(quantizer_of({{"sc1", {}}}), gpu, data::floats)));

    const auto last =
        quantizer::make("sc1", std::nullopt, 1, "complex", false, false, 0, gpu->name());
    const uint64_t copied_before = gpu->copied_bytes;
    const double samples =
        samples_per_byte *
        flowgraph_rate({gnss_source::make(scenario, gpu->name()),
                        dequantizer::make("sc16", std::nullopt, 1, "complex", gpu->name()),
                        last});
    const auto copied_between =
        double(gpu->copied_bytes - copied_before - last->nitems_written(0));
    return {{"gpu",
             fmt::format("gnss_source, dequantizer, quantizer: {:.1f} GS/s", samples / 1e9),
             100 * samples / joint, "% of kernels", 80},
            {"gpu", "host copies between them", copied_between, "bytes", 0, true}};
}

} // namespace

std::vector<workload> stream_workloads()
{
    return {{"ceilings", measure_ceilings},
            {"Q1", measure_formats},
            {"Q2", measure_against_stock},
            {"P1", measure_download},
            {"P2", measure_chain}};
}

} // namespace gr::gpuwave::bench
