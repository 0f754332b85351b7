// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/gpuwave/scenario.h>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace gr::gpuwave {
namespace {

size_t edit_distance(std::string_view a, std::string_view b)
{
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const size_t replaced =
                diagonal +
                (std::tolower(static_cast<unsigned char>(letter)) == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

const std::vector<scenario_key>& scenario_keys()
{
    using s = scenario;
    static const std::vector<scenario_key> keys{
        {"nav", &s::nav,
         "RINEX navigation files, plain, .gz or .Z. Default: a built-in constellation.", true},
        {"start", &s::start,
         "Time of t = 0: 2023-01-01T12:00:00Z, '2023-01-01T12:00:00 GPST' or now. Default: the "
         "files' first useful epoch, or 2026-01-01T00:00:00Z."},
        {"position", &s::position,
         "Latitude and longitude in degrees, and metres above the WGS 84 ellipsoid."},
        {"signals", &s::signals, "Signals to generate: gps_l1ca."},
        {"satellites", &s::satellites,
         "Only these satellites, such as G05,G12, while above the mask. Default: all."},
        {"elevation_mask", &s::elevation_mask, "Lowest elevation in degrees."},
        {"sample_rate", &s::sample_rate,
         "Complex samples a second. Default: a rate that suits the signals."},
        {"center_freq", &s::center_freq,
         "Frequency in Hz of the stream's 0 Hz. Default: the carrier."},
        {"duration", &s::duration,
         "Seconds to generate. Default: no end, or 60 for a command that writes a file."},
        {"skip", &s::skip, "Begin this many seconds into the same scenario."},
        {"cn0", &s::cn0, "C/N0 of every signal in dB-Hz, before band-limiting."},
        {"noise", &s::noise, "Add white Gaussian noise."},
        {"seed", &s::seed, "Seed of the noise."},
        {"ionosphere", &s::ionosphere, "klobuchar or off."},
        {"klobuchar", &s::klobuchar,
         "alpha0 to alpha3, then beta0 to beta3. Default: the files', or built-in ones."},
        {"troposphere", &s::troposphere, "saastamoinen or off."},
        {"group_delay", &s::group_delay, "Apply TGD, in signal and message alike."},
        {"format", &s::format, "fc32, sc16, sc8, sc4, sc2, sc2_msb or sc1."},
        {"bits", &s::bits, "Bits used of sc16 or sc8: 1, 2, or 4 and up. Default: all."},
        {"truth", &s::truth, "CSV file for each channel's range, phase, Doppler and direction.",
         true},
        {"truth_interval", &s::truth_interval, "Seconds between the truth file's epochs."},
    };
    return keys;
}

const scenario_key& scenario_key_named(const std::string& name)
{
    const auto& keys = scenario_keys();
    const scenario_key& nearest =
        *std::min_element(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
            return edit_distance(name, a.name) < edit_distance(name, b.name);
        });
    if (name != nearest.name) {
        throw std::invalid_argument(
            fmt::format("'{}' is not a scenario key: the nearest is '{}'", name, nearest.name));
    }
    return nearest;
}

} // namespace gr::gpuwave
