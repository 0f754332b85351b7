// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/rinex.h"
#include "gnss/orbit/constellation.h"
#include "testing/harness.h"

using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

GPUWAVE_TEST(gnss, the_nominal_constellation_covers_the_earth_at_any_date)
{
    const auto constellation = make_nominal_constellation();
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit(-1, 1);
    for (int i = 0; i < 500; ++i) {
        const gps_time time{int64_t(random())};
        const site place(std::asin(unit(random)) / radians_per_degree, 180 * unit(random), 0);
        int in_view = 0;
        for (int prn = 1; prn <= gps_satellites; ++prn) {
            const record_on_air slot = constellation->on_air(prn, time).value();
            const satellite_state state = state_at(lnav::as_broadcast(slot.record), time);
            in_view += place.direction_of(state.position).elevation_rad > 5 * radians_per_degree
                           ? 1
                           : 0;
            CPPUNIT_ASSERT(!lnav::misfit(slot.record) &&
                           slot.record.iode != slot.previous->iode);
            CPPUNIT_ASSERT_LESS(
                0.2,
                (state.position - state_at(lnav::as_broadcast(*slot.previous), time).position)
                    .length());
        }
        CPPUNIT_ASSERT(in_view >= 6 && in_view <= 16);
    }
}

GPUWAVE_TEST(gnss, records_go_on_air_as_the_real_system_sends_them)
{
    const gps_time noon = parse_time("2024-05-01T12:00:00 GPST");
    const auto record = [&](double toe_s, double iode,
                            std::optional<double> sent_s = std::nullopt) {
        ephemeris made;
        made.prn = 3;
        made.toe = noon + toe_s;
        made.iode = iode;
        made.first_sent = sent_s ? std::optional(noon + *sent_s) : std::nullopt;
        return made;
    };
    // Out of order, with a duplicate, a fresh upload, and a gap before the last.
    const recorded_constellation constellation({record(7200, 2, 18), record(0, 1),
                                                record(7184, 3, 3018), record(0, 1),
                                                record(36000, 4)});
    const auto iode_at = [&](double t_s) {
        return constellation.on_air(3, noon + t_s).value_or(record_on_air{}).record.iode;
    };
    for (const auto& [t_s, iode] : {std::pair(-7201, 0),
                                    {-7200, 1},
                                    {-1, 1},
                                    {0, 2},
                                    {2999, 2},
                                    {3000, 3},
                                    {14300, 3},
                                    {15000, 0},
                                    {28800, 4}}) {
        CPPUNIT_ASSERT_EQUAL(double(iode), iode_at(t_s));
    }
    CPPUNIT_ASSERT_EQUAL(size_t{2}, constellation.coverage().size());
    CPPUNIT_ASSERT(!constellation.on_air(4, noon) &&
                   !constellation.on_air(3, noon + 28800)->previous);
}

GPUWAVE_TEST(gnss, the_atmosphere_has_textbook_sizes_and_no_steps)
{
    const site coast(45, 0, 0);
    const gps_time midnight = parse_time("2024-05-01 GPST");
    CPPUNIT_ASSERT_DOUBLES_EQUAL(2.43, troposphere_m(coast, M_PI / 2), 0.01);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(
        1.5, ionosphere_m(default_klobuchar, coast, {0, M_PI / 2}, midnight + 7200), 0.01);
    CPPUNIT_ASSERT_LESS(100.0, troposphere_m(coast, -M_PI / 2));
    CPPUNIT_ASSERT_EQUAL(
        0.0, troposphere_m(site(45, 0, 50e3), 0.1) +
                 ionosphere_m(default_klobuchar, site(45, 0, 1.1e6), {0, 1}, midnight));

    for (const double period_s : {72000.0, 250000.0}) {
        const klobuchar strong{5e-8, 0, 0, 0, period_s};
        for (int t_s = 0; t_s < seconds_per_day; ++t_s) {
            CPPUNIT_ASSERT_DOUBLES_EQUAL(
                ionosphere_m(strong, coast, {1, 1}, midnight + t_s),
                ionosphere_m(strong, coast, {1, 1}, midnight + (t_s + 1)), 0.1);
        }
    }
    for (int step = -15000; step < 15000; ++step) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(troposphere_m(coast, step * 1e-4),
                                     troposphere_m(coast, (step + 1) * 1e-4), 0.1);
    }
}

