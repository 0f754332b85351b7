// SPDX-License-Identifier: GPL-3.0-or-later
// BeiDou's D1, and its geostationary satellites' D2. Clauses are those of the B1I ICD 3.0.
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr gnss_system beidou = gnss_system::beidou;
constexpr size_t data_bits = 224;

constexpr field<e> finer(field<e> coarse, double scale)
{
    coarse.width = 18;
    coarse.scale = scale;
    return coarse;
}
constexpr field<e> fine_cuc = finer(cuc, 0x1p-31);
constexpr field<e> fine_cus = finer(cus, 0x1p-31);
constexpr field<e> fine_cic = finer(cic, 0x1p-31);
constexpr field<e> fine_cis = finer(cis, 0x1p-31);
constexpr field<e> fine_crc = finer(crc, 0x1p-6);
constexpr field<e> fine_crs = finer(crs, 0x1p-6);
constexpr field<e> a0{"a0", &e::af0, s, 24, 0x1p-33};
constexpr field<e> a1{"a1", &e::af1, s, 22, 0x1p-50};
constexpr field<e> a2{"a2", &e::af2, s, 11, 0x1p-66};
constexpr field<e> aode{"AODE", &e::iode, c, 5};
const layout<e> status{{"health", &e::health, u, 1}, {"AODC", &e::iodc, c, 5}};
const layout<e> delays{{"TGD1", &e::tgd, s, 10, 1e-10}, {"TGD2", &e::tgd2, s, 10, 1e-10}};
const layout<e> before_toe{delta_n,  fine_cuc, m0,       eccentricity,
                           fine_cus, fine_crc, fine_crs, sqrt_a};
const layout<e> after_toe{i0, fine_cic, omega_dot, fine_cis, i_dot, omega0, omega};

int64_t steps_of(const gps_time& time) { return week_time(beidou, time).second / 8; }

page_writer header(int subframe, const gps_time& time)
{
    return page_writer()
        .put(11, 0b11100010010)
        .zeros(4)
        .put(3, subframe)
        .put(20, week_time(beidou, time).second);
}

page_writer& put_status(page_writer& page, const ephemeris& record, const gps_time& now)
{
    return page.put(status, record)
        .put(4, accuracy_index(record.accuracy_m))
        .put(13, week_time(beidou, now).week)
        .put(17, steps_of(record.toc))
        .put(delays, record);
}

//! What follows the page number in both messages.
class almanac_pages
{
public:
    //! Satellites 31 to 63 take turns, thirteen in each `round_s`.
    almanac_pages(page_writer& page,
                  const broadcast& data,
                  const gps_time& now,
                  int64_t round_s)
        : d_page(page), d_data(data), d_now(now), d_epoch(almanac_epoch(beidou, now)),
          d_turn(int(week_time(beidou, now).second / round_s % 3))
    {}

    //! Counted from 1: almanacs 1 to 30, two pages of health, time offsets, UTC, thirteen more
    //! almanacs and their health.
    void put(int number)
    {
        const int first_extra = 31 + 13 * d_turn;
        if (number <= 30) {
            put_almanac(number, 0b11);
        } else if (number == 31) {
            put_health(1, 19);
        } else if (number == 32) {
            put_health(20, 11).put(8, week_time(beidou, d_epoch).week).put(8, toa());
        } else if (number == 33) {
            d_page.zeros(30);
            for (const gnss_system other :
                 {gnss_system::gps, gnss_system::galileo, gnss_system::glonass}) {
                put_offset(other);
            }
        } else if (number == 34) {
            const leap_notice leap(d_data, beidou, d_now);
            const time_offset utc = d_data.common().ahead_of_utc[beidou];
            d_page.put(8, leap.now_s)
                .put(8, leap.then_s)
                .put(8, leap.week)
                .put(utc_a0, time_offset{utc.at(week_start()), 0, {}})
                .put(utc_a1, utc)
                .put(8, leap.day);
        } else if (number < 48) {
            put_almanac(first_extra + number - 35, d_turn + 1);
        } else {
            put_health(first_extra, 13).put(2, d_turn + 1);
        }
    }

private:
    int64_t toa() const { return week_time(beidou, d_epoch).second / 4096; }
    gps_time week_start() const { return floor_in_week(beidou, d_now, seconds_per_week); }

    void put_almanac(int number, int identifier)
    {
        if (const auto almanac = almanac_at(d_data, {beidou, number}, d_epoch)) {
            d_page.put(layout<e>{{"sqrt(A)", &e::sqrt_a, u, 24, 0x1p-11},
                                 {"a1", &e::af1, s, 11, 0x1p-38},
                                 {"a0", &e::af0, s, 11, 0x1p-20},
                                 {"OMEGA0", &e::omega0, c, 24, pi * 0x1p-23},
                                 {"e", &e::e, u, 17, 0x1p-21},
                                 {"delta i", &e::i0, s, 16, pi * 0x1p-19}},
                       *almanac);
            d_page.put(8, toa()).put(
                layout<e>{{"OMEGA DOT", &e::omega_dot, s, 17, pi * 0x1p-38},
                          {"omega", &e::omega, c, 24, pi * 0x1p-23},
                          {"M0", &e::m0, c, 24, pi * 0x1p-23}},
                *almanac);
        }
        d_page.fill_to(data_bits - 2).put(2, identifier);
    }

