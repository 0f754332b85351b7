// SPDX-License-Identifier: GPL-3.0-or-later
#include "quantize/metadata.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <fstream>

namespace gr::gpuwave::quantize {
namespace {

bool is_packed(const recording& recording)
{
    return recording.format && recording.format->field_bits() < 8;
}

bool has_sigmf_name(const recording& recording)
{
    return std::filesystem::path(recording.path).extension() == ".sigmf-data";
}

} // namespace

std::string recording::metadata_path() const
{
    if (is_packed(*this)) {
        return path + ".json";
    }
    return has_sigmf_name(*this)
               ? std::filesystem::path(path).replace_extension(".sigmf-meta").string()
               : path + ".sigmf-meta";
}

recording recording::described(const std::string& path)
{
    namespace fs = std::filesystem;
    recording found{path, "", std::nullopt};
    const bool names_metadata = fs::path(path).extension() == ".sigmf-meta";
    std::error_code absent;
    // A name that was reused for another format has both files.
    const std::string source = names_metadata ? path
                               : fs::last_write_time(path + ".json", absent) >
                                       fs::last_write_time(found.metadata_path(), absent)
                                   ? path + ".json"
                                   : found.metadata_path();
    std::ifstream file(source);
    if (!file) {
        return found;
    }
    try {
        const auto metadata = nlohmann::json::parse(file);
        const nlohmann::json& global = metadata.at("global");
        if (names_metadata) {
            found.path = fs::path(path).replace_filename(
                global.value("core:dataset", fs::path(path).stem().string() + ".sigmf-data"));
        }
        for (const auto& entry : global.items()) {
            if (entry.key().rfind("gpuwave:", 0) == 0) {
                found.details[entry.key().substr(std::strlen("gpuwave:"))] = entry.value();
            }
        }
        const std::map<std::string, std::string> names{
            {"f32_le", "fc32"}, {"i16_le", "sc16"}, {"i8", "sc8"}};
        const std::string type = global.value("core:datatype", "c");
        const auto name = names.find(type.substr(1));
        found.is_complex = found.details.value("complex", type[0] == 'c');
        found.format_name =
            found.details.value("format", name != names.end() ? name->second : type);
        if (global.value("core:num_channels", 1) != 1) {
            throw std::invalid_argument("it has several channels, and only one can be read");
        }
        if (found.format_name != "fc32") {
            found.format.emplace(found.format_name,
                                 found.details.contains("bits")
                                     ? std::optional(found.details["bits"].get<int>())
                                     : std::nullopt,
                                 found.is_complex ? "complex" : "float");
        }
        if (global.contains("core:sample_rate")) {
            found.sample_rate = global["core:sample_rate"].get<double>();
        }
        if (const nlohmann::json::json_pointer key("/captures/0/core:frequency");
            metadata.contains(key)) {
            found.center_freq = metadata[key].get<double>();
        }
    } catch (const std::exception& error) {
        throw std::invalid_argument(fmt::format("{}: {}", source, error.what()));
    }
    return found;
}

void recording::write_metadata() const
{
    nlohmann::json global{
        {"core:version", "1.0.0"},
        {"core:recorder", "gr-gpuwave " GPUWAVE_VERSION},
        {"core:extensions", {{{"name", "gpuwave"}, {"version", "1.0.0"}, {"optional", true}}}},
        {"gpuwave:format", format_name},
        {"gpuwave:complex", is_complex},
    };
    if (!is_packed(*this)) {
        const char* const type = !format                      ? "f32_le"
                                 : format->field_bits() == 16 ? "i16_le"
                                                              : "i8";
        global["core:datatype"] = fmt::format("{}{}", is_complex ? 'c' : 'r', type);
    }
    if (is_packed(*this) || !has_sigmf_name(*this)) {
        global["core:dataset"] = std::filesystem::path(path).filename().string();
    }
    if (format) {
        global["gpuwave:bits"] = format->bits;
    }
    if (sample_rate) {
        global["core:sample_rate"] = *sample_rate;
    }
    for (const auto& detail : details.items()) {
        global["gpuwave:" + detail.key()] = detail.value();
    }
    nlohmann::json capture{{"core:sample_start", 0}};
    if (center_freq) {
        capture["core:frequency"] = *center_freq;
    }
    if (start_utc) {
        capture["core:datetime"] = *start_utc;
    }

    const nlohmann::json metadata{
        {"global", global}, {"captures", {capture}}, {"annotations", nlohmann::json::array()}};
    std::ofstream file(metadata_path());
    file << metadata.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << std::endl;
    if (!file) {
        throw std::runtime_error(
            fmt::format("{}: cannot be written: {}", metadata_path(), std::strerror(errno)));
    }
}

} // namespace gr::gpuwave::quantize
