// SPDX-License-Identifier: GPL-3.0-or-later
// The legacy message of GPS (IS-GPS-200 Appendix II) and of QZSS.
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr int64_t subframe_s = 6;
constexpr int subframes_per_frame = 5;
constexpr int pages = 25;
constexpr size_t data_bits = 240;

// Figure 20-1, with Tables 20-I, 20-III, 20-VI, 20-IX and 20-X.
constexpr field<e> l2_codes{"the L2 code", &e::l2_codes, u, 2};
constexpr field<e> health{"health", &e::health, u, 6};
constexpr field<e> iodc{"IODC", &e::iodc, u, 10};
constexpr field<e> iode{"IODE", &e::iode, u, 8};
constexpr field<e> l2p_flag{"the L2 P flag", &e::l2p_flag, u, 1};
constexpr field<e> tgd{"TGD", &e::tgd, s, 8, 0x1p-31};
const layout<e> clock_layout{{"af2", &e::af2, s, 8, 0x1p-55},
                             {"af1", &e::af1, s, 16, 0x1p-43},
                             {"af0", &e::af0, s, 22, 0x1p-31}};
const layout<e> subframe2{iode, crs, delta_n, m0, cuc, eccentricity, cus, sqrt_a};
const layout<e> subframe3{cic, omega0, cis, i0, crc, omega, omega_dot, iode, i_dot};

// Table 20-V. An ID up to 32 is that satellite's almanac.
constexpr std::array<int, pages> subframe4_ids{57, 25, 26, 27, 28, 57, 29, 30, 31,
                                               32, 57, 62, 52, 53, 54, 57, 55, 56,
                                               58, 59, 57, 60, 61, 62, 63};
constexpr int health_page_id = 51;
constexpr int text_page_id = 55;
constexpr int ionosphere_page_id = 56;
constexpr int configuration_page_id = 63;

void put_record(page_writer& page, int number, const ephemeris& record, const gps_time& now)
{
    if (number == 1) {
        page.put(10, now.week())
            .put(l2_codes, record)
            .put(4, accuracy_index(record.accuracy_m))
            .put(health, record)
            .put(2, int(record.iodc) >> 8);
        page.put(l2p_flag, record)
            .zeros(87)
            .put(tgd, record)
            .put(8, int(record.iodc))
            .put(16, record.toc.second_of_week() / 16)
            .put(clock_layout, record);
    } else if (number == 2) {
        // An AODO of 31 says that there is no correction table.
        page.put(subframe2, record)
            .put(16, record.toe.second_of_week() / 16)
            .put(1, record.fit_hours > 4 ? 1 : 0)
            .put(5, 31);
    } else {
        page.put(subframe3, record);
    }
}

void put_almanac(page_writer& page, const ephemeris& almanac)
{
    // The six-bit word's top bit sums up the three that describe the data here (20.3.3.5.1.3).
    const int word = int(almanac.health);
    const bits af0 =
        page_writer().put(field<e>{"af0", &e::af0, s, 11, 0x1p-20}, almanac).page();
    page.put(field<e>{"e", &e::e, u, 16, 0x1p-21}, almanac)
        .put(8, almanac.toe.second_of_week() / 4096);
    page.put(layout<e>{{"delta i", &e::i0, s, 16, pi * 0x1p-19},
                       {"OMEGA DOT", &e::omega_dot, s, 16, pi * 0x1p-38}},
             almanac)
        .put(8, word >= 32 ? word | 0xe0 : word);
    page.put(layout<e>{{"sqrt(A)", &e::sqrt_a, u, 24, 0x1p-11},
                       {"OMEGA0", &e::omega0, c, 24, pi * 0x1p-23},
                       {"omega", &e::omega, c, 24, pi * 0x1p-23},
                       {"M0", &e::m0, c, 24, pi * 0x1p-23}},
             almanac);
    page.put(af0, 0, 8).put(field<e>{"af1", &e::af1, s, 11, 0x1p-38}, almanac).put(af0, 8);
}

