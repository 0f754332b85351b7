// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::gpuwave::python {

namespace py = pybind11;

void bind_scenario(py::module_& module);
void bind_blocks(py::module_& module);

//! From a str or an os.PathLike.
inline std::string path_of(const py::handle& path)
{
    return py::module_::import("os").attr("fsdecode")(path).cast<std::string>();
}

} // namespace gr::gpuwave::python
