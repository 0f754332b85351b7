// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/view.h"

#include <set>

namespace gr::gpuwave::gnss {

view::view(const setup& setup)
    : d_setup(setup), d_controls(setup.controls), d_sky(setup.sky, d_controls->receiver),
      d_tracks(satellite::indices)
{}

void view::follow(const std::shared_ptr<const gnss::controls>& controls)
{
    if (controls->receiver != d_controls->receiver) {
        d_sky.set_receiver(controls->receiver);
        std::fill(d_tracks.begin(), d_tracks.end(), nullptr);
    }
    d_controls = controls;
}

delay_track& view::track_of(satellite sat)
{
    auto& track = d_tracks[sat.index()];
    if (!track) {
        track = std::make_unique<delay_track>(d_sky, sat, d_setup.mask_rad);
    }
    return *track;
}

std::vector<measurement> view::measurements_at(double t_s)
{
    // A power of two, so that the times on either side are exact. It stays between the knots.
    constexpr double step_s = 0x1p-8;
    std::map<satellite, std::array<observation, 3>> seen;
    std::vector<measurement> found;
    for (size_t band = 0; band < d_setup.bands.size(); ++band) {
        for (const path_setup& path : d_setup.bands[band].paths) {
            const std::optional<double> cn0 = d_controls->cn0_dbhz(path, t_s + 1e-9, t_s);
            if (!cn0 || !track_of(path.sat).is_in_view(t_s)) {
                continue;
            }
            if (seen.count(path.sat) == 0) {
                const auto at = [&](double offset_s) {
                    return d_sky.observe(path.sat, t_s + offset_s).value();
                };
                seen[path.sat] = {at(-step_s), at(0), at(step_s)};
            }
            const auto& [before, now, after] = seen[path.sat];
            const auto cycles_in = [&](const observation& own) {
                return own.delay.carrier_m(path.carrier_hz) * path.carrier_hz / speed_of_light;
            };
            found.push_back(
                {band, &path,
                 now.delay.code_m(path.carrier_hz) +
                     speed_of_light * path.signal->components[0].delay_s(now.delays) +
                     path.code_m + path.code_m_s * t_s,
                 cycles_in(now) - path.phase_cycles - path.doppler_hz * t_s,
                 (cycles_in(before) - cycles_in(after)) / (2 * step_s) + path.doppler_hz,
                 *cn0 + now.gain_db, now.direction});
        }
    }
    return found;
}

std::vector<satellite> view::satellites_at(double t_s)
{
    std::set<satellite> found;
    for (const measurement& own : measurements_at(t_s)) {
        found.insert(own.path->sat);
    }
    return {found.begin(), found.end()};
}

} // namespace gr::gpuwave::gnss
