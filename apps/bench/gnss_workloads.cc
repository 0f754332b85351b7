// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"
#include "gnss/source.h"

#include <gnuradio/gpuwave/gnss_source.h>

#include <fmt/ranges.h>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gr::gpuwave::bench {
namespace {

//! gps-sdr-sim, which adds no noise. The defaults were measured on a Zen 5 core and on an
//! H100's host.
struct peer_speed {
    double channel_megasamples = 560;
    double times_real_time = 7;
};

//! Returns what the command wrote to standard error.
std::string run_command(std::vector<std::string> words)
{
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(),
                   [](std::string& word) { return word.data(); });
    const int log = memfd_create("log", 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child = 0;
    int status =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    const bool succeeded = status == 0 && waitpid(child, &status, 0) == child && status == 0;
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), 0), 0));
    close(log);
    if (!succeeded) {
        throw std::runtime_error(fmt::format("`{}` failed. {}", fmt::join(words, " "), text));
    }
    return text;
}

peer_speed speed_of_peer(const options& options, figures& found)
{
    if (options.gps_sdr_sim.empty()) {
        return {};
    }
    constexpr double duration_s = 10;
    std::string log;
    const double seconds = median_of(3, [&] {
        return seconds_of([&] {
            log = run_command(
                {options.gps_sdr_sim, "-e", options.nav, "-d", "10.1", "-o", "/dev/null"});
        });
    });
    // It lists its channels, each on a line that begins with the PRN.
    double channels = 0;
    for (size_t i = 1; i < log.size(); ++i) {
        channels +=
            log[i - 1] == '\n' && std::isdigit(static_cast<unsigned char>(log[i])) != 0 ? 1 : 0;
    }
    const peer_speed speed{channels * 2.6 * duration_s / seconds, duration_s / seconds};
    found.push_back({"cpu",
                     fmt::format("gps-sdr-sim, {} channels, {:.1f}x real time", channels,
                                 speed.times_real_time),
                     speed.channel_megasamples, "M/s"});
    return speed;
}

double samples_per_second(const scenario& scenario, const gpu_pointer& gpu)
{
    const engine_maker reference = [&](const gpu_pointer& on) {
        return std::make_unique<gnss::source>(gnss::setup(scenario), on);
    };
    return flowgraph_rate({gnss_source::make(scenario, name_of(gpu))}, reference, !gpu);
}

figures measure_on_gpu(const gpu_pointer& gpu)
{
    if (!gpu) {
        return {};
    }
    const scenario scenario = twelve_satellites();
    return {{"gpu", "12 L1 C/A satellites, 2.6 MS/s, sc16, into host memory",
             samples_per_second(scenario, gpu) / *scenario.sample_rate, "x real time", 1500}};
}

figures measure_on_one_core(const options& options)
{
    figures found;
    const peer_speed peer = speed_of_peer(options, found);
    scenario scenario = twelve_satellites();
    for (const bool noise : {false, true}) {
        scenario.noise = noise;
        found.push_back(
            {"cpu",
             fmt::format("G1 on one core, {} noise, channel-samples",
                         noise ? "with" : "without"),
             samples_per_second(scenario, nullptr) * double(scenario.satellites.size()) / 1e6,
             "M/s", (noise ? 3 : 4) * peer.channel_megasamples});
    }
    return found;
}

figures measure_whole_process(const options& options, const gpu_pointer& gpu)
{
    constexpr int duration_s = 300;
    figures found;
    const peer_speed peer = speed_of_peer(options, found);
    for (const gpu_pointer& on : back_ends(gpu)) {
        const double seconds = median_of(3, [&] {
            return seconds_of([&] {
                run_command({"/proc/self/exe", "gnss", "--satellites",
                             fmt::format("{}", fmt::join(twelve_satellites().satellites, ",")),
                             "--elevation-mask=-90", "--duration", std::to_string(duration_s),
                             "--device", name_of(on), "-o", "/dev/null"});
            });
        });
        found.push_back({kind_of(on), "G1 for 300 s to /dev/null, whole process",
                         duration_s / seconds, "x real time",
                         on ? std::optional(40 * peer.times_real_time) : std::nullopt});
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

std::vector<workload> gnss_workloads(const options& options)
{
    return {
        {"G1", measure_on_gpu},
        {"G1p", [=](const gpu_pointer& gpu) { return measure_whole_process(options, gpu); }},
        {"G1c", [=](const gpu_pointer& /*gpu*/) { return measure_on_one_core(options); }}};
}

} // namespace gr::gpuwave::bench
