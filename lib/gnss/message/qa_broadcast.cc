// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/text_file.h"
#include "gnss/message/qa_receiver.h"

#include "gnss/scenario/navigation.h"
#include "testing/harness.h"

#include <fmt/ranges.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

namespace {

//! Sends the record that a row names, and for all else asks the sky of the row's file.
class named_record : public broadcast
{
public:
    named_record(const std::string& family, gnss_system system)
        : d_file(reference_file("vectors/broadcast/" + family + ".rnx"))
    {
        scenario scenario;
        scenario.nav = {reference_file("vectors/broadcast/" + family + ".rnx")};
        std::vector<std::string> warnings;
        d_sky = sky_for(scenario, {system}, std::nullopt, warnings);
    }

    void choose(const csv_row& row)
    {
        const satellite sat = satellite::named(row.at("sat")).value();
        gps_time epoch{std::stoll(row.at("gps_week")) * seconds_per_week +
                       std::stoll(row.at("gps_tow_s"))};
        for (const text_file::line& line : d_file.lines()) {
            if (const std::string text(line.text);
                std::to_string(line.number) == row.at("record_line")) {
                epoch = parse_time(fmt::format("{}-{}-{}T{}:{} GPST", text.substr(4, 4),
                                               text.substr(9, 2), text.substr(12, 2),
                                               text.substr(15, 2), text.substr(18, 2)));
            }
        }
        d_record = d_sky.legacy->nearest(sat, epoch).value();
    }

