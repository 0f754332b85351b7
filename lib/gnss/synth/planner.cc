// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/synth/planner.h"

namespace gr::gpuwave::gnss {

namespace {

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

band_tables::band_tables(const band_setup& band)
{
    pulse_builder builder(data.rows);
    for (const stream_setup& own : band.streams) {
        stream& made = streams.emplace_back(
            stream{band.sample_rate / own.decimation, own.center_freq, 20, {}});
        for (const path_setup& path : band.paths) {
            if (std::count(own.signals.begin(), own.signals.end(), path.signal) == 0) {
                continue;
            }
            const auto [pulses, are_new] = d_pulses.try_emplace({path.signal, path.carrier_hz});
            if (are_new) {
                pulses->second = builder.tables_for(*path.signal, made.sample_rate,
                                                    path.carrier_hz - made.center_freq);
            }
            auto& sequences = d_sequences[{path.signal, path.sat}];
            if (sequences.empty()) {
                sequences = sequences_of(path, pulses->second);
            }
            made.transmitters.push_back({&path, &pulses->second, &sequences});
            // The inversions of a segment's code periods must fit a word.
            const int periods = 32 / pulses->second.table.chip_bits - 3;
            double longest_s = 0.026;
            for (const sequence& sent : sequences) {
                longest_s = std::min(longest_s, periods * double(sent.code_chips) /
                                                    double(path.signal->chip_rate_hz));
            }
            made.segment_log2 =
                std::min(made.segment_log2, std::ilogb(longest_s * made.sample_rate));
        }
    }
}

std::vector<band_tables::sequence> band_tables::sequences_of(const path_setup& path,
                                                             const pulse_set& pulses)
{
    std::vector<sequence> all;
    for (const pulse_set::pulse& pulse : pulses.pulses) {
        sequence& own = all.emplace_back(sequence{uint32_t(data.codes.size()), 0, {}, pages});
        const size_t chip_bits = pulse.components.size();
        pages += chip_bits;
        for (size_t bit = 0; bit < chip_bits; ++bit) {
            const component& part = *pulse.components[bit];
            own.overlays.push_back(part.overlay ? part.overlay(path.sat) : bits());
            // Packed as track::bits() reads it.
            bits code = part.code(path.sat);
            own.code_chips = uint32_t(code.size());
            const size_t word_chips = 32 / chip_bits;
            const size_t words = divide_up(code.size(), word_chips) + 1;
            while (code.size() < words * word_chips) {
                code.push_back(code[code.size() - own.code_chips]);
            }
            data.codes.resize(own.first_code_word + words);
            for (size_t word = 0; word < words; ++word) {
                uint32_t packed = 0;
                for (size_t i = 0; i < word_chips; ++i) {
                    packed |= uint32_t{code[word * word_chips + i]} << (i * chip_bits + bit);
                }
                data.codes[own.first_code_word + word] |= packed;
            }
        }
    }
    return all;
}

planner::planner(const band_tables& tables, view& view, double amplitude, double cn0_dbhz)
    : d_tables(tables), d_view(view), d_amplitude(amplitude), d_cn0_dbhz(cn0_dbhz),
      d_pages(tables.pages)
{}

void planner::begin(const noise_setup& noise)
{
    d_plan.stretches.clear();
    d_plan.bounds.resize(1);
    d_plan.channels.clear();
    d_plan.tracks.clear();
    d_plan.noise = noise;
}

void planner::add(size_t stream_index, int64_t first_sample, size_t samples, size_t out_offset)
{
    const band_tables::stream& stream = d_tables.streams[stream_index];
    const std::vector<double>& cuts = d_view.controls().cuts_s;
    // A change holds from the first sample at or after its time, which as a double may be a
    // little off.
    const auto sample_at = [&](double t_s) {
        return int64_t(std::ceil(t_s * stream.sample_rate * (1 - 1e-15) - 1e-6));
    };
    const int64_t segment_samples = int64_t{1} << stream.segment_log2;
    const int64_t end_sample = first_sample + int64_t(samples);
    for (int64_t begin = first_sample; begin < end_sample;) {
        const auto cut = std::partition_point(
            cuts.begin(), cuts.end(), [&](double t_s) { return sample_at(t_s) <= begin; });
        const int64_t end =
            cut == cuts.end() ? end_sample : std::min(end_sample, sample_at(*cut));
        const uint32_t tiles = d_plan.stretches.empty() ? 0
                                                        : d_plan.stretches.back().tiles_before +
                                                              d_plan.stretches.back().tiles();
        d_plan.stretches.push_back(
            {begin, uint32_t(end - begin), uint32_t(out_offset + (begin - first_sample)),
             uint32_t(d_plan.bounds.size() - 1), stream.segment_log2, tiles});
        for (int64_t sample = floor_to(begin, segment_samples); sample < end;
             sample += segment_samples) {
            // A double would lose the code phase within hours.
            const long double t_s =
                (static_cast<long double>(sample) + run_centre) / stream.sample_rate;
            const double regime_s = std::max(cut == cuts.begin() ? -HUGE_VAL : cut[-1],
                                             double(begin) / stream.sample_rate);
            const segment now{stream, t_s, d_view.sky().start() + t_s,
                              double(segment_samples) / stream.sample_rate, regime_s};
            for (const band_tables::transmitter& from : stream.transmitters) {
                add_channels(from, now);
            }
            d_plan.bounds.push_back(uint32_t(d_plan.channels.size()));
        }
        begin = end;
    }
}

channel planner::carrier_of(const band_tables::transmitter& from,
                            const segment& now,
                            const std::array<path_delay, 3>& delays) const
{
    const path_setup& path = *from.path;
    const double runs = std::ldexp(1.0 / run_samples, now.stream.segment_log2);
    const auto range =
        parabola(delays[0].carrier_m(path.carrier_hz), delays[1].carrier_m(path.carrier_hz),
                 delays[2].carrier_m(path.carrier_hz), runs);
    const double cycles_per_metre = -path.carrier_hz / speed_of_light;
    const long double offset_hz =
        static_cast<long double>(path.carrier_hz - now.stream.center_freq) + path.doppler_hz;
    const long double offset_cycles = offset_hz * now.t_s;
    const double cycles_per_run =
        double(offset_hz) * run_samples / now.stream.sample_rate + range[1] * cycles_per_metre;
    channel made{};
    made.carrier[0] = fixed_cycles(double(offset_cycles - int64_t(double(offset_cycles)))) +
                      fixed_cycles(range[0] * cycles_per_metre) +
                      fixed_cycles(path.phase_cycles + from.pulses->phase_cycles);
    made.carrier[1] = fixed_cycles(cycles_per_run);
    made.carrier[2] = fixed_cycles(range[2] * cycles_per_metre);
    made.carrier_step = uint32_t(
        fixed_cycles((cycles_per_run + runs * range[2] * cycles_per_metre) / run_samples) >>
        32);
    return made;
}

void planner::add_channels(const band_tables::transmitter& from, const segment& now)
{
    const path_setup& path = *from.path;
    delay_track& sky = d_view.track_of(path.sat);
    const std::optional<double> cn0 =
        sky.is_in_view(now.t_s)
            ? d_view.controls().cn0_dbhz(path, now.regime_s, double(now.t_s) + now.length_s / 2)
            : std::nullopt;
    if (!cn0) {
        return;
    }
    const pulse_set& pulses = *from.pulses;
    const std::array delays{sky.delay_at(now.t_s), sky.delay_at(now.t_s + now.length_s / 2),
                            sky.delay_at(now.t_s + now.length_s)};
    channel made = carrier_of(from, now, delays);
    const double gain_db =
        *cn0 - d_cn0_dbhz +
        sky.slowly_at(now.t_s, [](const observation& seen) { return seen.gain_db; });
    const double amplitude =
        gain_db == 0 ? d_amplitude : d_amplitude * std::exp(gain_db * M_LN10 / 20);
    made.table = pulses.table;
    made.real_scale = float(pulses.real_scale * amplitude);
    made.imaginary_scale = float(pulses.imaginary_scale * amplitude);

    const auto runs = uint32_t(1 << now.stream.segment_log2) / run_samples;
    const auto range =
        parabola(delays[0].code_m(path.carrier_hz), delays[1].code_m(path.carrier_hz),
                 delays[2].code_m(path.carrier_hz), runs);
    const int64_t chip_rate = path.signal->chip_rate_hz;
    const double chips_per_metre = -double(chip_rate) / speed_of_light;
    constexpr auto unit = double(int64_t{1} << code_fraction_bits);
    made.code[1] =
        int64_t((run_samples * pulses.chips_per_sample +
                 (range[1] + path.code_m_s * now.length_s / runs) * chips_per_metre) *
                unit);
    made.code[2] = int64_t(range[2] * chips_per_metre * unit * (1 << code_curve_bits));

    // Pulses share a channel while they have the same group delay, and it has room.
    const uint32_t most_tracks =
        std::min<uint32_t>(most_lookups / made.table.groups, most_words / made.table.words());
    double channel_delay_s = NAN;
    int64_t first_chip = 0;
    for (size_t i = 0; i < pulses.pulses.size(); ++i) {
        const double delay_s = sky.slowly_at(now.t_s, [&](const observation& seen) {
            return pulses.pulses[i].components[0]->delay_s(seen.delays);
        });
        if (delay_s != channel_delay_s || d_plan.channels.back().tracks == most_tracks) {
            channel_delay_s = delay_s;
            const double chips =
                (now.time.fraction - delay_s) * double(chip_rate) +
                (range[0] + path.code_m + path.code_m_s * double(now.t_s)) * chips_per_metre -
                pulses.reach_chips;
            first_chip =
                (now.time.seconds - facts_of(path.sat.system).behind_gps_s) * chip_rate +
                int64_t(std::floor(chips));
            made.code[0] = int64_t((chips - std::floor(chips)) * unit);
            made.first_track = uint32_t(d_plan.tracks.size());
            d_plan.channels.push_back(made);
        }
        add_track(from, i, first_chip,
                  made.code_at(runs).chip +
                      made.table.groups * made.table.group_bits / made.table.chip_bits);
    }
}

void planner::add_track(const band_tables::transmitter& from,
                        size_t pulse_index,
                        int64_t first_chip,
                        uint32_t chips)
{
    const pulse_set::pulse& pulse = from.pulses->pulses[pulse_index];
    const band_tables::sequence& own = (*from.sequences)[pulse_index];
    const int64_t period = floor_div(first_chip, own.code_chips);
    const auto place = uint32_t(first_chip - period * own.code_chips);
    const int chip_bits = int(pulse.components.size());
    uint32_t inverted = pulse.is_inverted ? ~0U : 0;
    for (int bit = 0; bit < chip_bits; ++bit) {
        inverted ^= inversions(*pulse.components[bit], from.path->sat, own.overlays[bit],
                               d_pages[own.first_page + bit], period,
                               int((place + chips) / own.code_chips) + 1, chip_bits)
                    << bit;
    }
    const uint32_t code_bits = own.code_chips * chip_bits;
    d_plan.tracks.push_back({pulse.real_rows, pulse.imaginary_rows, own.first_code_word,
                             code_bits, track::reciprocal_of(code_bits), place * chip_bits,
                             inverted});
    ++d_plan.channels.back().tracks;
}

//! Bit k * stride inverts the k-th period.
uint32_t planner::inversions(const component& part,
                             satellite sat,
                             const bits& overlay,
                             page& known,
                             int64_t first_period,
                             int periods,
                             int stride)
{
    uint32_t inverted = 0;
    if (!overlay.empty()) {
        size_t place = floor_mod(first_period, int64_t(overlay.size()));
        for (int k = 0; k < periods; ++k, place = place + 1 == overlay.size() ? 0 : place + 1) {
            inverted |= uint32_t{overlay[place]} << (k * stride);
        }
    }
    if (!part.message) {
        return inverted;
    }
    const message& message = *part.message;
    const uint32_t every_period = ~0U / ((1U << stride) - 1);
    int64_t symbol = floor_div(first_period, message.periods_per_symbol);
    uint8_t previous = 0;
    for (int64_t k = symbol * message.periods_per_symbol - first_period; k < periods;
         k += message.periods_per_symbol, ++symbol) {
        if (const int64_t index = floor_div(symbol, message.page_symbols);
            index != known.index) {
            known = {index, message.page(d_view.sky(), sat, index)};
        }
        const uint8_t bit = known.symbols[symbol - known.index * message.page_symbols];
        inverted ^= bit != previous ? every_period << (std::max<int64_t>(k, 0) * stride) : 0;
        previous = bit;
    }
    return inverted;
}

} // namespace gr::gpuwave::gnss
