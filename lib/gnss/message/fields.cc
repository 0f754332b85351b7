// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {
namespace fields {

const layout<klobuchar>& klobuchar_layout()
{
    using k = klobuchar;
    static const layout<k> all{
        {"alpha0", &k::alpha0, s, 8, 0x1p-30}, {"alpha1", &k::alpha1, s, 8, 0x1p-27},
        {"alpha2", &k::alpha2, s, 8, 0x1p-24}, {"alpha3", &k::alpha3, s, 8, 0x1p-24},
        {"beta0", &k::beta0, s, 8, 0x1p11},    {"beta1", &k::beta1, s, 8, 0x1p14},
        {"beta2", &k::beta2, s, 8, 0x1p16},    {"beta3", &k::beta3, s, 8, 0x1p16}};
    return all;
}

int accuracy_index(double metres)
{
    constexpr std::array limits{2.4, 3.4,  4.85, 6.85, 9.65,  13.65, 24.,  48.,
                                96., 192., 384., 768., 1536., 3072., 6144.};
    return int(std::lower_bound(limits.begin(), limits.end(), metres) - limits.begin());
}

gps_time almanac_epoch(gnss_system system, const gps_time& time, int64_t step_s)
{
    return floor_in_week(
        system, floor_in_week(system, time, seconds_per_day) + 0.5 * seconds_per_day, step_s);
}

almanac_reference::almanac_reference(satellite sat)
{
    if (sat.is_geostationary()) {
        return;
    }
    e = sat.system == gnss_system::qzss ? 0.06 : 0;
    inclination_rad = sat.system == gnss_system::qzss      ? 0.25 * pi
                      : sat.system == gnss_system::galileo ? 56 * radians_per_degree
                                                           : 0.3 * pi;
}

std::optional<ephemeris> almanac_at(const broadcast& data, satellite sat, const gps_time& epoch)
{
    const auto source = sat.number <= facts_of(sat.system).satellites
                            ? data.almanac_source(sat, epoch)
                            : std::nullopt;
    if (!source) {
        return std::nullopt;
    }
    ephemeris almanac = almanac_of(*source, epoch);
    const almanac_reference reference(sat);
    almanac.e -= reference.e;
    almanac.i0 -= reference.inclination_rad;
    return almanac;
}

std::optional<ephemeris>
almanac_in_turn(const broadcast& data, gnss_system system, int64_t turn, const gps_time& epoch)
{
    const int count = facts_of(system).satellites;
    std::optional<ephemeris> found;
    for (int tried = 0; tried < count && !found; ++tried) {
        found = almanac_at(data, {system, int(floor_mod(turn + tried, count)) + 1}, epoch);
    }
    return found;
}

leap_notice::leap_notice(const broadcast& data, gnss_system system, const gps_time& now)
{
    const utc_scale& utc = data.common().utc;
    const leap_second leap = utc.last_leap(now + 150 * seconds_per_day);
    const week_time last_day(system, leap.from + -0.5 * seconds_per_day);
    now_s = utc.last_leap(now).gps_minus_utc_s - int(facts_of(system).behind_gps_s);
    then_s = leap.gps_minus_utc_s - int(facts_of(system).behind_gps_s);
    week = last_day.week;
    day = last_day.second / seconds_per_day + (system == gnss_system::beidou ? 0 : 1);
}

// IS-GPS-200 Table 30-I.
layout<e> modern_orbit_layout(bool second_half, gnss_system system)
{
    if (!second_half) {
        return {{"A DOT", &e::a_dot, s, 25, 0x1p-21},
                {"delta n", &e::delta_n, s, 17, pi * 0x1p-44},
                {"delta n DOT", &e::n_dot, s, 23, pi * 0x1p-57},
                {"M0", &e::m0, c, 33, pi * 0x1p-32},
                {"e", &e::e, u, 33, 0x1p-34},
                {"omega", &e::omega, c, 33, pi * 0x1p-32}};
    }
    const bool is_beidou = system == gnss_system::beidou;
    return {{"OMEGA0", &e::omega0, c, 33, pi * 0x1p-32},
            {"i0", &e::i0, c, 33, pi * 0x1p-32},
            {"OMEGA DOT", &e::omega_dot, s, is_beidou ? 19 : 17, pi * 0x1p-44,
             is_beidou ? 0 : -2.6e-9 * pi},
            {"IDOT", &e::i_dot, s, 15, pi * 0x1p-44},
            {"Cis", &e::cis, s, 16, 0x1p-30},
            {"Cic", &e::cic, s, 16, 0x1p-30},
            {"Crs", &e::crs, s, 24, 0x1p-8},
            {"Crc", &e::crc, s, 24, 0x1p-8},
            {"Cus", &e::cus, s, 21, 0x1p-30},
            {"Cuc", &e::cuc, s, 21, 0x1p-30}};
}

page_writer& put_delta_a(page_writer& page, const ephemeris& record)
{
    const double a_m = record.sqrt_a * record.sqrt_a;
    const double reference_m = record.sat.system == gnss_system::gps    ? 26559710
                               : record.sat.system == gnss_system::qzss ? 42164200
                               : a_m < 35e6                             ? 27906100
                                                                        : 42162200;
    return page.put(26, std::llround((a_m - reference_m) * 0x1p9));
}

page_writer& put_polynomial(page_writer& page, const time_offset& offset)
{
    return page
        .put(layout<time_offset>{{"A0", &time_offset::a0, s, 16, 0x1p-35},
                                 {"A1", &time_offset::a1, s, 13, 0x1p-51}},
             offset)
        .zeros(7);
}

page_writer& put_modern_utc(page_writer& page,
                            const broadcast& data,
                            gnss_system system,
                            const gps_time& now)
{
    const time_offset offset = data.common().ahead_of_utc[system].on_grid(system, 16);
    const week_time epoch(system, offset.epoch);
    const leap_notice leap(data, system, now);
    put_polynomial(page, offset)
        .put(8, leap.now_s)
        .put(16, epoch.second / 16)
        .put(13, epoch.week);
    return page.put(13, leap.week)
        .put(system == gnss_system::beidou ? 3 : 4, leap.day)
        .put(8, leap.then_s);
}

} // namespace fields

