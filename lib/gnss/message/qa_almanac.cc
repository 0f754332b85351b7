// SPDX-License-Identifier: GPL-3.0-or-later
// The almanacs in the messages, read as a receiver would.
#include "gnss/input/text_file.h"
#include "gnss/message/qa_named_record.h"
#include "gnss/message/qa_receiver.h"

#include "gnss/scenario/navigation.h"
#include "testing/harness.h"

#include <fmt/ranges.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

//! What stands for the record of every satellite of the built-in constellation.
const sky& nominal_sky()
{
    static const sky made = [] {
        std::vector<std::string> warnings;
        return sky(
            sky_for({}, {all_systems.begin(), all_systems.end()}, std::nullopt, warnings),
            make_course({0, 0, 0}));
    }();
    return made;
}

//! Reads fields such as "e:11:-16", a width and a power of two. An "s" before the width makes
//! one signed.
std::map<std::string, double> decoded(const bits& page, size_t first, std::string_view layout)
{
    std::map<std::string, double> values;
    for (const std::string_view field : split(layout, ' ')) {
        const auto parts = split(field, ':');
        const bool is_signed = parts[1][0] == 's';
        const auto width = size_t(number_in(parts[1].substr(is_signed ? 1 : 0)).value());
        const int64_t steps = number_in(page, first, width) -
                              (is_signed ? int64_t{page.at(first - 1)} << width : 0);
        values[std::string(parts[0])] =
            std::ldexp(steps, parts.size() > 2 ? int(number_in(parts[2]).value()) : 0);
        first += width;
    }
    return values;
}

//! False if the satellite is unknown.
bool check_almanac(const broadcast& data,
                   satellite sat,
                   int64_t t,
                   std::map<std::string, double> values,
                   double tolerance_m)
{
    const auto record = sat.number >= 1 && sat.number <= facts_of(sat.system).satellites
                            ? data.almanac_source(sat, {t})
                            : std::nullopt;
    if (!record || values["a"] + values["m"] == 0) {
        return false;
    }
    const bool is_galileo = sat.system == gnss_system::galileo;
    const bool is_qzss = sat.system == gnss_system::qzss;
    ephemeris almanac;
    almanac.sat = sat;
    almanac.toe = almanac.toc =
        gps_time{t} + std::remainder(values["toa"] * (is_galileo ? 600 : 4096) -
                                         double(week_time(sat.system, {t}).second),
                                     seconds_per_week);
    almanac.sqrt_a = values["a"] + (is_galileo ? std::sqrt(29600000.0) : 0);
    almanac.e = values["e"] + (is_qzss && !sat.is_geostationary() ? 0.06 : 0);
    almanac.i0 = M_PI * (values["i"] + (sat.is_geostationary() ? 0
                                        : is_galileo           ? 56.0 / 180
                                        : is_qzss              ? 0.25
                                                               : 0.3));
    almanac.omega0 = M_PI * values["node"];
    almanac.omega_dot = M_PI * values["rate"];
    almanac.omega = M_PI * values["w"];
    almanac.m0 = M_PI * values["m"];
    almanac.af0 = values["af0"];
    const satellite_state rough = keplerian_state_at(almanac, {t});
    CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(
        sat.name(), 0, (rough.position - state_at(*record, {t}).position).length(),
        tolerance_m);
    CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(sat.name(), state_at(*record, {t}).clock_s,
                                         rough.clock_s, 1e-5);
    return true;
}

constexpr const char* galileo_almanac = "prn:6 a:s13:-9 e:11:-16 w:s16:-15 i:s11:-14 "
                                        "node:s16:-15 rate:s11:-33 m:s16:-15 af0:s16:-19";
constexpr const char* gps_midi =
    "e:11:-16 i:s11:-14 rate:s11:-33 a:17:-4 node:s16:-15 w:s16:-15 m:s16:-15 af0:s11:-20";
