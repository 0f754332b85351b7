// SPDX-License-Identifier: GPL-3.0-or-later
// BeiDou's B-CNAV1 and B-CNAV2.
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr gnss_system beidou = gnss_system::beidou;
//! Integrity flags and accuracy indices, which all stay 0: usable, and the best.
constexpr size_t flag_bits = 7;
constexpr size_t orbit_accuracy_bits = 5;
constexpr size_t clock_accuracy_bits = 22;

constexpr field<e> iode{"IODE", &e::iode, c, 8};
constexpr field<e> iodc{"IODC", &e::iodc, c, 10};
constexpr field<e> health{"HS", &e::health, u, 2};
constexpr field<e> delay(double e::*value) { return {"a group delay", value, s, 12, 0x1p-34}; }

int64_t steps_of(const gps_time& time) { return week_time(beidou, time).second / 300; }

int type_of(const ephemeris& record)
{
    return record.sat.is_geostationary() ? 1 : record.sqrt_a > 6000 ? 2 : 3;
}

page_writer& put_first_half(page_writer& page, const ephemeris& record)
{
    return put_delta_a(
               page.put(iode, record).put(11, steps_of(record.toe)).put(2, type_of(record)),
               record)
        .put(modern_orbit_layout(false, beidou), record);
}

page_writer& put_clock(page_writer& page, const ephemeris& record)
{
    return page.put(11, steps_of(record.toc))
        .put(layout<e>{{"a0", &e::af0, s, 25, 0x1p-34},
                       {"a1", &e::af1, s, 22, 0x1p-50},
                       {"a2", &e::af2, s, 11, 0x1p-66}},
             record);
}

page_writer& put_ionosphere(page_writer& page, const broadcast& data)
{
    for (size_t i = 0; i < 9; ++i) {
        // The fifth is never positive, and is sent without its sign.
        page.put(i == 0 ? 10 : 8, std::llround(data.common().bdgim.at(i) * (i == 4 ? -8 : 8)));
    }
    return page;
}

page_writer& put_gps_offset(page_writer& page, const broadcast& data)
{
    const time_offset offset = data.common().ahead_of_gps[beidou].on_grid(beidou, 16);
    const week_time epoch(beidou, offset.epoch);
    return put_polynomial(page.put(3, 1).put(13, epoch.week).put(16, epoch.second / 16),
                          offset);
}

void put_midi_almanac(page_writer& page,
                      const broadcast& data,
                      int64_t turn,
                      const gps_time& now)
{
    const ephemeris almanac =
        almanac_in_turn(data, beidou, turn, almanac_epoch(beidou, now)).value();
    const week_time epoch(beidou, almanac.toe);
    page.put(6, almanac.sat.number)
        .put(2, type_of(almanac))
        .put(13, epoch.week)
        .put(8, epoch.second / 4096);
    page.put(layout<e>{{"e", &e::e, u, 11, 0x1p-16},
                       {"delta i", &e::i0, s, 11, pi * 0x1p-14},
                       {"sqrt(A)", &e::sqrt_a, u, 17, 0x1p-4},
                       {"OMEGA0", &e::omega0, c, 16, pi * 0x1p-15},
                       {"OMEGA DOT", &e::omega_dot, s, 11, pi * 0x1p-33},
                       {"omega", &e::omega, c, 16, pi * 0x1p-15},
                       {"M0", &e::m0, c, 16, pi * 0x1p-15},
                       {"af0", &e::af0, s, 11, 0x1p-20},
                       {"af1", &e::af1, s, 10, 0x1p-37}},
             almanac);
    page.put(8, almanac.health != 0 ? 0x60 : 0);
}

