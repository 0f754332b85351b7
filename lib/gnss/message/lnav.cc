// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/message/lnav.h"

#include <algorithm>
#include <array>

namespace gr::gpuwave::gnss::lnav {
namespace {

constexpr int word_bits = 30;
constexpr int data_bits = 24;
constexpr int subframes_per_frame = 5;
constexpr int pages = 25;
constexpr int64_t epoch_step_s = 16;
constexpr int64_t almanac_step_s = 4096;

constexpr double pi = semicircle_rad;
constexpr coding u = coding::natural;
constexpr coding s = coding::twos_complement;
constexpr coding c = coding::cyclic;
using e = ephemeris;

// Figure 20-1, with Tables 20-I, 20-III, 20-VI, 20-IX and 20-X.
const std::array<layout<ephemeris>, 3> record_layouts{{
    {
        {"the L2 code", &e::l2_codes, u, 1, {71, 2}},
        {"health", &e::health, u, 1, {77, 6}},
        {"IODC", &e::iodc, u, 1, {83, 2}, {211, 8}},
        {"the L2 P flag", &e::l2p_flag, u, 1, {91, 1}},
        {"TGD", &e::tgd, s, 0x1p-31, {197, 8}},
        {"af2", &e::af2, s, 0x1p-55, {241, 8}},
        {"af1", &e::af1, s, 0x1p-43, {249, 16}},
        {"af0", &e::af0, s, 0x1p-31, {271, 22}},
    },
    {
        {"IODE", &e::iode, u, 1, {61, 8}},
        {"Crs", &e::crs, s, 0x1p-5, {69, 16}},
        {"delta n", &e::delta_n, s, pi * 0x1p-43, {91, 16}},
        {"M0", &e::m0, c, pi * 0x1p-31, {107, 8}, {121, 24}},
        {"Cuc", &e::cuc, s, 0x1p-29, {151, 16}},
        {"e", &e::e, u, 0x1p-33, {167, 8}, {181, 24}},
        {"Cus", &e::cus, s, 0x1p-29, {211, 16}},
        {"sqrt(A)", &e::sqrt_a, u, 0x1p-19, {227, 8}, {241, 24}},
    },
    {
        {"Cic", &e::cic, s, 0x1p-29, {61, 16}},
        {"OMEGA0", &e::omega0, c, pi * 0x1p-31, {77, 8}, {91, 24}},
        {"Cis", &e::cis, s, 0x1p-29, {121, 16}},
        {"i0", &e::i0, c, pi * 0x1p-31, {137, 8}, {151, 24}},
        {"Crc", &e::crc, s, 0x1p-5, {181, 16}},
        {"omega", &e::omega, c, pi * 0x1p-31, {197, 8}, {211, 24}},
        {"OMEGA DOT", &e::omega_dot, s, pi * 0x1p-43, {241, 24}},
        {"IODE", &e::iode, u, 1, {271, 8}},
        {"IDOT", &e::i_dot, s, pi * 0x1p-43, {279, 14}},
    },
}};

const layout<ephemeris> almanac_layout{
    {"e", &e::e, u, 0x1p-21, {69, 16}},
    {"delta i", &e::i0, s, pi * 0x1p-19, {99, 16}},
    {"OMEGA DOT", &e::omega_dot, s, pi * 0x1p-38, {121, 16}},
    {"health", &e::health, u, 1, {137, 8}},
    {"sqrt(A)", &e::sqrt_a, u, 0x1p-11, {151, 24}},
    {"OMEGA0", &e::omega0, c, pi * 0x1p-23, {181, 24}},
    {"omega", &e::omega, c, pi * 0x1p-23, {211, 24}},
    {"M0", &e::m0, c, pi * 0x1p-23, {241, 24}},
    {"af0", &e::af0, s, 0x1p-20, {271, 8}, {290, 3}},
    {"af1", &e::af1, s, 0x1p-38, {279, 11}},
};

const layout<klobuchar> ionosphere_layout{
    {"alpha0", &klobuchar::alpha0, s, 0x1p-30, {69, 8}},
    {"alpha1", &klobuchar::alpha1, s, 0x1p-27, {77, 8}},
    {"alpha2", &klobuchar::alpha2, s, 0x1p-24, {91, 8}},
    {"alpha3", &klobuchar::alpha3, s, 0x1p-24, {99, 8}},
    {"beta0", &klobuchar::beta0, s, 0x1p11, {107, 8}},
    {"beta1", &klobuchar::beta1, s, 0x1p14, {121, 8}},
    {"beta2", &klobuchar::beta2, s, 0x1p16, {129, 8}},
    {"beta3", &klobuchar::beta3, s, 0x1p16, {137, 8}},
};

const layout<utc_offset> utc_layout{
    {"A1", &utc_offset::a1, s, 0x1p-50, {151, 24}},
    {"A0", &utc_offset::a0, s, 0x1p-30, {181, 24}, {211, 8}},
    {"tot", &utc_offset::tot, u, 0x1p12, {219, 8}},
    {"WNt", &utc_offset::week, c, 1, {227, 8}},
};

// Table 20-V. An ID up to 32 is that satellite's almanac.
constexpr std::array<int, pages> subframe4_ids{57, 25, 26, 27, 28, 57, 29, 30, 31,
                                               32, 57, 62, 52, 53, 54, 57, 55, 56,
                                               58, 59, 57, 60, 61, 62, 63};
constexpr int health_page_id = 51;
constexpr int text_page_id = 55;
constexpr int ionosphere_page_id = 56;
constexpr int configuration_page_id = 63;

//! 20.3.3.3.1.3.
int accuracy_index(double metres)
{
    constexpr std::array limits{2.4, 3.4,  4.85, 6.85, 9.65,  13.65, 24.,  48.,
                                96., 192., 384., 768., 1536., 3072., 6144.};
    return int(std::lower_bound(limits.begin(), limits.end(), metres) - limits.begin());
}

//! Writes fields one after another through the data bits, stepping over the parity.
void put_each(bits& page, int first, int width, const std::vector<int>& values)
{
    int bit = first;
    for (const int value : values) {
        put(page, {bit, width}, value);
        bit += width;
        bit += (bit - 1) % word_bits == data_bits ? word_bits - data_bits : 0;
    }
}

void put_record(bits& page, int number, const ephemeris& record, const gps_time& now)
{
    pack(page, record_layouts.at(number - 1), record);
    if (number == 1) {
        put(page, {61, 10}, now.week());
        put(page, {73, 4}, accuracy_index(record.accuracy_m));
        put(page, {219, 16}, record.toc.second_of_week() / epoch_step_s);
    } else if (number == 2) {
        put(page, {271, 16}, record.toe.second_of_week() / epoch_step_s);
        put(page, {287, 1}, record.fit_hours > 4 ? 1 : 0);
        put(page, {288, 5}, 31); // AODO: no correction table.
    }
}

//! Near noon of the day on which the 25 pages began, so that they all agree.
gps_time almanac_epoch(const gps_time& now)
{
    const int64_t first_page_s =
        floor_to(now.second_of_week(), int64_t{pages} * subframes_per_frame * subframe_s);
    const int64_t noon_s = floor_to(first_page_s, seconds_per_day) + seconds_per_day / 2;
    return {now.week() * seconds_per_week + floor_to(noon_s, almanac_step_s)};
}

void put_almanac(bits& page, const ephemeris& record, const gps_time& epoch)
{
    ephemeris almanac = moved_to(record, epoch);
    // An almanac has no delta n, so its semi-major axis must give the mean motion alone.
    almanac.sqrt_a = std::cbrt(std::sqrt(earth_gravity_m3_s2) / record.mean_motion());
    almanac.i0 -= 0.3 * pi;
    // The six-bit word's top bit sums up the three that describe the data here (20.3.3.5.1.3).
    const int health = int(record.health);
    almanac.health = health >= 32 ? health | 0xe0 : health;
    pack(page, almanac_layout, almanac);
    put(page, {91, 8}, epoch.second_of_week() / almanac_step_s);
}

void put_ionosphere_and_utc(bits& page, const broadcast& data, const gps_time& now)
{
    pack(page, ionosphere_layout, data.ionosphere());
    pack(page, utc_layout, data.utc());
    // Like the real system, announce a leap second months ahead, and else repeat the last one.
    const leap_second leap = last_leap_second(now + 150 * seconds_per_day);
    const gps_time last_day = leap.from + -0.5 * seconds_per_day;
    put(page, {241, 8}, last_leap_second(now).gps_minus_utc_s);
    put(page, {249, 8}, last_day.week());
    put(page, {257, 8}, last_day.second_of_week() / seconds_per_day + 1);
    put(page, {271, 8}, leap.gps_minus_utc_s);
}

void put_page(bits& page, int id, const broadcast& data, const gps_time& now)
{
    const gps_time epoch = almanac_epoch(now);
    const auto for_satellites = [&](int first, int last, const auto& value_of) {
        std::vector<int> values;
        for (int prn = first; prn <= last; ++prn) {
            values.push_back(value_of(data.almanac_source(prn, epoch)));
        }
        return values;
    };
    const auto health_of = [](const std::optional<ephemeris>& record) {
        return record ? int(record->health) : 63;
    };

    put(page, {61, 2}, 1);
    put(page, {63, 6}, id);
    if (const auto record =
            id <= gps_satellites ? data.almanac_source(id, epoch) : std::nullopt) {
        put_almanac(page, *record, epoch);
    } else if (id == health_page_id) {
        put(page, {69, 8}, epoch.second_of_week() / almanac_step_s);
        put(page, {77, 8}, epoch.week());
        put_each(page, 91, 6, for_satellites(1, 24, health_of));
    } else if (id == configuration_page_id) {
        // Anti-spoofing on, and the signals of block IIA and IIR.
        put_each(page, 69, 4, for_satellites(1, gps_satellites, [](const auto& record) {
                     return record ? 0b1001 : 0;
                 }));
        put_each(page, 229, 6, for_satellites(25, gps_satellites, health_of));
    } else if (id == ionosphere_page_id) {
        put_ionosphere_and_utc(page, data, now);
    } else if (id == text_page_id) {
        put_each(page, 69, 8, std::vector<int>(22, ' '));
    } else {
        // Alternating ones and zeros (20.3.3.5.1.2). For the correction table, their first two
        // say that there is none.
        put_each(page, 69, 2, std::vector<int>(91, 0b10));
        put(page, {63, 6}, id <= gps_satellites ? 0 : id);
    }
}

} // namespace

bits with_parity(bits source)
{
    // Table 20-XIV, over D29*, D30* and d1 to d24.
    constexpr std::array<uint32_t, 6> checks{0x2ec7cd2, 0x1763e69, 0x2bb1f34,
                                             0x15d8f9a, 0x1aec7cd, 0x22dea27};
    uint32_t last_two = 0;
    for (int first = 1; first < subframe_bits; first += word_bits) {
        uint32_t data = 0;
        for (int i = 0; i < data_bits; ++i) {
            data = data << 1 | source.at(first - 1 + i);
        }
        const auto parity_of = [&](uint32_t word) {
            uint32_t parity = 0;
            for (const uint32_t check : checks) {
                parity = parity << 1 | __builtin_parity(check & (last_two << data_bits | word));
            }
            return parity;
        };
        if (first == 1 + word_bits || first == 1 + subframe_bits - word_bits) {
            data &= ~3U;
            while (parity_of(data) % 4 != 0) {
                ++data;
            }
        }
        const uint32_t parity = parity_of(data);
        put(source, {first, data_bits}, last_two % 2 != 0 ? ~data : data);
        put(source, {first + data_bits, word_bits - data_bits}, parity);
        last_two = parity % 4;
    }
    return source;
}

bits subframe(const broadcast& data, int prn, int64_t index)
{
    const gps_time now{index * subframe_s};
    const int number = int(floor_mod(index, subframes_per_frame)) + 1;
    const int page_index = int(now.second_of_week() / subframe_s / subframes_per_frame % pages);

    bits page(subframe_bits);
    put(page, {1, 8}, 0b10001011);
    put(page, {31, 17}, (now + subframe_s).second_of_week() / subframe_s);
    put(page, {49, 1}, 1); // Anti-spoofing, as page 25 says.
    put(page, {50, 3}, number);
    if (number <= 3) {
        put_record(page, number, data.record_sent(prn, now + (1 - number) * subframe_s), now);
    } else if (number == 4) {
        put_page(page, subframe4_ids.at(page_index), data, now);
    } else {
        put_page(page, page_index + 1 < pages ? page_index + 1 : health_page_id, data, now);
    }
    return with_parity(std::move(page));
}

ephemeris as_broadcast(ephemeris record)
{
    for (const auto& layout : record_layouts) {
        round_to(layout, record);
    }
    for (gps_time* epoch : {&record.toe, &record.toc}) {
        *epoch = {floor_to(epoch->seconds + epoch_step_s / 2, epoch_step_s)};
    }
    return record;
}

klobuchar as_broadcast(klobuchar model)
{
    round_to(ionosphere_layout, model);
    return model;
}

std::optional<std::string> misfit(const ephemeris& record)
{
    constexpr double lowest_sqrt_a = 2530; // Table 20-III
    if (record.sqrt_a < lowest_sqrt_a) {
        return fmt::format("sqrt(A) is {:g}, but an orbit needs at least {:g}", record.sqrt_a,
                           lowest_sqrt_a);
    }
    for (const auto& layout : record_layouts) {
        if (auto cause = first_misfit(layout, record)) {
            return cause;
        }
    }
    return std::nullopt;
}

std::optional<std::string> misfit(const klobuchar& model)
{
    return first_misfit(ionosphere_layout, model);
}

} // namespace gr::gpuwave::gnss::lnav
