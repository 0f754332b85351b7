// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/sky.h"

#include "gnss/message/lnav.h"

namespace gr::gpuwave::gnss {
namespace {

constexpr double typical_light_time_s = 0.075;
//! Each round cuts the error by the satellite's speed over light's.
constexpr int light_time_rounds = 3;

//! The true orbit and clock, which move smoothly from one record's to the next's.
satellite_state true_state(const record_on_air& slot, double weight, const gps_time& time)
{
    const satellite_state state = state_at(slot.record, time);
    if (weight == 1) {
        return state;
    }
    const satellite_state before = state_at(*slot.previous, time);
    return {before.position + (state.position - before.position) * weight,
            before.clock_s + (state.clock_s - before.clock_s) * weight};
}

//! Into the Earth-fixed frame of `elapsed_s` later.
vector3 left_behind(const vector3& position, double elapsed_s)
{
    const double angle = earth_rotation_rad_s * elapsed_s;
    return {position.x * std::cos(angle) + position.y * std::sin(angle),
            position.y * std::cos(angle) - position.x * std::sin(angle), position.z};
}

} // namespace

sky::sky(const settings& settings) : d_settings(settings), d_last_on_air(gps_satellites + 1)
{
    if (d_settings.ionosphere) {
        d_settings.ionosphere = lnav::as_broadcast(*d_settings.ionosphere);
    }
}

ephemeris sky::as_sent(ephemeris record) const
{
    if (!d_settings.group_delay) {
        record.tgd = 0;
    }
    return lnav::as_broadcast(record);
}

const std::optional<record_on_air>& sky::on_air(int prn, const gps_time& time) const
{
    // A handover before any receiver could have decoded the old record counts as long past.
    // Otherwise a run from a round hour would open with a minute of orbits that match no
    // message.
    const gps_time settled = start() + frame_s;
    const gps_time asked = std::max(time, settled);
    std::optional<record_on_air>& slot = d_last_on_air.at(prn);
    if (slot && !(asked < slot->since) && asked < slot->until) {
        return slot;
    }
    slot = d_settings.constellation->on_air(prn, asked);
    if (slot) {
        slot->record = as_sent(slot->record);
        slot->previous = slot->previous && settled < slot->since
                             ? std::optional(as_sent(*slot->previous))
                             : std::nullopt;
    }
    return slot;
}

std::optional<observation> sky::observe(int prn, double t_s) const
{
    const gps_time now = start() + t_s;
    const std::optional<record_on_air>& slot = on_air(prn, now);
    if (!slot) {
        return std::nullopt;
    }
    const double weight = slot->previous ? smooth_step((now - slot->since) / handover_s) : 1;
    const site antenna = receiver().at(t_s);

    satellite_state state{};
    double range_m = typical_light_time_s * speed_of_light;
    for (int round = 0; round < light_time_rounds; ++round) {
        const double light_time_s = range_m / speed_of_light;
        state = true_state(*slot, weight, now + -light_time_s);
        state.position = left_behind(state.position, light_time_s);
        range_m = (state.position - antenna.position).length();
    }

    observation seen{{}, antenna.direction_of(state.position)};
    seen.delay.common_m = range_m - speed_of_light * state.clock_s;
    if (d_settings.troposphere) {
        seen.delay.common_m += troposphere_m(antenna, seen.direction.elevation_rad);
    }
    if (d_settings.ionosphere) {
        seen.delay.ionosphere_m =
            ionosphere_m(*d_settings.ionosphere, antenna, seen.direction, now);
    }
    const double tgd_before = slot->previous ? slot->previous->tgd : 0;
    seen.delay.tgd_m = speed_of_light * (tgd_before + (slot->record.tgd - tgd_before) * weight);
    return seen;
}

ephemeris sky::record_sent(int prn, const gps_time& frame) const
{
    // A satellite that comes on air is first heard sending the end of the frame before.
    const std::optional<record_on_air>& slot = on_air(prn, frame);
    return slot ? slot->record : as_sent(almanac_source(prn, frame).value());
}

std::optional<ephemeris> sky::almanac_source(int prn, const gps_time& time) const
{
    return d_settings.constellation->nearest(prn, time);
}

} // namespace gr::gpuwave::gnss
