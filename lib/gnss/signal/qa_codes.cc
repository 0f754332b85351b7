// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/codes.h"
#include "gnss/signal/signal.h"
#include "testing/harness.h"

#include <set>

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

GPUWAVE_TEST(gnss, l1ca_codes_are_gold_codes)
{
    const bits first = l1ca_code({gnss_system::gps, 1});
    CPPUNIT_ASSERT(bits(first.begin(), first.begin() + 10) ==
                   bits({1, 1, 0, 0, 1, 0, 0, 0, 0, 0}));
    std::set<int> correlations;
    for (int prn = 2; prn <= 32; ++prn) {
        const bits other = l1ca_code({gnss_system::gps, prn});
        for (size_t shift = 0; shift < first.size(); ++shift) {
            int sum = 0;
            for (size_t i = 0; i < first.size(); ++i) {
                sum += first[i] == other[(i + shift) % other.size()] ? 1 : -1;
            }
            correlations.insert(sum);
        }
    }
    CPPUNIT_ASSERT(correlations == std::set({-65, -1, 63}));
}

GPUWAVE_TEST(gnss, every_signal_has_unit_power)
{
    for (const gnss::signal& own : known_signals()) {
        double power = 0;
        for (const waveform& form : waveforms_of(own)) {
            for (const chip_shape& chip : form.chips) {
                for (const std::complex<double> level : chip) {
                    power += std::norm(level) / double(chip.size() * form.chips.size());
                }
            }
        }
        CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(own.name, 1, power, 1e-12);
    }
}

GPUWAVE_TEST(gnss_vectors, codes_match_over_their_whole_length)
{
    // By the signal and the component's place in it. A name that ends in _SEC is its overlay.
    const std::map<std::string, std::pair<std::string, size_t>> places{
        {"GPS_L1CA", {"l1ca", 0}}, {"GPS_L1CP", {"l1c", 0}}, {"GPS_L1CD", {"l1c", 2}},
        {"GPS_L2CL", {"l2c", 0}},  {"GPS_L2CM", {"l2c", 1}}, {"GPS_L5Q", {"l5", 0}},
        {"GPS_L5I", {"l5", 1}},    {"GAL_E1C", {"e1", 0}},   {"GAL_E1B", {"e1", 1}},
        {"GAL_E5AQ", {"e5a", 0}},  {"GAL_E5AI", {"e5a", 1}}, {"GAL_E5BQ", {"e5b", 0}},
        {"GAL_E5BI", {"e5b", 1}},  {"BDS_B1I", {"b1i", 0}},  {"BDS_B1CP", {"b1c", 0}},
        {"BDS_B1CD", {"b1c", 1}},  {"BDS_B2AP", {"b2a", 0}}, {"BDS_B2AD", {"b2a", 1}},
        {"GLO_CA", {"l1", 0}}};
    int checked = 0;
    for (const csv_row& row : read_csv(reference_file("vectors/gnss_codes.csv"))) {
        const std::string name = row.at("code").substr(0, row.at("code").find("_SEC"));
        const int prn = std::stoi(row.at("prn"));
        const gnss::signal& own =
            signal_named((prn > 192 ? "qzs_" : name.substr(0, 4)) + places.at(name).first);
        const satellite sat{own.system, prn == 0 ? 7 : prn > 192 ? prn - 192 : prn};
        if (sat.number <= facts_of(sat.system).satellites) {
            const component& part = own.components.at(places.at(name).second);
            bits text = name == row.at("code") ? part.code(sat) : part.overlay(sat);
            std::transform(text.begin(), text.end(), text.begin(),
                           [](uint8_t chip) { return '0' + chip; });
            CPPUNIT_ASSERT_EQUAL_MESSAGE(row.at("code") + " " + row.at("prn"), row.at("sha256"),
                                         sha256(text));
            ++checked;
        }
    }
    CPPUNIT_ASSERT_EQUAL(42 * 8 + 36 * 8 + 63 * 7 + 8, checked);
}

GPUWAVE_TEST(gnss_vectors, altboc_follows_the_phase_table)
{
    const gnss::signal& e5 = signal_named("gal_e5");
    const std::vector<csv_row> rows =
        read_csv(reference_file("standards/gnss/gal_altboc_phase.csv"));
    CPPUNIT_ASSERT_EQUAL(size_t{16}, rows.size());
    for (const csv_row& row : rows) {
        const auto bit = [&](const char* name) { return row.at(name) == "-1" ? 1U : 0U; };
        const unsigned pattern =
            bit("e5aq") | bit("e5ai") << 1 | bit("e5bq") << 2 | bit("e5bi") << 3;
        // Over two chips. The codes of the second are inverted.
        for (size_t eighth = 0; eighth < 24; ++eighth) {
            const std::complex<double> expected =
                std::polar(1.0, std::stoi(row.at(fmt::format("k{}", eighth % 8))) * M_PI / 4);
            CPPUNIT_ASSERT_LESS(
                1e-12,
                std::abs(
                    e5.joint_chips.at(eighth < 12 ? pattern : 15 - pattern).at(eighth % 12) -
                    expected));
        }
    }
}

GPUWAVE_TEST(gnss_vectors, tmboc_has_its_fast_chips_in_their_places)
{
    const gnss::signal& l1c = signal_named("gps_l1c");
    constexpr satellite sat{gnss_system::gps, 9};
    const std::array codes{l1c.components[0].code(sat), l1c.components[1].code(sat)};
    for (const csv_row& row : read_csv(reference_file("standards/gnss/gps_l1c_tmboc.csv"))) {
        const size_t chip = 330 + std::stoul(row.at("chip_mod_33"));
        for (size_t part = 0; part < 12; ++part) {
            const auto level = [&](size_t i) {
                return (1.0 - 2 * codes.at(i)[chip]) * l1c.components[i].chip_levels[part];
            };
            const bool is_low = row.at("is_boc61") == "1" ? part % 2 != 0 : part >= 6;
            CPPUNIT_ASSERT_LESS(
                1e-12,
                std::abs(level(0) + level(1) -
                         std::complex(0.0, std::sqrt(0.75) *
                                               (is_low != (codes[0][chip] != 0) ? -1 : 1))));
        }
    }
}
