// SPDX-License-Identifier: GPL-3.0-or-later
// Galileo's I/NAV and F/NAV. Clauses are those of the OS SIS ICD.
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr gnss_system galileo = gnss_system::galileo;
constexpr int64_t inav_subframe_s = 30;
constexpr int64_t fnav_page_s = 10;
constexpr size_t word_bits = 128;

constexpr field<e> iod{"IODnav", &e::iode, u, 10};
constexpr field<e> bgd_e5a{"BGD E5a/E1", &e::tgd, s, 10, 0x1p-32};
constexpr field<e> bgd_e5b{"BGD E5b/E1", &e::tgd2, s, 10, 0x1p-32};
const layout<e> clock_layout{{"af0", &e::af0, s, 31, 0x1p-34},
                             {"af1", &e::af1, s, 21, 0x1p-46},
                             {"af2", &e::af2, s, 6, 0x1p-59}};
const layout<e> word1{m0, eccentricity, sqrt_a};
const layout<e> word2{omega0, i0, omega, i_dot};
const layout<e> word3{omega_dot, delta_n, cuc, cus, crc, crs};

//! RINEX packs each signal's data validity bit and its two health bits from here.
enum health_place { e1b = 0, e5a = 3, e5b = 6 };
int validity_of(const ephemeris& record, health_place place)
{
    return int(record.health) >> place;
}
int health_of(const ephemeris& record, health_place place)
{
    return int(record.health) >> (place + 1);
}

//! In steps of 1, 2, 4 and 16 cm.
int sisa_index(double metres)
{
    const double index = metres < 0.5 ? metres / 0.01
                         : metres < 1 ? 25 + metres / 0.02
                         : metres < 2 ? 50 + metres / 0.04
                                      : 87.5 + metres / 0.16;
    return metres < 0 || metres > 6 ? 255 : int(std::lround(index));
}

int64_t minutes_of(const gps_time& time) { return time.second_of_week() / 60; }

page_writer& put_time(page_writer& page, const gps_time& now)
{
    return page.put(12, week_time(galileo, now).week).put(20, now.second_of_week());
}

//! With no storm flag set.
page_writer& put_ionosphere(page_writer& page, const broadcast& data)
{
    const std::vector<double>& terms = data.common().nequick;
    return page.put(11, std::llround(terms.at(0) * 0x1p2))
        .put(11, std::llround(terms.at(1) * 0x1p8))
        .put(14, std::llround(terms.at(2) * 0x1p15))
        .zeros(5);
}

page_writer& put_utc(page_writer& page, const broadcast& data, const gps_time& now)
{
    const time_offset utc = data.common().ahead_of_utc[galileo].on_grid(galileo, 3600);
    const leap_notice leap(data, galileo, now);
    page.put(utc_a0, utc)
        .put(utc_a1, utc)
        .put(8, leap.now_s)
        .put(8, utc.epoch.second_of_week() / 3600)
        .put(8, utc.epoch.week());
    return page.put(8, leap.week).put(3, leap.day).put(8, leap.then_s);
}

time_offset ahead_of_gps(const broadcast& data)
{
    return data.common().ahead_of_gps[galileo].on_grid(galileo, 3600);
}
const layout<time_offset> ggto_layout{{"A0G", &time_offset::a0, s, 16, 0x1p-35},
                                      {"A1G", &time_offset::a1, s, 12, 0x1p-51}};

