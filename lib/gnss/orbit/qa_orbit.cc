// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/navigation_file.h"
#include "gnss/message/messages.h"
#include "gnss/orbit/constellation.h"
#include "testing/harness.h"

#include <fmt/ranges.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

navigation_data sample(const std::string& name)
{
    navigation_data data;
    read_navigation_file(reference_file("samples/" + name), data);
    return data;
}

} // namespace

GPUWAVE_TEST(gnss, the_nominal_constellation_covers_the_earth_at_any_date)
{
    const constellation nominal({}, nominal_orbits());
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit(-1, 1);
    for (int i = 0; i < 200; ++i) {
        const gps_time time{int64_t(random())};
        const site place(std::asin(unit(random)) / radians_per_degree, 180 * unit(random), 0);
        per_system<int> in_view{};
        for (const ephemeris& orbit : nominal_orbits()) {
            const record_on_air slot = nominal.on_air(orbit.sat, time).value();
            const vector3 position = state_at(as_broadcast(slot.record), slot.since).position;
            in_view[orbit.sat.system] +=
                place.direction_of(position).elevation_rad > 5 * radians_per_degree ? 1 : 0;
            CPPUNIT_ASSERT_EQUAL(std::string(), misfit(slot.record).value_or(""));
            // GLONASS's fields are coarse: a step of velocity is a metre in a quarter of an
            // hour.
            CPPUNIT_ASSERT_LESS(
                orbit.sat.system == gnss_system::glonass ? 3.0 : 0.3,
                (position - state_at(as_broadcast(*slot.previous), slot.since).position)
                    .length());
            if (orbit.sat.is_geostationary()) {
                CPPUNIT_ASSERT_LESS(1.5e6,
                                    (position - state_at(orbit, orbit.toe).position).length());
            }
        }
        CPPUNIT_ASSERT(in_view[gnss_system::gps] >= 6 && in_view[gnss_system::gps] <= 16);
        CPPUNIT_ASSERT(std::min({in_view[gnss_system::galileo], in_view[gnss_system::beidou],
                                 in_view[gnss_system::glonass]}) >= 4);
    }
}

GPUWAVE_TEST(gnss, records_go_on_air_as_the_real_system_sends_them)
{
    constexpr satellite sat{gnss_system::gps, 3};
    const gps_time noon = parse_time("2024-05-01T12:00:00 GPST");
    const auto record = [&](double toe_s, double iode,
                            std::optional<double> sent_s = std::nullopt) {
        ephemeris made;
        made.sat = sat;
        made.toe = noon + toe_s;
        made.iode = iode;
        made.first_sent = sent_s ? std::optional(noon + *sent_s) : std::nullopt;
        return made;
    };
    // Out of order, with a duplicate, a fresh upload, and a gap before the last.
    const constellation records({record(7200, 2, 18), record(0, 1), record(7184, 3, 3018),
                                 record(0, 1), record(36000, 4)});
    for (const auto& [t_s, iode] : {std::pair(-7201, 0),
                                    {-7200, 1},
                                    {-1, 1},
                                    {0, 2},
                                    {2999, 2},
                                    {3000, 3},
                                    {14300, 3},
                                    {15000, 0},
                                    {28800, 4}}) {
        CPPUNIT_ASSERT_EQUAL(
            double(iode),
            records.on_air(sat, noon + t_s).value_or(record_on_air{}).record.iode);
    }
    CPPUNIT_ASSERT_EQUAL(size_t{2}, records.coverage(gnss_system::gps).size());
    CPPUNIT_ASSERT(!records.on_air({gnss_system::gps, 4}, noon) &&
                   !records.on_air(sat, noon + 28800)->previous);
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
    const std::vector<csv_row> rows = read_csv(reference_file("vectors/orbits.csv"));
    CPPUNIT_ASSERT_EQUAL(size_t{471}, rows.size());
    for (const csv_row& row : rows) {
        if (files.count(row.at("file")) == 0) {
            files[row.at("file")] = sample(row.at("file"));
        }
        const navigation_data& data = files[row.at("file")];
        const std::vector<ephemeris>& records =
            row.at("message") == "FNAV" ? data.fnav_records : data.records;
        const auto number = [&](const char* name) { return std::stod(row.at(name)); };
        const auto time_of = [&](const char* week, const char* second) {
            return gps_time{int64_t(number(week)) * seconds_per_week} + number(second);
        };
        const auto record =
            std::find_if(records.begin(), records.end(), [&](const ephemeris& found) {
                return found.sat.name() == row.at("sat") && !found.is_modern &&
                       found.toe - time_of("toe_gps_week", "toe_gps_tow_s") == 0;
            });
        const std::string label = row.at("sat") + " of " + row.at("file");
        CPPUNIT_ASSERT_MESSAGE(label, record != records.end());
        const satellite_state state = state_at(*record, time_of("gps_week", "gps_tow_s"));
        CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(
            label, 0,
            (state.position - vector3{number("x_m"), number("y_m"), number("z_m")}).length(),
            1e-3);
        CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(label, number("clock_s"), state.clock_s, 1e-13);
        if (record->sat.system != gnss_system::glonass) {
            CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(label, number("tgd1_s"), record->tgd, 1e-18);
        }
    }
}