    ephemeris record_sent(satellite /*sat*/, const gps_time& /*frame*/) const override
    {
        return d_record;
    }
    ephemeris modern_record_sent(satellite /*sat*/, const gps_time& /*frame*/) const override
    {
        return d_record;
    }
    std::optional<ephemeris> almanac_source(satellite sat, const gps_time& time) const override
    {
        return d_sky.legacy->nearest(sat, time);
    }
    const common_data& common() const override { return d_sky.common; }

private:
    text_file d_file;
    sky::settings d_sky;
    ephemeris d_record;
};

struct real_page {
    const csv_row& row;
    satellite sat;
    int64_t t;
    bits page;
};

using receiver = std::function<bits(const broadcast&, const real_page&, int64_t t)>;

/*!
 * Compares every field that follows from the record, the time or the satellite. Where the order
 * of pages is the operator's choice, ours of the same type may come up to `later_pages` after,
 * and its time then differs. `check` sees each real page, with ours at that time.
 */
void compare(const std::string& family,
             gnss_system system,
             size_t type_bit,
             size_t type_bits,
             const receiver& ours_at,
             int64_t page_s,
             int later_pages,
             const std::function<void(const real_page&, const bits&)>& check)
{
    named_record data(family, system);
    const std::vector<csv_row> fields =
        read_csv(reference_file("vectors/broadcast/fields.csv"));
    const std::vector<csv_row> rows =
        read_csv(reference_file("vectors/broadcast/" + family + ".csv"));
    size_t compared = 0;
    for (const csv_row& row : rows) {
        const real_page real{
            row, satellite::named(row.at("sat")).value(),
            std::stoll(row.at("gps_week")) * seconds_per_week + std::stoll(row.at("gps_tow_s")),
            unpacked(from_hex(row.at("bits_hex")), std::stoul(row.at("nbits")))};
        data.choose(row);
        bits ours = ours_at(data, real, real.t);
        check(real, ours);
        const auto is_same_type = [&] {
            return number_in(ours, type_bit, type_bits) ==
                   number_in(real.page, type_bit, type_bits);
        };
        int step = 0;
        while (!is_same_type() && step < later_pages) {
            ours = ours_at(data, real, real.t + ++step * page_s);
        }
        if (!is_same_type()) {
            continue;
        }
        ++compared;
        const std::string& type = row.at("type");
        const std::string key =
            " " +
            (system == gnss_system::glonass ? type.substr(type.find('.') + 1)
                                            : type.substr(0, type.find('.'))) +
            " ";
        for (const csv_row& field : fields) {
            const bool is_time = field.at("source") == "start" || field.at("source") == "end";
            if (field.at("family") != family ||
                (field.at("types") != "*" &&
                 (" " + field.at("types") + " ").find(key) == std::string::npos) ||
                (is_time && step > 0)) {
                continue;
            }
            for (const std::string_view range : split(field.at("bits"), '+')) {
                const auto ends = split(range, '-');
                const auto first = size_t(number_in(ends.front()).value());
                const auto last = size_t(number_in(ends.back()).value());
                // A zero may have either sign.
                const size_t sign =
                    field.at("coding") == "m" && number_in(ours, first + 1, last - first) == 0
                        ? 1
                        : 0;
                CPPUNIT_ASSERT_EQUAL_MESSAGE(
                    fmt::format("{} {} {} of type {} at {}", family, row.at("sat"),
                                field.at("field"), type, row.at("gps_tow_s")),
                    number_in(real.page, first + sign, last - first + 1 - sign),
                    number_in(ours, first + sign, last - first + 1 - sign));
            }
        }
    }
    CPPUNIT_ASSERT_GREATER(rows.size() / 2, compared);
}

void assert_same(const real_page& real, const bits& ours, size_t first, size_t last)
{
    CPPUNIT_ASSERT_EQUAL_MESSAGE(
        fmt::format("bits {} to {} of type {}", first, last, real.row.at("type")),
        number_in(real.page, first, last - first + 1),
        number_in(ours, first, last - first + 1));
}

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

GPUWAVE_TEST(gnss_vectors, lnav_matches_frames_from_the_sky)
{
    for (const auto& [family, system] :
         {std::pair("gps_lnav", gnss_system::gps), {"qzss_lnav", gnss_system::qzss}}) {
        compare(
            family, system, 50, 3,
            [](const broadcast& data, const real_page& real, int64_t t) {
                return lnav_at(data, real.sat, t);
            },
            6, 0,
            [](const real_page& real, const bits& ours) {
                CPPUNIT_ASSERT(with_lnav_parity(without_parity(real.page, 24, 24)) ==
                               unpacked(from_hex(real.row.at("air_hex")), 300));
                if (real.sat.system == gnss_system::gps && number_in(ours, 50, 3) > 3 &&
                    number_in(ours, 63, 6) != 0) {
                    assert_same(real, ours, 61, 68);
                }
                if (real.sat.system == gnss_system::gps && real.row.at("type") == "4.56") {
                    assert_same(real, ours, 241, 264); // The leap second, its week and its day.
                }
            });
    }
}

GPUWAVE_TEST(gnss_vectors, cnav_matches_frames_from_the_sky)
{
    for (const auto& [family, system] :
         {std::pair("gps_cnav", gnss_system::gps), {"qzss_cnav", gnss_system::qzss}}) {
        compare(
            family, system, 15, 6,
            [](const broadcast& data, const real_page& real, int64_t t) {
                return cnav_at(data, real.sat, t, real.row.at("signal") == "L5");
            },
            12, 24,
            [](const real_page& real, const bits& ours) {
                with_good_crc(real.page);
                if (real.row.at("type") == "33" && number_in(ours, 15, 6) == 33) {
                    assert_same(real, ours, 164, 171);
                    assert_same(real, ours, 214, 225);
                }
            });
    }
    compare(
        "qzss_cnav2", gnss_system::qzss, 1261, 6,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return cnav2_at(data, real.sat, t);
        },
        18, 4,
        [](const real_page& real, const bits& ours) {
            assert_same(real, ours, 1, 52);
            CPPUNIT_ASSERT(
                ldpc_encoded(part_of(real.page, 53, 652), ldpc_code::cnav2_subframe2) +
                    ldpc_encoded(part_of(real.page, 1253, 1526), ldpc_code::cnav2_subframe3) ==
                part_of(real.page, 53, 1800));
        });
}