//! Both messages send three satellites' almanacs at a time, cut into pages. All 36 take twelve
//! turns.
struct almanac_trio {
    almanac_trio(const broadcast& data,
                 const gps_time& now,
                 int64_t turn_s,
                 const std::vector<health_place>& signals)
        : epoch(floor_in_week(galileo, now, 3600))
    {
        const layout<e> elements{
            {"delta sqrt(A)", &e::sqrt_a, s, 13, 0x1p-9, std::sqrt(29600000.0)},
            {"e", &e::e, u, 11, 0x1p-16},
            {"omega", &e::omega, c, 16, pi * 0x1p-15},
            {"delta i", &e::i0, s, 11, pi * 0x1p-14},
            {"OMEGA0", &e::omega0, c, 16, pi * 0x1p-15},
            {"OMEGA DOT", &e::omega_dot, s, 11, pi * 0x1p-33},
            {"M0", &e::m0, c, 16, pi * 0x1p-15},
            {"af0", &e::af0, s, 16, 0x1p-19},
            {"af1", &e::af1, s, 13, 0x1p-38}};
        for (int i = 1; i <= 3; ++i) {
            const auto almanac = almanac_at(
                data, {galileo, 3 * int(now.second_of_week() / turn_s % 12) + i}, epoch);
            // Like the real system, leave out the two in eccentric orbits.
            if (!almanac || first_misfit(elements, *almanac)) {
                all.zeros(129 + 2 * signals.size());
                continue;
            }
            all.put(6, almanac->sat.number).put(elements, *almanac);
            for (const health_place signal : signals) {
                all.put(2, health_of(*almanac, signal));
            }
        }
    }

    page_writer& put_issue(page_writer& page) const
    {
        return page.put(4, epoch.seconds / 3600);
    }
    page_writer& put_issue_and_epoch(page_writer& page) const
    {
        return put_issue(page).put(2, epoch.week()).put(10, epoch.second_of_week() / 600);
    }

    gps_time epoch;
    page_writer all;
};

void put_almanac_word(page_writer& word, int type, const broadcast& data, const gps_time& now)
{
    const almanac_trio trio(data, now, 2 * inav_subframe_s, {e5b, e1b});
    constexpr std::array<size_t, 5> cuts{0, 100, 217, 323, 399};
    (type % 2 != 0 ? trio.put_issue_and_epoch(word) : trio.put_issue(word))
        .put(trio.all.page(), cuts.at(type - 7), cuts.at(type - 6) - cuts.at(type - 7));
    if (type == 10) {
        const time_offset offset = ahead_of_gps(data);
        word.put(ggto_layout, offset)
            .put(8, offset.epoch.second_of_week() / 3600)
            .put(6, offset.epoch.week());
    }
}

//! 4.3.5. `now` is the start of the page.
bits inav_word(const broadcast& data, satellite sat, int type, const gps_time& now)
{
    page_writer word;
    word.put(6, type);
    const ephemeris record =
        data.record_sent(sat, floor_in_week(galileo, now, inav_subframe_s));
    switch (type) {
    case 0:
        put_time(word.put(2, 2).fill_to(96, true), now);
        break;
    case 1:
        word.put(iod, record).put(14, minutes_of(record.toe)).put(word1, record);
        break;
    case 2:
        word.put(iod, record).put(word2, record);
        break;
    case 3:
        word.put(iod, record).put(word3, record).put(8, sisa_index(record.accuracy_m));
        break;
    case 4:
        word.put(iod, record)
            .put(6, sat.number)
            .put(cic, record)
            .put(cis, record)
            .put(14, minutes_of(record.toc))
            .put(clock_layout, record);
        break;
    case 5:
        put_ionosphere(word, data)
            .put(bgd_e5a, record)
            .put(bgd_e5b, record)
            .put(2, health_of(record, e5b))
            .put(2, health_of(record, e1b));
        put_time(word.put(1, validity_of(record, e5b)).put(1, validity_of(record, e1b)), now);
        break;
    case 6:
        put_utc(word, data, now).put(20, now.second_of_week());
        break;
    default:
        put_almanac_word(word, type, data, now);
    }
    return word.fill_to(word_bits).page();
}

//! 4.1.4: with its tail, coded, interleaved and behind a synchronisation pattern.
bits on_air(page_writer page, int sync_bits, int sync)
{
    return page_writer()
        .put(sync_bits, sync)
        .put(interleaved(convolved(page.zeros(6).page(), {}, true), 8))
        .page();
}

