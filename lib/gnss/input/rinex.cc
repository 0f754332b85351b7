// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/rinex.h"

#include "gnss/input/text_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace gr::gpuwave::gnss {
namespace {

using line = text_file::line;

constexpr size_t label_column = 60;
constexpr size_t value_width = 19;
constexpr size_t record_lines = 8;

std::string_view columns(const line& line, size_t first, size_t width)
{
    std::string_view text = line.text.substr(std::min(first, line.text.size()), width);
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string upper_case(std::string_view text)
{
    std::string upper(text);
    std::transform(upper.begin(), upper.end(), upper.begin(),
                   [](unsigned char c) { return std::toupper(c); });
    return upper;
}

std::string label_of(const line& line) { return upper_case(columns(line, label_column, 20)); }

//! The time with this second of the week that is nearest to `near`. Files' week numbers are
//! unreliable: some count modulo 1024, and some give the week of transmission.
gps_time in_week_near(double second_of_week, const gps_time& near)
{
    return near + std::remainder(second_of_week - double(near.second_of_week()) - near.fraction,
                                 seconds_per_week);
}

class navigation_reader
{
public:
    navigation_reader(const std::string& path, navigation_data& data)
        : d_file(path), d_lines(d_file.lines()), d_data(data)
    {}

    void read()
    {
        const size_t records_before = d_data.records.size();
        for (size_t at = read_header(); at < d_lines.size();) {
            size_t end = at + 1;
            while (end < d_lines.size() && !begins_record(d_lines[end])) {
                ++end;
            }
            // Files that were joined with cat have further headers.
            at = label_of(d_lines[at]) == version_label ? read_header(at) : read_entry(at, end);
        }
        if (d_data.records.size() == records_before) {
            return;
        }
        const gps_time middle =
            d_data.records[(records_before + d_data.records.size()) / 2].toe;
        if (d_has_alpha && d_has_beta) {
            d_data.ionosphere.push_back({middle, d_ionosphere});
        }
        if (d_utc) {
            d_data.utc.push_back({middle, *d_utc});
        }
    }

private:
    static constexpr std::string_view version_label = "RINEX VERSION / TYPE";

    std::optional<double> optional_number(const line& line, size_t first, size_t width) const
    {
        const std::string_view written = columns(line, first, width);
        if (written.empty()) {
            return std::nullopt;
        }
        std::string text = upper_case(written.substr(written[0] == '+' ? 1 : 0));
        std::replace(text.begin(), text.end(), 'D', 'E');
        double value = 0;
        const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
        if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() ||
            !std::isfinite(value)) {
            throw d_file.error(line, fmt::format("'{}' in columns {} to {} is not a number",
                                                 written, first + 1, first + width));
        }
        return value;
    }

    double number(const line& line, size_t first, size_t width) const
    {
        if (const auto value = optional_number(line, first, width)) {
            return *value;
        }
        throw d_file.error(line, fmt::format("a number is missing from columns {} to {}",
                                             first + 1, first + width));
    }

    int whole(const line& line, size_t first, size_t width) const
    {
        return int(std::clamp(number(line, first, width), -1e9, 1e9));
    }

    size_t slot_column(size_t slot) const
    {
        return (d_version == 2 ? 3 : 4) + slot * value_width;
    }

    //! Slots are counted four to a line from `first`, where the epoch takes slot 0.
    double value(size_t first, size_t slot, std::optional<double> if_blank = std::nullopt) const
    {
        const line& line = d_lines[first + slot / 4];
        const size_t column = slot_column(slot % 4);
        // Values are right-aligned, so a shorter line would give a number with digits missing.
        if (line.text.size() > column && line.text.size() < column + value_width && !if_blank) {
            throw d_file.error(line, "the line is cut short");
        }
        return if_blank ? optional_number(line, column, value_width).value_or(*if_blank)
                        : number(line, column, value_width);
    }

    gps_time epoch(const line& line) const
    {
        const size_t month = d_version == 2 ? 5 : 8;
        int year = d_version == 2 ? whole(line, 2, 3) : whole(line, 3, 5);
        if (year < 100) {
            year += year < 80 ? 2000 : 1900;
        }
        const auto time = from_gps_calendar(
            {year, whole(line, month, 3), whole(line, month + 3, 3), whole(line, month + 6, 3),
             whole(line, month + 9, 3), number(line, month + 12, d_version == 2 ? 5 : 3)});
        if (!time) {
            throw d_file.error(
                line, fmt::format("'{}' is not a date", columns(line, 3, value_width + 1)));
        }
        return *time;
    }

    size_t read_header(size_t at = 0)
    {
        while (at < d_lines.size() && label_of(d_lines[at]) != version_label) {
            ++at;
        }
        if (at == d_lines.size()) {
            throw d_file.error(fmt::format("is not a RINEX file: no line has {} from column 61",
                                           version_label));
        }
        const line& first = d_lines[at];
        d_version = whole(first, 0, 9);
        if (d_version < 2 || d_version > 4) {
            throw d_file.error(first, fmt::format("RINEX version {} is not read: use 2, 3 or 4",
                                                  columns(first, 0, 9)));
        }
        const std::string type = upper_case(columns(first, 20, 1));
        d_is_gps_file = type == "N";
        if (!d_is_gps_file && type != "G" && type != "H" && type != "E") {
            throw d_file.error(first, fmt::format("the file holds '{}', not navigation data",
                                                  columns(first, 20, 20)));
        }
        for (; at < d_lines.size(); ++at) {
            if (label_of(d_lines[at]) == "END OF HEADER") {
                return at + 1;
            }
            read_header_line(d_lines[at]);
        }
        throw d_file.error(d_lines.back(), "the file ends with no END OF HEADER line");
    }

    void read_header_line(const line& line)
    {
        const std::string label = label_of(line);
        const std::string kind = upper_case(columns(line, 0, 4));
        const auto term = [&](size_t i) {
            return number(line, (d_version == 2 ? 2 : 5) + 12 * i, 12);
        };
        klobuchar& model = d_ionosphere;
        if (label == "ION ALPHA" || (label == "IONOSPHERIC CORR" && kind == "GPSA")) {
            std::tie(model.alpha0, model.alpha1, model.alpha2, model.alpha3) =
                std::tuple(term(0), term(1), term(2), term(3));
            d_has_alpha = true;
        } else if (label == "ION BETA" || (label == "IONOSPHERIC CORR" && kind == "GPSB")) {
            std::tie(model.beta0, model.beta1, model.beta2, model.beta3) =
                std::tuple(term(0), term(1), term(2), term(3));
            d_has_beta = true;
        } else if (label == "DELTA-UTC: A0,A1,T,W") {
            d_utc = {number(line, 3, 19), number(line, 22, 19), number(line, 41, 9),
                     number(line, 50, 9)};
        } else if (label == "TIME SYSTEM CORR" && kind == "GPUT") {
            d_utc = {number(line, 5, 17), number(line, 22, 16), number(line, 38, 7),
                     number(line, 45, 5)};
        }
        require_fit(line, lnav::misfit(model));
    }

    void require_fit(const line& line, const std::optional<std::string>& misfit) const
    {
        if (misfit) {
            throw d_file.error(line, *misfit);
        }
    }

    bool begins_record(const line& line) const
    {
        if (label_of(line) == version_label) {
            return true;
        }
        return d_version == 4 ? line.text[0] == '>'
                              : !columns(line, 0, d_version == 2 ? 2 : 1).empty();
    }

    void require_lines(size_t first, size_t end, size_t count) const
    {
        if (end - first != count) {
            throw d_file.error(
                d_lines[std::min(first, end - 1)],
                fmt::format("the record has {} lines, but must have {}", end - first, count));
        }
    }

    size_t read_entry(size_t first, size_t end)
    {
        const line& head = d_lines[first];
        const char system = char(std::toupper(static_cast<unsigned char>(head.text[0])));
        if (d_version == 4) {
            read_labelled_entry(first, end);
        } else if (d_version == 2 ? d_is_gps_file : system == 'G') {
            read_record(first, end);
        } else if (d_version == 3 &&
                   std::string_view("RECJIS").find(system) == std::string_view::npos) {
            throw d_file.error(head,
                               fmt::format("a record must begin with a satellite, not '{}'",
                                           columns(head, 0, 3)));
        }
        return end;
    }

    void read_labelled_entry(size_t head, size_t end)
    {
        if (d_lines[head].text[0] != '>') {
            throw d_file.error(d_lines[head], "a record must begin with '>'");
        }
        if (upper_case(columns(d_lines[head], 6, 1)) != "G" ||
            upper_case(columns(d_lines[head], 10, 4)) != "LNAV") {
            return;
        }
        const std::string kind = upper_case(columns(d_lines[head], 2, 3));
        const size_t first = head + 1;
        if (kind == "EPH") {
            read_record(first, end);
        } else if (kind == "ION") {
            require_lines(first, end, 3);
            const auto term = [&](size_t i) { return value(first, i + 1); };
            const klobuchar model{term(0), term(1), term(2), term(3),
                                  term(4), term(5), term(6), term(7)};
            require_fit(d_lines[first], lnav::misfit(model));
            d_data.ionosphere.push_back({epoch(d_lines[first]), model});
        } else if (kind == "STO") {
            require_lines(first, end, 2);
            const gps_time time = epoch(d_lines[first]);
            if (upper_case(columns(d_lines[first], 24, 4)) == "GPUT") {
                d_data.utc.push_back({time,
                                      {value(first, 5), value(first, 6),
                                       double(time.second_of_week()), double(time.week())}});
            }
        }
    }

    void read_record(size_t first, size_t end)
    {
        require_lines(first, end, record_lines);
        const line& head = d_lines[first];
        ephemeris record;
        record.prn = whole(head, d_version == 2 ? 0 : 1, 2);
        if (record.prn < 1) {
            throw d_file.error(head,
                               fmt::format("'{}' is not a satellite", columns(head, 0, 3)));
        }
        if (record.prn > gps_satellites) {
            return; // Test satellites, whose data the legacy almanac has no page for.
        }
        record.toc = epoch(head);

        using e = ephemeris;
        constexpr std::array<double e::*, 21> required{
            nullptr,    &e::af0, &e::af1, &e::af2, &e::iode,   &e::crs,       &e::delta_n,
            &e::m0,     &e::cuc, &e::e,   &e::cus, &e::sqrt_a, nullptr,       &e::cic,
            &e::omega0, &e::cis, &e::i0,  &e::crc, &e::omega,  &e::omega_dot, &e::i_dot};
        for (size_t slot = 0; slot < required.size(); ++slot) {
            if (required.at(slot) != nullptr) {
                record.*required.at(slot) = value(first, slot);
            }
        }
        record.toe = in_week_near(value(first, 12), record.toc);
        record.l2_codes = value(first, 21, 0);
        record.l2p_flag = value(first, 23, 0);
        record.accuracy_m = value(first, 24, 0);
        record.health = value(first, 25, 0);
        record.tgd = value(first, 26, 0);
        record.iodc = value(first, 27, record.iode);
        // 0.9999E9 stands for unknown.
        if (const double sent = value(first, 28, 1e9); std::abs(sent) <= 2 * seconds_per_week) {
            record.first_sent = in_week_near(sent, record.toe);
        }
        // Some writers give the message's flag, 0 or 1, in place of hours.
        record.fit_hours = std::clamp(value(first, 29, 0), 4.0, 146.0);

        require_fit(head, lnav::misfit(record));
        d_data.records.push_back(record);
    }

    text_file d_file;
    const std::vector<line>& d_lines;
    navigation_data& d_data;
    int d_version = 0;
    bool d_is_gps_file = false;
    klobuchar d_ionosphere;
    bool d_has_alpha = false;
    bool d_has_beta = false;
    std::optional<utc_offset> d_utc;
};

} // namespace

void read_rinex_navigation(const std::string& path, navigation_data& data)
{
    navigation_reader(path, data).read();
}

} // namespace gr::gpuwave::gnss
