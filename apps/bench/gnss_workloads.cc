// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"
#include "gnss/source.h"

#include <gnuradio/gpuwave/gnss_source.h>

#include <fmt/ranges.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gr::gpuwave::bench {
namespace {

// gps-sdr-sim, which adds no noise: on a Zen 5 core, and as a whole process on an H100's host.
constexpr double peer_channel_megasamples = 560;
constexpr double peer_times_real_time = 7;

double samples_per_second(const scenario& scenario, const gpu_pointer& gpu)
{
    const engine_maker reference = [&](const gpu_pointer& on) { return std::make_unique<gnss::source>(gnss::setup(scenario), on); };
    return flowgraph_rate({gnss_source::make(scenario, name_of(gpu))}, reference, !gpu);
}

figures measure_on_gpu(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    const scenario scenario = twelve_satellites();
    return {{"gpu", "12 L1 C/A satellites, 2.6 MS/s, sc16, into host memory", samples_per_second(scenario, gpu) / *scenario.sample_rate, "x real time", 1500}};
}

figures measure_on_one_core(const gpu_pointer& /*gpu*/)
{
    figures found;
    scenario scenario = twelve_satellites();
    for (const bool noise : {false, true}) {
        scenario.noise = noise;
        found.push_back({"cpu", fmt::format("G1 on one core, {} noise, channel-samples", noise ? "with" : "without"),
                         samples_per_second(scenario, nullptr) * double(scenario.satellites.size()) / 1e6, "M/s", (noise ? 3 : 4) * peer_channel_megasamples});
    }
    return found;
}

void run_own_command(std::vector<std::string> words)
{
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = posix_spawn(&child, "/proc/self/exe", &quiet, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&quiet);
    if (status != 0 || waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error(fmt::format("`{}` failed", fmt::join(words, " ")));
    }
}

figures measure_whole_process(const gpu_pointer& gpu)
{
    constexpr int duration_s = 300;
    figures found;
    for (const gpu_pointer& on : back_ends(gpu)) {
        const double seconds = median_of(3, [&] {
            return seconds_of([&] {
                run_own_command({"gpuwave", "gnss", "--satellites", fmt::format("{}", fmt::join(twelve_satellites().satellites, ",")),
                                 "--elevation-mask=-90", "--duration", std::to_string(duration_s), "--device", name_of(on), "-o", "/dev/null"});
            });
        });
        found.push_back({kind_of(on), "G1 for 300 s to /dev/null, whole process", duration_s / seconds, "x real time",
                         on ? std::optional(40 * peer_times_real_time) : std::nullopt});
    }
    return found;
}

} // namespace

scenario twelve_satellites()
{
    scenario scenario;
    for (int prn = 1; prn <= 12; ++prn) {
        scenario.satellites.push_back(gnss::satellite_name(prn));
    }
    scenario.elevation_mask = -90;
    scenario.sample_rate = 2.6e6;
    return scenario;
}

std::vector<workload> gnss_workloads() { return {{"G1", measure_on_gpu}, {"G1p", measure_whole_process}, {"G1c", measure_on_one_core}}; }

} // namespace gr::gpuwave::bench
