// SPDX-License-Identifier: GPL-3.0-or-later
// YUMA and SEM almanacs.
#include "gnss/input/navigation_file.h"
#include "gnss/message/messages.h"

namespace gr::gpuwave::gnss {

namespace {

using line = text_file::line;

double required_number(const text_file& file, const line& line, std::string_view text)
{
    if (const auto value = number_in(text)) {
        return *value;
    }
    throw file.error(line, fmt::format("'{}' is not a number", text));
}

struct entry {
    line first;
    double prn = 0;
    double week = 0;
    double toa_s = 0;
    ephemeris record = {};
};

void add(const text_file& file, const entry& read, navigation_data& data)
{
    if (read.week < 0 || read.week > 1e4 || read.toa_s < 0 || read.toa_s > seconds_per_week) {
        throw file.error(read.first, fmt::format("week {} and second {} are not a time",
                                                 read.week, read.toa_s));
    }
    const auto sat = satellite::named(read.prn > 192 ? fmt::format("J{}", read.prn - 192)
                                                     : fmt::format("G{}", read.prn));
    if (!sat) {
        throw file.error(read.first,
                         fmt::format("PRN {} is not one of GPS's or QZSS's", read.prn));
    }
    ephemeris record = read.record;
    record.sat = *sat;
    record.toe =
        record.toc = {int64_t(read.week) % 1024 * seconds_per_week + int64_t(read.toa_s)};
    // The three bits about the data become the record's one.
    record.health = record.health >= 32 ? std::fmod(record.health, 32) + 32 : record.health;
    record.accuracy_m = 2;
    if (const auto cause = misfit(record)) {
        throw file.error(read.first, *cause);
    }
    data.almanacs.push_back(record);
}

} // namespace

bool read_yuma(const text_file& file, navigation_data& data)
{
    entry read{};
    ephemeris& record = read.record;
    // By the start of each label, whose ends vary.
    const std::array<std::pair<std::string_view, double*>, 13> labels{
        {{"ID", &read.prn},
         {"HEALTH", &record.health},
         {"ECCENTRICITY", &record.e},
         {"TIME OF APPL", &read.toa_s},
         {"ORBITAL INCL", &record.i0},
         {"RATE OF RIGHT", &record.omega_dot},
         {"SQRT", &record.sqrt_a},
         {"RIGHT ASCEN", &record.omega0},
         {"ARGUMENT OF", &record.omega},
         {"MEAN ANOM", &record.m0},
         {"AF0", &record.af0},
         {"AF1", &record.af1},
         {"WEEK", &read.week}}};
    bool has_begun = false;
    size_t next = 0;
    for (const line& line : file.lines()) {
        const size_t colon = line.text.find(':');
        const bool is_next =
            colon != std::string_view::npos &&
            upper_case(trimmed(line.text)).rfind(labels.at(next).first, 0) == 0;
        if (!is_next && next == 0) {
            continue;
        }
        if (!is_next) {
            throw file.error(line, fmt::format("a line that begins with '{}' was expected",
                                               labels.at(next).first));
        }
        has_begun = true;
        read.first = next == 0 ? line : read.first;
        *labels.at(next).second =
            required_number(file, line, trimmed(line.text.substr(colon + 1)));
        if (++next == labels.size()) {
            add(file, read, data);
            next = 0;
        }
    }
    if (next != 0) {
        throw file.error(file.lines().back(), "the file ends within an almanac");
    }
    return has_begun;
}

// ICD-GPS-240, Table 40-II.
bool read_sem(const text_file& file, navigation_data& data)
{
    const auto& lines = file.lines();
    const auto is_time = [](const line& line) {
        const auto words = split(line.text, ' ');
        return words.size() == 2 && number_in(words[0]) && number_in(words[1]);
    };
    const auto time = std::find_if(lines.begin(), lines.end(), is_time);
    if (time == lines.end() || time == lines.begin() || time - lines.begin() > 10 ||
        !number_in(split(time[-1].text, ' ').at(0))) {
        return false;
    }
    std::vector<std::pair<line, double>> numbers;
    for (auto at = time; at != lines.end(); ++at) {
        for (const std::string_view word : split(at->text, ' ')) {
            numbers.emplace_back(*at, required_number(file, *at, word));
        }
    }
    constexpr size_t entry_numbers = 14;
    const double count = number_in(split(time[-1].text, ' ')[0]).value();
    if (double(numbers.size()) != 2 + count * entry_numbers) {
        throw file.error(
            time[-1],
            fmt::format("{} almanacs of {} numbers are announced, but {} numbers follow", count,
                        entry_numbers, numbers.size() - 2));
    }
    for (size_t first = 2; first < numbers.size(); first += entry_numbers) {
        const auto at = [&](size_t i) { return numbers[first + i].second; };
        entry read{numbers[first].first, at(0), numbers[0].second, numbers[1].second};
        ephemeris& record = read.record;
        record.e = at(3);
        record.i0 = (0.3 + at(4)) * semicircle_rad;
        record.omega_dot = at(5) * semicircle_rad;
        record.sqrt_a = at(6);
        record.omega0 = at(7) * semicircle_rad;
        record.omega = at(8) * semicircle_rad;
        record.m0 = at(9) * semicircle_rad;
        record.af0 = at(10);
        record.af1 = at(11);
        record.health = at(12);
        add(file, read, data);
    }
    return true;
}

} // namespace gr::gpuwave::gnss
