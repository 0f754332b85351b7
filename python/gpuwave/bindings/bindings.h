// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::gpuwave::python {

namespace py = pybind11;

using namespace pybind11::literals;

template <typename Block, typename Base = block>
using block_class = py::class_<Block, Base, gr::block, gr::basic_block, std::shared_ptr<Block>>;

void bind_coders(py::module_& module);
void bind_gnss(py::module_& module);
void bind_stream_operations(py::module_& module);
void bind_search(py::module_& module);
void bind_blocks(py::module_& module);

//! From a str or an os.PathLike.
inline std::string path_of(const py::handle& path)
{
    return py::module_::import("os").attr("fsdecode")(path).cast<std::string>();
}

} // namespace gr::gpuwave::python
