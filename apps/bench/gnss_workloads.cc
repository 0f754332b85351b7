// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"
#include "device/cuda_gpu.h"
#include "gnss/source.h"

#include <gnuradio/gpuwave/gnss_source.h>

#include <fmt/ranges.h>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <future>

namespace gr::gpuwave::bench {
namespace {

//! gps-sdr-sim, which adds no noise. The defaults were measured on a Zen 5 core and on an
//! H100's host.
struct peer_speed {
    double channel_megasamples = 560;
    double times_real_time = 7;
};

struct command_result {
    std::string log; //!< What it wrote to standard error.
    double peak_megabytes;
};

command_result run_command(std::vector<std::string> words)
{
    std::vector<char*> arguments(words.size() + 1);
    std::transform(words.begin(), words.end(), arguments.begin(),
                   [](std::string& word) { return word.data(); });
    const int log = memfd_create("log", 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child = 0;
    rusage usage{};
    int status =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    const bool succeeded =
        status == 0 && wait4(child, &status, 0, &usage) == child && status == 0;
    std::string text(4096, '\0');
    text.resize(std::max<ssize_t>(pread(log, text.data(), text.size(), 0), 0));
    close(log);
    if (!succeeded) {
        throw std::runtime_error(fmt::format("`{}` failed. {}", fmt::join(words, " "), text));
    }
    return {text, double(usage.ru_maxrss) / 1024};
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
                      {options.gps_sdr_sim, "-e", options.nav, "-d", "10.1", "-o", "/dev/null"})
                      .log;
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

double samples_per_second(const scenario& scenario, const gpu_pointer& gpu, bool on_one_core)
{
    const engine_maker reference = [&](const gpu_pointer& on) {
        return gnss::make_source(gnss::setup(scenario), on);
    };
    return flowgraph_rate({gnss_source::make(scenario, name_of(gpu))}, reference, on_one_core);
}

//! Twelve satellites of each system, which never set.
scenario with_signals(const scenario::names& signals, double sample_rate)
{
    scenario made = twelve_satellites();
    for (int number = 1; number <= 12; ++number) {
        made.satellites.push_back(fmt::format("E{}", number));
    }
    made.signals = signals;
    made.sample_rate = sample_rate;
    return made;
}

scenario upper_band(double sample_rate)
{
    return with_signals({"gps_l1ca", "gps_l1c", "gal_e1"}, sample_rate);
}

//! `gal_e5` or its two sidebands, among others.
scenario whole_band(const scenario::names& more)
{
    scenario made = upper_band(500e6);
    made.signals.insert(made.signals.end(), {"gps_l2c", "gps_l5"});
    made.signals.insert(made.signals.end(), more.begin(), more.end());
    made.center_freq = 1386e6;
    made.format = "sc8";
    return made;
}

scenario whole_sky()
{
    scenario made = whole_band({"gal_e5", "bds_b1i", "bds_b1c", "bds_b2a", "glo_l1", "glo_l2",
                                "qzs_l1ca", "qzs_l1c", "qzs_l2c", "qzs_l5"});
    made.satellites.clear();
    made.elevation_mask = 0;
    return made;
}

scenario circling()
{
    scenario made = twelve_satellites();
    made.speed = 30;
    made.radius = 100;
    return made;
}

size_t channels_in(const scenario& scenario)
{
    const gnss::setup setup(scenario);
    return gnss::view(setup).measurements_at(0).size();
}

//! On a GPU, or with none on all cores.
workload
in_real_time(const char* name, const scenario& scenario, const char* what, double target)
{
    return {name, [=](const gpu_pointer& gpu) {
                return figures{
                    {kind_of(gpu), fmt::format("{} channels, {}", channels_in(scenario), what),
                     samples_per_second(scenario, gpu, false) / *scenario.sample_rate,
                     "x real time", gpu ? std::optional(target) : std::nullopt}};
            }};
}

figures measure_upper_band_on_one_core(const gpu_pointer& /*gpu*/)
{
    const scenario scenario = upper_band(4.092e6);
    return {{"cpu", "G2 at 4.092 MS/s on one core, channel-samples",
             samples_per_second(scenario, nullptr, true) * double(channels_in(scenario)) / 1e6,
             "M/s", 1010}};
}

//! The command's arguments for a scenario.
std::vector<std::string> command_for(const scenario& scenario, const gpu_pointer& gpu)
{
    std::vector<std::string> words{"/proc/self/exe", "gnss", "--device",
                                   name_of(gpu),     "-o",   "/dev/null"};
    const nlohmann::json keys = changed_keys(scenario);
    for (const auto& key : keys.items()) {
        std::string word = fmt::format("--{}={}", key.key(), key.value().dump());
        std::replace(word.begin(), word.begin() + long(word.find('=')), '_', '-');
        word.erase(std::remove_if(word.begin(), word.end(),
                                  [](char letter) {
                                      return letter == '"' || letter == '[' || letter == ']';
                                  }),
                   word.end());
        words.push_back(word);
    }
    return words;
}

figures measure_memory(const gpu_pointer& gpu)
{
    const auto megabytes = [](scenario scenario, const gpu_pointer& on, double duration_s) {
        scenario.duration = duration_s;
        return run_command(command_for(scenario, on)).peak_megabytes;
    };
    figures found{
        {"cpu", "G1 for 10 s, peak of the process", megabytes(twelve_satellites(), nullptr, 10),
         "MB", 200, true},
        {"cpu", "G1 for 300 s", megabytes(twelve_satellites(), nullptr, 300), "MB", 200, true}};
    if constexpr (device::cuda_built) {
        if (gpu) {
            const scenario wide = whole_band({"gal_e5a", "gal_e5b"});
            found.push_back(
                {"gpu", "G3 for 60 s, host", megabytes(wide, gpu, 60), "MB", 2000, true});
            const auto free_before = double(device::cuda_free_bytes(*gpu));
            const auto source = gnss_source::make(wide, gpu->name());
            flowgraph_rate({source});
            found.push_back({"gpu", "G3, device, beside CUDA's own",
                             (free_before - double(device::cuda_free_bytes(*gpu))) / 1e6, "MB",
                             2000, true});
        }
    }
    return found;
}

figures measure_on_one_core(const options& options)
{
    figures found;
    const peer_speed peer = speed_of_peer(options, found);
    scenario scenario = twelve_satellites();
    for (const bool noise : {false, true}) {
        scenario.noise = noise;
        found.push_back({"cpu",
                         fmt::format("G1 on one core, {} noise, channel-samples",
                                     noise ? "with" : "without"),
                         samples_per_second(scenario, nullptr, true) *
                             double(scenario.satellites.size()) / 1e6,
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
        scenario scenario = twelve_satellites();
        scenario.duration = duration_s;
        const double seconds = median_of(
            3, [&] { return seconds_of([&] { run_command(command_for(scenario, on)); }); });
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
        scenario.satellites.push_back(fmt::format("G{}", prn));
    }
    scenario.elevation_mask = -90;
    scenario.sample_rate = 2.6e6;
    return scenario;
}

std::vector<workload> gnss_workloads(const options& options)
{
    return {
        in_real_time("G1", twelve_satellites(), "L1 C/A at 2.6 MS/s, sc16", 1500),
        in_real_time("G1m", circling(), "G1 with a moving receiver", 750),
        {"G1p", [=](const gpu_pointer& gpu) { return measure_whole_process(options, gpu); }},
        {"G1c", [=](const gpu_pointer& /*gpu*/) { return measure_on_one_core(options); }},
        in_real_time("G2", upper_band(25e6), "L1 C/A, L1C and E1 at 25 MS/s, sc16", 300),
        {"G2c", measure_upper_band_on_one_core},
        in_real_time("G3", whole_band({"gal_e5a", "gal_e5b"}),
                     "GPS and Galileo at 500 MS/s, sc8", 40),
        in_real_time("G3b", whole_band({"gal_e5"}), "G3 with AltBOC", 30),
        in_real_time("G4", whole_sky(), "every signal in view, as G3b", 15),
        {"memory", measure_memory},
        {"radio",
         [](const gpu_pointer& gpu) {
             // At the same time, which only makes it harder.
             const auto begin = [](const char* name, const scenario& scenario,
                                   const gpu_pointer& on) {
                 return std::async(std::launch::async, drain_like_a_radio, name, scenario, on);
             };
             auto narrow = begin("G1", twelve_satellites(), nullptr);
             if (!gpu) {
                 return figures{narrow.get()};
             }
             auto upper = begin("G2", upper_band(25e6), gpu);
             return figures{drain_like_a_radio("G3", whole_band({"gal_e5a", "gal_e5b"}), gpu),
                            upper.get(), narrow.get()};
         },
         false}};
}

} // namespace gr::gpuwave::bench
