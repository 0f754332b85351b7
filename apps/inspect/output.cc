// SPDX-License-Identifier: GPL-3.0-or-later
// An inspection for people to read.
#include "inspect/inspection.h"
#include "plot_script.h"

#include <fmt/ranges.h>

#include <csignal>
#include <cstdio>

namespace gr::gpuwave::command {

void print_table(const nlohmann::ordered_json& report)
{
    const auto number = [](const nlohmann::ordered_json& in, const char* key) {
        return in.at(key).get<double>();
    };
    const auto text = [](const nlohmann::ordered_json& in, const char* key) {
        return in.at(key).get<std::string>();
    };
    fmt::print("{}: {} {}, {:.10g} samples a second around {:.10g} Hz, {:.6g} s\n",
               text(report, "file"), report["complex"] == true ? "complex" : "real",
               text(report, "format"), number(report, "sample_rate"),
               number(report, "center_freq"), number(report, "duration_s"));
    const nlohmann::ordered_json& level = report["level"];
    fmt::print("Level: RMS {:.1f} dBFS, peak {:.3g}, mean {:.1e}{}, in {:.0f} samples\n",
               number(level, "rms_dbfs"), number(level, "peak"),
               fmt::join(level["mean"].get<std::vector<double>>(), " and "),
               level["clipped_fraction"].is_null()
                   ? ""
                   : fmt::format(", {:.3g}% clipped", 100 * number(level, "clipped_fraction")),
               number(level, "samples_measured"));
    auto density = report["spectrum"]["dbfs_per_hz"].get<std::vector<double>>();
    const auto highest = std::max_element(density.begin(), density.end());
    fmt::print("Spectrum: highest {:.1f} dBFS/Hz at {:.0f} Hz", *highest,
               report["spectrum"]["frequency_hz"][highest - density.begin()].get<double>());
    std::sort(density.begin(), density.end());
    fmt::print(", median {:.1f}\n", density[density.size() / 2]);
    for (const auto& [key, label] :
         {std::pair{"searched", "Searched"}, {"too_short_for", "Too short for"}}) {
        if (!report[key].empty()) {
            fmt::print("{}: {}\n", label,
                       fmt::join(report[key].get<std::vector<std::string>>(), " "));
        }
    }
    if (report["acquired"].empty()) {
        fmt::print("No satellite was found.\n");
        return;
    }
    fmt::print("\nsat  signal    doppler_hz  code_phase_chips  cn0_dbhz\n");
    for (const nlohmann::ordered_json& own : report["acquired"]) {
        fmt::print("{:<5}{:<9}{:11.0f}{:18.2f}{:10.1f}\n", text(own, "sat"),
                   text(own, "signal"), number(own, "doppler_hz"),
                   number(own, "code_phase_chips"), number(own, "cn0_dbhz"));
    }
}

void plot(nlohmann::ordered_json report, const std::string& truth, const std::string& picture)
{
    report["truth"] = truth;
    report["picture"] = picture;
    // JSON in ASCII, written as a JSON string, is also a Python string: names stay text.
    const std::string program = fmt::format(
        "{}\nmain({})\n", plot_script,
        nlohmann::json(report.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace))
            .dump());
    std::signal(SIGPIPE, SIG_IGN);
    FILE* const python = popen(plot_command, "w"); // NOLINT(cert-env33-c): the command is fixed
    if (python != nullptr) {
        std::fwrite(program.data(), 1, program.size(), python);
    }
    if (python == nullptr || pclose(python) != 0) {
        throw std::runtime_error(
            fmt::format("{}: could not be drawn; --plot needs Python's matplotlib", picture));
    }
}

} // namespace gr::gpuwave::command
