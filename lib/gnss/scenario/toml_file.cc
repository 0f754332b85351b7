// SPDX-License-Identifier: GPL-3.0-or-later
// Scenarios as TOML files.
#include <gnuradio/gpuwave/scenario.h>

#include <fmt/format.h>
#include <toml++/toml.h>

#include <filesystem>
#include <sstream>
#include <stdexcept>

namespace gr::gpuwave {
namespace {

constexpr int64_t format_version = 1;
constexpr size_t largest_file_bytes = size_t{1} << 20;

//! Turns TOML values into the type of a scenario's member.
class value_reader
{
public:
    value_reader(const scenario_key& key, std::filesystem::path folder)
        : d_key(key), d_folder(std::move(folder))
    {}

    template <typename T>
    void read(const toml::node& node, T& value) const
    {
        constexpr bool is_switch = std::is_same_v<T, bool>;
        const std::optional<T> found =
            node.is_boolean() == is_switch ? node.value<T>() : std::nullopt;
        require(found.has_value(), is_switch               ? "true or false"
                                   : std::is_integral_v<T> ? "a whole number in range"
                                                           : "a number");
        value = *found;
    }

    void read(const toml::node& node, std::string& value) const
    {
        if (const auto* time = node.as_date_time()) {
            std::ostringstream text;
            text << *time;
            value = text.str();
            return;
        }
        require(node.is_string(), "text in quotes");
        value = node.as_string()->get();
        if (d_key.is_path) {
            value = d_folder / value;
        }
    }

    template <typename T>
    void read(const toml::node& node, std::optional<T>& value) const
    {
        read(node, value.emplace());
    }

    template <typename T>
    void read(const toml::node& node, std::vector<T>& values) const
    {
        values.clear();
        if (!node.is_array()) {
            require(!std::is_arithmetic_v<T>, "a list of numbers in brackets");
            read(node, values.emplace_back());
            return;
        }
        for (const toml::node& element : *node.as_array()) {
            read(element, values.emplace_back());
        }
    }

private:
    void require(bool holds, const char* kind) const
    {
        if (!holds) {
            throw std::invalid_argument(fmt::format("{} must be {}", d_key.name, kind));
        }
    }

    const scenario_key& d_key;
    std::filesystem::path d_folder;
};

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
    size_t line = 0;
    try {
        for (const auto& [name, node] : toml::parse_file(path)) {
            line = node.source().begin.line;
            if (name.str() == "version") {
                if (node.value_exact<int64_t>() != format_version) {
                    throw std::invalid_argument(
                        fmt::format("this release reads only version = {}", format_version));
                }
                continue;
            }
            const scenario_key& key = scenario_key_named(std::string(name.str()));
            const value_reader reader(key, std::filesystem::path(path).parent_path());
            std::visit([&, &value = node](auto member) { reader.read(value, loaded.*member); },
                       key.member);
        }
    } catch (const toml::parse_error& error) {
        throw std::invalid_argument(
            fmt::format("{}:{}: {}", path, error.source().begin.line, error.description()));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("{}:{}: {}", path, line, error.what()));
    }
    return loaded;
}

} // namespace gr::gpuwave
