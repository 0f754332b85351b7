// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/truth_file.h"

#include <fmt/format.h>

#include <cstring>

namespace gr::gpuwave::gnss {

truth_file::truth_file(const setup& setup)
    : d_setup(setup), d_sky(std::make_shared<sky>(setup.sky)),
      d_tracks(setup.make_tracks(d_sky)), d_file(*setup.truth_path)
{
    d_file << "t_s,sat,signal,pseudorange_m,carrier_cycles,doppler_hz,cn0_dbhz,azimuth_deg,"
              "elevation_deg\n";
    require_good();
}

void truth_file::require_good() const
{
    if (!d_file) {
        throw std::runtime_error(fmt::format("truth file '{}' cannot be written: {}",
                                             *d_setup.truth_path, std::strerror(errno)));
    }
}

void truth_file::write_until(uint64_t sample)
{
    for (;; ++d_next_epoch) {
        const double since_first_s = double(d_next_epoch) * d_setup.truth_interval_s;
        const uint64_t nearest_sample =
            d_setup.first_sample + std::llround(since_first_s * d_setup.sample_rate);
        if (nearest_sample >= sample) {
            break;
        }
        for (delay_track& track : d_tracks) {
            if (track.seek(int64_t(nearest_sample / d_setup.knot_samples()))) {
                write_rows(track.prn(),
                           double(d_setup.first_sample) / d_setup.sample_rate + since_first_s);
            }
        }
    }
    require_good();
}

void truth_file::write_rows(int prn, double t_s)
{
    // A power of two, so that the times on either side are exact. It stays between the knots.
    constexpr double step_s = 0x1p-8;
    const observation now = d_sky->observe(prn, t_s).value();
    const path_delay before = d_sky->observe(prn, t_s - step_s).value().delay;
    const path_delay after = d_sky->observe(prn, t_s + step_s).value().delay;
    for (const signal& signal : d_setup.signals) {
        const double cycles_per_metre = signal.carrier_hz / speed_of_light;
        d_file << fmt::format("{:.9f},{},{},{:.4f},{:.4f},{:.4f},{:.2f},{:.4f},{:.4f}\n", t_s,
                              satellite_name(prn), signal.name, now.delay.code_m(signal),
                              now.delay.carrier_m(signal) * cycles_per_metre,
                              (before.carrier_m(signal) - after.carrier_m(signal)) *
                                  cycles_per_metre / (2 * step_s),
                              d_setup.cn0_dbhz, now.direction.azimuth_rad / radians_per_degree,
                              now.direction.elevation_rad / radians_per_degree);
    }
}

void truth_file::flush()
{
    d_file.flush();
    require_good();
}

} // namespace gr::gpuwave::gnss
