// SPDX-License-Identifier: GPL-3.0-or-later
// What each subcommand does once its arguments are parsed. Each returns the exit status, or
// throws.
#pragma once

#include <gnuradio/gpuwave/nr_settings.h>
#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave::command {

struct stream_options {
    std::string input;
    std::string output;
    std::string device = "auto";
};

struct ldpc_options {
    int base_graph = 1;
    int lifting_size = 384;
    std::optional<double> code_rate;
    int filler_bits = 0;
    bool alist = false;
    nr_settings transport;    //!< Used if it has a tb_size.
    nr_allocation allocation; //!< Used if it has an n_prb.
    bool unpacked = false;
};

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
};

int run_gnss(scenario scenario, const stream_options& files);
int run_ldpc(const ldpc_options& options, const stream_options& files);
int run_quantize(const quantize_options& options, const stream_options& files);
int run_devices();

} // namespace gr::gpuwave::command
