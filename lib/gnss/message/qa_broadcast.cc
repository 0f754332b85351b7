// SPDX-License-Identifier: GPL-3.0-or-later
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

} // namespace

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
