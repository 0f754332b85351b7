// SPDX-License-Identifier: GPL-3.0-or-later
// The modern messages of GPS and QZSS: CNAV (IS-GPS-200 Appendix III) and CNAV-2 (IS-GPS-800).
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr int64_t epoch_step_s = 300;
//! The number by which these messages name Galileo.
constexpr int galileo_id = 1;

constexpr field<e> prediction{"top", &e::prediction_s, u, 11, epoch_step_s};
constexpr field<e> prediction_week{"WNop", &e::prediction_week, c, 8};
constexpr field<e> ura_ed{"URA ED", &e::ura_ed, s, 5};
const layout<e> ura_ned{{"URA NED0", &e::ura_ned0, s, 5},
                        {"URA NED1", &e::ura_ned1, u, 3},
                        {"URA NED2", &e::ura_ned2, u, 3}};
const layout<e> clock_layout{{"af0", &e::af0, s, 26, 0x1p-35},
                             {"af1", &e::af1, s, 20, 0x1p-48},
                             {"af2", &e::af2, s, 10, 0x1p-60}};

constexpr field<e> delay(double e::*value) { return {"a group delay", value, s, 13, 0x1p-35}; }
const layout<e> corrections{delay(&e::isc_l1ca), delay(&e::isc_l2c), delay(&e::isc_l5i),
                            delay(&e::isc_l5q)};

int64_t epoch_of(const ephemeris& record) { return record.toe.second_of_week() / epoch_step_s; }

void put_first_half(page_writer& page, const ephemeris& record)
{
    page.put(ura_ed, record).put(11, epoch_of(record));
    put_delta_a(page, record).put(modern_orbit_layout(false, record.sat.system), record);
}

//! IS-GPS-200 Table 30-V.
void put_midi_almanac(page_writer& page,
                      const broadcast& data,
                      gnss_system system,
                      int64_t turn,
                      const gps_time& now,
                      int prn_bits)
{
    const ephemeris almanac =
        almanac_in_turn(data, system, turn, almanac_epoch(system, now)).value();
    page.put(13, almanac.toe.week())
        .put(8, almanac.toe.second_of_week() / 4096)
        .put(prn_bits, almanac.sat.prn())
        .put(3, int(modern_form(almanac).health));
    page.put(layout<e>{{"e", &e::e, u, 11, 0x1p-16},
                       {"delta i", &e::i0, s, 11, pi * 0x1p-14},
                       {"OMEGA DOT", &e::omega_dot, s, 11, pi * 0x1p-33},
                       {"sqrt(A)", &e::sqrt_a, u, 17, 0x1p-4},
                       {"OMEGA0", &e::omega0, c, 16, pi * 0x1p-15},
                       {"omega", &e::omega, c, 16, pi * 0x1p-15},
                       {"M0", &e::m0, c, 16, pi * 0x1p-15},
                       {"af0", &e::af0, s, 11, 0x1p-20},
                       {"af1", &e::af1, s, 10, 0x1p-37}},
             almanac);
}

time_offset ahead_of_galileo(const broadcast& data)
{
    return -data.common().ahead_of_gps[gnss_system::galileo].on_grid(gnss_system::gps, 16);
}

