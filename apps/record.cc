// SPDX-License-Identifier: GPL-3.0-or-later
#include "record.h"

#include "files.h"
#include "gnss/scenario/band.h"

#include <fmt/ranges.h>

namespace gr::gpuwave::command {

int record(const scenario& scenario,
           const std::string& device,
           const std::vector<std::string>& outputs,
           const std::function<void(const gnss_source&)>& on_open)
{
    prepare_for_streaming();
    if (const size_t bands = std::max<size_t>(scenario.bands.size(), 1);
        outputs.size() != bands || std::count(outputs.begin(), outputs.end(), "-") > 1) {
        throw std::invalid_argument(fmt::format(
            "-o must be given once for each of the {} bands, each with a place of its own",
            bands));
    }
    std::vector<std::string> other_files = scenario.nav;
    for (const auto& path : {scenario.motion, scenario.truth, scenario.rinex_obs,
                             scenario.rinex_nav, scenario.nmea}) {
        other_files.push_back(path.value_or(""));
    }
    for (const std::string& output : outputs) {
        require_distinct(output, other_files);
    }

    const auto source = gnss_source::make(scenario, device);
    const gnss::band_setup first(scenario,
                                 scenario.bands.empty() ? scenario::band() : scenario.bands[0]);
    const device::frame_shape shape = first.shape();
    const double bytes_per_s =
        source->sample_rate() * double(shape.out.bytes()) / double(shape.in.items);
    const int status = stream(
        {std::nullopt, outputs,
         source->duration() ? std::optional(*source->duration() * bytes_per_s) : std::nullopt},
        source, [&] {
            for (size_t band = 0; band < outputs.size(); ++band) {
                if (is_recording(outputs[band])) {
                    source->write_metadata(outputs[band], band);
                }
                fmt::print(stderr, "gpuwave: {}: {} samples a second around {} Hz\n",
                           outputs[band], source->sample_rate(band), source->center_freq(band));
            }
            fmt::print(stderr, "gpuwave: from {}, on {}, with {}\n", source->start_time(),
                       source->device(), fmt::join(source->satellites(), " "));
            if (on_open) {
                on_open(*source);
            }
        });
    // One and two bits are at their ends by design.
    if (!first.format || !first.format->is_midrise()) {
        report_clipping(source->clipped());
    }
    return status;
}

} // namespace gr::gpuwave::command
