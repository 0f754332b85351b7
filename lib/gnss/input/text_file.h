// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gr::gpuwave::gnss {

//! The lines of a file that may be compressed, without their ends or trailing blanks.
class text_file
{
public:
    //! Throws if the file cannot be read, or holds more than 256 MiB once decompressed.
    explicit text_file(std::string path);
    text_file(const text_file&) = delete;
    text_file& operator=(const text_file&) = delete;

    struct line {
        size_t number; //!< From 1.
        std::string_view text;
    };

    //! Empty lines are left out.
    const std::vector<line>& lines() const { return d_lines; }

    std::invalid_argument error(const std::string& cause) const;
    std::invalid_argument error(const line& line, const std::string& cause) const;

private:
    std::string d_path;
    std::string d_text;
    std::vector<line> d_lines;
};

} // namespace gr::gpuwave::gnss
