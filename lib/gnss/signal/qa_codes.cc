// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/codes.h"
#include "testing/harness.h"

#include <set>

using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

GPUWAVE_TEST(gnss, l1ca_codes_are_gold_codes)
{
    const bits first = gps_l1ca_code(1);
    CPPUNIT_ASSERT(bits(first.begin(), first.begin() + 10) ==
                   bits({1, 1, 0, 0, 1, 0, 0, 0, 0, 0}));
    std::set<int> correlations;
    for (int prn = 2; prn <= 32; ++prn) {
        const bits other = gps_l1ca_code(prn);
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

GPUWAVE_TEST(gnss_vectors, codes_match_over_their_whole_length)
{
    int checked = 0;
    for (const csv_row& row : read_csv(reference_file("vectors/gnss_codes.csv"))) {
        if (row.at("code") == "GPS_L1CA" && std::stoi(row.at("prn")) <= 32) {
            bits text = gps_l1ca_code(std::stoi(row.at("prn")));
            std::transform(text.begin(), text.end(), text.begin(),
                           [](uint8_t chip) { return '0' + chip; });
            CPPUNIT_ASSERT_EQUAL(row.at("sha256"), sha256(text));
            ++checked;
        }
    }
    CPPUNIT_ASSERT_EQUAL(32, checked);
}
