// SPDX-License-Identifier: GPL-3.0-or-later
// The ends of a command's flowgraph. Unlike the stock file blocks they take pipes, report
// errors without hanging, and stop on a signal.
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave::command {

//! Makes signals end a run cleanly, and keeps log lines out of standard output's samples.
void prepare_for_streaming();

//! Whether `path` is, or will be, a regular file and not a pipe or device.
bool is_recording(const std::string& path);

//! Throws if writing `output` would destroy one of `others`.
void require_distinct(const std::string& output, const std::vector<std::string>& others);

//! To a file, or to standard output for "-".
void write_text(const std::string& path, const std::string& text);

inline void report_clipping(uint64_t samples)
{
    if (samples > 0) {
        fmt::print(stderr, "gpuwave: {} samples were clipped\n", samples);
    }
}

/*!
 * For work whose bytes are the same on both back ends: "auto" becomes "cpu" for a file that the
 * CPU finishes while a GPU would start.
 */
std::string
device_for(const std::string& asked, const std::string& input, uint64_t least_gpu_bytes);

struct stream_files {
    std::optional<std::string> input;
    std::vector<std::string> outputs; //!< One for each port.
    std::optional<double> output_bytes =
        std::nullopt; //!< Of the first, if known: a terminal then shows the progress.
};

/*!
 * Runs the input, if there is one, through `block` into the outputs. A name may be "-".
 * The outputs are opened once all else is known to be in order; `on_open` is then called.
 * Returns the exit status, or throws.
 */
int stream(const stream_files& files,
           const std::shared_ptr<block>& block,
           const std::function<void()>& on_open = {});

} // namespace gr::gpuwave::command
