// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/time/gps_time.h"
#include "testing/harness.h"

using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

GPUWAVE_TEST(gnss, known_dates_have_their_week_and_leap_seconds)
{
    const gps_time time = parse_time("2022-01-01T00:30:00 GPST");
    CPPUNIT_ASSERT_EQUAL(int64_t{2190}, time.week());
    CPPUNIT_ASSERT_EQUAL(int64_t{520200}, time.second_of_week());
    for (const char* same : {"2022-01-01T00:29:42Z", "2022/1/1,0:29:42 utc",
                             "2022-01-01 09:29:42+09:00", "2021-12-31T19:29:42-0500"}) {
        CPPUNIT_ASSERT_EQUAL(0.0, parse_time(same) - time);
    }
    CPPUNIT_ASSERT_EQUAL(13.0, parse_time("2005-04-02Z") - parse_time("2005-04-02 GPST"));
}

GPUWAVE_TEST(gnss, a_leap_second_is_its_own_second)
{
    const gps_time before = parse_time("2016-12-31T23:59:59.5Z");
    CPPUNIT_ASSERT_EQUAL(1.0, parse_time("2016-12-31T23:59:60.5Z") - before);
    CPPUNIT_ASSERT_EQUAL(std::string("2016-12-31T23:59:60.5Z"), utc_scale().text(before + 1));
    CPPUNIT_ASSERT_EQUAL(std::string("2017-01-01T00:00:00.5Z"), utc_scale().text(before + 2));
}

GPUWAVE_TEST(gnss, times_survive_being_written_and_read)
{
    std::mt19937 random(1);
    for (int i = 0; i < 500; ++i) {
        const gps_time time{int64_t(random()), double(random() % 1000) / 1000};
        CPPUNIT_ASSERT_DOUBLES_EQUAL(0, parse_time(utc_scale().text(time)) - time, 1e-12);
    }
}

GPUWAVE_TEST(gnss, bad_times_are_refused)
{
    assert_contains(error_of([] { parse_time("2023-01-01T12:00:00"); }), "time scale");
    assert_contains(error_of([] { parse_time("01/02/2023"); }), "2023-01-01T12:00:00Z");
    for (const char* text : {"2023-02-29T00:00:00Z", "2023-01-01T24:00:00Z",
                             "2023-01-01T00:00:60Z", "1979-01-01Z"}) {
        assert_contains(error_of([&] { parse_time(text); }), "from 1980-01-06");
    }
}

GPUWAVE_TEST(gnss, a_scheduled_leap_second_counts_from_its_midnight)
{
    utc_scale utc;
    utc.schedule(parse_time("2030-06-30 GPST"), std::nullopt);
    const gps_time before = utc.parse("2030-06-30T23:59:59Z");
    CPPUNIT_ASSERT_EQUAL(0.0, before - parse_time("2030-06-30T23:59:59Z"));
    CPPUNIT_ASSERT_EQUAL(2.0, utc.parse("2030-07-01Z") - before);
    CPPUNIT_ASSERT_EQUAL(std::string("2030-06-30T23:59:60Z"), utc.text(before + 1));
}