GPUWAVE_TEST(gnss_vectors, modern_records_agree_with_legacy_ones)
{
    const navigation_data data = sample("rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz");
    std::vector<ephemeris> legacy;
    std::copy_if(data.records.begin(), data.records.end(), std::back_inserter(legacy),
                 [](const ephemeris& record) { return !record.is_modern; });
    const constellation on_air(legacy);
    std::vector<double> gaps_m;
    for (const ephemeris& record : data.records) {
        if (const auto slot = record.is_modern ? on_air.on_air(record.sat, record.toe + 1000)
                                               : std::nullopt) {
            gaps_m.push_back((state_at(record, record.toe + 1000).position -
                              state_at(slot->record, record.toe + 1000).position)
                                 .length());
        }
    }
    std::sort(gaps_m.begin(), gaps_m.end());
    CPPUNIT_ASSERT_GREATER(size_t{1900}, gaps_m.size());
    CPPUNIT_ASSERT_LESS(2.0, gaps_m[gaps_m.size() * 95 / 100]);
}

GPUWAVE_TEST(gnss_vectors, real_files_give_all_their_records)
{
    // GPS, GLONASS, Galileo, BeiDou and QZSS, less the messages that are not used.
    const std::vector<std::pair<std::string, std::array<int, 5>>> files{
        {"rinex2/brdc0010.22n", {422}},
        {"rinex2/brdc2800.15n.Z", {420}},
        {"rinex2/cbw10010.21n.gz", {187}},
        {"rinex2/14601736.18n", {7}},
        {"rinex2/base.nav", {13}},
        {"rinex2/eil41040.17n", {446}},
        {"rinex2/07590920.05n", {162}},
        {"rinex2/p1462100.18g", {0, 154}},
        {"rinex3/BRDC00IGS_R_20230010000_01D_MN.rnx.gz", {436, 1198, 5663, 1032, 96}},
        {"rinex3/ESBC00DNK_R_20201770000_01D_MN.rnx.gz", {257, 510, 1602, 357, 15}},
        {"rinex3/SEPT1890.23P", {17, 12, 82, 42, 4}},
        {"rinex3/2024_09_20_10_17_06.nav.gz", {28, 61, 126, 46, 2}},
        {"rinex3/HERT00GBR_R_20240920000_01D_GN.rnx.gz", {231}},
        {"rinex3/VILL00ESP_R_20181700000_01D_MN.rnx.gz", {263, 476, 961, 160}},
        {"rinex3/AMEL00NLD_R_20210010000_01D_MN.rnx", {0, 2, 2, 2}},
        {"rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz", {762, 1240, 5840, 2621, 292}},
        {"rinex4/KMS300DNK_R_20221591000_01H_MN.rnx.gz", {30, 24, 108, 36, 1}}};
    for (const auto& [name, expected] : files) {
        const navigation_data data = sample(name);
        std::array<int, 5> counts{0, 0, int(data.fnav_records.size())};
        for (const ephemeris& record : data.records) {
            ++counts.at(size_t(record.sat.system));
        }
        CPPUNIT_ASSERT_EQUAL_MESSAGE(name, fmt::format("{}", fmt::join(expected, " ")),
                                     fmt::format("{}", fmt::join(counts, " ")));
    }
}

GPUWAVE_TEST(gnss_vectors, yuma_and_sem_give_the_same_orbits)
{
    const navigation_data yuma = sample("almanac/yuma.txt");
    const navigation_data sem = sample("almanac/current.al3");
    CPPUNIT_ASSERT(yuma.almanacs.size() == 31 && sem.almanacs.size() == 31);
    for (size_t i = 0; i < 31; ++i) {
        const gps_time time = yuma.almanacs[i].toe + 5000;
        CPPUNIT_ASSERT_LESS(10.0, (state_at(yuma.almanacs[i], time).position -
                                   state_at(sem.almanacs[i], time).position)
                                      .length());
    }
    for (const ephemeris& almanac : sample("almanac/q2019034.alm").almanacs) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(
            137,
            site(state_at(almanac, almanac.toe).position).longitude_rad / radians_per_degree,
            16);
    }
}
