// SPDX-License-Identifier: GPL-3.0-or-later
// The strings of GLONASS L1OF and L2OF. Clauses are those of ICD 5.1.
#include "gnss/message/channel_coding.h"
#include "gnss/message/fields.h"
#include "gnss/orbit/glonass_orbit.h"

namespace gr::gpuwave::gnss {

namespace {

using namespace fields;

constexpr gnss_system glonass = gnss_system::glonass;
constexpr int64_t moscow_ahead_s = 10800;
constexpr int64_t frame_s = 30;

layout<e> axis(double e::*velocity, double e::*acceleration, double e::*position)
{
    return {{"a velocity", velocity, m, 24, 1e3 * 0x1p-20},
            {"an acceleration", acceleration, m, 5, 1e3 * 0x1p-30},
            {"a coordinate", position, m, 27, 1e3 * 0x1p-11}};
}

const std::array axes{axis(&e::vx, &e::ax, &e::x), axis(&e::vy, &e::ay, &e::y),
                      axis(&e::vz, &e::az, &e::z)};
constexpr field<e> gamma_n{"gamma", &e::af1, m, 11, 0x1p-40};
const layout<e> clock_layout{{"tau", &e::af0, m, 22, -0x1p-30},
                             {"delta tau", &e::tgd, m, 5, 0x1p-30},
                             {"the age", &e::iode, c, 5}};

//! GLONASS time is Moscow's, and its days count in cycles of four years.
struct moscow_time {
    moscow_time(const broadcast& data, const gps_time& time)
    {
        const gps_time reading = data.common().utc.reading_at(time) + moscow_ahead_s;
        cycle = int(floor_div(gps_calendar(reading).year - 1992, 4));
        day = (reading.seconds - from_gps_calendar({1992 + 4 * cycle, 1, 1}).value().seconds) /
                  seconds_per_day +
              1;
        second = floor_mod(reading.seconds, seconds_per_day);
    }

    int cycle;
    int64_t day;
    int64_t second;
};

page_writer& put_magnitude(page_writer& page, int width, double value, double scale)
{
    return page.put(field<time_offset>{"", &time_offset::a0, m, width, scale},
                    time_offset{value, 0, {}});
}

//! 4.5. A satellite has two strings.
void put_almanac(page_writer& page,
                 const broadcast& data,
                 int slot,
                 bool is_second,
                 const gps_time& midnight)
{
    const auto record = data.almanac_source({glonass, slot}, midnight);
    // Integrating a stale record would take long, and give nothing of use.
    if (!record || std::abs(record->toe - midnight) > 2 * seconds_per_day) {
        page.zeros(3).put(5, is_second ? 0 : slot);
        return;
    }
    const node_passage node = next_node(*record, midnight);
    if (is_second) {
        put_magnitude(page, 16, node.perigee_rad, pi * 0x1p-15)
            .put(21, std::llround((node.time - midnight) * 0x1p5));
        put_magnitude(page, 22, node.period_s - 43200, 0x1p-9)
            .zeros(7)
            .put(5, int(record->channel))
            .put(1, int(record->health));
    } else {
        page.put(1, record->health == 0 ? 1 : 0).put(2, 1).put(5, slot);
        put_magnitude(put_magnitude(page, 10, -record->af0, 0x1p-18), 21, node.longitude_rad,
                      pi * 0x1p-20);
        put_magnitude(page, 18, node.inclination_rad - 63 * radians_per_degree, pi * 0x1p-20)
            .put(15, std::llround(node.eccentricity * 0x1p20));
    }
}

//! 4.3 and 4.4.
bits string_at(const broadcast& data, satellite sat, const gps_time& now)
{
    const moscow_time time(data, now);
    const int number = int(time.second % frame_s / 2) + 1;
    const int frame = int(time.second / frame_s % 5);
    const ephemeris record = data.record_sent(sat, now + -time.second % frame_s);
    const int64_t tb = moscow_time(data, record.toe).second / 900;
    const int unhealthy = int(record.health);

    page_writer page;
    page.put(5, number);
    if (number == 1) {
        page.zeros(4)
            .put(5, time.second / 3600)
            .put(6, time.second / 60 % 60)
            .put(1, time.second / frame_s);
    } else if (number == 2) {
        page.put(1, unhealthy).zeros(2).put(1, tb).put(7, tb).zeros(5);
    } else if (number == 3) {
        page.put(1, frame < 4 ? 1 : 0).put(gamma_n, record).put(3, 0b011).put(1, unhealthy);
    } else if (number == 4) {
        // An accuracy of 2 m, from a GLONASS-M satellite.
        page.put(clock_layout, record)
            .zeros(15)
            .put(4, 1)
            .zeros(3)
            .put(11, time.day)
            .put(5, sat.number)
            .put(2, 1);
    } else if (number == 5) {
        put_magnitude(page.put(11, time.day), 32, -data.common().ahead_of_utc[glonass].at(now),
                      0x1p-31)
            .zeros(1)
            .put(5, time.cycle);
        put_magnitude(page, 22, -data.common().ahead_of_gps[glonass].at(now), 0x1p-30)
            .put(1, unhealthy);
    } else if (const int slot = 5 * frame + (number - 4) / 2; slot <= 24) {
        put_almanac(page, data, slot, number % 2 != 0, now + -time.second);
    }
    if (number <= 3) {
        page.put(axes.at(number - 1), record);
    }
    return with_hamming_code(page.fill_to(77).page());
}

} // namespace

const layout<e>& fields::glonass_record_layout()
{
    static const layout<e> all = joined<e>({axes[0],
                                            axes[1],
                                            axes[2],
                                            clock_layout,
                                            {gamma_n, {"the channel", &e::channel, s, 5}}});
    return all;
}

// 3.3.2.2. Strings begin on even seconds of UTC, which may be odd ones of GPS time.
bits glonass_half_string(const broadcast& data, satellite sat, int64_t index)
{
    const int64_t half = moscow_time(data, {index}).second % 2;
    page_writer symbols;
    uint8_t relative = 0;
    for (const uint8_t bit : string_at(data, sat, {index - half})) {
        relative ^= bit;
        symbols.put(2, relative != 0 ? 0b10 : 0b01);
    }
    symbols.put(30, 0b111110001101110101000010010110);
    return page_writer().put(symbols.page(), 100 * half, 100).page();
}

} // namespace gr::gpuwave::gnss
