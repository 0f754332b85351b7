// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/quantizer.h>

namespace gr::gpuwave::python {
namespace {

using namespace pybind11::literals;

template <typename Block>
using block_class =
    py::class_<Block, block, gr::block, gr::basic_block, std::shared_ptr<Block>>;

void bind_quantizers(py::module_& module)
{
    block_class<quantizer>(
        module, "quantizer",
        R"(Turns float samples into the integers that radios and receivers read.

format: "sc16" or "sc8", where an item is one sample; or "sc4", "sc2", "sc2_msb" or "sc1",
    which are packed into bytes.
bits: for sc16 and sc8: 1, 2, or from 4 to the format's width, the default.
gain: a value is x * gain * (2**(bits - 1) - 1), rounded ties to even and saturated. Two bits
    are +-1 and +-3, with thresholds at x * gain = 0 and +-0.5. One bit is the sign.
input_type: "complex" or "float".
agc: sets the level of least error for Gaussian input; gain is then relative to that.
dither: adds triangular noise of +-1 step, made from seed.
device: "auto", "cpu", "cuda" or "cuda:N". All give the same bytes.)")
        .def(py::init(&quantizer::make), "format"_a = "sc16", "bits"_a = py::none(),
             "gain"_a = 1.0, "input_type"_a = "complex", "agc"_a = false, "dither"_a = false,
             "seed"_a = 0, "device"_a = "auto")
        .def("set_gain", &quantizer::set_gain, "gain"_a, "Applies from the block's next call.")
        .def("gain", &quantizer::gain, "The gain as set.")
        .def("applied_gain", &quantizer::applied_gain,
             "The gain on the latest sample, the AGC's part included.")
        .def("clipped", &quantizer::clipped,
             "The samples of this run whose I or Q was saturated.");

    block_class<dequantizer>(module, "dequantizer",
                             R"(Undoes a quantizer that has the same format, bits and gain.

Two bits become +-0.25 and +-0.75, and one bit +-1, each divided by the gain.
output_type: "complex" or "float".
device: "auto", "cpu", "cuda" or "cuda:N".)")
        .def(py::init(&dequantizer::make), "format"_a = "sc16", "bits"_a = py::none(),
             "gain"_a = 1.0, "output_type"_a = "complex", "device"_a = "auto")
        .def("set_gain", &dequantizer::set_gain, "gain"_a,
             "Applies from the block's next call.")
        .def("gain", &dequantizer::gain, "The gain as set.");
}

void bind_ldpc(py::module_& module)
{
    block_class<ldpc_encoder>(module, "ldpc_encoder",
                              R"(Encodes 5G NR code blocks (3GPP TS 38.212 clause 5.3.2).

A frame of K - F bits, where K is 22 Z or 10 Z, becomes the code word without its first 2 Z
bits, with the fillers in place as 0. A last partial frame is padded with zeros and logged.

base_graph: 1 or 2.
lifting_size: Z, one of the 51 sizes from 2 to 384.
code_rate: sends the fewest columns n with (K - F) / (n Z - F) <= code_rate, but at least 24 or
    12. None sends all 66 or 50.
filler_bits: F.
packed: eight bits a byte, the first on top, each frame padded to a whole byte. Otherwise a
    byte is one bit, and a value above 1 ends the stream with an error.
device: "auto", "cpu", "cuda" or "cuda:N".)")
        .def(py::init(&ldpc_encoder::make), "base_graph"_a = 1, "lifting_size"_a = 384,
             "code_rate"_a = py::none(), "filler_bits"_a = 0, "packed"_a = false,
             "device"_a = "auto")
        .def("input_bytes", &ldpc_encoder::input_bytes, "The size of a frame in the input.")
        .def("output_bytes", &ldpc_encoder::output_bytes, "The size of a frame in the output.");
}

void bind_gnss(py::module_& module)
{
    block_class<gnss_source>(module, "gnss_source",
                             R"(GNSS signals, for a receiver on a cable or in a shielded box.

scenario: a gpuwave.scenario. Its format sets the output: complex for "fc32", else as from a
    quantizer.
device: "auto", "cpu", "cuda" or "cuda:N".)")
        .def(py::init(&gnss_source::make), "scenario"_a = scenario(), "device"_a = "auto")
        .def("sample_rate", &gnss_source::sample_rate, "Samples a second.")
        .def("center_freq", &gnss_source::center_freq,
             "The frequency in Hz to tune a radio to.")
        .def("start_time", &gnss_source::start_time,
             "Of the first sample, in UTC, as ISO 8601.")
        .def("satellites", &gnss_source::satellites,
             "The satellites in the first sample, such as 'G05'.")
        .def("clipped", &gnss_source::clipped, "The samples of this run that were saturated.")
        .def(
            "write_metadata",
            [](const gnss_source& self, const py::object& recording) {
                return self.write_metadata(path_of(recording));
            },
            "recording"_a,
            "Writes SigMF metadata beside a file that holds this stream, and returns its "
            "path.");
}

} // namespace

void bind_blocks(py::module_& module)
{
    py::class_<block, gr::block, gr::basic_block, std::shared_ptr<block>>(
        module, "block", "What all blocks of this module share.")
        .def("device", &block::device, "Where the block runs: 'cpu' or 'cuda:N'.")
        .def("error", &block::error,
             "Why the block ended its stream early in the latest run, or ''.");
    bind_quantizers(module);
    bind_ldpc(module);
    bind_gnss(module);
}

} // namespace gr::gpuwave::python
