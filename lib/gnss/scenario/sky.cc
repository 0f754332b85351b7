// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/sky.h"

#include "gnss/message/messages.h"

namespace gr::gpuwave::gnss {

namespace {

constexpr double typical_light_time_s = 0.075;
//! Each round cuts the error by the satellite's speed over light's.
constexpr int light_time_rounds = 3;
//! The lowest value of a 13-bit correction, which says that there is none.
constexpr double no_correction_s = -0x1p-23;

//! RINEX's word with every signal unhealthy.
double unhealthy_word(const ephemeris& record)
{
    constexpr per_system<double> words{{63, 1, 0b010010010, 1, 63}};
    return record.is_modern && record.sat.system != gnss_system::beidou
               ? 7
               : words[record.sat.system];
}

double handover_weight(const record_on_air& slot, const gps_time& time)
{
    return slot.previous ? smooth_step((time - slot.since) / handover_s) : 1;
}

//! Into the Earth-fixed frame of `elapsed_s` later. The angle is microradians.
vector3 left_behind(const vector3& position, double elapsed_s)
{
    const double angle = earth_rotation_rad_s * elapsed_s;
    const double cosine = 1 - angle * angle / 2;
    return {position.x * cosine + position.y * angle, position.y * cosine - position.x * angle,
            position.z};
}

satellite_state
weighted(const satellite_state& a, double a_weight, const satellite_state& b, double b_weight)
{
    return {a.position * a_weight + b.position * b_weight,
            a.clock_s * a_weight + b.clock_s * b_weight};
}

} // namespace

sky::sky(const settings& settings, trajectory_pointer receiver)
    : d_settings(settings), d_receiver(std::move(receiver)), d_known(satellite::indices)
{}

void sky::set_receiver(trajectory_pointer receiver)
{
    d_receiver = std::move(receiver);
    d_latest_site.reset();
}

const site& sky::site_at(double t_s) const
{
    if (!d_latest_site || (d_latest_site->first != t_s && d_receiver->top_speed_m_s() > 0)) {
        d_latest_site.emplace(t_s, d_receiver->at(t_s - clock_error_s(t_s)));
    }
    return d_latest_site->second;
}

ephemeris sky::as_sent(ephemeris record) const
{
    if (!d_settings.group_delay) {
        static_cast<group_delays&>(record) = {};
    }
    if (const auto told = d_settings.is_healthy.find(record.sat);
        told != d_settings.is_healthy.end()) {
        record.health = told->second ? 0 : unhealthy_word(record);
    }
    return as_broadcast(record);
}

ephemeris sky::modern_for(const ephemeris& legacy, const gps_time& time) const
{
    const auto slot = d_settings.modern->on_air(legacy.sat, time);
    return slot ? as_sent(slot->record) : legacy.is_modern ? legacy : modern_form(legacy);
}

//! With the group delays that only the modern messages tell of.
ephemeris sky::true_record(const ephemeris& record, const gps_time& time) const
{
    ephemeris whole = as_sent(record);
    if (record.sat.system != gnss_system::galileo &&
        record.sat.system != gnss_system::glonass) {
        const ephemeris modern = modern_for(whole, time);
        for (size_t i = 2; i < all_group_delays.size(); ++i) {
            const double delay_s = modern.*all_group_delays.at(i);
            whole.*all_group_delays.at(i) = delay_s > 0.999 * no_correction_s
                                                ? delay_s
                                                : modern_form(whole).*all_group_delays.at(i);
        }
    }
    return whole;
}

const std::optional<record_on_air>& sky::on_air(satellite sat, const gps_time& time) const
{
    // A handover before any receiver could have decoded the old record counts as long past.
    // Otherwise a run from a round hour would open with a minute of orbits that match no
    // message.
    const gps_time settled = start() + frame_s;
    const gps_time asked = std::max(time, settled);
    auto& known = d_known.at(sat.index());
    if (!known) {
        known = std::make_unique<known_satellite>();
    }
    std::optional<record_on_air>& slot = known->slot;
    if (slot && !(asked < slot->since) && asked < slot->until) {
        return slot;
    }
    slot = d_settings.legacy->on_air(sat, asked);
    if (slot) {
        // The previous record must come out as it did in its own slot.
        slot->record = true_record(slot->record, slot->record.toe);
        slot->previous = slot->previous && settled < slot->since
                             ? std::optional(true_record(*slot->previous, slot->previous->toe))
                             : std::nullopt;
    }
    return slot;
}

satellite_state sky::arc::at(double offset_s) const
{
    return weighted(terms[0], 1, weighted(terms[1], 1, terms[2], offset_s), offset_s);
}

//! Of what arrives during `second`, which lies in the slot that on_air() gave last.
const sky::arc& sky::arc_of(satellite sat, int64_t second) const
{
    known_satellite& known = *d_known[sat.index()];
    arc& found = known.arcs[floor_mod(second, 4)];
    if (found.second != second) {
        const record_on_air& slot = *known.slot;
        // The true orbit and clock move smoothly from one record's to the next's.
        const auto true_state = [&](double offset_s) {
            const gps_time time = gps_time{second} + offset_s;
            const double weight = handover_weight(slot, time);
            satellite_state state = state_at(slot.record, time);
            state = weight == 1
                        ? state
                        : weighted(state, weight, state_at(*slot.previous, time), 1 - weight);
            state.clock_s += d_settings.common.ahead_of_gps[sat.system].at(time);
            return state;
        };
        const satellite_state middle = true_state(0.5);
        const satellite_state before = weighted(true_state(0), 1, middle, -1);
        const satellite_state after = weighted(true_state(1), 1, middle, -1);
        found = {second,
                 {middle, weighted(after, 1, before, -1), weighted(after, 2, before, 2)}};
    }
    return found;
}

double sky::gain_db(const ephemeris& record, double range_m, double elevation_rad) const
{
    double gain = 0;
    if (d_settings.range_loss) {
        const double radius_m = record.sat.system == gnss_system::glonass
                                    ? vector3{record.x, record.y, record.z}.length()
                                    : record.sqrt_a * record.sqrt_a;
        gain = 20 * std::log10((radius_m - 6360e3) / range_m);
    }
    if (const std::vector<double>& pattern = d_settings.antenna_db; !pattern.empty()) {
        const double place = (0.5 - elevation_rad / M_PI) * double(pattern.size() - 1);
        const auto below = size_t(place);
        gain += pattern[below] +
                (pattern[std::min(below + 1, pattern.size() - 1)] - pattern[below]) *
                    (place - double(below));
    }
    return gain;
}

std::optional<observation> sky::observe(satellite sat, double t_s) const
{
    const double clock_s = clock_error_s(t_s);
    if (!d_settings.has_orbits) {
        return observation{{speed_of_light * clock_s}, {0, M_PI / 2}};
    }
    const gps_time now = start() + (static_cast<long double>(t_s) - clock_s);
    const std::optional<record_on_air>& slot = on_air(sat, now);
    if (!slot) {
        return std::nullopt;
    }
    const arc& path = arc_of(sat, now.seconds);
    const site& antenna = site_at(t_s);

    satellite_state state{};
    double range_m = typical_light_time_s * speed_of_light;
    for (int round = 0; round < light_time_rounds; ++round) {
        const double light_time_s = range_m / speed_of_light;
        state = path.at(now.fraction - 0.5 - light_time_s);
        state.position = left_behind(state.position, light_time_s);
        range_m = (state.position - antenna.position).length();
    }

    observation seen{{range_m + speed_of_light * (clock_s - state.clock_s)},
                     antenna.direction_of(state.position),
                     0,
                     slot->record};
    if (d_settings.troposphere) {
        seen.delay.common_m += troposphere_m(antenna, seen.direction.elevation_rad);
    }
    if (d_settings.ionosphere) {
        seen.delay.ionosphere_m =
            ionosphere_m(d_settings.common.ionosphere, antenna, seen.direction, now);
    }
    seen.gain_db = gain_db(slot->record, range_m, seen.direction.elevation_rad);
    if (const double weight = handover_weight(*slot, now); weight < 1) {
        for (const auto delay : all_group_delays) {
            seen.delays.*delay += (1 - weight) * (*slot->previous.*delay - seen.delays.*delay);
        }
    }
    return seen;
}

ephemeris sky::record_sent(satellite sat, const gps_time& frame) const
{
    // A satellite that comes on air is first heard sending the end of the frame before.
    const std::optional<record_on_air>& slot = on_air(sat, frame);
    return slot ? slot->record : almanac_source(sat, frame).value();
}

ephemeris sky::modern_record_sent(satellite sat, const gps_time& frame) const
{
    return modern_for(record_sent(sat, frame), std::max(frame, start() + frame_s));
}

std::optional<ephemeris> sky::almanac_source(satellite sat, const gps_time& time) const
{
    const auto record = d_settings.legacy->nearest(sat, time);
    return record ? std::optional(as_sent(*record)) : std::nullopt;
}

} // namespace gr::gpuwave::gnss
