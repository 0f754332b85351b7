// SPDX-License-Identifier: GPL-3.0-or-later
// The command line of `gpuwave`.
#include "bench/bench.h"
#include "commands.h"
#include "device/gpu.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace gr::gpuwave::command {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

CLI::App&
add_stream_command(CLI::App& app, const char* name, const char* help, stream_options& files)
{
    CLI::App& command = *app.add_subcommand(name, help);
    command.option_defaults()->always_capture_default();
    command.add_option("-o,--output", files.output, "Output file, or - for standard output.")
        ->required();
    command.add_option("--device", files.device, "auto, cpu, cuda or cuda:N.");
    return command;
}

std::string flag_of(const scenario_key& key)
{
    std::string flag = key.name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    return flag;
}

template <typename T>
CLI::Option*
add_value(CLI::App& command, const std::string& flag, T& value, const std::string& help)
{
    CLI::Option* const option = command.add_option(flag, value, help);
    if constexpr (std::is_same_v<T, uint64_t>) {
        option->check([](const std::string& text) {
            return text.find('-') == std::string::npos ? "" : "must not be negative";
        });
    }
    return option;
}

void add_scenario_flags(CLI::App& command, scenario& flags)
{
    for (const scenario_key& key : scenario_keys()) {
        const std::string flag = flag_of(key);
        std::visit(
            [&](auto member) {
                using type = std::decay_t<decltype(flags.*member)>;
                if constexpr (std::is_same_v<type, bool>) {
                    command.add_flag(fmt::format("--{0},!--no-{0}", flag), flags.*member,
                                     key.help);
                } else if constexpr (std::is_same_v<type, std::vector<double>> ||
                                     std::is_same_v<type, std::vector<std::string>>) {
                    command.add_option("--" + flag, flags.*member, key.help)
                        ->allow_extra_args(false)
                        ->delimiter(key.is_path ? '\0' : ',');
                } else {
                    add_value(command, "--" + flag, flags.*member, key.help);
                }
            },
            key.member);
    }
}

//! Flags override the file.
scenario
merged_scenario(const CLI::App& command, const std::string& path, const scenario& flags)
{
    scenario merged = path.empty() ? scenario() : scenario::load(path);
    for (const scenario_key& key : scenario_keys()) {
        if (command.count("--" + flag_of(key)) > 0) {
            std::visit([&](auto member) { merged.*member = flags.*member; }, key.member);
        }
    }
    return merged;
}

void add_ldpc_flags(CLI::App& command, ldpc_options& options)
{
    CLI::Option* const rate =
        command.add_option("--code-rate", options.code_rate,
                           "For code blocks, send the fewest columns that reach it; by default "
                           "all. For transport blocks, the target rate.");
    command.add_flag("--unpacked,!--packed", options.unpacked,
                     "One bit a byte in both files. Default: eight.");

    CLI::App& blocks = *command.add_option_group("Code blocks (the default)");
    blocks.add_option("--base-graph", options.base_graph, "1 or 2.");
    blocks.add_option("--lifting-size", options.lifting_size,
                      "Z, one of the 51 sizes from 2 to 384.");
    blocks.add_option("--filler-bits", options.filler_bits,
                      "F. An input frame has K - F bits.");
    blocks.add_flag("--alist", options.alist,
                    "Write the parity-check matrix, and read nothing.");

    nr_settings& tb = options.transport;
    CLI::App& sizes = *command.add_option_group("Transport blocks, by size");
    CLI::Option* const size =
        sizes.add_option("--tb-size", tb.tb_size, "A, in bits.")->check(CLI::PositiveNumber);
    sizes.add_option("--coded-bits", tb.coded_bits, "G, or 0 for what the rate gives.")
        ->needs(size);
    sizes.add_option("--modulation-order", tb.modulation_order, "Bits a symbol.")
        ->check(CLI::Range(1, 10))
        ->needs(size);

    nr_allocation& granted = options.allocation;
    CLI::App& grant = *command.add_option_group("Transport blocks, by allocation");
    CLI::Option* const mcs =
        grant.add_option("--mcs", granted.mcs, "Index into the table.")->excludes(rate);
    mcs->needs(grant.add_option("--n-prb", granted.n_prb, "Resource blocks.")
                   ->check(CLI::PositiveNumber)
                   ->needs(mcs));
    grant.add_option("--mcs-table", granted.mcs_table, "TS 38.214 Table 5.1.3.1-1 to -4.")
        ->needs(mcs);
    grant.add_option("--re-per-prb", granted.re_per_prb, "Resource elements for data in each.")
        ->needs(mcs);

    CLI::App& both = *command.add_option_group("Transport blocks of either kind");
    both.add_option("--layers", tb.layers, "1 to 4.")->check(CLI::Range(1, 4));
    both.add_option("--rv", tb.rv, "Redundancy version, 0 to 3.");
    both.add_option("--tbs-lbrm", tb.tbs_lbrm, "Limits the circular buffer, unless 0.");

    for (CLI::Option* const option : blocks.get_options(
             [](const CLI::Option* own) { return own->get_name() != "--help"; })) {
        option->excludes(size)->excludes(mcs);
    }
    size->excludes(mcs);
    command.callback([&both, size, mcs] {
        if (both.count_all() > 0 && size->empty() && mcs->empty()) {
            throw CLI::RequiredError("For a transport block, --tb-size or --mcs");
        }
    });
}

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
    add_value(command, "--seed", options.seed, "Seed of the dither.");
    command
        .add_flag("--reverse", options.reverse,
                  "Dequantize: read the format, and write floats.")
        ->excludes(agc, dither);
    command.add_option("--sample-rate", options.sample_rate, "For the metadata.");
    command.add_option("--center-freq", options.center_freq, "For the metadata.");
}

