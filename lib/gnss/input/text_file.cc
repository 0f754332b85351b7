// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/text_file.h"

#include <archive.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

namespace gr::gpuwave::gnss {
namespace {

constexpr size_t largest_mebibytes = 256;
constexpr size_t block_bytes = 65536;

} // namespace

text_file::text_file(std::string path) : d_path(std::move(path))
{
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                        archive_read_free);
    const auto unreadable = [&] {
        const int code = archive_errno(reader.get());
        const char* cause = code > 0 && code != EILSEQ ? std::strerror(code)
                                                       : archive_error_string(reader.get());
        return error(
            fmt::format("cannot be read: {}", cause != nullptr ? cause : "it is damaged"));
    };
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_filter_compress(reader.get());
    archive_read_support_format_raw(reader.get());
    archive_read_support_format_empty(reader.get());
    // libarchive takes an empty name for standard input.
    if (d_path.empty()) {
        throw std::invalid_argument("a file name is empty");
    }
    if (archive_read_open_filename(reader.get(), d_path.c_str(), block_bytes) != ARCHIVE_OK) {
        throw unreadable();
    }
    archive_entry* entry = nullptr;
    if (const int status = archive_read_next_header(reader.get(), &entry);
        status != ARCHIVE_OK) {
        throw status == ARCHIVE_EOF ? error("is empty") : unreadable();
    }
    std::array<char, block_bytes> block{};
    while (const la_ssize_t size =
               archive_read_data(reader.get(), block.data(), block.size())) {
        if (size < 0) {
            throw unreadable();
        }
        if (d_text.size() + size > largest_mebibytes << 20) {
            throw error(fmt::format("holds more than the limit of {} MiB", largest_mebibytes));
        }
        d_text.append(block.data(), size);
    }

    std::string_view rest = d_text;
    if (const std::string_view mark = "\xef\xbb\xbf"; rest.substr(0, mark.size()) == mark) {
        rest.remove_prefix(mark.size());
    }
    for (size_t number = 1; !rest.empty(); ++number) {
        const std::string_view whole =
            rest.substr(0, std::find_if(rest.begin(), rest.end(), [](char c) {
                               return c == '\n' || c == '\r';
                           }) - rest.begin());
        rest.remove_prefix(std::min(
            whole.size() + (rest.substr(whole.size(), 2) == "\r\n" ? 2 : 1), rest.size()));
        if (const size_t last = whole.find_last_not_of(" \t\r");
            last != std::string_view::npos) {
            d_lines.push_back({number, whole.substr(0, last + 1)});
        }
    }
}

text_file::line text_file::line_at(size_t offset) const
{
    const auto after =
        std::partition_point(d_lines.begin(), d_lines.end(), [&](const line& tried) {
            return tried.text.data() <= d_text.data() + offset;
        });
    return after == d_lines.begin() ? line{1, {}} : after[-1];
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string upper_case(std::string_view text)
{
    std::string upper(text);
    std::transform(upper.begin(), upper.end(), upper.begin(),
                   [](unsigned char c) { return std::toupper(c); });
    return upper;
}

std::vector<std::string_view> split(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (size_t begin = 0; begin <= text.size();) {
        const size_t end = std::min(separator == ' ' ? text.find_first_of(" \t\r\n", begin)
                                                     : text.find(separator, begin),
                                    text.size());
        if (separator != ' ' || end > begin) {
            parts.push_back(trimmed(text.substr(begin, end - begin)));
        }
        begin = end + 1;
    }
    return parts;
}

std::optional<double> number_in(std::string_view text)
{
    text.remove_prefix(text.substr(0, 1) == "+" ? 1 : 0);
    std::array<char, 64> plain{};
    if (text.empty() || text.size() > plain.size()) {
        return std::nullopt;
    }
    const char* const end = std::replace_copy_if(
        text.begin(), text.end(), plain.data(), [](char c) { return c == 'D' || c == 'd'; },
        'e');
    double value = 0;
    const auto parsed = std::from_chars(plain.data(), end, value);
    return parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value)
               ? std::optional(value)
               : std::nullopt;
}

std::invalid_argument text_file::error(const std::string& cause) const
{
    return std::invalid_argument(fmt::format("{}: {}", d_path, cause));
}

std::invalid_argument text_file::error(const line& line, const std::string& cause) const
{
    // A cause may quote a damaged line, whose bytes need not be text.
    std::string printable = cause;
    std::replace_if(
        printable.begin(), printable.end(), [](unsigned char c) { return c < ' ' || c > '~'; },
        '?');
    return std::invalid_argument(fmt::format("{}:{}: {}", d_path, line.number, printable));
}

} // namespace gr::gpuwave::gnss
