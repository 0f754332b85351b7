// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/message/lnav.h"
#include "gnss/scenario/setup.h"
#include "testing/harness.h"

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

//! Undoes the inversion by each word's D30*.
bits source_bits(bits air)
{
    for (int first = 270; first > 0; first -= 30) {
        for (int i = first; i < first + 24; ++i) {
            air[i] ^= air[first - 1];
        }
    }
    return air;
}

int64_t natural(const bits& page, int first, int count)
{
    int64_t value = 0;
    for (int i = 0; i < count; ++i) {
        value = 2 * value + page.at(first - 1 + i);
    }
    return value;
}

int64_t signed_value(const bits& page, int first, int count)
{
    return natural(page, first, count) - (int64_t{page.at(first - 1)} << count);
}

//! Figure 20-1, sheet 4, decoded apart from the encoder's table.
ephemeris decoded_almanac(const bits& page, int64_t week)
{
    const auto angle = [&](int first, int count, double scale) {
        return double(signed_value(page, first, count)) * scale * semicircle_rad;
    };
    ephemeris almanac;
    almanac.toe = almanac.toc = {week * seconds_per_week + 4096 * natural(page, 91, 8)};
    almanac.e = double(natural(page, 69, 16)) * 0x1p-21;
    almanac.i0 = 0.3 * semicircle_rad + angle(99, 16, 0x1p-19);
    almanac.omega_dot = angle(121, 16, 0x1p-38);
    almanac.sqrt_a = double(natural(page, 151, 24)) * 0x1p-11;
    almanac.omega0 = angle(181, 24, 0x1p-23);
    almanac.omega = angle(211, 24, 0x1p-23);
    almanac.m0 = angle(241, 24, 0x1p-23);
    almanac.af0 = double(8 * signed_value(page, 271, 8) + natural(page, 290, 3)) * 0x1p-20;
    almanac.af1 = double(signed_value(page, 279, 11)) * 0x1p-38;
    return almanac;
}

void assert_close(const ephemeris& a, const ephemeris& b, const gps_time& time, double metres)
{
    CPPUNIT_ASSERT_LESS(metres,
                        (state_at(a, time).position - state_at(b, time).position).length());
    CPPUNIT_ASSERT_DOUBLES_EQUAL(state_at(a, time).clock_s, state_at(b, time).clock_s, 3e-6);
}

int page_id(const bits& page) { return int(natural(page, 63, 6)); }

} // namespace

GPUWAVE_TEST(gnss, a_superframe_carries_every_almanac_the_ionosphere_and_utc)
{
    scenario scenario;
    scenario.start = "2024-05-01T12:00:00Z";
    const sky sky(setup(scenario).sky);
    const int64_t first = floor_to(sky.start().second_of_week(), 750) / 6 +
                          sky.start().week() * seconds_per_week / 6;
    std::map<int, bits> pages;
    for (int64_t index = first; index < first + 125; ++index) {
        const bits air = lnav::subframe(sky, 9, index);
        const bits page = source_bits(air);
        CPPUNIT_ASSERT_EQUAL(int64_t{0}, natural(air, 59, 2) + natural(air, 299, 2));
        CPPUNIT_ASSERT_EQUAL((index + 1) % 100800, natural(page, 31, 17));
        if (natural(page, 50, 3) >= 4) {
            pages[page_id(page)] = page;
        }
    }
    for (int prn = 1; prn <= gps_satellites; ++prn) {
        assert_close(decoded_almanac(pages.at(prn), sky.start().week()),
                     sky.record_sent(prn, sky.start()), sky.start(), 200);
    }
    CPPUNIT_ASSERT_EQUAL(natural(pages.at(1), 91, 8), natural(pages.at(51), 69, 8));
    CPPUNIT_ASSERT_EQUAL(sky.start().week() % 256, natural(pages.at(51), 77, 8));
    const bits& page = pages.at(56);
    const std::vector<int64_t> terms{12, -1, -1, 2, 57, -14, -2, 16};
    const std::vector<int> places{69, 77, 91, 99, 107, 121, 129, 137};
    for (size_t i = 0; i < terms.size(); ++i) {
        CPPUNIT_ASSERT_EQUAL(terms[i], signed_value(page, places[i], 8));
    }
    CPPUNIT_ASSERT_EQUAL(int64_t{18}, natural(page, 241, 8));
}

GPUWAVE_TEST(gnss_vectors, lnav_matches_frames_from_the_sky)
{
    scenario scenario;
    scenario.nav = {reference_file("vectors/broadcast/gps_lnav.rnx")};
    scenario.start = "2025-08-21T07:00:00 GPST";
    const sky sky(setup(scenario).sky);
    // What no record holds: the TLM message, flags, reserved bits, AODO, and the pages'
    // contents.
    const std::map<int64_t, std::vector<std::pair<int, int>>> free_bits{
        {1, {{92, 114}, {121, 144}, {151, 174}, {181, 196}}},
        {2, {{287, 292}}},
        {3, {}},
        {4, {{61, 292}}},
        {5, {{61, 292}}}};

    const std::vector<csv_row> rows =
        read_csv(reference_file("vectors/broadcast/gps_lnav.csv"));
    CPPUNIT_ASSERT_EQUAL(size_t{375}, rows.size());
    int almanacs = 0;
    for (const csv_row& row : rows) {
        const gps_time time{std::stoll(row.at("gps_week")) * seconds_per_week +
                            std::stoll(row.at("gps_tow_s"))};
        const bits real = unpacked(from_hex(row.at("bits_hex")), 300);
        const bits ours = source_bits(
            lnav::subframe(sky, std::stoi(row.at("sat").substr(1)), time.seconds / 6));
        const int64_t number = natural(real, 50, 3);
        auto ranges = free_bits.at(number);
        ranges.insert(ranges.end(), {{9, 24}, {48, 49}});
        bits completed = ours;
        for (const auto& [first, last] : ranges) {
            std::copy(&real[first - 1], &real[last], &completed[first - 1]);
        }
        CPPUNIT_ASSERT_MESSAGE(row.at("gps_tow_s"),
                               lnav::with_parity(completed) ==
                                   unpacked(from_hex(row.at("air_hex")), 300));
        if (number <= 3 || page_id(ours) == 0) {
            continue;
        }
        CPPUNIT_ASSERT_EQUAL(page_id(real), page_id(ours));
        if (page_id(ours) <= gps_satellites) {
            assert_close(decoded_almanac(ours, time.week()), decoded_almanac(real, time.week()),
                         time, 5000);
            ++almanacs;
        } else if (page_id(ours) == 56) {
            CPPUNIT_ASSERT_EQUAL(natural(real, 241, 24),
                                 natural(ours, 241, 24)); // The leap second, its week and day.
            CPPUNIT_ASSERT_EQUAL(natural(real, 271, 8), natural(ours, 271, 8));
        }
    }
    CPPUNIT_ASSERT_EQUAL(9, almanacs);
}
