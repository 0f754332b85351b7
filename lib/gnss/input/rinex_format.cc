// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/input/rinex_format.h"

#include <algorithm>

namespace gr::gpuwave::gnss {

namespace {

using e = ephemeris;
using members = std::vector<double e::*>;

record_format
keplerian(double e::*issue, double e::*epoch, const members& rest, size_t sent_slot)
{
    members all{&e::af0, &e::af1, &e::af2, issue,      &e::crs,       &e::delta_n, &e::m0,
                &e::cuc, &e::e,   &e::cus, &e::sqrt_a, epoch,         &e::cic,     &e::omega0,
                &e::cis, &e::i0,  &e::crc, &e::omega,  &e::omega_dot, &e::i_dot};
    const size_t required = all.size();
    all.insert(all.end(), rest.begin(), rest.end());
    return {all, required, epoch == nullptr ? std::optional<size_t>(11) : std::nullopt,
            sent_slot};
}

record_format cnav(const members& last)
{
    members rest{&e::n_dot,    &e::ura_ned0, &e::ura_ned1, &e::ura_ed,  &e::health, &e::tgd,
                 &e::ura_ned2, &e::isc_l1ca, &e::isc_l2c,  &e::isc_l5i, &e::isc_l5q};
    rest.insert(rest.end(), last.begin(), last.end());
    return keplerian(&e::a_dot, &e::prediction_s, rest, 29 + last.size());
}

} // namespace

const record_format* format_of(gnss_system system, std::string_view message)
{
    static const record_format lnav =
        keplerian(&e::iode, nullptr,
                  {&e::l2_codes, nullptr, &e::l2p_flag, &e::accuracy_m, &e::health, &e::tgd,
                   &e::iodc, nullptr, &e::fit_hours},
                  27);
    static const record_format galileo = keplerian(
        &e::iode, nullptr,
        {nullptr, nullptr, nullptr, &e::accuracy_m, &e::health, &e::tgd, &e::tgd2, nullptr},
        27);
    static const record_format beidou =
        keplerian(&e::iode, nullptr,
                  {nullptr, nullptr, nullptr, &e::accuracy_m, &e::health, &e::tgd, &e::tgd2,
                   nullptr, &e::iodc},
                  27);
    static const record_format glonass{{&e::af0, &e::af1, nullptr, &e::x, &e::vx, &e::ax,
                                        &e::health, &e::y, &e::vy, &e::ay, &e::channel, &e::z,
                                        &e::vz, &e::az, &e::iode},
                                       14,
                                       std::nullopt,
                                       2};
    static const record_format cnav1 = cnav({nullptr, &e::prediction_week});
    static const record_format cnav2 =
        cnav({&e::isc_l1cd, &e::isc_l1cp, nullptr, nullptr, nullptr, &e::prediction_week});
    static const record_format bcnav =
        keplerian(&e::a_dot, nullptr,
                  {&e::n_dot, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                   &e::isc_l1cd, &e::isc_b2ad, &e::tgd_b1c, &e::tgd_b2a, nullptr, &e::health,
                   nullptr, &e::iodc, nullptr, nullptr, nullptr, &e::iode},
                  35);
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::find(names.begin(), names.end(), message) != names.end();
    };
    switch (system) {
    case gnss_system::glonass:
        return is_one_of({"", "FDMA"}) ? &glonass : nullptr;
    case gnss_system::galileo:
        return is_one_of({"", "INAV", "FNAV"}) ? &galileo : nullptr;
    case gnss_system::beidou:
        return is_one_of({"", "D1", "D2"})   ? &beidou
               : is_one_of({"CNV1", "CNV2"}) ? &bcnav
                                             : nullptr;
    default:
        return is_one_of({"", "LNAV"}) ? &lnav
               : message == "CNAV"     ? &cnav1
               : message == "CNV2"     ? &cnav2
                                       : nullptr;
    }
}

double unit_of(double ephemeris::*member)
{
    constexpr std::array in_kilometres{&e::x,  &e::y,  &e::z,  &e::vx, &e::vy,
                                       &e::vz, &e::ax, &e::ay, &e::az};
    return std::find(in_kilometres.begin(), in_kilometres.end(), member) != in_kilometres.end()
               ? 1e3
               : 1;
}

} // namespace gr::gpuwave::gnss
