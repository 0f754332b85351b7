// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/gpuwave/scenario.h>

namespace gr::gpuwave::python {
namespace {

template <typename T>
constexpr const char* kind_of()
{
    if constexpr (std::is_same_v<T, bool>) {
        return "True or False";
    } else if constexpr (std::is_same_v<T, std::vector<double>>) {
        return "a sequence of numbers";
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
        return "a str or a sequence of them";
    } else if constexpr (std::is_constructible_v<T, std::string>) {
        return "a str";
    } else if constexpr (std::is_same_v<T, uint64_t> || std::is_same_v<T, std::optional<int>>) {
        return "a whole number from 0";
    } else {
        return "a number";
    }
}

//! Paths and datetimes become the text that they stand for.
py::object plain(const py::handle& value)
{
    if (py::hasattr(value, "__fspath__")) {
        return py::str(path_of(value));
    }
    return py::hasattr(value, "isoformat") ? value.attr("isoformat")()
                                           : py::reinterpret_borrow<py::object>(value);
}

void assign(scenario& target, const scenario_key& key, const py::handle& given)
{
    std::visit(
        [&](auto member) {
            using type = std::decay_t<decltype(target.*member)>;
            py::object value = plain(given);
            if (value.is_none()) {
                target.*member = scenario().*member;
                return;
            }
            if (std::is_same_v<type, std::vector<std::string>> &&
                py::isinstance<py::iterable>(value)) {
                py::list elements;
                for (const py::handle element : py::isinstance<py::str>(value)
                                                    ? py::object(py::make_tuple(value))
                                                    : value) {
                    elements.append(plain(element));
                }
                value = elements;
            }
            try {
                target.*member = value.cast<type>();
            } catch (const py::cast_error&) {
                throw py::type_error(
                    std::string(py::str("{} is {!r}, but must be {}")
                                    .format(key.name, given, kind_of<type>())));
            }
        },
        key.member);
}

scenario with_keywords(scenario base, const py::kwargs& keywords)
{
    for (const auto& [name, value] : keywords) {
        assign(base, scenario_key_named(py::str(name)), value);
    }
    return base;
}

py::object value_of(const scenario& source, const scenario_key& key)
{
    return std::visit([&](auto member) { return py::cast(source.*member); }, key.member);
}

} // namespace

void bind_scenario(py::module_& module)
{
    std::string help =
        "What a gnss_source generates. Give these as keywords, or set them as attributes;\n"
        "None restores a default. gnss_source() checks the values.\n";
    for (const scenario_key& key : scenario_keys()) {
        help += std::string("\n") + key.name + ": " + key.help;
    }
    py::class_<scenario> type(module, "scenario", help.c_str());
    type.def(py::init([](const py::kwargs& keywords) { return with_keywords({}, keywords); }));
    type.def_static(
        "load",
        [](const py::object& path, const py::kwargs& keywords) {
            return with_keywords(scenario::load(path_of(path)), keywords);
        },
        py::arg("path"), "Reads a TOML file of the same keys. Keywords override it.");
    type.def("__repr__", [](const scenario& self) {
        py::list parts;
        for (const scenario_key& key : scenario_keys()) {
            if (!value_of(self, key).equal(value_of({}, key))) {
                parts.append(py::str("{}={!r}").format(key.name, value_of(self, key)));
            }
        }
        return py::str("scenario({})").format(py::str(", ").attr("join")(parts));
    });
    for (const scenario_key& key : scenario_keys()) {
        type.def_property(
            key.name, [&key](const scenario& self) { return value_of(self, key); },
            [&key](scenario& self, const py::object& value) { assign(self, key, value); },
            key.help);
    }
}

} // namespace gr::gpuwave::python
