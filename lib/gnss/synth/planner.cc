// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/planner.h"

namespace gr::gpuwave::gnss {
namespace {

//! Packed as track::chips() reads it.
uint32_t add_code(const bits& code, std::vector<uint32_t>& words)
{
    const size_t first = words.size();
    const size_t chips = round_up(code.size(), 32) + 32;
    words.resize(first + chips / 32);
    for (size_t i = 0; i < chips; ++i) {
        words[first + i / 32] |= uint32_t{code[i % code.size()]} << (i % 32);
    }
    return uint32_t(first);
}

//! In 2^-64 cycles, modulo one cycle.
uint64_t fixed_cycles(double cycles)
{
    return uint64_t(int64_t((cycles - double(int64_t(cycles))) * 0x1p63)) << 1;
}

//! The parabola through values at runs 0, `runs` / 2 and `runs`.
std::array<double, 3> parabola(double first, double middle, double last, double runs)
{
    const double to_middle = middle - first;
    const double to_last = last - first;
    return {first, (4 * to_middle - to_last) / runs,
            (2 * to_last - 4 * to_middle) / (runs * runs)};
}

} // namespace

planner::planner(const setup& setup)
    : d_setup(setup), d_sky(std::make_shared<sky>(setup.sky)),
      d_satellites(setup.make_tracks(d_sky)), d_transmitters(d_satellites.size()),
      d_tables{{}, {}, setup.segment_samples(), float(setup.noise_rms), setup.seed},
      d_knot_samples(setup.knot_samples())
{
    for (const signal& signal : setup.signals) {
        const chip_window window(signal, setup.sample_rate);
        for (auto& transmitters : d_transmitters) {
            transmitters.push_back({&signal, window, {}});
        }
        for (const component& component : signal.components) {
            const auto pulses = add_pulse_tables(
                component, window, (signal.carrier_hz - setup.center_freq) / setup.sample_rate,
                d_tables.rows);
            for (size_t i = 0; i < d_satellites.size(); ++i) {
                const int prn = d_satellites[i].prn();
                const bits code = component.code(prn);
                d_transmitters[i].back().sequences.push_back(
                    {&component, pulses, add_code(code, d_tables.codes), uint32_t(code.size()),
                     component.overlay != nullptr ? component.overlay(prn) : bits()});
            }
        }
    }
}

const plan& planner::plan_for(uint64_t first_sample, size_t samples)
{
    const uint64_t first = first_sample / d_tables.segment_samples;
    const uint64_t end = divide_up(first_sample + samples, d_tables.segment_samples);
    if (first == d_plan.first_segment && end - first + 1 == d_plan.first_channels.size()) {
        return d_plan;
    }
    d_plan.first_segment = first;
    d_plan.first_channels = {0};
    d_plan.channels.clear();
    d_plan.tracks.clear();
    for (uint64_t segment = first; segment < end; ++segment) {
        add_segment(segment);
        d_plan.first_channels.push_back(uint32_t(d_plan.channels.size()));
    }
    return d_plan;
}

void planner::add_segment(uint64_t segment)
{
    const uint64_t first_sample = segment * d_tables.segment_samples;
    // A double would lose the code phase within hours.
    const long double t_s =
        (static_cast<long double>(first_sample) + run_centre) / d_setup.sample_rate;
    const instant first{t_s, d_sky->start() + t_s};
    const double x =
        (double(first_sample % d_knot_samples) + run_centre) / double(d_knot_samples);
    const double width = double(d_tables.segment_samples) / double(d_knot_samples);

    for (size_t i = 0; i < d_satellites.size(); ++i) {
        delay_track& satellite = d_satellites[i];
        if (!satellite.seek(int64_t(first_sample / d_knot_samples))) {
            continue;
        }
        const std::array delays{satellite.at(x), satellite.at(x + width / 2),
                                satellite.at(x + width)};
        for (transmitter& from : d_transmitters[i]) {
            add_channel(from, satellite.prn(), first, delays);
        }
    }
}

void planner::add_channel(transmitter& from,
                          int prn,
                          const instant& first,
                          const std::array<path_delay, 3>& delays)
{
    const signal& signal = *from.signal;
    const double runs = double(d_tables.segment_samples) / run_samples;
    channel& channel = d_plan.channels.emplace_back();
    channel.table = from.window.table;

    const auto path = parabola(delays[0].carrier_m(signal), delays[1].carrier_m(signal),
                               delays[2].carrier_m(signal), runs);
    const double cycles_per_metre = -signal.carrier_hz / speed_of_light;
    const double offset_hz = signal.carrier_hz - d_setup.center_freq;
    const long double offset_cycles =
        offset_hz == 0 ? 0 : offset_hz * first.t_s - std::floor(offset_hz * first.t_s);
    const double cycles_per_run =
        offset_hz * run_samples / d_setup.sample_rate + path[1] * cycles_per_metre;
    channel.carrier[0] =
        fixed_cycles(double(offset_cycles)) + fixed_cycles(path[0] * cycles_per_metre);
    channel.carrier[1] = fixed_cycles(cycles_per_run);
    channel.carrier[2] = fixed_cycles(path[2] * cycles_per_metre);
    channel.carrier_step = uint32_t(
        fixed_cycles((cycles_per_run + runs * path[2] * cycles_per_metre) / run_samples) >> 32);

    const auto range = parabola(delays[0].code_m(signal), delays[1].code_m(signal),
                                delays[2].code_m(signal), runs);
    const double chips_per_metre = -double(signal.chip_rate_hz) / speed_of_light;
    const double chips = first.time.fraction * double(signal.chip_rate_hz) +
                         range[0] * chips_per_metre - from.window.reach_chips;
    const double whole_chips = std::floor(chips);
    constexpr auto unit = double(int64_t{1} << code_fraction_bits);
    channel.code[0] = int64_t((chips - whole_chips) * unit);
    channel.code[1] = int64_t(
        (run_samples * from.window.chips_per_sample + range[1] * chips_per_metre) * unit);
    channel.code[2] = int64_t(range[2] * chips_per_metre * unit * (1 << code_curve_bits));
    add_tracks(from, prn, first.time.seconds * signal.chip_rate_hz + int64_t(whole_chips),
               channel);
}

void planner::add_tracks(transmitter& from, int prn, int64_t first_chip, channel& channel)
{
    const uint32_t chips = channel.code_at(d_tables.segment_samples / run_samples).chip +
                           channel.table.groups * group_chips;
    channel.first_track = uint32_t(d_plan.tracks.size());
    for (sequence& sequence : from.sequences) {
        const int64_t period = floor_div(first_chip, sequence.code_length);
        const auto place = uint32_t(first_chip - period * sequence.code_length);
        const uint32_t inverted =
            inversions(sequence, prn, period, int((place + chips) / sequence.code_length) + 1);
        for (const pulse_table& pulse : sequence.pulses) {
            const auto at = pulse.is_imaginary ? d_plan.tracks.end()
                                               : d_plan.tracks.begin() + channel.first_track +
                                                     channel.real_tracks;
            d_plan.tracks.insert(at,
                                 {pulse.first_row, float(pulse.scale * d_setup.amplitude),
                                  sequence.first_code_word, sequence.code_length,
                                  track::reciprocal_of(sequence.code_length), place, inverted});
            ++(pulse.is_imaginary ? channel.imaginary_tracks : channel.real_tracks);
        }
    }
}

// No code is shorter than 1 ms, so a segment's periods fit the word.
uint32_t planner::inversions(sequence& sequence, int prn, int64_t first_period, int periods)
{
    uint32_t inverted = 0;
    for (int k = 0; k < periods && !sequence.overlay.empty(); ++k) {
        inverted |=
            uint32_t{
                sequence.overlay[floor_mod(first_period + k, int64_t(sequence.overlay.size()))]}
            << k;
    }
    const std::optional<message>& message = sequence.component->message;
    if (!message) {
        return inverted;
    }
    int64_t symbol = floor_div(first_period, message->periods_per_symbol);
    uint8_t previous = 0;
    for (int64_t k = symbol * message->periods_per_symbol - first_period; k < periods;
         k += message->periods_per_symbol, ++symbol) {
        const int64_t page = floor_div(symbol, message->page_symbols);
        if (page != sequence.page_index) {
            sequence.page = message->page(*d_sky, prn, page);
            sequence.page_index = page;
        }
        const uint8_t bit = sequence.page[symbol - page * message->page_symbols];
        inverted ^= bit != previous ? ~0U << std::max<int64_t>(k, 0) : 0;
        previous = bit;
    }
    return inverted;
}

} // namespace gr::gpuwave::gnss
