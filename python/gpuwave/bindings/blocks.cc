// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/dequantizer.h>

#include <gnuradio/gpuwave/quantizer.h>

namespace gr::gpuwave::python {
namespace {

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

} // namespace

void bind_blocks(py::module_& module)
{
    py::class_<block, gr::block, gr::basic_block, std::shared_ptr<block>>(
        module, "block", "What all blocks of this module share.")
        .def("device", &block::device, "Where the block runs: 'cpu' or 'cuda:N'.")
        .def("error", &block::error,
             "Why the block ended its stream early in the latest run, or ''.");
    bind_quantizers(module);
    bind_coders(module);
    bind_gnss(module);
    bind_search(module);
    bind_stream_operations(module);
}

} // namespace gr::gpuwave::python