    page_writer& put_health(int first, int count)
    {
        for (int number = first; number < first + count; ++number) {
            const auto record = number <= facts_of(beidou).satellites
                                    ? d_data.almanac_source({beidou, number}, d_epoch)
                                    : std::nullopt;
            d_page.put(9, !record ? 0x1ff : record->health != 0 ? 0x080 : 0);
        }
        return d_page;
    }

    void put_offset(gnss_system other)
    {
        const time_offset own = d_data.common().ahead_of_gps[beidou];
        const time_offset theirs = d_data.common().ahead_of_gps[other];
        d_page.put(14, std::llround((own.at(d_now) - theirs.at(d_now)) / 1e-10)).zeros(16);
    }

    page_writer& d_page;
    const broadcast& d_data;
    gps_time d_now;
    gps_time d_epoch;
    int d_turn;
};

//! 5.2.3.
bits d1_subframe(const broadcast& data, satellite sat, const gps_time& now)
{
    const int64_t second = week_time(beidou, now).second;
    const int number = int(second / 6 % 5) + 1;
    const int page_number = int(second / 30 % 24) + 1;
    const ephemeris record = data.record_sent(sat, now + -second % 30);
    page_writer page = header(number, now);
    if (number == 1) {
        put_status(page, record, now)
            .put(klobuchar_layout(), data.common().ionosphere)
            .put(layout<e>{a2, a0, a1, aode}, record);
    } else if (number <= 3) {
        constexpr size_t cut = 186;
        page.put(page_writer()
                     .put(before_toe, record)
                     .put(17, steps_of(record.toe))
                     .put(after_toe, record)
                     .page(),
                 (number - 2) * cut, cut);
    } else {
        almanac_pages(page.zeros(1).put(7, page_number), data, now, 720)
            .put(24 * (number - 4) + page_number);
    }
    return page.fill_to(data_bits).page();
}

//! 5.3.2. Subframes 2 to 4 hold no integrity data, and subframe 5's ionosphere grid says that
//! it is not available.
bits d2_subframe(const broadcast& data, satellite sat, const gps_time& frame, int number)
{
    const int64_t count = week_time(beidou, frame).second / 3;
    page_writer page = header(number, frame);
    if (number == 1) {
        const int page_number = int(count % 10) + 1;
        const ephemeris record = data.record_sent(sat, frame + -3 * (count % 10));
        page.put(4, page_number);
        if (page_number == 1) {
            put_status(page, record, frame);
        } else if (page_number == 2) {
            page.put(klobuchar_layout(), data.common().ionosphere);
        } else {
            constexpr std::array<size_t, 9> cuts{0, 28, 92, 156, 220, 284, 350, 414, 433};
            page_writer all;
            all.put(layout<e>{a0, a1, a2, aode, delta_n, fine_cuc, m0, fine_cus, eccentricity,
                              sqrt_a, fine_cic, fine_cis},
                    record)
                .put(17, steps_of(record.toe));
            all.put(layout<e>{i0, fine_crc, fine_crs, omega_dot, omega0, omega, i_dot}, record);
            page.zeros(page_number == 3 ? 38 : 0)
                .put(all.page(), cuts.at(page_number - 3),
                     cuts.at(page_number - 2) - cuts.at(page_number - 3));
        }
    } else if (number == 2) {
        page.zeros(1).put(4, count % 6 + 1);
    } else if (number == 5) {
        const int page_number = int(count % 120) + 1;
        almanac_pages pages(page.zeros(1).put(7, page_number), data, frame, 360);
        if ((page_number - 1) % 60 < 13) {
            page.put(bits(data_bits - page.page().size(), 1));
        } else if (page_number >= 35 && page_number <= 60) {
            pages.put(page_number <= 36 ? page_number - 4 : page_number - 36);
        } else if (page_number >= 95 && page_number <= 116) {
            pages.put(page_number - (page_number <= 100 ? 70 : 68));
        }
    }
    return page.fill_to(data_bits).page();
}

} // namespace

const layout<e>& fields::d1_record_layout()
{
    static const layout<e> all =
        joined<e>({status, delays, {a0, a1, a2}, before_toe, after_toe});
    return all;
}

bits b1i_symbols(const broadcast& data, satellite sat, int64_t index)
{
    const gps_time now{6 * index + facts_of(beidou).behind_gps_s};
    page_writer symbols;
    if (sat.is_geostationary()) {
        for (int i = 0; i < 10; ++i) {
            symbols.put(
                with_beidou_parity(d2_subframe(data, sat, now + (i < 5 ? 0 : 3), i % 5 + 1)));
        }
    } else {
        for (const uint8_t bit : with_beidou_parity(d1_subframe(data, sat, now))) {
            symbols.put(10, -bit);
        }
    }
    return symbols.page();
}

} // namespace gr::gpuwave::gnss