GPUWAVE_TEST(gnss_vectors, galileo_matches_frames_from_the_sky)
{
    compare(
        "gal_inav", gnss_system::galileo, 3, 6,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return inav_at(data, real.sat, t, real.row.at("signal") == "E1B");
        },
        2, 0,
        [](const real_page& real, const bits& ours) {
            CPPUNIT_ASSERT_EQUAL(number_in(real.page, 3, 6) < 16 ? number_in(real.page, 3, 6)
                                                                 : 0,
                                 number_in(ours, 3, 6));
            // One of these satellites does not yet send the secondary synchronisation pattern.
            if (number_in(real.page, 227, 8) != 253 || real.row.at("signal") == "E5b") {
                assert_same(real, ours, 227, 234);
            }
            if (real.row.at("type") == "6") {
                assert_same(real, ours, 65, 72);
                assert_same(real, ours, 89, 107);
            }
        });
    compare(
        "gal_fnav", gnss_system::galileo, 1, 6,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return fnav_at(data, real.sat, t);
        },
        10, 0,
        [](const real_page& real, const bits& ours) {
            // Real satellites differ in which of the two almanac pages comes first.
            CPPUNIT_ASSERT_EQUAL(std::min<uint64_t>(number_in(real.page, 1, 6), 5),
                                 std::min<uint64_t>(number_in(ours, 1, 6), 5));
            if (real.row.at("type") == "4") {
                assert_same(real, ours, 129, 147);
            }
        });
}

GPUWAVE_TEST(gnss_vectors, beidou_matches_frames_from_the_sky)
{
    compare(
        "bds_d1", gnss_system::beidou, 16, 3,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return d1_at(data, real.sat, t);
        },
        6, 0,
        [](const real_page& real, const bits& ours) {
            CPPUNIT_ASSERT(beidou_words(with_beidou_parity(
                               without_parity(real.page, 26, 22))) == real.page);
            if (number_in(ours, 16, 3) >= 4) {
                assert_same(real, ours, 44, 50);
            }
            if (real.row.at("type") == "5.10") {
                assert_same(real, ours, 61, 82);
                assert_same(real, ours, 163, 170);
            }
        });
    const auto subframe_at = [](const broadcast& data, const real_page& real, int64_t t) {
        return part_of(bcnav1_at(data, real.sat, t).at(real.row.at("type")[0] - '1'), 1,
                       real.page.size());
    };
    compare("bds_bcnav1", gnss_system::beidou, 1, 6, subframe_at, 18, 4,
            [](const real_page& real, const bits& ours) {
                if (real.page.size() == 72) {
                    CPPUNIT_ASSERT(ours == real.page);
                } else {
                    const bits head = unpacked(from_hex(real.row.at("ldpc_head_hex")),
                                               4 * real.row.at("ldpc_head_hex").size());
                    CPPUNIT_ASSERT(
                        part_of(ldpc_encoded(real.page, real.page.size() == 600
                                                            ? ldpc_code::bcnav1_subframe2
                                                            : ldpc_code::bcnav1_subframe3),
                                1, real.page.size() + head.size()) == real.page + head);
                }
            });
    compare(
        "bds_bcnav2", gnss_system::beidou, 7, 6,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return bcnav2_at(data, real.sat, t);
        },
        3, 16,
        [](const real_page& real, const bits& ours) {
            if (real.row.at("type") == "34" && number_in(ours, 7, 6) == 34) {
                assert_same(real, ours, 180, 187);
            }
        });
}

GPUWAVE_TEST(gnss_vectors, glonass_matches_strings_from_the_sky)
{
    int almanacs = 0;
    compare(
        "glo_l1of", gnss_system::glonass, 2, 4,
        [](const broadcast& data, const real_page& real, int64_t t) {
            return glonass_at(data, real.sat, t);
        },
        2, 0,
        [&](const real_page& real, const bits& ours) {
            CPPUNIT_ASSERT(with_hamming_code(part_of(real.page, 1, 77)) == real.page);
            const int64_t string = number_in(real.page, 2, 4);
            if (string == 5) {
                assert_same(real, ours, 50, 54);
            }
            if (string >= 6 && string % 2 == 0 && number_in(ours, 6, 1) == 1) {
                assert_same(real, ours, 9, 13);
                // The inclination, within 0.002 degrees.
                CPPUNIT_ASSERT_DOUBLES_EQUAL(double(number_in(real.page, 45, 18)),
                                             double(number_in(ours, 45, 18)), 12);
                ++almanacs;
            }
            if (string >= 7 && string % 2 == 1 && number_in(ours, 22, 21) != 0) {
                assert_same(real, ours, 72, 76);
                // The period, within half a second.
                CPPUNIT_ASSERT_DOUBLES_EQUAL(double(number_in(real.page, 43, 22)),
                                             double(number_in(ours, 43, 22)), 256);
            }
        });
    CPPUNIT_ASSERT_EQUAL(9, almanacs);
}
