// SPDX-License-Identifier: GPL-3.0-or-later
// Routes as columns of numbers.
#include "gnss/input/route_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace gr::gpuwave::gnss {

namespace {

using line = text_file::line;

class csv_reader
{
public:
    explicit csv_reader(const text_file& file) : d_file(file)
    {
        // The last line is data, whatever comes before.
        const auto last = std::find_if(file.lines().rbegin(), file.lines().rend(),
                                       [](const line& tried) { return !is_blank(tried); });
        for (const char separator : {',', '|', '\t', ';'}) {
            if (last != file.lines().rend() &&
                last->text.find(separator) != std::string_view::npos) {
                d_separator = separator;
            }
        }
    }

    route_data read()
    {
        for (const line& line : d_file.lines()) {
            if (is_blank(line)) {
                continue;
            }
            const std::vector<std::string> cells = cells_of(line);
            if (!read_header(cells) &&
                (d_has_begun || (cells.size() > 1 && number_in(cells[1])))) {
                read_row(line, cells);
            }
        }
        return d_route;
    }

private:
    enum column { time, first, second, third, columns };

    static bool is_blank(const line& line)
    {
        return line.text.find_first_not_of(" \t,;|\"") == std::string_view::npos ||
               trimmed(line.text)[0] == '#';
    }

    std::vector<std::string> cells_of(const line& line) const
    {
        std::vector<std::string> cells;
        for (const std::string_view written : split(line.text, d_separator)) {
            std::string cell(written);
            cell.erase(std::remove(cell.begin(), cell.end(), '"'), cell.end());
            std::replace(cell.begin(), cell.end(), ',', '.');
            cells.emplace_back(trimmed(cell));
        }
        while (!cells.empty() && cells.back().empty()) {
            cells.pop_back();
        }
        return cells;
    }

    bool read_header(const std::vector<std::string>& cells)
    {
        constexpr std::array<std::string_view, columns> names{
            " T TIME TIMESTAMP SECONDS UTC DATETIME ", " X LAT LATITUDE ",
            " Y LON LONG LNG LONGITUDE ", " Z H HEIGHT ALT ALTITUDE ELE ELEVATION "};
        std::array<std::optional<size_t>, columns> found;
        for (size_t i = 0; i < cells.size() && !number_in(cells[i]); ++i) {
            // Its unit may follow.
            const std::string word =
                " " + upper_case(cells[i].substr(0, cells[i].find_first_of(" _[("))) + " ";
            for (size_t kind = 0; kind < columns; ++kind) {
                found.at(kind) =
                    !found.at(kind) && names.at(kind).find(word) != std::string_view::npos
                        ? i
                        : found.at(kind);
            }
        }
        const bool is_header = found[first] && found[second];
        if (is_header) {
            d_places = found;
            d_has_begun = true;
        }
        return is_header;
    }

    void read_row(const line& line, const std::vector<std::string>& cells)
    {
        if (!d_has_begun) {
            d_has_begun = true;
            d_width = cells.size();
            if (d_width != 3 && d_width != 4) {
                throw d_file.error(
                    line, fmt::format("it has {} columns, but with no header a row is t,x,y,z "
                                      "or t,lat,lon,height, or the same without t",
                                      d_width));
            }
            d_places = {d_width == 4 ? std::optional<size_t>(0) : std::nullopt, d_width - 3,
                        d_width - 2, d_width - 1};
        }
        if (d_width != 0 && cells.size() != d_width) {
            throw d_file.error(line, fmt::format("it has {} columns, but the first row has {}",
                                                 cells.size(), d_width));
        }
        const auto cell = [&](column kind) {
            return !d_places.at(kind)                  ? "0"
                   : *d_places.at(kind) < cells.size() ? cells[*d_places.at(kind)]
                                                       : "";
        };
        const auto number = [&](column kind) { return route_number(d_file, line, cell(kind)); };

        route_point point{std::nullopt, {number(first), number(second), number(third)}};
        if (d_places[time]) {
            point.t_s = cell(time).find(':') != std::string::npos
                            ? route_time(d_file, line, cell(time), d_route)
                            : number(time);
        }
        if (d_route.points.empty()) {
            d_is_ecef = std::hypot(point.position.x, point.position.y) > 1e3;
        }
        if (!d_is_ecef) {
            point.position = route_position(d_file, line, point.position.x, point.position.y,
                                            point.position.z);
        } else if (const double height_m = site(point.position).height_m;
                   !(height_m >= lowest_height_m && height_m <= greatest_height_m)) {
            throw d_file.error(
                line,
                fmt::format("as ECEF metres it is {:.0f} m high, but must be from {:g} to {:g}",
                            height_m, lowest_height_m, greatest_height_m));
        }
        if (!add_point(d_route, point)) {
            throw d_file.error(
                line, fmt::format("the time {} is before that of the row above", cell(time)));
        }
    }

    const text_file& d_file;
    char d_separator = ' ';
    bool d_has_begun = false;
    bool d_is_ecef = false;
    size_t d_width = 0; //!< Of every row, if there is no header.
    std::array<std::optional<size_t>, columns> d_places;
    route_data d_route;
};

} // namespace

route_data read_csv_route(const text_file& file) { return csv_reader(file).read(); }

} // namespace gr::gpuwave::gnss
