// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/signal.h"

#include "gnss/message/messages.h"
#include "gnss/signal/codes.h"

#include <fmt/ranges.h>

namespace gr::gpuwave::gnss {

namespace {

using complex = std::complex<double>;
using delays = group_delays;

constexpr complex j(0, 1);
constexpr double e5b_hz = 1207.14e6;
constexpr int64_t base_rate = 1023000;
constexpr double wide_hz = 24.552e6;
constexpr double narrow_hz = 20.46e6;
constexpr double half = M_SQRT1_2;

//! `slow` times BOC(1,1) plus `fast` times BOC(6,1), both in sine phase.
chip_shape boc(complex slow, complex fast = 0)
{
    chip_shape levels;
    for (int part = 0; part < 12; ++part) {
        levels.push_back((part < 6 ? slow : -slow) + (part % 2 == 0 ? fast : -fast));
    }
    return fast == 0.0 ? chip_shape{slow, -slow} : levels;
}

template <typename Make, typename... Choices>
std::function<bits(satellite)> with(Make make, Choices... choices)
{
    return [=](satellite sat) { return make(sat, choices...); };
}

std::function<bits(satellite)> always(bits (*make)())
{
    return [=](satellite /*sat*/) { return make(); };
}

//! The same code with the chips inverted for which `inverts(index)` holds.
template <typename Inverts>
std::function<bits(satellite)> inverted_where(const std::function<bits(satellite)>& code,
                                              Inverts inverts)
{
    return [=](satellite sat) {
        bits chips = code(sat);
        for (size_t i = 0; i < chips.size(); ++i) {
            chips[i] ^= inverts(i) ? 1 : 0;
        }
        return chips;
    };
}

// IS-GPS-200, -705 and -800. The phase of L1 is that of C/A, which lags L1C by a quarter, as Q5
// lags I5.
void add_gps_family(std::vector<signal>& all, const std::string& prefix, gnss_system system)
{
    all.push_back({prefix + "l1ca",
                   system,
                   "1C",
                   gps_l1_hz,
                   base_rate,
                   2.6e6,
                   wide_hz,
                   {{l1ca_code,
                     {1.0},
                     [](const delays& d) { return d.tgd - d.isc_l1ca; },
                     message{20, 300, lnav_subframe}}}});

    // TMBOC takes BOC(6,1) on 4 chips of 33. That is the mean of the two subcarriers on all
    // chips, plus half their difference with its sign changed on those four.
    const complex pilot = j * std::sqrt(0.75) / 2.0;
    const auto pilot_delay = [](const delays& d) { return d.tgd - d.isc_l1cp; };
    const auto is_fast = [](size_t chip) {
        return chip % 33 == 0 || chip % 33 == 4 || chip % 33 == 6 || chip % 33 == 29;
    };
    all.push_back(
        {prefix + "l1c",
         system,
         "1L",
         gps_l1_hz,
         base_rate,
         5e6,
         wide_hz,
         {{with(l1c_code, true), boc(pilot, pilot), pilot_delay, std::nullopt, l1c_overlay},
          {inverted_where(with(l1c_code, true), is_fast), boc(pilot, -pilot), pilot_delay,
           std::nullopt, l1c_overlay, 25.0 / 33},
          {with(l1c_code, false), boc(j / 2.0),
           [](const delays& d) { return d.tgd - d.isc_l1cd; },
           message{1, 1800, cnav2_frame}}}});

    const auto l2c_delay = [](const delays& d) { return d.tgd - d.isc_l2c; };
    all.push_back(
        {prefix + "l2c",
         system,
         "2L",
         gps_l2_hz,
         base_rate / 2,
         2.6e6,
         wide_hz,
         {{with(l2c_code, true), {0.0, 1.0}, l2c_delay},
          {with(l2c_code, false), {1.0, 0.0}, l2c_delay, message{1, 600, l2c_message}}}});

    all.push_back({prefix + "l5",
                   system,
                   "5Q",
                   gps_l5_hz,
                   10 * base_rate,
                   25e6,
                   wide_hz,
                   {{with(l5_code, true),
                     {-j * half},
                     [](const delays& d) { return d.tgd - d.isc_l5q; },
                     std::nullopt,
                     always(neuman_hofman_20)},
                    {with(l5_code, false),
                     {half},
                     [](const delays& d) { return d.tgd - d.isc_l5i; },
                     message{10, 600, l5_message},
                     always(neuman_hofman_10)}}});
}

// OS SIS ICD 5.1.5, for a clock that is that of E1 with E5b.
double e5a_delay(const delays& d)
{
    return d.tgd2 + (std::pow(gps_l1_hz / gps_l5_hz, 2) - 1) * d.tgd;
}
double e5b_delay(const delays& d) { return std::pow(gps_l1_hz / e5b_hz, 2) * d.tgd2; }

signal galileo_sideband(sideband side)
{
    const bool is_a = side == sideband::e5a;
    const auto delay = is_a ? e5a_delay : e5b_delay;
    return {is_a ? "gal_e5a" : "gal_e5b",
            gnss_system::galileo,
            is_a ? "5Q" : "7Q",
            is_a ? gps_l5_hz : e5b_hz,
            10 * base_rate,
            25e6,
            narrow_hz,
            {{with(e5_code, side, true),
              {j * half},
              delay,
              std::nullopt,
              with(e5_overlay, side, true)},
             {with(e5_code, side, false),
              {half},
              delay,
              is_a ? message{20, 500, fnav_page} : message{4, 250, e5b_page_part},
              with(e5_overlay, side, false)}}};
}

//! OS SIS ICD 2.3.1. The bits are those of E5a-Q, E5a-I, E5b-Q and E5b-I.
chip_shape altboc_chip(unsigned pattern)
{
    const auto level = [&](int bit) { return 1.0 - 2 * (pattern >> bit & 1); };
    const complex lower(level(1), level(0));
    const complex upper(level(3), level(2));
    // Each product term is the product of the other three components.
    const double all = level(0) * level(1) * level(2) * level(3);
    const double peak = (1 + M_SQRT2) / 2;
    const std::array single{peak, 0.5, -0.5, -peak, -peak, -0.5, 0.5, peak};
    const std::array product{1 - peak, 0.5, -0.5, peak - 1, peak - 1, -0.5, 0.5, 1 - peak};
    chip_shape levels;
    for (size_t eighth = 0; eighth < 12; ++eighth) {
        const auto at = [&](size_t i) { return single.at(i % 8) + all * product.at(i % 8); };
        const complex subcarrier(at(eighth), at(eighth + 6));
        levels.push_back((lower * std::conj(subcarrier) + upper * subcarrier) / (2 * M_SQRT2));
    }
    return levels;
}

signal galileo_altboc()
{
    signal whole{"gal_e5",       gnss_system::galileo,
                 "8Q",           (gps_l5_hz + e5b_hz) / 2,
                 10 * base_rate, 64e6,
                 50e6,           {}};
    for (unsigned pattern = 0; pattern < 16; ++pattern) {
        whole.joint_chips.push_back(altboc_chip(pattern));
    }
    for (const sideband side : {sideband::e5a, sideband::e5b}) {
        for (component part : galileo_sideband(side).components) {
            // A chip has one and a half periods of the subcarrier, so every second one begins
            // inverted.
            part.code = inverted_where(part.code, [](size_t chip) { return chip % 2 != 0; });
            part.delay_s = [](const delays& d) { return (e5a_delay(d) + e5b_delay(d)) / 2; };
            part.chip_levels.assign(12, 0);
            for (size_t i = 0; i < size_t{16} * 12; ++i) {
                part.chip_levels[i % 12] +=
                    whole.joint_chips[i / 12][i % 12] *
                    ((i / 12 >> whole.components.size() & 1) != 0 ? -1.0 : 1.0) / 16.0;
            }
            whole.components.push_back(part);
        }
    }
    return whole;
}

void add_galileo(std::vector<signal>& all)
{
    // 2.3.3.
    const double slow = std::sqrt(10.0 / 22);
    const double fast = std::sqrt(1.0 / 22);
    const auto delay = [](const delays& d) { return d.tgd2; };
    all.push_back(
        {"gal_e1",
         gnss_system::galileo,
         "1C",
         gps_l1_hz,
         base_rate,
         5e6,
         wide_hz,
         {{with(e1_code, true), boc(-slow, fast), delay, std::nullopt, always(e1c_overlay)},
          {with(e1_code, false), boc(slow, fast), delay, message{1, 250, e1b_page_part}}}});
    all.insert(all.end(), {galileo_sideband(sideband::e5a), galileo_sideband(sideband::e5b),
                           galileo_altboc()});
}

void add_beidou(std::vector<signal>& all)
{
    constexpr gnss_system beidou = gnss_system::beidou;
    all.push_back({"bds_b1i",
                   beidou,
                   "2I",
                   1561.098e6,
                   2 * base_rate,
                   5e6,
                   narrow_hz,
                   {{b1i_code,
                     {1.0},
                     [](const delays& d) { return d.tgd; },
                     message{2, 3000, b1i_symbols},
                     [](satellite sat) {
                         return sat.is_geostationary() ? bits{0} : neuman_hofman_20();
                     }}}});
    // B1C ICD 4.2.2.
    all.push_back({"bds_b1c",
                   beidou,
                   "1P",
                   gps_l1_hz,
                   base_rate,
                   5e6,
                   wide_hz,
                   {{with(b1c_code, true), boc(j * std::sqrt(29.0 / 44), std::sqrt(1.0 / 11)),
                     [](const delays& d) { return d.tgd_b1c; }, std::nullopt, b1c_overlay},
                    {with(b1c_code, false), boc(0.5),
                     [](const delays& d) { return d.tgd_b1c + d.isc_l1cd; },
                     message{1, 1800, bcnav1_frame}}}});
    all.push_back({"bds_b2a",
                   beidou,
                   "5P",
                   gps_l5_hz,
                   10 * base_rate,
                   25e6,
                   narrow_hz,
                   {{with(b2a_code, true),
                     {j * half},
                     [](const delays& d) { return d.tgd_b2a; },
                     std::nullopt,
                     with(b2a_overlay, true)},
                    {with(b2a_code, false),
                     {half},
                     [](const delays& d) { return d.tgd_b2a + d.isc_b2ad; },
                     message{5, 600, bcnav2_frame},
                     with(b2a_overlay, false)}}});
}

void add_glonass(std::vector<signal>& all)
{
    const message strings{10, 100, glonass_half_string};
    all.push_back(
        {"glo_l1",
         gnss_system::glonass,
         "1C",
         1602e6,
         511000,
         12e6,
         narrow_hz,
         {{always(glonass_code), {1.0}, [](const delays& /*d*/) { return 0.0; }, strings}},
         562500});
    all.push_back(
        {"glo_l2",
         gnss_system::glonass,
         "2C",
         1246e6,
         511000,
         10e6,
         narrow_hz,
         {{always(glonass_code), {1.0}, [](const delays& d) { return d.tgd; }, strings}},
         437500});
}

} // namespace

const std::vector<signal>& known_signals()
{
    static const std::vector<signal> signals = [] {
        std::vector<signal> all;
        add_gps_family(all, "gps_", gnss_system::gps);
        add_galileo(all);
        add_beidou(all);
        add_glonass(all);
        add_gps_family(all, "qzs_", gnss_system::qzss);
        return all;
    }();
    return signals;
}

const signal& signal_named(const std::string& name, const std::string& key)
{
    std::string lower = name;
    std::transform(name.begin(), name.end(), lower.begin(),
                   [](unsigned char letter) { return std::tolower(letter); });
    std::vector<std::string> names;
    for (const signal& known : known_signals()) {
        if (known.name == lower) {
            return known;
        }
        names.push_back(known.name);
    }
    throw std::invalid_argument(fmt::format("{} has '{}', but must name some of: {}", key, name,
                                            fmt::join(names, ", ")));
}

bool signal::is_sent_by(const ephemeris& record) const
{
    const auto page = components.back().message.value_or(message{}).page;
    if (page == lnav_subframe || page == b1i_symbols) {
        return !record.is_modern;
    }
    // Of BeiDou's satellites, only the third generation's that are not geostationary have the
    // new signals.
    return system != gnss_system::beidou ||
           (record.sat.number >= 19 && !record.sat.is_geostationary());
}

std::complex<double> spectrum_of(const chip_shape& levels, double frequency)
{
    const auto parts = double(levels.size());
    const complex half_turn = std::polar(1.0, -M_PI * frequency / parts);
    complex sum;
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
        sum = sum * half_turn * half_turn + *level;
    }
    return sum * half_turn * sinc(frequency / parts) / parts;
}

std::vector<waveform> waveforms_of(const signal& signal)
{
    std::vector<waveform> all;
    if (!signal.joint_chips.empty()) {
        all.push_back({{}, signal.joint_chips});
    }
    for (const component& part : signal.components) {
        if (signal.joint_chips.empty()) {
            chip_shape inverted = part.chip_levels;
            std::transform(inverted.begin(), inverted.end(), inverted.begin(), std::negate());
            all.push_back({{}, {part.chip_levels, inverted}});
        }
        all.back().components.push_back(&part);
    }
    return all;
}

} // namespace gr::gpuwave::gnss
