// SPDX-License-Identifier: GPL-3.0-or-later
#include "radios.h"

#include "gnss/scenario/band.h"

#include <fmt/format.h>

namespace gr::gpuwave::command {

namespace {

struct radio {
    const char* name;
    const char* format;
    int bits;
    double lowest_rate;
    double highest_rate;
    double master_clock_hz; //!< If a rate must be this over an even number.
    const char* command;
};

// An X310's clock also suits an N210, and a B2xx sets its own.
constexpr std::array<radio, 4> radios{{
    {"hackrf", "sc8", 8, 2e6, 20e6, 0,
     "hackrf_transfer -t {file} -f {freq} -s {rate} -a 0 -x 0"},
    {"bladerf", "sc16", 12, 521e3, 40e6, 0,
     "bladeRF-cli -e 'set frequency tx {freq}; set samplerate tx {rate}; set bandwidth tx "
     "{rate}; set gain tx -89; tx config file=/dev/fd/3 format=bin repeat=1; tx start; tx "
     "wait' 3< {file}"},
    {"pluto", "sc16", 16, 2.1e6, 61.44e6, 0,
     "iio_attr -a -o -c ad9361-phy voltage0 hardwaregain -- -89 && iio_attr -a -o -c "
     "ad9361-phy voltage0 sampling_frequency {rate} && iio_attr -a -o -c ad9361-phy "
     "altvoltage1 frequency {freq} && "
     "iio_writedev -a -b 1048576 cf-ad9361-dds-core-lpc voltage0 voltage1 < {file}"},
    {"usrp", "sc16", 16, 1e6, 100e6, 200e6,
     "tx_samples_from_file --file {file} --type short --freq {freq} --rate {rate} --gain 0"},
}};

const radio& radio_named(const std::string& name)
{
    return radios.at(std::find(radio_names().begin(), radio_names().end(), name) -
                     radio_names().begin());
}

std::string shell_quoted(const std::string& text)
{
    std::string quoted = "'";
    for (const char letter : text) {
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + "'";
}

} // namespace

const std::vector<std::string>& radio_names()
{
    static const std::vector<std::string> names{radios[0].name, radios[1].name, radios[2].name,
                                                radios[3].name};
    return names;
}

void fit_to_radio(const std::string& name, scenario& scenario)
{
    const radio& own = radio_named(name);
    if (!scenario.bands.empty() || scenario.real) {
        throw std::invalid_argument("--radio is for one band of complex samples");
    }
    scenario.format = own.format;
    scenario.bits = own.bits;
    double rate = gnss::band_setup(scenario, {}).sample_rate;
    if (own.master_clock_hz > 0) {
        // Multiples of four divide best, with both half-band filters in use.
        const double divisor = own.master_clock_hz / rate;
        const double nearest = own.master_clock_hz / std::max(2.0, 4 * std::round(divisor / 4));
        if (scenario.sample_rate && std::abs(std::remainder(divisor, 2)) > 1e-9) {
            throw std::invalid_argument(
                fmt::format("sample_rate is {}, but a USRP would turn that into another rate, "
                            "on which no receiver fixes: use {}",
                            rate, nearest));
        }
        constexpr std::array round_rates{2.5e6, 5e6, 12.5e6, 25e6, 50e6, 100e6};
        const auto* const round =
            std::lower_bound(round_rates.begin(), round_rates.end(), 0.95 * rate);
        rate = scenario.sample_rate || round == round_rates.end() ? rate : *round;
    }
    // Less than suits the signals is still better than none, as long as half of each passes.
    scenario.sample_rate =
        scenario.sample_rate.value_or(std::clamp(rate, own.lowest_rate, own.highest_rate));
    if (*scenario.sample_rate < own.lowest_rate || *scenario.sample_rate > own.highest_rate) {
        throw std::invalid_argument(fmt::format("sample_rate is {}, but {} takes {} to {}",
                                                rate, name, own.lowest_rate, own.highest_rate));
    }
}

std::string transmit_command(const std::string& name,
                             const std::string& path,
                             double sample_rate,
                             double center_freq)
{
    return fmt::format(fmt::runtime(radio_named(name).command),
                       fmt::arg("file", shell_quoted(path == "-" ? "/dev/stdin" : path)),
                       fmt::arg("rate", sample_rate), fmt::arg("freq", center_freq));
}

} // namespace gr::gpuwave::command
