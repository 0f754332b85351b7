// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"
#include "gnss/source.h"
#include "quantize/metadata.h"

#include <gnuradio/gpuwave/gnss_source.h>

namespace gr::gpuwave {
namespace {

template <typename T>
nlohmann::json json_of(const T& value)
{
    return value;
}

template <typename T>
nlohmann::json json_of(const std::optional<T>& value)
{
    return value ? nlohmann::json(*value) : nlohmann::json();
}

class gnss_source_impl : public gnss_source, public stream_block
{
public:
    gnss_source_impl(const scenario& scenario, const std::string& device)
        : gr::block("gnss_source", no_ports(), no_ports()), stream_block(device),
          d_scenario(scenario),
          d_engine(adopt(std::make_unique<gnss::source>(gnss::setup(scenario), gpu()))),
          d_setup(d_engine.setup())
    {
        for (const gnss::signal& signal : d_setup.signals) {
            const double kept =
                gnss::power_kept(signal, sample_rate(), signal.carrier_hz - center_freq());
            d_logger->info("band-limiting removes {:.2f} dB of {}",
                           std::max(0.0, -10 * std::log10(kept)), signal.name);
        }
        for (const std::string& warning : d_setup.warnings) {
            d_logger->warn("{}", warning);
        }
    }

    double sample_rate() const override { return d_setup.sample_rate; }
    double center_freq() const override { return d_setup.center_freq; }
    uint64_t clipped() const override { return d_engine.clipped(); }

    std::string start_time() const override
    {
        return gnss::utc_text(d_setup.sky.start +
                              static_cast<long double>(d_setup.first_sample) / sample_rate());
    }

    std::vector<std::string> satellites() const override
    {
        std::vector<std::string> names;
        for (const int prn : d_setup.first_in_view()) {
            names.push_back(gnss::satellite_name(prn));
        }
        return names;
    }

    std::string write_metadata(const std::string& path) const override
    {
        quantize::recording recording{path,          d_scenario.format, d_setup.format, true,
                                      sample_rate(), center_freq(),     start_time()};
        nlohmann::json& keys = recording.details["scenario"];
        for (const scenario_key& key : scenario_keys()) {
            keys[key.name] = std::visit(
                [&](auto member) { return json_of(d_scenario.*member); }, key.member);
        }
        keys["start"] = gnss::utc_text(d_setup.sky.start);
        recording.details["satellites"] = satellites();
        recording.write_metadata();
        return recording.metadata_path();
    }

private:
    scenario d_scenario;
    const gnss::source& d_engine;
    const gnss::setup& d_setup;
};

} // namespace

gnss_source::sptr gnss_source::make(const scenario& scenario, const std::string& device)
{
    return gnuradio::make_block_sptr<gnss_source_impl>(scenario, device);
}

} // namespace gr::gpuwave