constexpr const char* beidou_midi = "prn:6 type:2 week:13 toa:8 e:11:-16 i:s11:-14 a:17:-4 "
                                    "node:s16:-15 rate:s11:-33 w:s16:-15 m:s16:-15 af0:s11:-20";

//! The almanacs in the page at `t`, whether real or ours, with those before it where one spans
//! several.
using page_source = std::function<bits(int64_t t)>;
using almanac_list = std::vector<std::map<std::string, double>>;

almanac_list galileo_trio(const bits& all, double toa)
{
    almanac_list found;
    for (size_t i = 0; i < 3; ++i) {
        found.emplace_back(decoded(all, 1 + i * all.size() / 3, galileo_almanac))["toa"] = toa;
    }
    return found;
}

almanac_list almanacs_in(const std::string& family, const page_source& page_at, int64_t t)
{
    const bits page = page_at(t);
    const auto word_at = [&](int64_t offset_s) {
        return part_of(page_at(t + offset_s), 3, 114) +
               part_of(page_at(t + offset_s), 123, 138);
    };
    if (family == "gal_inav" && number_in(page, 3, 6) == 10 && t % 60 == 39) {
        return galileo_trio(part_of(word_at(-32), 23, 122) + part_of(word_at(-30), 11, 127) +
                                part_of(word_at(-2), 23, 128) + part_of(word_at(0), 11, 86),
                            double(number_in(word_at(-2), 13, 10)));
    }
    if (family == "gal_fnav" && number_in(page, 1, 6) == 6 && !page_at(t - 50).empty()) {
        return galileo_trio(part_of(page_at(t - 50), 23, 214) + part_of(page, 11, 211),
                            double(number_in(page_at(t - 50), 13, 10)));
    }
    if (family.substr(family.size() - 4) == "lnav" && number_in(page, 50, 3) >= 4) {
        const bits data = without_parity(page, 24, 24);
        auto values = decoded(data, 51,
                              "prn:6 e:16:-21 toa:8 i:s16:-19 rate:s16:-38 health:8 a:24:-11 "
                              "node:s24:-23 w:s24:-23 m:s24:-23 af0:s8:-17");
        return {values};
    }
    if (family == "qzss_cnav" && number_in(page, 15, 6) == 37) {
        return {decoded(page, 128, std::string("week:13 toa:8 prn:6 health:3 ") + gps_midi)};
    }
    if (family == "qzss_cnav2" && number_in(page, 1261, 6) == 4) {
        return {decoded(page, 1267,
                        std::string("week:13 toa:8 band:2 prn:6 health:3 ") + gps_midi)};
    }
    if (family == "bds_bcnav1" && page.size() == 264 && number_in(page, 1, 6) == 4) {
        return {decoded(page, 38, beidou_midi)};
    }
    if (family == "bds_bcnav2" && number_in(page, 7, 6) == 40) {
        return {decoded(page, 70, beidou_midi)};
    }
    if (const int64_t place =
            family == "bds_d1" ? 24 * (number_in(page, 16, 3) - 4) + number_in(page, 44, 7) : 0;
        place >= 1 && number_in(page, 16, 3) >= 4 &&
        (place <= 30 || (place >= 35 && place < 48))) {
        auto values = decoded(without_parity(page, 26, 22), 47,
                              "a:24:-11 af1:s11 af0:s11:-20 node:s24:-23 e:17:-21 i:s16:-19 "
                              "toa:8 rate:s17:-38 w:s24:-23 m:s24:-23 id:2");
        values["prn"] = double(place) + (place <= 30 ? 0 : 13 * values["id"] - 17);
        return {values};
    }
    return {};
}

struct almanac_family {
    const char* name;
    satellite sat;
    int64_t page_s;
    int64_t first_s;
    int64_t cycle_s;
    size_t satellites;
    std::function<bits(const broadcast&, satellite, int64_t)> ours_at;
};

