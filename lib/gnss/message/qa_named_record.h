// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/input/text_file.h"
#include "gnss/scenario/navigation.h"
#include "testing/harness.h"

#include <fmt/format.h>

namespace gr::gpuwave::testing {

using namespace gnss;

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

} // namespace gr::gpuwave::testing
