// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/navigation_file.h"

namespace gr::gpuwave::gnss {

void read_navigation_file(const std::string& path, navigation_data& data)
{
    const text_file file(path);
    if (!read_rinex(file, data) && !read_yuma(file, data) && !read_sem(file, data)) {
        throw file.error("is not a RINEX file, with RINEX VERSION / TYPE from column 61, nor a "
                         "YUMA or SEM almanac");
    }
}

} // namespace gr::gpuwave::gnss
