// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/fec_definitions.h>
#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/nr_encoder.h>
#include <gnuradio/gpuwave/nr_modulator.h>
#include <gnuradio/gpuwave/nr_pdu_encoder.h>

#include <pybind11/complex.h>
#include <pybind11/numpy.h>

namespace gr::gpuwave::python {
namespace {

py::array_t<uint8_t, py::array::c_style> bytes_of(const py::object& data)
{
    const py::module_ numpy = py::module_::import("numpy");
    const py::array given = py::isinstance<py::bytes>(data)
                                ? numpy.attr("frombuffer")(data, "uint8")
                                : numpy.attr("asarray")(data);
    py::array bytes = numpy.attr("ascontiguousarray")(given, "uint8");
    if (!given.dtype().is(bytes.dtype()) &&
        !numpy.attr("array_equal")(given, bytes).cast<bool>()) {
        throw py::value_error("the input must be whole numbers from 0 to 255");
    }
    return bytes;
}

py::array process(coder& self, const py::object& data)
{
    const auto in = bytes_of(data);
    std::vector<py::ssize_t> shape(in.shape(), in.shape() + in.ndim());
    const auto in_bytes = py::ssize_t(self.input_bytes());
    if (shape.back() % in_bytes != 0) {
        throw py::value_error(
            fmt::format("the input's last axis has {} items, but must hold whole frames of {}",
                        shape.back(), in_bytes));
    }
    const int item_bytes = self.output_signature()->sizeof_stream_item(0);
    shape.back() = shape.back() / in_bytes * py::ssize_t(self.output_bytes()) / item_bytes;
    py::array out(py::dtype(item_bytes == 1 ? "uint8" : "complex64"), shape);
    void* const written = out.mutable_data();
    self.process(in.data(), in.size() / in_bytes, written);
    return out;
}

py::dict dict_of(const coder_settings& settings)
{
    py::dict named;
    for (const auto& [name, value] : settings) {
        named[name.c_str()] =
            value && name != "code_rate" ? py::cast(int64_t(*value)) : py::cast(value);
    }
    return named;
}

void bind_coder(py::module_& module)
{
    block_class<coder>(module, "coder", R"(A block that works on frames of bits.

Its settings change between two frames: by change(); by a dictionary or a (name . value) pair on
the message port "settings"; or by stream tags that have a setting's name as their key. The first
frame with new settings is tagged with all of them. A last partial frame is padded and logged.)")
        .def(
            "change",
            [](coder& self, const py::kwargs& changes) {
                self.change(changes.cast<coder_settings>());
            },
            "Changes the settings given as keywords, all from the same frame on.")
        .def(
            "settings", [](const coder& self) { return dict_of(self.settings()); },
            "The latest settings, by name.")
        .def("input_bytes", &coder::input_bytes, "The size of a frame in the input.")
        .def("output_bytes", &coder::output_bytes, "The size of a frame in the output.")
        .def("__call__", &process, "data"_a,
             "Works on an array with no flowgraph. Its last axis holds whole frames.");
}

void bind_encoders(py::module_& module)
{
    block_class<ldpc_encoder, coder>(module, "ldpc_encoder",
                                     R"(Encodes 5G NR code blocks (3GPP TS 38.212 clause 5.3.2).

A frame of K - F bits, where K is 22 Z or 10 Z, becomes the code word without its first 2 Z bits,
which are punctured, and with the fillers in place as 0.

base_graph: 1 or 2.
lifting_size: Z, one of the 51 sizes from 2 to 384.
code_rate: sends the fewest columns n with (K - F) / (n Z - F) <= code_rate, but at least 24 or
    12. None sends all 66 or 50.
filler_bits: F.
packed: eight bits a byte, the first on top, each frame padded to a whole byte. Otherwise a byte
    is one bit, and a value above 1 ends the stream with an error.
device: "auto", "cpu", "cuda" or "cuda:N".
length_tag: if not empty, the key of a tag on each frame that gives its items.)")
        .def(py::init(&ldpc_encoder::make), "base_graph"_a = 1, "lifting_size"_a = 384,
             "code_rate"_a = py::none(), "filler_bits"_a = 0, "packed"_a = false,
             "device"_a = "auto", "length_tag"_a = "")
        .def("set_code_rate", &ldpc_encoder::set_code_rate, "code_rate"_a,
             "Applies from a frame boundary.")
        .def("alist", &ldpc_encoder::alist,
             "The parity-check matrix, punctured columns included, as the text of an alist "
             "file.");

    block_class<nr_encoder, coder>(
        module, "nr_encoder",
        R"(Turns transport blocks into coded bits (3GPP TS 38.212 clauses 7.2.1 to 7.2.6).

tb_size: A, the bits in a frame of the input.
code_rate: the target rate, up to 1. It chooses the base graph.
modulation_order: 1, 2, 4, 6, 8 or 10 bits a symbol.
coded_bits: G, the bits in a frame of the output; a multiple of modulation_order * layers.
layers: 1 to 4.
rv: the redundancy version, 0 to 3.
tbs_lbrm: limits the circular buffer, unless 0.
packed, device: as for ldpc_encoder.
length_tag: the key of a tag on each frame that gives its items; "" for none.)")
        .def(py::init(&nr_encoder::make), "tb_size"_a, "code_rate"_a, "modulation_order"_a,
             "coded_bits"_a, "layers"_a = 1, "rv"_a = 0, "tbs_lbrm"_a = 0, "packed"_a = false,
             "device"_a = "auto", "length_tag"_a = "packet_len")
        .def_static(
            "from_mcs",
            [](int mcs, int n_prb, int mcs_table, int re_per_prb, int layers, int rv,
               int tbs_lbrm, bool packed, const std::string& device,
               const std::string& length_tag) {
                return nr_encoder::from_mcs({mcs, n_prb, mcs_table, re_per_prb, layers}, rv,
                                            tbs_lbrm, packed, device, length_tag);
            },
            "mcs"_a, "n_prb"_a, "mcs_table"_a = 1, "re_per_prb"_a = 156, "layers"_a = 1,
            "rv"_a = 0, "tbs_lbrm"_a = 0, "packed"_a = false, "device"_a = "auto",
            "length_tag"_a = "packet_len",
            "An encoder for an allocation (see nr_allocation), whose MCS can change alone.")
        .def("set_code_rate", &nr_encoder::set_code_rate, "code_rate"_a,
             "Keeps A, and sets G to suit, from a frame boundary.")
        .def("set_mcs", &nr_encoder::set_mcs, "mcs"_a,
             "Keeps the allocation, and sets A and G, from a frame boundary.")
        .def("set_rv", &nr_encoder::set_rv, "rv"_a, "Applies from a frame boundary.");

    block_class<nr_pdu_encoder>(
        module, "nr_pdu_encoder",
        R"(An nr_encoder for PDUs of bytes, from the message port "in" to "out".

A PDU's metadata may hold any of nr_encoder's settings, or an allocation's, for that PDU alone. By
default its length gives A, and the rate gives G. A bad PDU is logged and leaves by the port
"refused", with the cause under "error". All PDUs that are waiting are encoded in one batch.)")
        .def(py::init(&nr_pdu_encoder::make), "code_rate"_a = 0.5, "modulation_order"_a = 2,
             "layers"_a = 1, "rv"_a = 0, "tbs_lbrm"_a = 0, "packed"_a = true,
             "device"_a = "auto");

    module.def(
        "nr_allocation",
        [](int mcs, int n_prb, int mcs_table, int re_per_prb, int layers) {
            const nr_settings s =
                nr_allocation{mcs, n_prb, mcs_table, re_per_prb, layers}.settings();
            return py::dict("tb_size"_a = s.tb_size, "code_rate"_a = s.code_rate,
                            "modulation_order"_a = s.modulation_order,
                            "coded_bits"_a = s.coded_bits, "layers"_a = s.layers);
        },
        "mcs"_a, "n_prb"_a, "mcs_table"_a = 1, "re_per_prb"_a = 156, "layers"_a = 1,
        R"(The keywords of an nr_encoder for an allocation (TS 38.214 clause 5.1.3).

mcs_table: Table 5.1.3.1-1 (64-QAM), -2 (256-QAM), -3 (low rates) or -4 (1024-QAM).
re_per_prb: resource elements for data in one resource block, over the slot.)");
}

void bind_modulator(py::module_& module)
{
    block_class<nr_modulator, coder>(
        module, "nr_modulator",
        R"(Scrambles frames of bits and maps them to symbols (3GPP TS 38.211 clauses 5.1 and 5.2.1).

Symbols have a mean power of 1. A bit of 0 is positive, unlike in GNU Radio's own BPSK. The block
follows an encoder's changes of modulation_order and coded_bits.

modulation_order: 1, 2, 4, 6, 8 or 10 bits a symbol.
frame_bits: scrambling and the pi/2 rotation restart with each frame.
c_init: seeds the scrambler; None for no scrambling.
pi2_bpsk: turns every second symbol by a quarter, while modulation_order is 1.
packed, device: as for ldpc_encoder.
length_tag: the key of a tag on each frame that gives its symbols; "" for none.)")
        .def(py::init(&nr_modulator::make), "modulation_order"_a, "frame_bits"_a,
             "c_init"_a = py::none(), "pi2_bpsk"_a = false, "packed"_a = false,
             "device"_a = "auto", "length_tag"_a = "packet_len")
        .def("set_c_init", &nr_modulator::set_c_init, "c_init"_a,
             "Applies from a frame boundary.");

    // These import the modules of their results only when called, which keeps ours quick to
    // load.
    module.def(
        "nr_constellation",
        [](int order) {
            const py::module_ digital = py::module_::import("gnuradio.digital");
            return digital
                .attr("constellation_calcdist")(
                    nr_constellation_points(order), py::list(), order == 1 ? 2 : 4, 1,
                    digital.attr("constellation").attr("NO_NORMALIZATION"))
                .attr("base")();
        },
        "modulation_order"_a,
        "nr_modulator's symbols as a digital.constellation, by their bits with the first on "
        "top.");
}

template <typename... Arguments>
auto importing_fec(fec::generic_encoder::sptr (*make)(Arguments...))
{
    return [make](Arguments... arguments) {
        py::module_::import("gnuradio.fec");
        return make(arguments...);
    };
}

} // namespace

void bind_coders(py::module_& module)
{
    bind_coder(module);
    bind_encoders(module);
    bind_modulator(module);
    module.def(
        "ldpc_encoder_def", importing_fec(ldpc_encoder_def), "base_graph"_a = 1,
        "lifting_size"_a = 384, "code_rate"_a = py::none(), "filler_bits"_a = 0,
        "ldpc_encoder for gr-fec's FEC API. A tagged frame or PDU holds whole code blocks.");
    module.def("nr_encoder_def", importing_fec(nr_encoder_def), "tb_size"_a, "code_rate"_a,
               "modulation_order"_a = 2, "layers"_a = 1, "rv"_a = 0,
               "nr_encoder for gr-fec's FEC API. A tagged frame or PDU sets the size, and the "
               "rate sets G.");
}

} // namespace gr::gpuwave::python