void put_ionosphere_and_utc(page_writer& page,
                            const broadcast& data,
                            gnss_system system,
                            const gps_time& now)
{
    const time_offset utc = data.common().ahead_of_utc[system].on_grid(system, 4096);
    const leap_notice leap(data, system, now);
    page.put(klobuchar_layout(), data.common().ionosphere)
        .put(utc_a1, utc)
        .put(utc_a0, utc)
        .put(8, utc.epoch.second_of_week() / 4096)
        .put(8, utc.epoch.week());
    page.put(8, leap.now_s).put(8, leap.week).put(8, leap.day).put(8, leap.then_s);
}

void put_page(
    page_writer& page, int id, const broadcast& data, gnss_system system, const gps_time& now)
{
    // That of the first of the 25 pages, so that they all agree.
    const gps_time epoch = almanac_epoch(
        system, floor_in_week(system, now, pages * subframes_per_frame * subframe_s));
    const auto put_health = [&](int first, int last) {
        for (int number = first; number <= last; ++number) {
            const auto record = data.almanac_source({system, number}, epoch);
            page.put(6, record ? int(record->health) : 63);
        }
    };
    const int satellites = facts_of(system).satellites;
    const auto almanac = almanac_at(data, {system, id}, epoch);
    page.put(2, system == gnss_system::qzss ? 3 : 1)
        .put(6, id <= satellites && !almanac ? 0 : id);
    if (almanac) {
        put_almanac(page, *almanac);
    } else if (id == health_page_id) {
        page.put(8, epoch.second_of_week() / 4096).put(8, epoch.week());
        put_health(1, std::min(satellites, 24));
    } else if (id == configuration_page_id) {
        // Anti-spoofing on, and the signals of block III.
        for (int number = 1; number <= satellites; ++number) {
            page.put(4, data.almanac_source({system, number}, epoch) ? 0b1100 : 0);
        }
        page.zeros(2);
        put_health(25, satellites);
    } else if (id == ionosphere_page_id) {
        put_ionosphere_and_utc(page, data, system, now);
    } else if (id == text_page_id) {
        for (int letter = 0; letter < 22; ++letter) {
            page.put(8, ' ');
        }
    } else {
        // 20.3.3.5.1.2. For the correction table, the first two bits say that there is none.
        page.fill_to(data_bits, true);
    }
}

} // namespace

const layout<e>& fields::lnav_record_layout()
{
    static const layout<e> all = joined<e>(
        {{l2_codes, health, iodc, l2p_flag, tgd}, clock_layout, subframe2, subframe3});
    return all;
}

bits lnav_subframe(const broadcast& data, satellite sat, int64_t index)
{
    const gps_time now{index * subframe_s};
    const int number = int(floor_mod(index, subframes_per_frame)) + 1;
    const int frame = int(now.second_of_week() / subframe_s / subframes_per_frame);
    const bool is_gps = sat.system == gnss_system::gps;
    page_writer page;
    // With no alert, and for GPS with anti-spoofing on.
    page.put(8, 0b10001011)
        .zeros(16)
        .put(17, (now + subframe_s).second_of_week() / subframe_s)
        .put(2, is_gps ? 1 : 0)
        .put(3, number)
        .zeros(2);
    if (number <= 3) {
        put_record(page, number, data.record_sent(sat, now + (1 - number) * subframe_s), now);
    } else if (!is_gps) {
        put_page(page,
                 number == 5      ? frame % facts_of(sat.system).satellites + 1
                 : frame % 2 == 0 ? health_page_id
                                  : ionosphere_page_id,
                 data, sat.system, now);
    } else {
        put_page(page,
                 number == 4                 ? subframe4_ids.at(frame % pages)
                 : frame % pages + 1 < pages ? frame % pages + 1
                                             : health_page_id,
                 data, sat.system, now);
    }
    return with_lnav_parity(page.fill_to(data_bits).page());
}

} // namespace gr::gpuwave::gnss
