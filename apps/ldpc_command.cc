// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"
#include "files.h"
#include "ldpc/transport/plan.h"

#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/nr_encoder.h>

namespace gr::gpuwave::command {

namespace {

struct ldpc_options {
    int base_graph = 1;
    int lifting_size = 384;
    std::optional<double> code_rate;
    int filler_bits = 0;
    bool alist = false;
    nr_settings transport;    //!< Used if it has a tb_size.
    nr_allocation allocation; //!< Used if it has an n_prb.
    bool unpacked = false;
    stream_options files;
};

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
    const std::shared_ptr<coder> encoder =
        encoder_for(options, device_for(files.device, files.input,
                                        uint64_t{options.unpacked ? 1024U : 256U} << 20));
    return stream({files.input, {files.output}}, encoder, [&] {
        fmt::print(stderr, "gpuwave: each {} bytes become {}, on {}\n", encoder->input_bytes(),
                   encoder->output_bytes(), encoder->device());
    });
}

} // namespace

action add_ldpc(CLI::App& command)
{
    const auto options = std::make_shared<ldpc_options>();
    command.add_option("input", options->files.input, input_help);
    add_output(command, options->files);
    add_ldpc_flags(command, *options);
    return [options] { return run_ldpc(*options, options->files); };
}

} // namespace gr::gpuwave::command