GPUWAVE_TEST(gnss_vectors, orbits_and_clocks_match_rtklib)
{
    std::map<std::string, navigation_data> files;
    int checked = 0;
    for (const csv_row& row : read_csv(reference_file("vectors/orbits.csv"))) {
        if (row.at("sat")[0] != 'G') {
            continue;
        }
        navigation_data& data = files[row.at("file")];
        if (data.records.empty()) {
            read_rinex_navigation(reference_file("samples/" + row.at("file")), data);
        }
        const auto number = [&](const char* name) { return std::stod(row.at(name)); };
        const auto time_of = [&](const char* week, const char* second) {
            return gps_time{int64_t(number(week)) * seconds_per_week} + number(second);
        };
        const auto record =
            std::find_if(data.records.begin(), data.records.end(), [&](const ephemeris& found) {
                return satellite_name(found.prn) == row.at("sat") &&
                       found.iode == number("iode") &&
                       found.toe - time_of("toe_gps_week", "toe_gps_tow_s") == 0;
            });
        CPPUNIT_ASSERT(record != data.records.end());
        const satellite_state state = state_at(*record, time_of("gps_week", "gps_tow_s"));
        CPPUNIT_ASSERT_LESS(
            1e-3,
            (state.position - vector3{number("x_m"), number("y_m"), number("z_m")}).length());
        CPPUNIT_ASSERT_DOUBLES_EQUAL(number("clock_s"), state.clock_s, 1e-13);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(number("tgd1_s"), record->tgd, 1e-18);
        ++checked;
    }
    CPPUNIT_ASSERT_GREATER(50, checked);
}

GPUWAVE_TEST(gnss_vectors, real_files_give_all_their_records)
{
    const std::vector<std::tuple<std::string, size_t, bool>> files{
        {"rinex2/brdc0010.22n", 422, true},
        {"rinex2/brdc2800.15n.Z", 420, true},
        {"rinex2/cbw10010.21n.gz", 187, true},
        {"rinex2/14601736.18n", 7, true},
        {"rinex2/base.nav", 13, false},
        {"rinex2/eil41040.17n", 446, false},
        {"rinex2/07590920.05n", 162, true},
        {"rinex2/p1462100.18g", 0, false},
        {"rinex3/BRDC00IGS_R_20230010000_01D_MN.rnx.gz", 436, true},
        {"rinex3/ESBC00DNK_R_20201770000_01D_MN.rnx.gz", 257, true},
        {"rinex3/SEPT1890.23P", 17, false},
        {"rinex3/2024_09_20_10_17_06.nav.gz", 28, false},
        {"rinex3/HERT00GBR_R_20240920000_01D_GN.rnx.gz", 231, true},
        {"rinex3/VILL00ESP_R_20181700000_01D_MN.rnx.gz", 263, true},
        {"rinex3/AMEL00NLD_R_20210010000_01D_MN.rnx", 0, false},
        {"rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz", 762 - 334, true},
        {"rinex4/KMS300DNK_R_20221591000_01H_MN.rnx.gz", 30, true}};
    for (const auto& [name, records, has_ionosphere] : files) {
        navigation_data data;
        read_rinex_navigation(reference_file("samples/" + name), data);
        CPPUNIT_ASSERT_EQUAL_MESSAGE(name, records, data.records.size());
        CPPUNIT_ASSERT_EQUAL_MESSAGE(name, has_ionosphere, !data.ionosphere.empty());
    }
}