bits bcnav1_subframe3(const broadcast& data,
                      const ephemeris& record,
                      int64_t index,
                      const gps_time& now)
{
    const int number = std::array{1, 4, 3, 4}.at(floor_mod(index, 4));
    page_writer page;
    page.put(6, number).put(health, record).zeros(flag_bits);
    if (number == 1) {
        put_modern_utc(
            put_ionosphere(page.zeros(orbit_accuracy_bits + clock_accuracy_bits), data), data,
            beidou, now);
    } else if (number == 3) {
        constexpr size_t earth_orientation_bits = 138;
        put_gps_offset(page.zeros(orbit_accuracy_bits + earth_orientation_bits), data);
    } else {
        put_midi_almanac(page.zeros(clock_accuracy_bits), data, floor_div(index, 2), now);
    }
    return with_crc24q(page.fill_to(240).page());
}

} // namespace

// B1C ICD 6.2.
bits bcnav1_frame(const broadcast& data, satellite sat, int64_t index)
{
    const gps_time now{18 * index + facts_of(beidou).behind_gps_s};
    const week_time time(beidou, now);
    const ephemeris record = data.modern_record_sent(sat, now);
    page_writer page;
    put_first_half(page.put(13, time.week).put(8, time.second / 3600).put(iodc, record), record)
        .put(modern_orbit_layout(true, beidou), record);
    put_clock(page, record)
        .put(layout<e>{delay(&e::tgd_b2a), delay(&e::isc_l1cd), delay(&e::tgd_b1c)}, record)
        .fill_to(576);
    const bits second = ldpc_encoded(with_crc24q(page.page()), ldpc_code::bcnav1_subframe2);
    const bits third =
        ldpc_encoded(bcnav1_subframe3(data, record, index, now), ldpc_code::bcnav1_subframe3);

    // Two rows of the one, then a row of the other, until that is used up.
    constexpr size_t columns = 48;
    page_writer rows;
    for (size_t at = 0; at < third.size(); at += columns) {
        rows.put(second, 2 * at, 2 * columns).put(third, at, columns);
    }
    rows.put(second, 2 * third.size());
    return page_writer()
        .put(bch_21_6(sat.number))
        .put(bch_51_8(time.second % 3600 / 18))
        .put(interleaved(rows.page(), columns))
        .page();
}

// B2a ICD 6.2.
bits bcnav2_frame(const broadcast& data, satellite sat, int64_t index)
{
    const gps_time now{3 * index + facts_of(beidou).behind_gps_s};
    const week_time time(beidou, now);
    const int64_t round = floor_div(index, 4);
    const int type =
        std::array{10, 11, std::array{30, 34, 30, 33}.at(floor_mod(round, 4)), 40}.at(
            floor_mod(index, 4));
    const ephemeris record = data.modern_record_sent(sat, now + -3 * floor_mod(index, 4));

    page_writer page;
    page.put(6, sat.number).put(6, type).put(18, time.second / 3);
    // The flags of B1C follow those of B2a.
    (type == 10 ? page.put(13, time.week) : page.put(health, record)).zeros(flag_bits + 3);
    if (type == 10) {
        put_first_half(page, record);
    } else if (type == 11) {
        page.put(modern_orbit_layout(true, beidou), record);
    } else if (type == 30) {
        put_ionosphere(
            put_clock(page, record)
                .put(layout<e>{iodc, delay(&e::tgd_b2a), delay(&e::isc_b2ad)}, record),
            data)
            .put(delay(&e::tgd_b1c), record);
    } else if (type == 33) {
        constexpr size_t reduced_almanac_bits = 38;
        put_gps_offset(put_clock(page, record), data)
            .zeros(reduced_almanac_bits)
            .put(iodc, record);
    } else if (type == 34) {
        put_modern_utc(put_clock(page.zeros(clock_accuracy_bits), record).put(iodc, record),
                       data, beidou, now);
    } else {
        put_midi_almanac(page.zeros(orbit_accuracy_bits + clock_accuracy_bits), data, round,
                         now);
    }
    return page_writer()
        .put(24, 0xe24de8)
        .put(ldpc_encoded(with_crc24q(page.fill_to(264).page()), ldpc_code::bcnav2))
        .page();
}

} // namespace gr::gpuwave::gnss
