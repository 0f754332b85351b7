// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"
#include "device/arguments.h"
#include "files.h"
#include "gnss/signal/signal.h"
#include "inspect/inspection.h"

namespace gr::gpuwave::command {

namespace {

struct inspect_options {
    inspection asked;
    std::string input;
    std::string format;
    std::optional<int> bits;
    bool real = false;
    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::string truth;
    std::string picture;
    bool json = false;
    std::string device = "auto";
};

//! Flags override the metadata. With a format and a rate, it may even be faulty.
quantize::recording recording_of(const inspect_options& options)
{
    quantize::recording found{options.input, "", std::nullopt};
    try {
        found = quantize::recording::described(options.input);
    } catch (const std::invalid_argument&) {
        if (options.format.empty() || !options.sample_rate) {
            throw;
        }
    }
    found.format_name = options.format.empty() ? found.format_name : options.format;
    found.is_complex = found.is_complex && !options.real;
    found.sample_rate = options.sample_rate ? options.sample_rate : found.sample_rate;
    if (found.format_name.empty() || !found.sample_rate) {
        throw std::invalid_argument(fmt::format(
            "{}: no metadata gives its format and rate: use --format and --sample-rate",
            options.input));
    }
    checked("sample_rate", *found.sample_rate, 1, 2e9, "samples a second");
    if (found.format_name == "fc32") {
        found.format.reset();
    } else {
        const std::optional<int> bits = options.bits || !options.format.empty() || !found.format
                                            ? options.bits
                                            : found.format->bits;
        found.format.emplace(found.format_name, bits, found.is_complex ? "complex" : "float");
    }
    const std::vector<std::string>& signals = options.asked.signals;
    const double carrier_hz =
        gnss::signal_named(signals.empty() ? "gps_l1ca" : signals[0]).carrier_hz;
    found.center_freq = options.center_freq.value_or(found.center_freq.value_or(
        carrier_hz - (found.is_complex ? 0 : *found.sample_rate / 4)));
    return found;
}

int run_inspect(inspect_options options)
{
    options.asked.recording = recording_of(options);
    options.asked.wants_surface = !options.picture.empty();
    if (options.asked.wants_surface) {
        require_distinct(options.picture, {options.asked.recording.path, options.truth});
    }
    nlohmann::ordered_json report = options.asked.run(device::open(options.device));
    nlohmann::ordered_json drawn = report;
    report.erase("surface");

    if (options.json) {
        fmt::print("{}\n",
                   report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    } else {
        print_table(report);
    }
    if (options.asked.wants_surface) {
        std::fflush(stdout);
        drawn["skip_s"] = options.asked.skip_s;
        plot(drawn, options.truth, options.picture);
    }
    return 0;
}

} // namespace

action add_inspect(CLI::App& command)
{
    const auto options = std::make_shared<inspect_options>();
    inspection& asked = options->asked;
    command.add_option("input", options->input, "A recording, or its .sigmf-meta file.")
        ->required()
        ->check(CLI::ExistingFile);
    command.add_option("--format", options->format,
                       "fc32, sc16, sc8, sc4, sc2, sc2_msb or sc1. Default: the metadata's.");
    command.add_option("--bits", options->bits, "Bits used of sc16 or sc8.");
    command.add_flag("--real", options->real, "Real samples, from center-freq up.");
    command.add_option("--sample-rate", options->sample_rate, "Default: the metadata's.");
    command.add_option("--center-freq", options->center_freq,
                       "Default: the metadata's, or the first signal's carrier.");
    command
        .add_option("--signals", asked.signals,
                    "What to search for. Default: all that the band holds.")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->default_str("");
    command.add_option("--skip", asked.skip_s, "Search this many seconds into the recording.");
    command.add_option("--duration", asked.duration_s,
                       "Seconds to search, up to 0.2. More finds weaker signals.");
    command.add_option("--max-doppler", asked.max_doppler_hz, "Hz, on either side.");
    command.add_flag("--json", options->json, "Print JSON in place of a table.");
    command
        .add_option("--plot", options->picture,
                    "Draw into a .png, .svg or .pdf file. Without a name: inspect.png.")
        ->expected(0, 1)
        ->default_str("inspect.png");
    command.add_option("--truth", options->truth, "A truth file, for a sky plot.")
        ->check(CLI::ExistingFile);
    add_device(command, options->device);
    return [options] { return run_inspect(*options); };
}

} // namespace gr::gpuwave::command
