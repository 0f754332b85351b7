// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/bench.h"
#include "commands.h"
#include "device/gpu.h"

#include <fmt/format.h>
#include <gnuradio/gpuwave/devices.h>

namespace gr::gpuwave::command {

action add_bench(CLI::App& command)
{
    const auto chosen = std::make_shared<bench::options>();
    command
        .add_option(
            "workloads", chosen->names,
            "Names such as L1, G1 or accuracy. Default: all but sweep, radio and width.")
        ->delimiter(',')
        ->default_str("");
    command.add_option(
        "--device", chosen->device,
        "The GPU to measure beside the CPU: auto, cuda, cuda:N, or cpu for none.");
    CLI::Option* const nav =
        command.add_option("--nav", chosen->nav, "RINEX 2 file for --gps-sdr-sim.")
            ->check(CLI::ExistingFile);
    command
        .add_option("--gps-sdr-sim", chosen->gps_sdr_sim,
                    "Time this program too, and set G1c's and G1p's targets by it.")
        ->needs(nav);
    command.add_option("--worst", chosen->worst, "How many codes the sweep lists.");
    command.add_flag("--json", chosen->json, "Print JSON in place of a table.");
    return [chosen] { return bench::run(*chosen); };
}

namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

action add_devices(CLI::App& /*command*/)
{
    return [] {
        for (const device_info& device : devices()) {
            fmt::print("{:<8}{}\n", device.name, device.description);
        }
        if (!why_no_gpu().empty()) {
            fmt::print("No GPU: {}.\n", why_no_gpu());
        }
        return 0;
    };
}

int run(int argc, char** argv)
{
    CLI::App app("GNSS signals, 5G NR coding and quantization, on a GPU or the CPU.",
                 "gpuwave");
    app.set_version_flag("--version", fmt::format("gpuwave {} ({} build)", GPUWAVE_VERSION,
                                                  device::cuda_built ? "CUDA" : "CPU-only"));
    app.require_subcommand(0, 1);
    app.option_defaults()->always_capture_default();
    std::map<const CLI::App*, action> actions;
    const auto add = [&](const char* name, action (*add_flags)(CLI::App&), const char* help) {
        CLI::App* const command = app.add_subcommand(name, help);
        actions[command] = add_flags(*command);
    };
    add("gnss", add_gnss,
        "Generate GNSS signals, for a receiver on a cable or in a shielded box.");
    add("gps-sdr-sim", add_gps_sdr_sim,
        "Generate GPS L1 C/A, with that program's flags, formats and levels.");
    add("ldpc", add_ldpc, "Encode 5G NR code blocks or transport blocks (TS 38.212).");
    add("quantize", add_quantize, "Turn float32 samples into integers, or back.");
    add("inspect", add_inspect, "Measure a recording, and find the satellites in it.");
    add("bench", add_bench, "Measure speed and accuracy against the project's targets.");
    add("devices", add_devices, "List the CPU and the usable GPUs.");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usage_status;
    }
    if (app.get_subcommands().empty()) {
        fmt::print(stderr, "{}", app.help());
        return usage_status;
    }
    return actions.at(app.get_subcommands()[0])();
}

} // namespace
} // namespace gr::gpuwave::command

int main(int argc, char** argv)
{
    namespace command = gr::gpuwave::command;
    try {
        return command::run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpuwave: error: %s\n", error.what());
        return dynamic_cast<const std::invalid_argument*>(&error) != nullptr
                   ? command::usage_status
                   : command::failure_status;
    }
}
