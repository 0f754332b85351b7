// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/band.h"

#include "gnss/scenario/checks.h"
#include "gnss/synth/pulse.h"

#include <map>
#include <set>

namespace gr::gpuwave::gnss {

namespace {

constexpr double lowest_sample_rate = 1e5;
constexpr double highest_sample_rate = 2e9;
//! With less, interpolation would cost as much as it saves.
constexpr int least_decimation = 4;
//! A mistyped centre must not pick a rate that fills the disk.
constexpr double most_widening = 16;

std::vector<const signal*> signals_of(const std::vector<std::string>& names)
{
    std::set<const signal*> asked;
    for (const std::string& name : names.empty() ? std::vector{std::string()} : names) {
        asked.insert(&signal_named(name));
    }
    if (asked.count(&signal_named("gal_e5")) > 0 &&
        asked.count(&signal_named("gal_e5a")) + asked.count(&signal_named("gal_e5b")) > 0) {
        throw std::invalid_argument(
            "signals has gal_e5, which is both sidebands, and also one of them");
    }
    return {asked.begin(), asked.end()};
}

//! What the default rates of the signals keep flat.
struct occupied_band {
    explicit occupied_band(const std::vector<const signal*>& signals)
    {
        for (const signal* own : signals) {
            low_hz = std::min(low_hz, own->carrier_hz - flat_band * own->default_sample_rate);
            high_hz = std::max(high_hz, own->carrier_hz + flat_band * own->default_sample_rate);
        }
    }

    double centre_hz() const { return std::round((low_hz + high_hz) / 2e3) * 1e3; }
    //! A round complex rate that keeps it flat around `centre_hz`.
    double rate_around(double centre_hz) const
    {
        const double least = std::max(high_hz - centre_hz, centre_hz - low_hz) / flat_band - 1;
        const double step = least > 1e7 ? 1e6 : 1e5;
        return std::ceil(least / step) * step;
    }

    double low_hz = HUGE_VAL;
    double high_hz = 0;
};

//! A carrier whose signals are narrow against the band gets a stream of its own.
std::vector<stream_setup> streams_of(const band_setup& band)
{
    stream_setup whole{
        band.is_real ? 2 : 1, band.center_freq + (band.is_real ? band.sample_rate / 4 : 0), {}};
    std::map<double, std::vector<const signal*>> by_carrier;
    for (const signal* own : band.signals) {
        by_carrier[own->carrier_hz].push_back(own);
    }
    std::vector<stream_setup> streams;
    for (const auto& [carrier_hz, signals] : by_carrier) {
        double width_hz = 0;
        for (const signal* own : signals) {
            width_hz = std::max(width_hz, own->bandwidth_hz);
        }
        const int decimation =
            int(std::exp2(std::floor(std::log2(2 * flat_band * band.sample_rate / width_hz))));
        const double room_hz =
            band.sample_rate / whole.decimation / 2 - std::abs(carrier_hz - whole.center_freq);
        if (decimation >= least_decimation && band.sample_rate / decimation / 2 <= room_hz) {
            streams.push_back({decimation, carrier_hz, signals});
        } else {
            whole.signals.insert(whole.signals.end(), signals.begin(), signals.end());
        }
    }
    if (!whole.signals.empty()) {
        streams.insert(streams.begin(), whole);
    }
    return streams;
}

} // namespace

band_setup::band_setup(const scenario& scenario, const scenario::band& own)
    : signals(signals_of(own.signals.empty() ? scenario.signals : own.signals)),
      is_real(own.real.value_or(scenario.real)),
      format_name(own.format.value_or(scenario.format))
{
    const occupied_band occupied(signals);
    const std::optional<double> given_rate =
        own.sample_rate ? own.sample_rate : scenario.sample_rate;
    const std::optional<double> given_centre =
        own.center_freq ? own.center_freq : scenario.center_freq;
    checked("center_freq", given_centre.value_or(0), 0, 1e10, "Hz");
    double suitable_rate = occupied.rate_around(given_centre.value_or(occupied.centre_hz()));
    if (is_real) {
        // Real samples hold the frequencies from 0 to half the rate.
        suitable_rate = given_centre
                            ? std::ceil((occupied.high_hz - *given_centre) / 0.45e6) * 1e6
                            : 2 * suitable_rate;
    }
    if (!given_rate &&
        suitable_rate > most_widening * occupied.rate_around(occupied.centre_hz())) {
        throw std::invalid_argument(fmt::format(
            "center_freq {:.0f} is far from the signals, which lie around {:.0f} Hz: move it, "
            "or give sample_rate (a rate of {:.0f} would hold them)",
            given_centre.value_or(0), occupied.centre_hz(), suitable_rate));
    }
    sample_rate = checked("sample_rate", given_rate.value_or(suitable_rate),
                          lowest_sample_rate * (is_real ? 2 : 1), highest_sample_rate,
                          "samples a second");
    center_freq = given_centre.value_or(occupied.centre_hz() - (is_real ? sample_rate / 4 : 0));

    const std::optional<int> bits = own.bits || own.format ? own.bits : scenario.bits;
    if (format_name != "fc32") {
        format.emplace(format_name, bits, is_real ? "float" : "complex");
    } else if (bits) {
        throw std::invalid_argument("bits needs an integer format, not fc32");
    }
    streams = streams_of(*this);
}

device::frame_shape band_setup::shape() const
{
    const device::frame_side floats{sizeof(float) * (is_real ? 1 : 2), 1};
    return format ? format->shape() : device::frame_shape{floats, floats};
}

double band_setup::power_kept(const signal& signal, double carrier_hz) const
{
    const stream_setup& stream =
        *std::find_if(streams.begin(), streams.end(), [&](const stream_setup& tried) {
            return std::count(tried.signals.begin(), tried.signals.end(), &signal) > 0;
        });
    return gnss::power_kept(signal, sample_rate / stream.decimation,
                            carrier_hz - stream.center_freq, stream.decimation > 1);
}

void band_setup::require_room() const
{
    std::set<std::pair<const signal*, double>> carriers;
    for (const path_setup& path : paths) {
        carriers.emplace(path.signal, path.carrier_hz);
    }
    for (const auto& [own, carrier_hz] : carriers) {
        if (const double kept = power_kept(*own, carrier_hz); kept < 0.5) {
            const occupied_band occupied({own});
            const std::string remedy =
                !is_real ? fmt::format("a rate of {:.0f} would hold it",
                                       occupied.rate_around(center_freq))
                         : fmt::format("real samples hold only what is above center_freq by up "
                                       "to half the rate, so try {:.0f} and a rate of {:.0f}",
                                       own->carrier_hz - own->default_sample_rate / 2,
                                       2 * own->default_sample_rate);
            throw std::invalid_argument(fmt::format(
                "sample_rate {:.0f} around center_freq {:.0f} holds only {:.0f}% of the power "
                "of {}, whose carrier is at {:.0f} Hz: half is needed, and {}",
                sample_rate, center_freq, std::floor(100 * kept), own->name, carrier_hz,
                remedy));
        }
    }
}

} // namespace gr::gpuwave::gnss
