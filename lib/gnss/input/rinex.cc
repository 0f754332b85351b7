// SPDX-License-Identifier: GPL-3.0-or-later
// RINEX 2, 3 and 4 navigation files.
#include "gnss/input/navigation_file.h"
#include "gnss/input/rinex_format.h"
#include "gnss/message/messages.h"

#include <map>

namespace gr::gpuwave::gnss {
namespace {

using line = text_file::line;

constexpr size_t label_column = 60;
constexpr size_t value_width = 19;
constexpr std::string_view version_label = "RINEX VERSION / TYPE";

std::string_view columns(const line& line, size_t first, size_t width)
{
    return trimmed(line.text.substr(std::min(first, line.text.size()), width));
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
    navigation_reader(const text_file& file, navigation_data& data)
        : d_file(file), d_lines(file.lines()), d_data(data)
    {}

    bool read()
    {
        size_t at =
            std::find_if(d_lines.begin(), d_lines.end(), begins_header) - d_lines.begin();
        const bool has_header = at < d_lines.size();
        while (at < d_lines.size()) {
            // Files that were joined with cat have further headers.
            if (begins_header(d_lines[at])) {
                at = read_header(at);
                continue;
            }
            const size_t first = at++;
            while (at < d_lines.size() && !begins_record(d_lines[at])) {
                ++at;
            }
            read_entry(first, at);
        }
        date_headers();
        return has_header;
    }

private:
    static bool begins_header(const line& line)
    {
        return line.text.size() > label_column &&
               std::isalpha(static_cast<unsigned char>(line.text[label_column])) != 0 &&
               label_of(line) == version_label;
    }

    //! Their values have no date of their own.
    void date_headers()
    {
        if (d_epochs.empty()) {
            return;
        }
        std::sort(d_epochs.begin(), d_epochs.end());
        const gps_time middle = d_epochs[d_epochs.size() / 2];
        if (d_has_alpha && d_has_beta) {
            d_data.ionosphere.push_back({middle, d_ionosphere});
        }
        if (!d_nequick.empty()) {
            d_data.nequick.push_back({middle, d_nequick});
        }
        for (auto& [kind, offset] : d_offsets) {
            const auto second = double(offset.epoch.seconds);
            offset.epoch = offset.a1 == 0 ? middle : in_week_near(second, middle);
            add_offset(kind, middle, offset);
        }
    }

    //! `kind` is as "GAUT" or "GAGP": the first scale, less the second.
    void add_offset(const std::string& kind, const gps_time& time, time_offset offset)
    {
        constexpr per_system<std::string_view> names{{"GP", "GL", "GA", "BD", "QZ"}};
        // Real offsets are nanoseconds. Others are a writer's fault, and fit no message.
        if (std::abs(offset.a0) > 9e-7 || std::abs(offset.a1) > 9e-13) {
            return;
        }
        for (const gnss_system system : all_systems) {
            const std::string name(names[system]);
            if (kind == name + "UT") {
                d_data.ahead_of_utc[system].push_back({time, offset});
            } else if (kind == name + "GP" ||
                       (kind == "GPGA" && system == gnss_system::galileo)) {
                // Before version 3.04 the same numbers went by the other name.
                d_data.ahead_of_gps[system].push_back({time, offset});
            }
        }
    }

    std::optional<double> optional_number(const line& line, size_t first, size_t width) const
    {
        const std::string_view written = columns(line, first, width);
        const std::optional<double> value = number_in(written);
        if (!value && !written.empty()) {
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

    size_t read_header(size_t at)
    {
        const line& first = d_lines[at];
        d_version = whole(first, 0, 9);
        if (d_version < 2 || d_version > 4) {
            throw d_file.error(first, fmt::format("RINEX version {} is not read: use 2, 3 or 4",
                                                  columns(first, 0, 9)));
        }
        const std::string type = upper_case(columns(first, 20, 1));
        d_version2_system = system_lettered(type == "N" ? 'G' : type == "G" ? 'R' : type[0]);
        if (type != "N" && type != "G" && type != "H" && type != "E") {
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
        } else if (label == "IONOSPHERIC CORR" && kind == "GAL") {
            d_nequick = {term(0), term(1), term(2)};
        } else if (label == "DELTA-UTC: A0,A1,T,W") {
            d_offsets["GPUT"] = {
                number(line, 3, 19), number(line, 22, 19), {whole(line, 41, 9)}};
        } else if (label == "TIME SYSTEM CORR") {
            d_offsets[kind] = {
                number(line, 5, 17),
                optional_number(line, 22, 16).value_or(0),
                {int64_t(std::fmod(optional_number(line, 38, 7).value_or(0), 1e9))}};
        } else if (label == "LEAP SECONDS") {
            read_leap_seconds(line);
        }
        require_fit(line, misfit(model));
    }

    //! One that is announced. Those that have happened are built in.
    void read_leap_seconds(const line& line)
    {
        const auto field = [&](size_t i) {
            return int(std::clamp(optional_number(line, 6 * i, 6).value_or(0), -1e5, 1e5));
        };
        const gps_time day{field(2) * seconds_per_week + (field(3) - 1) * seconds_per_day};
        const leap_second latest = d_data.utc.last_leap(day);
        if (columns(line, 24, 3) != "BDS" && std::abs(field(1) - field(0)) == 1 &&
            field(0) == latest.gps_minus_utc_s &&
            !(d_data.utc.last_leap({INT64_MAX / 2}).from - latest.from > 0)) {
            d_data.utc.schedule(day, field(1));
        }
    }

    void require_fit(const line& line, const std::optional<std::string>& misfit) const
    {
        if (misfit) {
            throw d_file.error(line, *misfit);
        }
    }

    bool begins_record(const line& line) const
    {
        if (begins_header(line)) {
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

    void read_entry(size_t first, size_t end)
    {
        const line& head = d_lines[first];
        if (d_version == 4) {
            read_labelled_entry(first, end);
        } else if (const auto system =
                       d_version == 2 ? d_version2_system : system_lettered(head.text[0])) {
            read_record(*system, "", first, end);
        } else if (d_version == 3 && upper_case(head.text).find_first_of("IS") != 0) {
            throw d_file.error(head,
                               fmt::format("a record must begin with a satellite, not '{}'",
                                           columns(head, 0, 3)));
        }
    }

    std::vector<double> values(size_t first, size_t count) const
    {
        std::vector<double> found;
        while (found.size() < count) {
            found.push_back(value(first, found.size() + 1));
        }
        return found;
    }

    void read_labelled_entry(size_t head, size_t end)
    {
        if (d_lines[head].text[0] != '>') {
            throw d_file.error(d_lines[head], "a record must begin with '>'");
        }
        const std::string kind = upper_case(columns(d_lines[head], 2, 3));
        const auto system = system_lettered(upper_case(columns(d_lines[head], 6, 1))[0]);
        const std::string message = upper_case(columns(d_lines[head], 10, 4));
        const size_t first = head + 1;
        if (kind == "EPH" && system) {
            read_record(*system, message, first, end);
        } else if (kind == "ION" && system == gnss_system::gps && message == "LNAV") {
            require_lines(first, end, 3);
            const std::vector<double> terms = values(first, 8);
            const klobuchar model{terms[0], terms[1], terms[2], terms[3],
                                  terms[4], terms[5], terms[6], terms[7]};
            require_fit(d_lines[first], misfit(model));
            d_data.ionosphere.push_back({epoch(d_lines[first]), model});
        } else if (kind == "ION" && (system == gnss_system::galileo ||
                                     (system == gnss_system::beidou && message == "CNVX"))) {
            const bool is_nequick = system == gnss_system::galileo;
            require_lines(first, end, is_nequick ? 2 : 3);
            (is_nequick ? d_data.nequick : d_data.bdgim)
                .push_back({epoch(d_lines[first]), values(first, is_nequick ? 3 : 9)});
        } else if (kind == "STO") {
            require_lines(first, end, 2);
            const gps_time time = epoch(d_lines[first]);
            add_offset(upper_case(columns(d_lines[first], 24, 4)), time,
                       {value(first, 5), value(first, 6, 0), time});
        }
    }

    void read_record(gnss_system system, const std::string& message, size_t first, size_t end)
    {
        const record_format* const format = format_of(system, message);
        if (format == nullptr || d_data.wanted.count(system) == 0) {
            return;
        }
        const bool is_glonass = system == gnss_system::glonass;
        // Version 3.05 gave GLONASS a fifth line.
        const bool has_extra_line = is_glonass && end - first == format->lines() + 1;
        require_lines(first, end - (has_extra_line ? 1 : 0), format->lines());
        const line& head = d_lines[first];
        ephemeris record;
        record.sat = {system, whole(head, d_version == 2 ? 0 : 1, 2)};
        if (record.sat.number < 1) {
            throw d_file.error(head,
                               fmt::format("'{}' is not a satellite", columns(head, 0, 3)));
        }
        if (record.sat.number > facts_of(system).satellites) {
            return; // Test satellites, which the almanacs have no page for.
        }
        record.is_modern = format != format_of(system);
        for (size_t slot = 0; slot < format->members.size(); ++slot) {
            if (const auto member = format->members[slot]) {
                const double number =
                    value(first, slot + 1,
                          slot < format->required ? std::nullopt : std::optional(0.0));
                record.*member = number * unit_of(member);
            }
        }
        const int64_t behind_s = facts_of(system).behind_gps_s;
        record.toc = is_glonass ? d_data.utc.from_reading(epoch(head)) : epoch(head) + behind_s;
        record.toe = format->toe_slot
                         ? in_week_near(value(first, *format->toe_slot + 1) + double(behind_s),
                                        record.toc)
                         : record.toc;
        if (const double sent = value(first, format->sent_slot + 1, unknown);
            std::abs(sent) <= 2 * seconds_per_week && !is_glonass) {
            record.first_sent = in_week_near(sent + double(behind_s), record.toe);
        }
        // Some writers give the message's flag, 0 or 1, in place of hours.
        record.fit_hours =
            system == gnss_system::gps ? std::clamp(record.fit_hours, 4.0, 146.0) : 4;
        if (is_glonass) {
            // Old files count the negative channels down from 32 or 256.
            record.channel = std::remainder(record.channel, 32);
            const double delay_s = has_extra_line ? value(first, 17, unknown) : unknown;
            record.tgd = std::abs(delay_s) < 1.4e-8 ? delay_s : 0;
            record.health = record.health != 0 ? 1 : 0;
        }
        if (system == gnss_system::beidou) {
            record.iode = record.is_modern ? record.iode : std::fmod(record.iode, 32);
            record.iodc = record.is_modern ? record.iodc : std::fmod(record.iodc, 32);
            record.health = record.is_modern ? record.health : std::min(record.health, 1.0);
        }
        require_fit(head, misfit(record));
        d_epochs.push_back(record.toe);
        const bool is_fnav =
            system == gnss_system::galileo &&
            (message == "FNAV" || std::fmod(value(first, galileo_sources_slot + 1, 0), 4) == 2);
        (is_fnav ? d_data.fnav_records : d_data.records).push_back(record);
    }

    static constexpr double unknown = 0.9999e9;

    const text_file& d_file;
    const std::vector<line>& d_lines;
    navigation_data& d_data;
    int d_version = 0;
    std::optional<gnss_system> d_version2_system;
    std::vector<gps_time> d_epochs;
    klobuchar d_ionosphere;
    bool d_has_alpha = false;
    bool d_has_beta = false;
    std::vector<double> d_nequick;
    std::map<std::string, time_offset> d_offsets;
};

} // namespace

bool read_rinex(const text_file& file, navigation_data& data)
{
    return navigation_reader(file, data).read();
}

} // namespace gr::gpuwave::gnss
