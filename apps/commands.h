// SPDX-License-Identifier: GPL-3.0-or-later
// The subcommands of `gpuwave`.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>

namespace gr::gpuwave::command {

//! Runs once the arguments are parsed. It returns the exit status, or throws.
using action = std::function<int()>;

// Each adds its subcommand's flags.
action add_gnss(CLI::App& command);
action add_gps_sdr_sim(CLI::App& command);
action add_ldpc(CLI::App& command);
action add_quantize(CLI::App& command);
action add_inspect(CLI::App& command);
action add_bench(CLI::App& command);

struct stream_options {
    std::string input;
    std::string output;
    std::string device = "auto";
};

constexpr const char* input_help = "Input file, or - for standard input.";

inline void add_device(CLI::App& command, std::string& device)
{
    command.add_option("--device", device, "auto, cpu, cuda or cuda:N.");
}

inline void add_output(CLI::App& command, stream_options& files)
{
    command.add_option("-o,--output", files.output, "Output file, or - for standard output.")
        ->required();
    add_device(command, files.device);
}

} // namespace gr::gpuwave::command
