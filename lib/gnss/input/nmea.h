// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace gr::gpuwave::gnss {

//! Of what stands between a sentence's $ and its *.
inline std::string nmea_checksum(std::string_view body)
{
    unsigned sum = 0;
    for (const char letter : body) {
        sum ^= static_cast<unsigned char>(letter);
    }
    return fmt::format("{:02X}", sum);
}

} // namespace gr::gpuwave::gnss
