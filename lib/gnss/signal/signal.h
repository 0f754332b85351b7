// SPDX-License-Identifier: GPL-3.0-or-later
// Signals as descriptions. The synthesiser knows nothing else about them.
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/message/layout.h"

#include <complex>
#include <functional>

namespace gr::gpuwave::gnss {

struct message {
    int periods_per_symbol; //!< Of the spreading code.
    int page_symbols;
    bits (*page)(const broadcast& data, satellite sat, int64_t index);
};

//! Equal parts of one chip. They give subcarrier, phase and relative amplitude.
using chip_shape = std::vector<std::complex<double>>;

inline double sinc(double x) { return x == 0 ? 1 : std::sin(M_PI * x) / (M_PI * x); }
//! Of a chip that lasts from 0 to 1, at a frequency in cycles a chip.
std::complex<double> spectrum_of(const chip_shape& levels, double frequency);

//! A binary sequence times a chip waveform. Codes, pages and overlays start with the system's
//! week.
struct component {
    std::function<bits(satellite)> code;
    chip_shape chip_levels;                 //!< For a logic 0.
    double (*delay_s)(const group_delays&); //!< After the satellite's clock.
    std::optional<gnss::message> message = std::nullopt;
    std::function<bits(satellite)> overlay = {}; //!< One bit for each code period.
    //! Not 0 if it only corrects some chips of the component before: their codes' correlation.
    double likeness = 0;
};

//! Its mean power is 1.
struct signal {
    std::string name;
    gnss_system system;
    std::string rinex_code; //!< Band and attribute.
    double carrier_hz;
    int64_t chip_rate_hz;
    double default_sample_rate;
    double bandwidth_hz; //!< What stays flat when it is made at a rate of its own.
    //! The pilot comes first, where there is one: its delay is the signal's.
    std::vector<component> components;
    double channel_step_hz = 0; //!< Between GLONASS's carriers.
    //! If the components do not simply add: the chip for each pattern of their bits, the first
    //! lowest.
    std::vector<chip_shape> joint_chips = {};

    //! False if the satellite lacks it, or if its message needs a legacy record and this is
    //! none.
    bool is_sent_by(const ephemeris& record) const;
    double carrier_of(const ephemeris& record) const
    {
        return carrier_hz + channel_step_hz * record.channel;
    }
};

const std::vector<signal>& known_signals();
//! Throws std::invalid_argument with the names that there are.
const signal& signal_named(const std::string& name, const std::string& key = "signals");

//! Some of a signal's components, and the chip for each pattern of their bits.
struct waveform {
    std::vector<const component*> components;
    std::vector<chip_shape> chips;
};

//! They add up to the signal.
std::vector<waveform> waveforms_of(const signal& signal);

} // namespace gr::gpuwave::gnss
