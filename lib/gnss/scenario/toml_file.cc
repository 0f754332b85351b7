// SPDX-License-Identifier: GPL-3.0-or-later
// Scenarios as TOML files.
#include "gnss/scenario/keys.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

namespace gr::gpuwave {

namespace {

constexpr int64_t format_version = 1;
constexpr size_t largest_file_bytes = size_t{1} << 20;

nlohmann::json json_of(const toml::node& node)
{
    return node.visit([](const auto& own) {
        nlohmann::json value;
        if constexpr (toml::is_table<decltype(own)>) {
            value = nlohmann::json::object();
            for (const auto& [name, part] : own) {
                value[std::string(name.str())] = json_of(part);
            }
        } else if constexpr (toml::is_array<decltype(own)>) {
            value = nlohmann::json::array();
            for (const toml::node& part : own) {
                value.push_back(json_of(part));
            }
        } else if constexpr (toml::is_chronological<decltype(own)>) {
            std::ostringstream text;
            text << own;
            value = text.str();
        } else {
            value = own.get();
        }
        return value;
    });
}

} // namespace

scenario scenario::load(const std::string& path)
{
    std::error_code failure;
    const size_t size = std::filesystem::file_size(path, failure);
    if (failure || size > largest_file_bytes) {
        throw std::invalid_argument(
            fmt::format("{}: cannot be read: {}", path,
                        failure ? failure.message() : "a scenario is at most 1 MiB"));
    }
    scenario loaded;
    std::string origin;
    const auto go_to = [&](const toml::source_region& source) {
        origin = fmt::format("{}:{}", path, source.begin.line);
    };
    try {
        for (const auto& [name, node] : toml::parse_file(path)) {
            go_to(node.source());
            if (name.str() == "version") {
                if (node.value_exact<int64_t>() != format_version) {
                    throw std::invalid_argument(
                        fmt::format("this release reads only version = {}", format_version));
                }
                continue;
            }
            const scenario_key& key = scenario_key_named(std::string(name.str()));
            // Each entry of each table alone first, so that a fault has its own line.
            for (size_t i = 0; node.is_array_of_tables() && i < node.as_array()->size(); ++i) {
                for (const auto& [part, value] : *node.as_array()->at(i).as_table()) {
                    go_to(value.source());
                    key.set(loaded, {{std::string(part.str()), json_of(value)}}, {});
                }
            }
            go_to(node.source());
            key.set(loaded, json_of(node), std::filesystem::path(path).parent_path());
            loaded.origins[origin_key(loaded, key)] = origin;
        }
    } catch (const toml::parse_error& error) {
        go_to(error.source());
        throw std::invalid_argument(fmt::format("{}: {}", origin, error.description()));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("{}: {}", origin, error.what()));
    }
    return loaded;
}

} // namespace gr::gpuwave