namespace {

struct legacy_form {
    const layout<ephemeris>& (*fields)();
    int64_t epoch_step_s;
};

constexpr per_system<legacy_form> legacy_forms{{{{fields::lnav_record_layout, 16},
                                                 {fields::glonass_record_layout, 1},
                                                 {fields::galileo_record_layout, 60},
                                                 {fields::d1_record_layout, 8},
                                                 {fields::lnav_record_layout, 16}}}};

gps_time nearest_step(gnss_system system, const gps_time& time, int64_t step_s)
{
    return floor_in_week(system, time + 0.5 * double(step_s), step_s);
}

} // namespace

ephemeris as_broadcast(ephemeris record)
{
    if (!record.is_modern) {
        const legacy_form& form = legacy_forms[record.sat.system];
        round_to(form.fields(), record);
        record.toe = nearest_step(record.sat.system, record.toe, form.epoch_step_s);
        record.toc = nearest_step(record.sat.system, record.toc, form.epoch_step_s);
    }
    return record;
}

klobuchar as_broadcast(klobuchar model)
{
    round_to(fields::klobuchar_layout(), model);
    return model;
}

ephemeris modern_form(const ephemeris& legacy)
{
    const gnss_system system = legacy.sat.system;
    ephemeris record = moved_to(legacy, nearest_step(system, legacy.toe, 300));
    record.is_modern = true;
    if (system == gnss_system::beidou) {
        record.iode = record.iodc = double(floor_mod(record.toe.seconds / 3600, 240));
        record.tgd_b1c = std::round(legacy.tgd * 0x1p34) * 0x1p-34;
        record.tgd_b2a = std::round(legacy.tgd2 * 0x1p34) * 0x1p-34;
        return record;
    }
    const auto correction = [&](double carrier_hz) {
        return std::round((1 - std::pow(gps_l1_hz / carrier_hz, 2)) * legacy.tgd * 0x1p35) *
               0x1p-35;
    };
    record.isc_l2c = correction(gps_l2_hz);
    record.isc_l5i = record.isc_l5q = correction(gps_l5_hz);
    // QZSS's last bit is about a signal that is not generated.
    record.health =
        (int(legacy.health) & (system == gnss_system::qzss ? 0x3e : 0x3f)) != 0 ? 7 : 0;
    const week_time predicted(system, record.toe + -7200);
    record.prediction_s = double(predicted.second);
    record.prediction_week = double(predicted.week);
    record.ura_ed = record.ura_ned0 = fields::accuracy_index(legacy.accuracy_m);
    return record;
}

std::optional<std::string> misfit(const ephemeris& record)
{
    constexpr double lowest_sqrt_a = 2530; // IS-GPS-200 Table 20-III
    const bool is_glonass = record.sat.system == gnss_system::glonass;
    const double sqrt_a =
        is_glonass ? std::sqrt(vector3{record.x, record.y, record.z}.length()) : record.sqrt_a;
    if (sqrt_a < lowest_sqrt_a) {
        return fmt::format("sqrt(A) is {:g}, but an orbit needs at least {:g}", sqrt_a,
                           lowest_sqrt_a);
    }
    if (!record.is_modern) {
        return first_misfit(legacy_forms[record.sat.system].fields(), record);
    }
    using namespace fields;
    return first_misfit(joined<e>({modern_orbit_layout(false, record.sat.system),
                                   modern_orbit_layout(true, record.sat.system),
                                   {fields::sqrt_a,
                                    {"af0", &e::af0, s, 26, 0x1p-35},
                                    {"af1", &e::af1, s, 20, 0x1p-48},
                                    {"af2", &e::af2, s, 10, 0x1p-60}}}),
                        record);
}

std::optional<std::string> misfit(const klobuchar& model)
{
    return first_misfit(fields::klobuchar_layout(), model);
}

} // namespace gr::gpuwave::gnss
