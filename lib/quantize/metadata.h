// SPDX-License-Identifier: GPL-3.0-or-later
// The file beside a recording that says what it holds.
#pragma once

#include "quantize/format.h"

#include <nlohmann/json.hpp>

namespace gr::gpuwave::quantize {

struct recording {
    std::string path;
    std::string format_name;
    std::optional<quantize::format> format; //!< Empty for fc32.
    bool is_complex = true;
    std::optional<double> sample_rate = std::nullopt;
    std::optional<double> center_freq = std::nullopt;
    std::optional<std::string> start_utc = std::nullopt;
    //! Written under SigMF's extension prefix "gpuwave:".
    nlohmann::json details = nlohmann::json::object();

    //! SigMF's name, or PATH.json for a packed format, which SigMF cannot describe.
    std::string metadata_path() const;
    //! Throws std::runtime_error.
    void write_metadata() const;

    /*!
     * What the metadata beside a recording says, ours or anyone's SigMF; `path` may also name
     * the metadata. With none, `format_name` is empty. Throws std::invalid_argument.
     */
    static recording described(const std::string& path);
};

} // namespace gr::gpuwave::quantize
