// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/devices.h>

PYBIND11_MODULE(gpuwave_python, module)
{
    using namespace gr::gpuwave;
    pybind11::module_::import("gnuradio.gr"); // Defines the blocks' base classes.

    module.def(
        "devices",
        [] {
            pybind11::dict found;
            for (const device_info& device : devices()) {
                found[device.name.c_str()] = device.description;
            }
            return found;
        },
        "The CPU and every usable GPU: a description for each value of `device`.");
    module.def("why_no_gpu", &why_no_gpu, "Why no GPU can be used, or '' if one can.");

    python::bind_blocks(module);
}