//! 4.3.2 and 4.3.3. The slots of the optional words 16 to 20 carry the spare word.
bits inav_page_part(const broadcast& data, satellite sat, int64_t second, bool is_e1)
{
    constexpr std::array e1_words{2, 4, 6, 7, 8, 0, 0, 0, 0, 0, 1, 3, 5, 0, 0};
    constexpr std::array e5b_words{1, 3, 5, 7, 8, 0, 0, 0, 0, 0, 2, 4, 6, 0, 0};
    // E1's pages begin on odd seconds.
    const bool is_odd_part = floor_mod(second, 2) == (is_e1 ? 0 : 1);
    const gps_time now{second - (is_odd_part ? 1 : 0)};
    int type = (is_e1 ? e1_words : e5b_words).at(floor_mod(now.seconds, inav_subframe_s) / 2);
    type += type >= 7 && floor_mod(now.seconds, 2 * inav_subframe_s) >= inav_subframe_s ? 2 : 0;
    const bits word = inav_word(data, sat, type, now);

    constexpr size_t even_bits = 114;
    page_writer page;
    page.zeros(2).put(word, 0, 112).put(2, 0b10).put(word, 112).zeros(40).fill_to(196, true);
    page_writer part;
    if (is_odd_part) {
        constexpr std::array secondary_patterns{0b00000100, 0b00101011, 0b00101111};
        part.put(with_crc24q(page.page()), even_bits)
            .put(8, is_e1 ? secondary_patterns.at(floor_mod(now.seconds, 6) / 2) : 0b11111101);
    } else {
        part.put(page.page(), 0, even_bits);
    }
    return on_air(part, 10, 0b0101100000);
}

} // namespace

const layout<e>& fields::galileo_record_layout()
{
    static const layout<e> all =
        joined<e>({{iod, bgd_e5a, bgd_e5b, cic, cis, {"health", &e::health, u, 9}},
                   clock_layout,
                   word1,
                   word2,
                   word3});
    return all;
}

bits e1b_page_part(const broadcast& data, satellite sat, int64_t index)
{
    return inav_page_part(data, sat, index, true);
}
bits e5b_page_part(const broadcast& data, satellite sat, int64_t index)
{
    return inav_page_part(data, sat, index, false);
}

// 4.2.
bits fnav_page(const broadcast& data, satellite sat, int64_t index)
{
    const gps_time now{index * fnav_page_s};
    const int place = int(floor_mod(index, 5));
    const int type = place + 1 + (floor_mod(index, 10) == 9 ? 1 : 0);
    ephemeris record = data.record_sent(sat, now + -place * fnav_page_s);
    // This clock is that of E1 with E5a, and both must give E1 alone the same.
    record.af0 += record.tgd - record.tgd2;

    page_writer page;
    page.put(6, type);
    if (type == 1) {
        page.put(6, sat.number)
            .put(iod, record)
            .put(14, minutes_of(record.toc))
            .put(clock_layout, record)
            .put(8, sisa_index(record.accuracy_m));
        put_time(put_ionosphere(page, data).put(bgd_e5a, record).put(2, health_of(record, e5a)),
                 now)
            .put(1, validity_of(record, e5a));
    } else if (type == 2) {
        put_time(page.put(layout<e>{iod, m0, omega_dot, eccentricity, sqrt_a, omega0, i_dot},
                          record),
                 now);
    } else if (type == 3) {
        put_time(page.put(layout<e>{iod, i0, omega, delta_n, cuc, cus, crc, crs}, record)
                     .put(14, minutes_of(record.toe)),
                 now);
    } else if (type == 4) {
        const time_offset offset = ahead_of_gps(data);
        put_utc(page.put(layout<e>{iod, cic, cis}, record), data, now)
            .put(8, offset.epoch.second_of_week() / 3600)
            .put(ggto_layout, offset);
        page.put(6, offset.epoch.week()).put(20, now.second_of_week());
    } else {
        const almanac_trio trio(data, now, 10 * fnav_page_s, {e5a});
        constexpr size_t cut = 192;
        type == 5 ? trio.put_issue_and_epoch(page).put(trio.all.page(), 0, cut)
                  : trio.put_issue(page).put(trio.all.page(), cut);
    }
    return on_air(page_writer().put(with_crc24q(page.fill_to(214).page())), 12, 0b101101110000);
}

} // namespace gr::gpuwave::gnss