int run(int argc, char** argv)
{
    CLI::App app("GNSS signals, 5G NR LDPC and quantization, on a GPU or the CPU.", "gpuwave");
    app.set_version_flag("--version", fmt::format("gpuwave {} ({} build)", GPUWAVE_VERSION,
                                                  device::cuda_built ? "CUDA" : "CPU-only"));
    app.require_subcommand(0, 1);
    stream_options files;

    scenario flags;
    CLI::App& gnss = add_stream_command(
        app, "gnss", "Generate GNSS signals, for a receiver on a cable or in a shielded box.",
        files);
    gnss.add_option("scenario", files.input,
                    "TOML file with these flags as keys. Flags override it.");
    add_scenario_flags(gnss, flags);

    ldpc_options code;
    CLI::App& ldpc = add_stream_command(
        app, "ldpc", "Encode 5G NR code blocks or transport blocks (TS 38.212).", files);
    add_ldpc_flags(ldpc, code);

    quantize_options levels;
    CLI::App& quantize = add_stream_command(
        app, "quantize", "Turn float32 samples into integers, or back.", files);
    add_quantize_flags(quantize, levels);
    constexpr const char* input_help = "Input file, or - for standard input.";
    ldpc.add_option("input", files.input, input_help);
    quantize.add_option("input", files.input, input_help)->required();

    bench::options workloads;
    CLI::App& bench = *app.add_subcommand(
        "bench", "Measure speed and accuracy against the project's targets.");
    bench
        .add_option("workloads", workloads.names,
                    "Names such as L1, G1 or accuracy. Default: all but sweep.")
        ->delimiter(',');
    bench.add_option("--device", workloads.device,
                     "The GPU to measure beside the CPU: auto, cuda, cuda:N, or cpu for none.");
    CLI::Option* const nav =
        bench.add_option("--nav", workloads.nav, "RINEX 2 file for --gps-sdr-sim.")
            ->check(CLI::ExistingFile);
    bench
        .add_option("--gps-sdr-sim", workloads.gps_sdr_sim,
                    "Time this program too, and set G1c's and G1p's targets by it.")
        ->needs(nav);
    bench.add_option("--worst", workloads.worst, "How many codes the sweep lists.");
    bench.add_flag("--json", workloads.json, "Print JSON in place of a table.");

    const CLI::App& devices =
        *app.add_subcommand("devices", "List the CPU and the usable GPUs.");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : usage_status;
    }
    if (gnss.parsed()) {
        return run_gnss(merged_scenario(gnss, files.input, flags), files);
    }
    if (ldpc.parsed()) {
        return run_ldpc(code, files);
    }
    if (quantize.parsed()) {
        return run_quantize(levels, files);
    }
    if (bench.parsed()) {
        return bench::run(workloads);
    }
    if (devices.parsed()) {
        return run_devices();
    }
    fmt::print(stderr, "{}", app.help());
    return usage_status;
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
