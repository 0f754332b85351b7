// SPDX-License-Identifier: GPL-3.0-or-later
// Routes in GPX and KML.
#include "gnss/input/route_file.h"

#include <fmt/format.h>
#include <pugixml.hpp>

namespace gr::gpuwave::gnss {

namespace {

class xml_reader
{
public:
    explicit xml_reader(const text_file& file) : d_file(file)
    {
        if (const pugi::xml_parse_result parsed =
                d_document.load_buffer(file.text().data(), file.text().size());
            !parsed) {
            throw file.error(file.line_at(parsed.offset), parsed.description());
        }
    }

    route_data read()
    {
        // Of each format's kinds of point, the first that the file has.
        for (const char* name : {"trkpt", "rtept", "wpt"}) {
            for (const pugi::xml_node& point :
                 d_route.points.empty() ? all(d_document, name) : nodes()) {
                add_gpx_point(point);
            }
        }
        for (const pugi::xml_node& track : all(d_document, "Track")) {
            add_kml_track(track);
        }
        for (const char* name : {"LineString", "Point"}) {
            for (const pugi::xml_node& shape :
                 d_route.points.empty() ? all(d_document, name) : nodes()) {
                for (const pugi::xml_node& list : all(shape, "coordinates")) {
                    for (const std::string& tuple : tuples_in(list.child_value())) {
                        add(list, {std::nullopt, kml_position(list, split(tuple, ','))});
                    }
                }
            }
        }
        return d_route;
    }

private:
    using nodes = std::vector<pugi::xml_node>;

    //! Whatever their namespace's prefix.
    static nodes all(const pugi::xml_node& root, std::string_view name)
    {
        struct finder : pugi::xml_tree_walker {
            bool for_each(pugi::xml_node& node) override
            {
                const std::string_view own = node.name();
                if (own.substr(own.find(':') + 1) == wanted) {
                    found.push_back(node);
                }
                return true;
            }
            std::string_view wanted;
            nodes found;
        } walker;
        walker.wanted = name;
        pugi::xml_node(root).traverse(walker);
        return walker.found;
    }

    //! Blanks part the tuples, except beside a comma.
    static std::vector<std::string> tuples_in(std::string_view text)
    {
        std::vector<std::string> tuples;
        for (const std::string_view word : split(text, ' ')) {
            (!tuples.empty() && (word[0] == ',' || tuples.back().back() == ',')
                 ? tuples.back()
                 : tuples.emplace_back()) += word;
        }
        return tuples;
    }

    text_file::line line_of(const pugi::xml_node& node) const
    {
        return d_file.line_at(node.offset_debug());
    }
    double number(const pugi::xml_node& node, std::string_view text) const
    {
        return route_number(d_file, line_of(node), text);
    }

    void add(const pugi::xml_node& node, const route_point& point)
    {
        if (!add_point(d_route, point)) {
            throw d_file.error(line_of(node),
                               "this point's time is before that of the one above");
        }
    }

    void add_gpx_point(const pugi::xml_node& point)
    {
        double height_m = 0;
        for (const char* name : {"ele", "geoidheight"}) {
            for (const pugi::xml_node& part : all(point, name)) {
                height_m += part.parent() == point ? number(part, part.child_value()) : 0;
            }
        }
        const nodes times = all(point, "time");
        add(point, {times.empty() ? std::nullopt
                                  : std::optional(route_time(d_file, line_of(times[0]),
                                                             times[0].child_value(), d_route)),
                    route_position(d_file, line_of(point),
                                   number(point, point.attribute("lat").value()),
                                   number(point, point.attribute("lon").value()), height_m)});
    }

    vector3 kml_position(const pugi::xml_node& node,
                         const std::vector<std::string_view>& parts) const
    {
        if (parts.size() != 2 && parts.size() != 3) {
            throw d_file.error(line_of(node),
                               "a point must be longitude, latitude and perhaps height");
        }
        return route_position(d_file, line_of(node), number(node, parts[1]),
                              number(node, parts[0]),
                              parts.size() == 3 ? number(node, parts[2]) : 0);
    }

    void add_kml_track(const pugi::xml_node& track)
    {
        const nodes times = all(track, "when");
        const nodes places = all(track, "coord");
        if (times.size() != places.size()) {
            throw d_file.error(line_of(track),
                               fmt::format("the track has {} times for {} points", times.size(),
                                           places.size()));
        }
        for (size_t i = 0; i < times.size(); ++i) {
            add(times[i],
                {route_time(d_file, line_of(times[i]), times[i].child_value(), d_route),
                 kml_position(places[i], split(places[i].child_value(), ' '))});
        }
    }

    const text_file& d_file;
    pugi::xml_document d_document;
    route_data d_route;
};

} // namespace

route_data read_xml_route(const text_file& file) { return xml_reader(file).read(); }

} // namespace gr::gpuwave::gnss
