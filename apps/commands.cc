// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"

#include "files.h"
#include "ldpc/transport/plan.h"
#include "quantize/metadata.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/devices.h>
#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/nr_encoder.h>
#include <gnuradio/gpuwave/quantizer.h>

#include <fmt/ranges.h>

namespace gr::gpuwave::command {
namespace {

//! With no end, a file would fill the disk within minutes.
constexpr double default_recording_s = 60;

std::shared_ptr<coder> encoder_for(const ldpc_options& options, const std::string& device)
{
    nr_settings tb = options.transport;
    const bool packed = !options.unpacked;
    if (nr_allocation allocation = options.allocation; allocation.n_prb != 0) {
        allocation.layers = tb.layers;
        return nr_encoder::from_mcs(allocation, tb.rv, tb.tbs_lbrm, packed, device, "");
    }
    if (tb.tb_size == 0) {
        return ldpc_encoder::make(options.base_graph, options.lifting_size, options.code_rate,
                                  options.filler_bits, packed, device);
    }
    if (!options.code_rate) {
        throw std::invalid_argument(
            "--tb-size needs --code-rate, which chooses the base graph");
    }
    if (tb.coded_bits == 0) {
        tb.coded_bits = ldpc::coded_bits_at(tb.tb_size, *options.code_rate,
                                            tb.modulation_order * tb.layers);
    }
    return nr_encoder::make(tb.tb_size, *options.code_rate, tb.modulation_order, tb.coded_bits,
                            tb.layers, tb.rv, tb.tbs_lbrm, packed, device, "");
}

void report_clipping(uint64_t samples)
{
    if (samples > 0) {
        fmt::print(stderr, "gpuwave: {} samples were clipped\n", samples);
    }
}

} // namespace

int run_gnss(scenario scenario, const stream_options& files)
{
    prepare_for_streaming();
    const bool records = is_recording(files.output);
    if (records && !scenario.duration) {
        scenario.duration = default_recording_s;
    }
    std::vector<std::string> other_files = scenario.nav;
    other_files.insert(other_files.end(), {files.input, scenario.truth.value_or("")});
    require_distinct(files.output, other_files);

    const auto source = gnss_source::make(scenario, files.device);
    return stream(std::nullopt, source, files.output, [&] {
        if (records) {
            source->write_metadata(files.output);
        }
        fmt::print(stderr,
                   "gpuwave: {} at {} samples a second around {} Hz, from {}, on {}\ngpuwave: "
                   "in view: {}\n",
                   scenario.format, source->sample_rate(), source->center_freq(),
                   source->start_time(), source->device(),
                   fmt::join(source->satellites(), " "));
    });
}

int run_ldpc(const ldpc_options& options, const stream_options& files)
{
    prepare_for_streaming();
    if (options.alist) {
        write_text(files.output,
                   ldpc_encoder::make(options.base_graph, options.lifting_size,
                                      options.code_rate, options.filler_bits, true, "cpu")
                       ->alist());
        return 0;
    }
    if (files.input.empty()) {
        throw std::invalid_argument("an input is needed: name a file, or - for standard input");
    }
    const std::shared_ptr<coder> encoder = encoder_for(options, files.device);
    return stream(files.input, encoder, files.output, [&] {
        fmt::print(stderr, "gpuwave: each {} bytes become {}, on {}\n", encoder->input_bytes(),
                   encoder->output_bytes(), encoder->device());
    });
}

int run_quantize(const quantize_options& options, const stream_options& files)
{
    prepare_for_streaming();
    if (!(options.sample_rate.value_or(1) > 0) ||
        !std::isfinite(options.sample_rate.value_or(1) + options.center_freq.value_or(0))) {
        throw std::invalid_argument(
            "--sample-rate must be a positive number, and --center-freq a finite one");
    }
    const quantize::format format(options.format, options.bits, options.input_type);
    quantize::recording recording{files.output,
                                  options.reverse ? "fc32" : options.format,
                                  options.reverse ? std::nullopt : std::optional(format),
                                  format.values_per_sample == 2,
                                  options.sample_rate,
                                  options.center_freq};
    const auto describe = [&] {
        if (is_recording(files.output)) {
            recording.write_metadata();
        }
    };
    if (options.reverse) {
        return stream(files.input,
                      dequantizer::make(options.format, options.bits, options.gain,
                                        options.input_type, files.device),
                      files.output, describe);
    }
    const auto block =
        quantizer::make(options.format, options.bits, options.gain, options.input_type,
                        options.agc, options.dither, options.seed, files.device);
    const int status = stream(files.input, block, files.output, describe);
    report_clipping(block->clipped());
    return status;
}

int run_devices()
{
    for (const device_info& device : devices()) {
        fmt::print("{:<8}{}\n", device.name, device.description);
    }
    if (!why_no_gpu().empty()) {
        fmt::print("No GPU: {}.\n", why_no_gpu());
    }
    return 0;
}

} // namespace gr::gpuwave::command
