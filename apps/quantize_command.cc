// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"
#include "files.h"
#include "quantize/metadata.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/quantizer.h>

#include <cmath>

namespace gr::gpuwave::command {

namespace {

struct quantize_options {
    std::string format = "sc16";
    std::optional<int> bits;
    double gain = 1;
    std::string input_type = "complex";
    bool agc = false;
    bool dither = false;
    uint64_t seed = 0;
    bool reverse = false;
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    stream_options files;
};

void add_quantize_flags(CLI::App& command, quantize_options& options)
{
    command.add_option("--format", options.format, "sc16, sc8, sc4, sc2, sc2_msb or sc1.");
    command.add_option("--bits", options.bits,
                       "Bits used of sc16 or sc8: 1, 2, or 4 and up. Default: all.");
    command.add_option("--gain", options.gain,
                       "At a gain of 1, an input of 1.0 is full scale.");
    command.add_option("--input-type", options.input_type, "complex or float.");
    CLI::Option* const agc =
        command.add_flag("--agc", options.agc, "Set the best level for Gaussian input.");
    CLI::Option* const dither =
        command.add_flag("--dither", options.dither, "Add triangular noise of +-1 step.");
    command.add_option("--seed", options.seed, "Seed of the dither.")
        ->check(CLI::NonNegativeNumber);
    command
        .add_flag("--reverse", options.reverse,
                  "Dequantize: read the format, and write floats.")
        ->excludes(agc, dither);
    command.add_option("--sample-rate", options.sample_rate, "For the metadata.");
    command.add_option("--center-freq", options.center_freq, "For the metadata.");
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
    // Without these two, one core keeps up with the reading of any file.
    const std::string device =
        device_for(files.device, files.input,
                   options.agc || options.dither ? uint64_t{512} << 20 : UINT64_MAX);
    if (options.reverse) {
        return stream({files.input, {files.output}},
                      dequantizer::make(options.format, options.bits, options.gain,
                                        options.input_type, device),
                      describe);
    }
    const auto block =
        quantizer::make(options.format, options.bits, options.gain, options.input_type,
                        options.agc, options.dither, options.seed, device);
    const int status = stream({files.input, {files.output}}, block, describe);
    report_clipping(block->clipped());
    return status;
}

} // namespace

action add_quantize(CLI::App& command)
{
    const auto options = std::make_shared<quantize_options>();
    command.add_option("input", options->files.input, input_help)->required();
    add_output(command, options->files);
    add_quantize_flags(command, *options);
    return [options] { return run_quantize(*options, options->files); };
}

} // namespace gr::gpuwave::command
