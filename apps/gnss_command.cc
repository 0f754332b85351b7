// SPDX-License-Identifier: GPL-3.0-or-later
#include "commands.h"
#include "files.h"
#include "gnss/scenario/keys.h"
#include "radios.h"
#include "record.h"

namespace gr::gpuwave::command {

namespace {

//! With no end, a file would fill the disk within minutes.
constexpr double default_recording_s = 60;

struct gnss_options {
    std::string scenario_path;
    std::vector<std::string> outputs;
    std::string device = "auto";
    std::string radio;
    nlohmann::json flags = nlohmann::json::object();
};

void add_key(CLI::App& command, const scenario_key& key, nlohmann::json& flags)
{
    std::string flag = key.name;
    std::replace(flag.begin(), flag.end(), '_', '-');
    const nlohmann::json usual = key.get({});
    const std::string help =
        usual.empty() ? key.help : fmt::format("{} Default: {}.", key.help, usual.dump());
    if (key.kind == key_kind::on_or_off) {
        command.add_flag_function(
            fmt::format("--{0},!--no-{0}", flag),
            [&](int64_t count) { flags[key.name] = count > 0; }, help);
    } else if (key.kind == key_kind::value) {
        command
            .add_option_function<std::string>(
                "--" + flag, [&](const std::string& text) { flags[key.name] = text; }, help)
            ->type_name("VALUE");
    } else {
        // Each use gives one table, so the singular reads better.
        const bool has_tables = key.kind == key_kind::tables;
        const std::string names =
            has_tables ? fmt::format("--{},--{}", flag,
                                     flag.substr(0, flag.size() - (flag == "echoes" ? 2 : 1)))
                       : "--" + flag;
        command
            .add_option_function<std::vector<std::string>>(
                names, [&](const std::vector<std::string>& texts) { flags[key.name] = texts; },
                help)
            ->allow_extra_args(false)
            ->type_name(has_tables ? "A,B,KEY=VALUE" : "A,B");
    }
}

int run_gnss(const gnss_options& options)
{
    scenario merged =
        options.scenario_path.empty() ? scenario() : scenario::load(options.scenario_path);
    for (const auto& flag : options.flags.items()) {
        scenario_key_named(flag.key()).set(merged, flag.value(), {});
    }
    if (!options.radio.empty()) {
        fit_to_radio(options.radio, merged);
    }
    for (const std::string& output : options.outputs) {
        require_distinct(output, {options.scenario_path});
        if (is_recording(output) && !merged.duration && !merged.motion) {
            merged.duration = default_recording_s;
        }
    }
    return record(merged, options.device, options.outputs, [&](const gnss_source& source) {
        if (!options.radio.empty()) {
            fmt::print(stderr,
                       "gpuwave: into a cable or a shielded box, transmit it with\n{}\n",
                       transmit_command(options.radio, options.outputs[0], source.sample_rate(),
                                        source.center_freq()));
        }
    });
}

} // namespace

action add_gnss(CLI::App& command)
{
    const auto options = std::make_shared<gnss_options>();
    command.add_option("scenario", options->scenario_path,
                       "TOML file with these flags as keys. Flags override it.");
    command
        .add_option("-o,--output", options->outputs,
                    "Output file, or - for standard output. Once for each band.")
        ->required()
        ->allow_extra_args(false)
        ->default_str("");
    add_device(command, options->device);
    for (const scenario_key& key : scenario_keys()) {
        add_key(command, key, options->flags);
    }
    command
        .add_option("--radio", options->radio,
                    "Set the format and rate for this radio, and print its transmit command.")
        ->check(CLI::IsMember(radio_names()))
        ->excludes("--format")
        ->excludes("--bits");
    return [options] { return run_gnss(*options); };
}

} // namespace gr::gpuwave::command
