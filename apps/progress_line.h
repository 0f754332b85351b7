// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <optional>

namespace gr::gpuwave::command {

//! The share done and the time left, on a terminal, once a run has taken a second.
class progress_line
{
public:
    explicit progress_line(std::optional<double> total_bytes)
        : d_total_bytes(isatty(STDERR_FILENO) != 0 ? total_bytes : std::nullopt)
    {}

    void add(size_t bytes)
    {
        d_done_bytes += double(bytes);
        const double elapsed_s = std::chrono::duration<double>(clock::now() - d_began).count();
        if (d_total_bytes && elapsed_s >= d_next_s) {
            d_next_s = elapsed_s + 0.25;
            d_is_shown = true;
            const long left_s = std::lround(elapsed_s * (*d_total_bytes / d_done_bytes - 1));
            fmt::print(stderr, "\rgpuwave: {:.0f}% of {:.2f} GB, {}:{:02}:{:02} left\033[K",
                       100 * d_done_bytes / *d_total_bytes, *d_total_bytes / 1e9, left_s / 3600,
                       left_s / 60 % 60, left_s % 60);
        }
    }

    void finish() const { std::fputs(d_is_shown ? "\r\033[K" : "", stderr); }

private:
    using clock = std::chrono::steady_clock;

    std::optional<double> d_total_bytes;
    double d_done_bytes = 0;
    clock::time_point d_began = clock::now();
    double d_next_s = 1;
    bool d_is_shown = false;
};

} // namespace gr::gpuwave::command