//! The orbit and the clock come in every four messages, and the fourth takes turns.
bits cnav_message(const broadcast& data, satellite sat, int64_t index, int64_t message_s)
{
    constexpr std::array fourth_types{33, 37, 37, 35, 37, 37};
    const gps_time now{index * message_s};
    const int64_t round = floor_div(index, 4);
    const int64_t turn = floor_mod(round, fourth_types.size());
    const int type = std::array{10, 11, 30, fourth_types.at(turn)}.at(floor_mod(index, 4));
    const ephemeris record = data.modern_record_sent(sat, {4 * round * message_s});

    page_writer page;
    page.put(8, 0b10001011)
        .put(6, sat.number)
        .put(6, type)
        .put(17, (now + message_s).second_of_week() / 6)
        .zeros(1);
    if (type == 10) {
        put_first_half(
            page.put(13, now.week()).put(3, int(record.health)).put(prediction, record),
            record);
    } else if (type == 11) {
        page.put(11, epoch_of(record)).put(modern_orbit_layout(true, sat.system), record);
    } else {
        page.put(prediction, record)
            .put(ura_ned, record)
            .put(11, epoch_of(record))
            .put(clock_layout, record);
    }
    if (type == 30) {
        page.put(delay(&e::tgd), record)
            .put(corrections, record)
            .put(klobuchar_layout(), data.common().ionosphere)
            .put(prediction_week, record);
    } else if (type == 33) {
        put_modern_utc(page, data, sat.system, now);
    } else if (type == 35) {
        const time_offset offset = ahead_of_galileo(data);
        put_polynomial(page.put(16, offset.epoch.second_of_week() / 16)
                           .put(13, offset.epoch.week())
                           .put(3, galileo_id),
                       offset);
    } else if (type == 37) {
        put_midi_almanac(page, data, sat.system, round - floor_div(round, 3), now, 6);
    }
    return with_crc24q(page.fill_to(276).page());
}

//! The convolutional encoder runs on from one message into the next.
bits coded_message(const broadcast& data, satellite sat, int64_t index, int64_t message_s)
{
    return convolved(cnav_message(data, sat, index, message_s),
                     cnav_message(data, sat, index - 1, message_s));
}

//! IS-GPS-800 3.5.4.
bits cnav2_subframe3(const broadcast& data,
                     const ephemeris& record,
                     int64_t index,
                     const gps_time& now)
{
    const int number = std::array{1, 4, 2, 4}.at(floor_mod(index, 4));
    page_writer page;
    page.put(8, record.sat.prn()).put(6, number);
    if (number == 1) {
        put_modern_utc(page, data, record.sat.system, now)
            .put(klobuchar_layout(), data.common().ionosphere)
            .put(corrections, record);
    } else if (number == 2) {
        const time_offset offset = ahead_of_galileo(data);
        put_polynomial(page.put(3, galileo_id)
                           .put(16, offset.epoch.second_of_week() / 16)
                           .put(13, offset.epoch.week()),
                       offset);
    } else {
        put_midi_almanac(page, data, record.sat.system, floor_div(index, 2), now, 8);
    }
    return with_crc24q(page.fill_to(250).page());
}

} // namespace

bits l2c_message(const broadcast& data, satellite sat, int64_t index)
{
    return coded_message(data, sat, index, 12);
}
bits l5_message(const broadcast& data, satellite sat, int64_t index)
{
    return coded_message(data, sat, index, 6);
}

// IS-GPS-800 3.2.3 and 3.5.
bits cnav2_frame(const broadcast& data, satellite sat, int64_t index)
{
    constexpr int64_t frame_s = 18;
    constexpr int64_t frames_per_interval = 400;
    const gps_time now{index * frame_s};
    const ephemeris record = data.modern_record_sent(sat, now);

    page_writer second;
    second.put(13, now.week())
        .put(8, now.second_of_week() / frame_s / frames_per_interval)
        .put(prediction, record)
        .put(1, int(record.health) >> 2);
    put_first_half(second, record);
    second.put(modern_orbit_layout(true, sat.system), record)
        .put(ura_ned, record)
        .put(clock_layout, record);
    second.put(layout<e>{delay(&e::tgd), delay(&e::isc_l1cp), delay(&e::isc_l1cd)}, record)
        .zeros(1)
        .put(prediction_week, record)
        .fill_to(576);

    const auto toi = uint32_t(floor_mod(index + 1, frames_per_interval));
    page_writer frame;
    frame.put(1, toi >> 8);
    for (const uint8_t symbol : bch_51_8(toi % 256)) {
        frame.put(1, symbol ^ toi >> 8);
    }
    const bits coded =
        page_writer()
            .put(ldpc_encoded(with_crc24q(second.page()), ldpc_code::cnav2_subframe2))
            .put(ldpc_encoded(cnav2_subframe3(data, record, index, now),
                              ldpc_code::cnav2_subframe3))
            .page();
    return frame.put(interleaved(coded, 46)).page();
}

} // namespace gr::gpuwave::gnss