const std::vector<almanac_family> almanac_families{
    {"gps_lnav", {gnss_system::gps, 1}, 6, 0, 750, 32, lnav_at},
    {"qzss_lnav", {gnss_system::qzss, 2}, 6, 0, 300, 4, lnav_at},
    {"qzss_cnav",
     {gnss_system::qzss, 2},
     6,
     0,
     480,
     4,
     [](const broadcast& data, satellite sat, int64_t t) {
         return cnav_at(data, sat, t, true);
     }},
    {"qzss_cnav2", {gnss_system::qzss, 2}, 18, 0, 360, 4, cnav2_at},
    {"gal_inav",
     {gnss_system::galileo, 1},
     2,
     1,
     720,
     24,
     [](const broadcast& data, satellite sat, int64_t t) {
         return inav_at(data, sat, t, true);
     }},
    {"gal_fnav", {gnss_system::galileo, 1}, 10, 0, 1200, 24, fnav_at},
    {"bds_d1", {gnss_system::beidou, 19}, 6, 14, 2160, 30, d1_at},
    {"bds_bcnav1",
     {gnss_system::beidou, 19},
     18,
     14,
     2400,
     30,
     [](const broadcast& data, satellite sat, int64_t t) {
         return part_of(bcnav1_at(data, sat, t)[2], 1, 264);
     }},
    {"bds_bcnav2", {gnss_system::beidou, 19}, 3, 14, 780, 30, bcnav2_at},
};

//! An almanac with a coarse sqrt(A) drifts by kilometres in half a day.
constexpr double almanac_tolerance_m = 6e3;

} // namespace

GPUWAVE_TEST(gnss, each_message_carries_the_almanac_of_every_satellite)
{
    const int64_t noon =
        floor_to(nominal_sky().start().seconds, seconds_per_day) + seconds_per_day + 43200;
    for (const almanac_family& family : almanac_families) {
        std::set<int> found;
        for (int64_t t = noon + family.first_s; t < noon + family.first_s + family.cycle_s;
             t += family.page_s) {
            for (const auto& values : almanacs_in(
                     family.name,
                     [&](int64_t at) { return family.ours_at(nominal_sky(), family.sat, at); },
                     t)) {
                if (check_almanac(nominal_sky(), {family.sat.system, int(values.at("prn"))}, t,
                                  values, almanac_tolerance_m)) {
                    found.insert(int(values.at("prn")));
                }
            }
        }
        CPPUNIT_ASSERT_EQUAL_MESSAGE(family.name, family.satellites, found.size());
    }
}

GPUWAVE_TEST(gnss_vectors, that_reading_of_almanacs_fits_the_real_ones)
{
    std::vector<std::string> unchecked;
    for (const almanac_family& family : almanac_families) {
        const named_record data(family.name, family.sat.system);
        const std::vector<csv_row> rows =
            read_csv(reference_file(fmt::format("vectors/broadcast/{}.csv", family.name)));
        std::map<std::string, std::map<int64_t, bits>> streams;
        for (const csv_row& row : rows) {
            streams[row.at("sat") + row.at("signal")]
                   [std::stoll(row.at("gps_week")) * seconds_per_week +
                    std::stoll(row.at("gps_tow_s"))] =
                       unpacked(from_hex(row.at("bits_hex")), std::stoul(row.at("nbits")));
        }
        int found = 0;
        for (const auto& stream : streams) {
            const auto& pages = stream.second;
            for (const auto& page : pages) {
                for (const auto& values : almanacs_in(
                         family.name,
                         [&](int64_t at) {
                             return pages.count(at) > 0 ? pages.at(at) : bits();
                         },
                         page.first)) {
                    // The real ones may be days old.
                    found += check_almanac(data, {family.sat.system, int(values.at("prn"))},
                                           page.first, values, 3e5)
                                 ? 1
                                 : 0;
                }
            }
        }
        if (found == 0) {
            unchecked.emplace_back(family.name);
        }
    }
    CPPUNIT_ASSERT_EQUAL(std::string(), fmt::format("{}", fmt::join(unchecked, " ")));
}
