// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/scenario.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <functional>

namespace gr::gpuwave {

//! A value of the wrong kind.
struct wrong_type : std::invalid_argument {
    using invalid_argument::invalid_argument;
};

enum class key_kind { value, on_or_off, list, tables };

/*!
 * One definition for a member, its TOML key, its Python keyword and its flag. Values pass as
 * JSON. Text may stand for any of them, as on a command line: "1,2,3" for a list, and
 * "G05,G07,begin=10,on=false" for a table, whose first key needs no name.
 */
template <typename Owner>
struct key_of {
    std::string name;
    std::string help;
    key_kind kind;
    //! Null restores the default. A path is taken from `folder`.
    std::function<void(
        Owner& owner, const nlohmann::json& value, const std::filesystem::path& folder)>
        set;
    std::function<nlohmann::json(const Owner& owner)> get;
};

using scenario_key = key_of<scenario>;

const std::vector<scenario_key>& scenario_keys();

//! Throws std::invalid_argument, with the name that was probably meant.
const scenario_key& scenario_key_named(const std::string& name);

//! The members that differ from their defaults.
nlohmann::json changed_keys(const scenario& scenario);

//! An index into scenario::origins.
std::string origin_key(const scenario& scenario, const scenario_key& key);

using live_command = scenario::command;
live_command live_command_from(const nlohmann::json& table);

} // namespace gr::gpuwave
