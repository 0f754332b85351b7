// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/keys.h"

#include "gnss/input/text_file.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

namespace gr::gpuwave {

namespace {

using json = nlohmann::json;
using folder_path = std::filesystem::path;

size_t edit_distance(std::string_view a, std::string_view b)
{
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j < row.size(); ++j) {
            const size_t replaced =
                diagonal +
                (std::tolower(static_cast<unsigned char>(letter)) == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

template <typename Owner>
const std::vector<key_of<Owner>>& keys_of();

template <typename Owner>
const key_of<Owner>& key_named(const std::string& name, const std::string& within)
{
    const auto& keys = keys_of<Owner>();
    // One that holds the other, as "rate" and "sample_rate" do, is nearer than any typing slip.
    const auto distance = [&](const key_of<Owner>& key) {
        const bool overlaps = name.size() > 3 && key.name.size() > 3 &&
                              (key.name.find(name) != std::string::npos ||
                               name.find(key.name) != std::string::npos);
        return edit_distance(name.substr(0, 100), key.name) + (overlaps ? 0 : 100);
    };
    const auto& nearest =
        *std::min_element(keys.begin(), keys.end(), [&](const auto& a, const auto& b) {
            return distance(a) < distance(b);
        });
    if (name != nearest.name) {
        throw std::invalid_argument(fmt::format("'{}' is not a key of {}: the nearest is '{}'",
                                                name, within, nearest.name));
    }
    return nearest;
}

std::vector<std::string> words_of(std::string text)
{
    std::replace(text.begin(), text.end(), ',', ' ');
    const auto words = gnss::split(text, ' ');
    return {words.begin(), words.end()};
}

template <typename T>
constexpr bool is_table = std::is_class_v<T> && !std::is_same_v<T, std::string>;

//! Turns JSON into the type of a member.
struct value_reader {
    std::string name;
    std::optional<folder_path> folder; //!< If the value is a path.

    void require(bool holds, const json& value, const char* kind) const
    {
        if (!holds) {
            throw wrong_type(
                fmt::format("{} must be {}, not {}", name, kind,
                            value.dump(-1, ' ', false, json::error_handler_t::replace)));
        }
    }

    void read(const json& value, bool& to) const
    {
        const std::string text =
            gnss::upper_case(value.is_string() ? value.get<std::string>() : value.dump());
        require(text == "TRUE" || text == "FALSE" || text == "1" || text == "0", value,
                "true or false");
        to = text == "TRUE" || text == "1";
    }

    void read(const json& value, double& to) const
    {
        to = value.is_number()   ? value.get<double>()
             : value.is_string() ? gnss::number_in(value.get<std::string>()).value_or(NAN)
                                 : NAN;
        require(std::isfinite(to), value, "a number");
    }

    void read(const json& value, std::string& to) const
    {
        require(value.is_string(), value, "text");
        to = folder ? (*folder / value.get<std::string>()).string() : value.get<std::string>();
    }

    template <typename T>
    void read(const json& value, std::optional<T>& to) const
    {
        read(value, to.emplace());
    }

    template <typename T>
    void read(const json& value, std::vector<T>& to) const
    {
        to.clear();
        for (const json& element : value.is_array() ? value : json::array({value})) {
            const bool has_words = element.is_string() && !folder && !is_table<T>;
            for (const json& word :
                 has_words ? json(words_of(element)) : json::array({element})) {
                read(word, to.emplace_back());
            }
        }
    }

    template <typename T>
    void read(const json& value, T& to) const
    {
        if constexpr (is_table<T>) {
            const json table =
                value.is_string() ? table_in(value, keys_of<T>().front().name) : value;
            require(table.is_object(), value, "made of tables");
            for (const auto& entry : table.items()) {
                key_named<T>(entry.key(), name).set(to, entry.value(), {});
            }
        } else {
            const std::string text =
                value.is_string() ? value.get<std::string>() : value.dump();
            const auto parsed = std::from_chars(text.data(), text.data() + text.size(), to);
            const std::string_view rest = parsed.ptr;
            require(parsed.ec == std::errc() && (rest.empty() || rest == ".0"), value,
                    std::is_signed_v<T> ? "a whole number" : "a whole number from 0");
        }
    }

    static json table_in(const std::string& text, std::string key)
    {
        json table = json::object();
        for (const std::string& word : words_of(text)) {
            const size_t equals = word.find('=');
            key = equals == std::string::npos ? key : word.substr(0, equals);
            table[key] = (table.contains(key) ? table[key].get<std::string>() + "," : "") +
                         word.substr(equals + 1);
        }
        return table;
    }
};

template <typename T>
json json_of(const T& value)
{
    if constexpr (is_table<T>) {
        json table = json::object();
        for (const key_of<T>& key : keys_of<T>()) {
            if (key.get(value) != key.get(T())) {
                table[key.name] = key.get(value);
            }
        }
        return table;
    } else {
        return value;
    }
}

template <typename T>
json json_of(const std::optional<T>& value)
{
    return value ? json(*value) : json();
}

template <typename T>
json json_of(const std::vector<T>& values)
{
    json list = json::array();
    for (const T& value : values) {
        list.push_back(json_of(value));
    }
    return list;
}

template <typename T>
constexpr key_kind kind_of = std::is_same_v<T, bool> ? key_kind::on_or_off : key_kind::value;
template <typename T>
constexpr key_kind kind_of<std::vector<T>> = is_table<T> ? key_kind::tables : key_kind::list;

constexpr bool a_path = true;

template <typename Owner>
struct definition : key_of<Owner> {
    template <typename T, typename Base>
    definition(const char* name, T Base::*member, const char* help = "", bool is_path = false)
        : key_of<Owner>{
              name, help, kind_of<T>,
              [=](Owner& owner, const json& value, const folder_path& folder) {
                  T read = Owner().*member;
                  if (!value.is_null()) {
                      value_reader{name, is_path ? std::optional(folder) : std::nullopt}.read(
                          value, read);
                  }
                  owner.*member = read;
              },
              [=](const Owner& owner) { return json_of(owner.*member); }}
    {}
};

template <typename Owner>
std::vector<definition<Owner>> definitions()
{
    using t = Owner;
    std::vector<definition<t>> all;
    const auto add = [&](std::initializer_list<definition<t>> more) {
        all.insert(all.end(), more);
    };
    if constexpr (std::is_same_v<t, scenario::band>) {
        add({{"signals", &t::signals},
             {"sample_rate", &t::sample_rate},
             {"center_freq", &t::center_freq},
             {"format", &t::format},
             {"bits", &t::bits},
             {"real", &t::real}});
    } else {
        add({{"satellites", &t::satellites}, {"signals", &t::signals}});
    }
    if constexpr (std::is_same_v<t, live_command>) {
        add({{"position", &t::position},
             {"velocity", &t::velocity},
             {"time", &t::time},
             {"end", &t::end}});
    } else if constexpr (std::is_base_of_v<scenario::selection, t>) {
        add({{"begin", &t::begin}, {"end", &t::end}});
    }
    if constexpr (std::is_base_of_v<scenario::level, t>) {
        add({{"cn0", &t::cn0}, {"ramp_to", &t::ramp_to}, {"on", &t::on}});
    } else if constexpr (std::is_same_v<t, scenario::echo>) {
        add({{"delay_m", &t::delay_m},
             {"level_db", &t::level_db},
             {"phase_deg", &t::phase_deg},
             {"doppler_hz", &t::doppler_hz}});
    } else if constexpr (std::is_same_v<t, scenario::channel>) {
        add({{"delay_m", &t::delay_m}, {"doppler_hz", &t::doppler_hz}, {"cn0", &t::cn0}});
    }
    return all;
}

template <>
std::vector<definition<scenario>> definitions()
{
    using s = scenario;
    return {
        {"nav", &s::nav,
         "RINEX navigation files or YUMA or SEM almanacs, plain, .gz or .Z. Default: a "
         "built-in constellation.",
         a_path},
        {"start", &s::start,
         "Time of t = 0: 2023-01-01T12:00:00Z, '2023-01-01T12:00:00 GPST' or now. Default: the "
         "route's date, the files' first useful epoch, or 2026-01-01T00:00:00Z."},
        {"redate", &s::redate,
         "Move the files' records to the start: off, same_sky or same_elements."},
        {"leap_second", &s::leap_second,
         "The UTC day, such as 2030-06-30, that ends with a leap second."},
        {"gps_minus_utc", &s::gps_minus_utc,
         "Seconds after that leap. Default: one more than before."},
        {"satellites", &s::satellites,
         "Only these satellites, such as G05,E11, while above the mask. Default: all."},
        {"elevation_mask", &s::elevation_mask, "Lowest elevation in degrees."},
        {"unhealthy", &s::unhealthy, "Satellites that say they are unhealthy."},
        {"healthy", &s::healthy,
         "Satellites that say they are healthy, whatever their records say."},
        {"position", &s::position,
         "Latitude and longitude in degrees, and metres above the WGS 84 ellipsoid."},
        {"motion", &s::motion, "A route in place of position: CSV, NMEA, GPX or KML.", a_path},
        {"speed", &s::speed,
         "In m/s: along the route in place of its times, around a circle, or on a line from "
         "position."},
        {"heading", &s::heading, "Of that line, in degrees from north."},
        {"radius", &s::radius,
         "In metres, of a circle around position: clockwise, or the other way if negative."},
        {"clock_offset", &s::clock_offset,
         "Seconds by which the receiver's clock is ahead at t = 0."},
        {"clock_drift", &s::clock_drift, "Seconds that it gains each second."},
        {"signals", &s::signals,
         "Some of gps_l1ca gps_l1c gps_l2c gps_l5 gal_e1 gal_e5a gal_e5b gal_e5 bds_b1i "
         "bds_b1c bds_b2a glo_l1 glo_l2 qzs_l1ca qzs_l1c qzs_l2c qzs_l5."},
        {"sample_rate", &s::sample_rate,
         "Samples a second. Default: a rate that suits the signals."},
        {"center_freq", &s::center_freq,
         "Frequency in Hz of the stream's 0 Hz. Default: what centres the signals."},
        {"format", &s::format, "fc32, sc16, sc8, sc4, sc2, sc2_msb or sc1."},
        {"bits", &s::bits, "Bits used of sc16 or sc8: 1, 2, or 4 and up. Default: all."},
        {"real", &s::real, "Real samples, with the signals at an intermediate frequency."},
        {"bands", &s::bands,
         "One output for each: signals, and perhaps sample_rate, center_freq, format, bits and "
         "real."},
        {"duration", &s::duration,
         "Seconds to generate. Default: the route's, or no end; 60 for a command that writes a "
         "file."},
        {"skip", &s::skip, "Begin this many seconds into the same scenario."},
        {"shard", &s::shard,
         "I/N: only the Ith of N equal pieces of the duration, counted from 1."},
        {"cn0", &s::cn0, "C/N0 of every signal in dB-Hz, before band-limiting."},
        {"noise", &s::noise, "Add white Gaussian noise."},
        {"seed", &s::seed, "Seed of the noise."},
        {"amplitude", &s::amplitude,
         "Of one signal at cn0, where 1 is full scale. Default: a level with headroom."},
        {"range_loss", &s::range_loss,
         "Lower C/N0 with range: cn0 is that of a satellite overhead."},
        {"antenna", &s::antenna, "Gains in dB, at equal steps from the zenith to the nadir."},
        {"levels", &s::levels,
         "Changes of power: satellites, signals, begin, end, and cn0, ramp_to or on."},
        {"echoes", &s::echoes,
         "Multipath: satellites, signals, begin, end, delay_m, level_db, phase_deg, "
         "doppler_hz."},
        {"channels", &s::channels,
         "Paths in place of all orbits: satellites, signals, delay_m, doppler_hz, cn0."},
        {"ionosphere", &s::ionosphere, "klobuchar or off."},
        {"klobuchar", &s::klobuchar,
         "alpha0 to alpha3, then beta0 to beta3. Default: the files', or built-in ones."},
        {"troposphere", &s::troposphere, "saastamoinen or off."},
        {"group_delay", &s::group_delay,
         "Apply TGD, ISC and BGD, in signal and message alike."},
        {"truth", &s::truth, "CSV file for each channel's range, phase, Doppler and direction.",
         a_path},
        {"rinex_obs", &s::rinex_obs, "RINEX 3 file for an ideal receiver's observations.",
         a_path},
        {"rinex_nav", &s::rinex_nav, "RINEX 3 file for the records as broadcast.", a_path},
        {"nmea", &s::nmea, "NMEA file for the true track.", a_path},
        {"truth_interval", &s::truth_interval, "Seconds between the epochs of those files."},
        {"live", &s::live,
         "Run in real time, at most 20 ms ahead, so that commands act at once."},
        {"live_acceleration", &s::live_acceleration,
         "In m/s^2: how hard the receiver follows a command to move."},
        {"tx_time", &s::tx_time,
         "Tag the stream as one burst that a USRP begins at this time of its own, in seconds."},
    };
}

template <typename Owner>
const std::vector<key_of<Owner>>& keys_of()
{
    static const std::vector<key_of<Owner>> keys = [] {
        const auto all = definitions<Owner>();
        return std::vector<key_of<Owner>>(all.begin(), all.end());
    }();
    return keys;
}

} // namespace

const std::vector<scenario_key>& scenario_keys() { return keys_of<scenario>(); }

const scenario_key& scenario_key_named(const std::string& name)
{
    return key_named<scenario>(name, "a scenario");
}

json changed_keys(const scenario& scenario) { return json_of(scenario); }

std::string origin_key(const scenario& scenario, const scenario_key& key)
{
    return key.name + key.get(scenario).dump(-1, ' ', false, json::error_handler_t::replace);
}

live_command live_command_from(const json& table)
{
    live_command command;
    value_reader{"a command", std::nullopt}.read(table, command);
    return command;
}

} // namespace gr::gpuwave
