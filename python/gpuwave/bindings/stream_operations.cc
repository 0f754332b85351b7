// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/gnss_search.h>
#include <gnuradio/gpuwave/stream_operations.h>
#include <pybind11/complex.h>

namespace gr::gpuwave::python {

void bind_search(py::module_& module)
{
    block_class<gnss_search>(
        module, "gnss_search",
        R"(Finds the satellites of one GNSS signal in a stream, by FFT search.

For each search the output gets one vector: the C/N0 in dB-Hz of each of the system's
satellites (or of GLONASS's 14 channels), and 0 where none was found. The message port
"acquired" gets what acquired() returns.
center_freq: the default is the signal's carrier.
duration: of the signal in each search, from 0.001 to 0.2 s.
interval: about the seconds from one search to the next.
type: "complex", or "float" for the band from center_freq to half the rate above it.)")
        .def(py::init(&gnss_search::make), "signal"_a = "gps_l1ca", "sample_rate"_a = 2.6e6,
             "center_freq"_a = py::none(), "max_doppler"_a = 5000, "duration"_a = 0.02,
             "interval"_a = 1, "type"_a = "complex", "device"_a = "auto")
        .def(
            "acquired",
            [](const gnss_search& self) {
                py::list found;
                for (const gnss_search::result& own : self.acquired()) {
                    found.append(py::dict("sat"_a = own.sat, "signal"_a = own.signal,
                                          "doppler_hz"_a = own.doppler_hz,
                                          "code_phase_chips"_a = own.code_phase_chips,
                                          "cn0_dbhz"_a = own.cn0_dbhz));
                }
                return found;
            },
            "What the latest search found: a dict for each satellite.");
}

void bind_stream_operations(py::module_& module)
{
    const char* const next_call = "Applies from the block's next call.";
    block_class<multiply_const>(module, "multiply_const", R"(Multiplies each value by k.)")
        .def(py::init(&multiply_const::make), "k"_a, "vlen"_a = 1, "type"_a = "complex",
             "device"_a = "auto")
        .def("set_k", &multiply_const::set_k, "k"_a, next_call);
    block_class<add>(module, "add", R"(Adds 2 to 64 streams.)")
        .def(py::init(&add::make), "inputs"_a = 2, "vlen"_a = 1, "type"_a = "complex",
             "device"_a = "auto");
    block_class<multiply>(module, "multiply", R"(Multiplies 2 to 64 streams.)")
        .def(py::init(&multiply::make), "inputs"_a = 2, "vlen"_a = 1, "type"_a = "complex",
             "device"_a = "auto");
    block_class<multiply_conjugate>(
        module, "multiply_conjugate",
        R"(Multiplies the first complex stream by the conjugate of the second.)")
        .def(py::init(&multiply_conjugate::make), "vlen"_a = 1, "device"_a = "auto");
    block_class<complex_to_mag_squared>(module, "complex_to_mag_squared",
                                        R"(Gives the power of each complex value, as a float.)")
        .def(py::init(&complex_to_mag_squared::make), "vlen"_a = 1, "device"_a = "auto");
    block_class<nlog10>(module, "nlog10",
                        R"(Gives n * log10(x) + k of each float: n = 10 turns power into dB.
Zero and negative values count as 1.2e-38, the least normal float.)")
        .def(py::init(&nlog10::make), "n"_a = 1, "vlen"_a = 1, "k"_a = 0, "device"_a = "auto");
    block_class<rotator>(
        module, "rotator",
        R"(Shifts a stream up in frequency by phase_inc radians a sample. The output is complex.
The phase starts at 0, never drifts, and stays continuous when phase_inc changes.)")
        .def(py::init(&rotator::make), "phase_inc"_a = 0, "type"_a = "complex",
             "device"_a = "auto")
        .def("set_phase_inc", &rotator::set_phase_inc, "phase_inc"_a, next_call);
    block_class<add_noise>(module, "add_noise",
                           R"(Adds Gaussian noise with an RMS of amplitude, I and Q together.
The noise follows from the seed and the sample's index, on every device.)")
        .def(py::init(&add_noise::make), "amplitude"_a, "seed"_a = 0, "type"_a = "complex",
             "device"_a = "auto")
        .def("set_amplitude", &add_noise::set_amplitude, "amplitude"_a, next_call);
    block_class<fir_filter>(
        module, "fir_filter",
        R"(Filters and decimates: output n is the sum of taps[k] * input[n * decimation - k].
Taps may be complex for a complex stream. A last short group gives an output too.)")
        .def(py::init(&fir_filter::make), "decimation"_a, "taps"_a, "type"_a = "complex",
             "device"_a = "auto")
        .def("set_taps", &fir_filter::set_taps, "taps"_a, next_call);
    block_class<interp_fir_filter>(
        module, "interp_fir_filter",
        R"(Puts interpolation - 1 zeros after each sample, and filters the result.
Taps may be complex for a complex stream.)")
        .def(py::init(&interp_fir_filter::make), "interpolation"_a, "taps"_a,
             "type"_a = "complex", "device"_a = "auto")
        .def("set_taps", &interp_fir_filter::set_taps, "taps"_a, next_call);
    block_class<reduce>(
        module, "reduce",
        R"(Folds by "sum", "mean", "min" or "max": each vector into one value, or, if across is not 0,
that many vectors into one vector. A last short group is folded as it is.
min and max take floats and pass over NaN. With indices, a second output of int32 says where
the first extreme was.)")
        .def(py::init(&reduce::make), "operation"_a, "vlen"_a = 1, "across"_a = 0,
             "type"_a = "float", "indices"_a = false, "device"_a = "auto");
    block_class<regroup>(
        module, "regroup",
        R"(Regroups a stream of vectors of in_vlen into vectors of out_vlen, as Stream to Vector and its
reverse do. One size must divide the other. A last short vector is padded with zeros.)")
        .def(py::init(&regroup::make), "in_vlen"_a, "out_vlen"_a, "type"_a = "complex",
             "device"_a = "auto");
    block_class<gather>(
        module, "gather",
        R"(Picks values from each vector of vlen: output[i] = input[indices[i]].)")
        .def(py::init(&gather::make), "indices"_a, "vlen"_a, "type"_a = "complex",
             "device"_a = "auto");
    block_class<scatter>(
        module, "scatter",
        R"(Places values in a vector of vlen zeros: output[indices[i]] = input[i].
An index that occurs twice is an error, unless repeats is "last" or "sum".)")
        .def(py::init(&scatter::make), "indices"_a, "vlen"_a, "repeats"_a = "refuse",
             "type"_a = "complex", "device"_a = "auto");
    block_class<keep>(
        module, "keep",
        R"(Keeps the floats that are above, or below, the threshold, in order and one an item.
The second output gives their positions as int64, counted in values from the start of the
stream. NaN is never kept, the outputs may stay empty, and tags are not passed on.)")
        .def(py::init(&keep::make), "threshold"_a, "vlen"_a = 1, "above"_a = true,
             "device"_a = "auto")
        .def("set_threshold", &keep::set_threshold, "threshold"_a, next_call);
    block_class<sort>(
        module, "sort",
        R"(Sorts each vector of floats. Equal values keep their order, and NaN comes last.
With indices, a second output of int32 says where each value was.)")
        .def(py::init(&sort::make), "vlen"_a, "descending"_a = false, "indices"_a = false,
             "device"_a = "auto");
    block_class<top_k>(
        module, "top_k",
        R"(Gives the k largest floats of each vector, the largest first. NaN comes last.
With indices, a second output of int32 says where each value was.)")
        .def(py::init(&top_k::make), "vlen"_a, "k"_a, "indices"_a = false, "device"_a = "auto");
    block_class<median>(
        module, "median",
        R"(Gives the median of each vector of floats: for an even vlen, the mean of the middle two.
NaN counts as larger than any number.)")
        .def(py::init(&median::make), "vlen"_a, "device"_a = "auto");
    block_class<search_sorted>(
        module, "search_sorted",
        R"(Gives for each float, as int32, how many entries of a rising table are not above it.
NaN gives the size of the table.)")
        .def(py::init(&search_sorted::make), "table"_a, "device"_a = "auto");
    block_class<nearest>(
        module, "nearest",
        R"(Gives for each complex value, as int32, the index of the nearest of up to 65,536 points.
A tie gives the first, and NaN gives 0.)")
        .def(py::init(&nearest::make), "points"_a, "device"_a = "auto");
    block_class<fft_v>(
        module, "fft",
        R"(Transforms each vector, of any size, with no normalisation. The output is complex.
The window applies to the input. With shift, 0 Hz is in the middle of the spectrum.)")
        .def(py::init(&fft_v::make), "fft_size"_a, "forward"_a = true,
             "window"_a = std::vector<float>(), "shift"_a = false, "type"_a = "complex",
             "device"_a = "auto");
}

} // namespace gr::gpuwave::python
