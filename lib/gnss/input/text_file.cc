// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/text_file.h"

#include <archive.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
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
        const std::string_view whole = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
        if (const size_t last = whole.find_last_not_of(" \t\r");
            last != std::string_view::npos) {
            d_lines.push_back({number, whole.substr(0, last + 1)});
        }
    }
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
