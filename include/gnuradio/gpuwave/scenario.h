// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gr::gpuwave {

/*!
 * What a gnss_source generates. Every sample is a function of this and of its own index.
 * scenario_keys() describes the members, and gnss_source::make() checks them.
 */
struct scenario {
    std::vector<std::string> nav;
    std::optional<std::string> start;
    std::vector<double> position{35.681298, 139.766247, 10};
    std::vector<std::string> signals{"gps_l1ca"};
    std::vector<std::string> satellites;
    double elevation_mask = 0;

    std::optional<double> sample_rate;
    std::optional<double> center_freq;
    std::optional<double> duration;
    double skip = 0;

    double cn0 = 45;
    bool noise = true;
    uint64_t seed = 0;
    std::string ionosphere = "klobuchar";
    std::vector<double> klobuchar;
    std::string troposphere = "saastamoinen";
    bool group_delay = true;

    std::string format = "sc16";
    std::optional<int> bits;
    std::optional<std::string> truth;
    double truth_interval = 0.1;

    /*!
     * Reads a TOML file of these keys. Its paths are relative to its own folder.
     * Throws std::invalid_argument with the file, line and cause.
     */
    static scenario load(const std::string& path);
};

//! One definition for a member, its TOML key, its Python keyword and its flag.
struct scenario_key {
    template <typename... Types>
    using member_of = std::variant<Types scenario::*...>;

    const char* name;
    member_of<bool,
              double,
              uint64_t,
              std::string,
              std::optional<int>,
              std::optional<double>,
              std::optional<std::string>,
              std::vector<double>,
              std::vector<std::string>>
        member;
    const char* help;
    bool is_path = false; //!< Any other list may also be written as one text with commas.
};

const std::vector<scenario_key>& scenario_keys();

//! Throws std::invalid_argument, with the name that was probably meant.
const scenario_key& scenario_key_named(const std::string& name);

} // namespace gr::gpuwave
