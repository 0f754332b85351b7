// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/settings.h"

#include "ldpc/transport/plan.h"

#include <fmt/ranges.h>

#include <cmath>

namespace gr::gpuwave {

double number_in(const coder_settings& settings, const std::string& name)
{
    if (const auto& value = settings.at(name)) {
        return *value;
    }
    throw std::invalid_argument(name + " needs a value");
}

int whole_in(const coder_settings& settings, const std::string& name)
{
    const double value = number_in(settings, name);
    if (!(std::abs(value) <= INT32_MAX) || value != std::floor(value)) {
        throw std::invalid_argument(
            fmt::format("{} is {}, but must be a whole number below 2^31", name, value));
    }
    return int(value);
}

std::optional<double> setting_from(const std::string& name, const pmt::pmt_t& value)
{
    if (pmt::is_null(value)) {
        return std::nullopt;
    }
    if (pmt::is_bool(value)) {
        return pmt::to_bool(value);
    }
    if (pmt::is_uint64(value)) {
        return double(pmt::to_uint64(value));
    }
    if (pmt::is_integer(value) || pmt::is_real(value)) {
        return pmt::to_double(value);
    }
    throw std::invalid_argument(
        fmt::format("{} is {}, but must be a number", name, pmt::write_string(value)));
}

pmt::pmt_t pmt_of(const std::string& name, double value)
{
    return name == "code_rate" ? pmt::from_double(value) : pmt::from_long(long(value));
}

std::map<std::string, pmt::pmt_t> entries_of(const pmt::pmt_t& dictionary)
{
    const bool is_one_pair = pmt::is_pair(dictionary) && pmt::is_symbol(pmt::car(dictionary));
    std::map<std::string, pmt::pmt_t> entries;
    for (pmt::pmt_t rest = is_one_pair ? pmt::list1(dictionary) : dictionary;
         !pmt::is_null(rest); rest = pmt::cdr(rest)) {
        if (!pmt::is_pair(rest) || !pmt::is_pair(pmt::car(rest))) {
            throw std::invalid_argument(
                "settings must be a dictionary, or a pair of a name and a value");
        }
        if (pmt::is_symbol(pmt::caar(rest))) {
            entries.emplace(pmt::symbol_to_string(pmt::caar(rest)), pmt::cdar(rest));
        }
    }
    return entries;
}

coder_settings overlaid(coder_settings current, const coder_settings& changes)
{
    for (const auto& [name, value] : changes) {
        if (current.count(name) == 0) {
            std::vector<std::string> names;
            for (const auto& known : current) {
                names.push_back(known.first);
            }
            throw std::invalid_argument(
                fmt::format("'{}' is not a setting: use {}", name, fmt::join(names, ", ")));
        }
        current[name] = value;
    }
    return current;
}

coder_settings named(const nr_settings& settings)
{
    const nr_allocation usual;
    return {{"tb_size", settings.tb_size},
            {"code_rate", settings.code_rate},
            {"modulation_order", settings.modulation_order},
            {"coded_bits", settings.coded_bits},
            {"layers", settings.layers},
            {"rv", settings.rv},
            {"tbs_lbrm", settings.tbs_lbrm},
            {"mcs", std::nullopt},
            {"n_prb", std::nullopt},
            {"mcs_table", usual.mcs_table},
            {"re_per_prb", usual.re_per_prb}};
}

coder_settings named(const nr_allocation& allocation)
{
    return {{"mcs", allocation.mcs},
            {"n_prb", allocation.n_prb},
            {"mcs_table", allocation.mcs_table},
            {"re_per_prb", allocation.re_per_prb},
            {"layers", allocation.layers}};
}

nr_settings nr_settings_in(const coder_settings& settings)
{
    const auto whole = [&](const char* name) { return whole_in(settings, name); };
    return {whole("tb_size"),          number_in(settings, "code_rate"),
            whole("modulation_order"), whole("coded_bits"),
            whole("layers"),           whole("rv"),
            whole("tbs_lbrm")};
}

coder_settings changed_nr_settings(const coder_settings& current, const coder_settings& changes)
{
    coder_settings next = overlaid(current, changes);
    const auto is_given = [&](const char* name) {
        return changes.count(name) > 0 && next.at(name);
    };
    const auto is_new = [&](const char* name) { return next.at(name) != current.at(name); };
    const auto whole = [&](const char* name) { return whole_in(next, name); };

    if (is_given("mcs") || is_given("n_prb") ||
        (next.at("mcs") && (is_new("mcs_table") || is_new("re_per_prb") || is_new("layers")))) {
        if (!next.at("mcs") || !next.at("n_prb")) {
            throw std::invalid_argument("an allocation needs both mcs and n_prb");
        }
        const coder_settings sizes =
            named(nr_allocation{whole("mcs"), whole("n_prb"), whole("mcs_table"),
                                whole("re_per_prb"), whole("layers")}
                      .settings());
        // A retransmission gives its first size beside the new allocation.
        for (const char* name : {"tb_size", "code_rate", "modulation_order", "coded_bits"}) {
            next[name] = is_given(name) ? next[name] : sizes.at(name);
        }
        return next;
    }
    if (is_new("tb_size") || is_new("code_rate") || is_new("modulation_order") ||
        is_new("coded_bits")) {
        next["mcs"] = std::nullopt;
    }
    if (!is_given("coded_bits") &&
        (is_new("tb_size") || is_new("code_rate") || !next.at("coded_bits"))) {
        const auto unit = int(
            std::clamp<int64_t>(int64_t{whole("modulation_order")} * whole("layers"), 1, 1000));
        next["coded_bits"] =
            ldpc::coded_bits_at(whole("tb_size"), number_in(next, "code_rate"), unit);
    }
    return next;
}

} // namespace gr::gpuwave
