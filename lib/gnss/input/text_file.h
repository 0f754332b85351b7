// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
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

    const std::string& text() const { return d_text; }
    //! The line that holds this byte of text().
    line line_at(size_t offset) const;

    std::invalid_argument error(const std::string& cause) const;
    std::invalid_argument error(const line& line, const std::string& cause) const;

private:
    std::string d_path;
    std::string d_text;
    std::vector<line> d_lines;
};

std::string_view trimmed(std::string_view text);
std::string upper_case(std::string_view text);
//! Trimmed. With a separator of ' ', runs of blanks count as one.
std::vector<std::string_view> split(std::string_view text, char separator);
//! Empty unless all of `text` is a finite number. Fortran's D counts as E.
std::optional<double> number_in(std::string_view text);

} // namespace gr::gpuwave::gnss
