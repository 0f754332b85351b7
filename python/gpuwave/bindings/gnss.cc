// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "gnss/scenario/keys.h"

#include <gnuradio/gpuwave/gnss_source.h>

namespace gr::gpuwave::python {
namespace {

//! Paths and times become their text, and arrays lists.
nlohmann::json json_of(const py::handle& value)
{
    if (value.is_none()) {
        return nullptr;
    }
    if (py::isinstance<py::str>(value) || py::hasattr(value, "__fspath__")) {
        return path_of(value);
    }
    if (py::hasattr(value, "isoformat")) {
        return json_of(value.attr("isoformat")());
    }
    if (py::hasattr(value, "tolist")) {
        return json_of(value.attr("tolist")());
    }
    if (py::isinstance<py::bool_>(value)) {
        return value.cast<bool>();
    }
    if (py::isinstance<py::int_>(value)) {
        return nlohmann::json::parse(
            std::string(py::str(py::int_(py::reinterpret_borrow<py::object>(value)))));
    }
    nlohmann::json made =
        py::isinstance<py::dict>(value) ? nlohmann::json::object() : nlohmann::json::array();
    if (!py::isinstance<py::iterable>(value)) {
        return py::float_(py::reinterpret_borrow<py::object>(value)).cast<double>();
    }
    for (const py::handle part : value) {
        if (made.is_object()) {
            made[std::string(py::str(part))] = json_of(value[part]);
        } else {
            made.push_back(json_of(part));
        }
    }
    return made;
}

py::object python_of(const nlohmann::json& value)
{
    return py::module_::import("json").attr("loads")(
        value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

scenario with_keywords(scenario base, const py::kwargs& keywords)
{
    for (const auto& [name, value] : keywords) {
        scenario_key_named(py::str(name)).set(base, json_of(value), {});
    }
    return base;
}

void bind_scenario(py::module_& module)
{
    std::string help =
        "What a gnss_source generates. Give these as keywords, or set them as attributes;\n"
        "None restores a default. bands, levels, echoes and channels are lists of dicts.\n"
        "gnss_source() checks the values.\n";
    for (const scenario_key& key : scenario_keys()) {
        help += "\n" + key.name + ": " + key.help;
    }
    py::class_<scenario> type(module, "scenario", help.c_str());
    type.def(py::init([](const py::kwargs& keywords) { return with_keywords({}, keywords); }));
    type.def_static(
        "load",
        [](const py::object& path, const py::kwargs& keywords) {
            return with_keywords(scenario::load(path_of(path)), keywords);
        },
        "path"_a, "Reads a TOML file of the same keys. Keywords override it.");
    type.def("__repr__", [](const scenario& self) {
        return py::str("scenario(**{!r})").format(python_of(changed_keys(self)));
    });
    for (const scenario_key& key : scenario_keys()) {
        type.def_property(
            key.name.c_str(), [&key](const scenario& self) { return python_of(key.get(self)); },
            [&key](scenario& self, const py::object& value) {
                key.set(self, json_of(value), {});
            },
            key.help.c_str());
    }
}

void obey(gnss_source& source, const py::dict& keywords)
{
    source.command(live_command_from(json_of(keywords)));
}

template <typename Class>
void add_setter(Class& type, const char* name, const char* key, const char* help)
{
    type.def(
        name,
        [key](gnss_source& self, const py::object& value, const py::object& satellites,
              const py::object& time) {
            obey(self,
                 py::dict(py::arg(key) = value, "satellites"_a = satellites, "time"_a = time));
        },
        py::arg(key), "satellites"_a = py::none(), "time"_a = py::none(), help);
}

} // namespace

void bind_gnss(py::module_& module)
{
    py::register_exception_translator([](std::exception_ptr thrown) {
        try {
            std::rethrow_exception(std::move(thrown));
        } catch (const wrong_type& error) {
            PyErr_SetString(PyExc_TypeError, error.what());
        }
    });
    bind_scenario(module);
    block_class<gnss_source> type(
        module, "gnss_source", R"(GNSS signals, for a receiver on a cable or in a shielded box.

scenario: a gpuwave.scenario. Each of its bands is one output, whose format sets its items:
    complex or float for "fc32", else as from a quantizer.
device: "auto", "cpu", "cuda", "cuda:N", or several GPUs as in "cuda:0,1".

The message port "command" takes a dictionary with the keywords of command(), or one pair. The
port "status" gives t_s, time, position, velocity, satellites and late, once a scenario second.)");
    type.def(py::init(&gnss_source::make), "scenario"_a = scenario(), "device"_a = "auto")
        .def("bands", &gnss_source::bands, "The number of outputs.")
        .def("sample_rate", &gnss_source::sample_rate, "band"_a = 0, "Samples a second.")
        .def("center_freq", &gnss_source::center_freq, "band"_a = 0,
             "The frequency in Hz to tune a radio to.")
        .def("start_time", &gnss_source::start_time,
             "Of the first sample, in UTC, as ISO 8601.")
        .def("duration", &gnss_source::duration,
             "In seconds, or None if the stream has no end.")
        .def("satellites", &gnss_source::satellites,
             "The satellites in the first sample, such as 'G05'.")
        .def("clipped", &gnss_source::clipped, "The samples of this run that were saturated.")
        .def("late", &gnss_source::late,
             "How often this live or timed run fell behind real time.")
        .def("time", &gnss_source::time,
             "Of the next sample to be made, in seconds since the scenario's start.")
        .def(
            "command",
            [](gnss_source& self, const py::kwargs& keywords) { obey(self, keywords); },
            R"(Changes the running scenario, with continuous phase.

position: latitude, longitude and height. The receiver goes there as live_acceleration allows.
velocity: east, north and up, in m/s.
cn0, ramp_to, on, end: as in the scenario's levels, for the given satellites and signals or all.
time: when to act, in seconds since the start. The default is at once.)")
        .def(
            "write_metadata",
            [](const gnss_source& self, const py::object& recording, size_t band) {
                return self.write_metadata(path_of(recording), band);
            },
            "recording"_a, "band"_a = 0,
            "Writes SigMF metadata beside a file that holds a band, and returns its path.");
    for (const char* key : {"position", "velocity"}) {
        type.def((std::string("set_") + key).c_str(),
                 [key](gnss_source& self, const py::object& value, const py::object& time) {
                     obey(self, py::dict(py::arg(key) = value, "time"_a = time));
                 },
                 py::arg(key), "time"_a = py::none(), "As command() with this keyword.");
    }
    add_setter(type, "set_cn0", "cn0",
               "Sets the C/N0 in dB-Hz of the satellites named, or of all.");
    add_setter(type, "set_on", "on", "Turns the satellites named, or all, on or off.");
}

} // namespace gr::gpuwave::python
