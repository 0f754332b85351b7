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
