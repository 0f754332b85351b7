// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/orbit/constellation.h"

namespace gr::gpuwave::gnss {
namespace {

constexpr int planes = 6;
constexpr int64_t record_interval_s = 7200;

//! The orbit at the start of GPS time. Its small terms are typical values that differ by PRN,
//! so that a receiver which ignores one shows an error.
ephemeris first_record(int prn)
{
    const int plane = (prn - 1) % planes;
    const int slot = (prn - 1) / planes;
    // The two satellites that do not fit the pattern of 30 fly between others.
    const double turns_along = (slot < 5 ? slot / 5.0 : 0.1 + 0.4 * plane) + plane / 30.0;
    const auto spread = [prn](int salt) { return std::sin(prn * salt); };

    ephemeris record;
    record.prn = prn;
    record.sqrt_a = 5153.625;
    record.e = 0.006 + 0.004 * spread(2);
    record.i0 = 55 * radians_per_degree;
    record.omega0 = 2 * M_PI * plane / planes;
    record.omega_dot = -22400 * semicircle_rad * 0x1p-43;
    record.omega = 3 * spread(3);
    record.m0 = 2 * M_PI * turns_along - record.omega;
    record.af0 = 2e-4 * spread(5);
    record.tgd = 1e-8 * spread(7);
    record.accuracy_m = 2;
    record.l2_codes = 1;
    return record;
}

class nominal_constellation : public constellation
{
public:
    std::optional<record_on_air> on_air(int prn, const gps_time& time) const override
    {
        // As in the real system, a record is sent for the two hours before its toe.
        const gps_time since{floor_to(time.seconds, record_interval_s)};
        const gps_time until = since + record_interval_s;
        return record_on_air{record_for(prn, until), since, until, record_for(prn, since)};
    }

    std::optional<ephemeris> nearest(int prn, const gps_time& time) const override
    {
        return record_for(prn,
                          {floor_to(time.seconds + record_interval_s / 2, record_interval_s)});
    }

private:
    static ephemeris record_for(int prn, const gps_time& toe)
    {
        ephemeris record = moved_to(first_record(prn), toe);
        // IS-GPS-200 20.3.4.4: no IODC again within seven days, and no IODE from 240 up.
        record.iode = record.iodc =
            double(floor_mod(toe.seconds / record_interval_s + prn, 240));
        return record;
    }
};

} // namespace

std::unique_ptr<constellation> make_nominal_constellation()
{
    return std::make_unique<nominal_constellation>();
}

} // namespace gr::gpuwave::gnss
