// SPDX-License-Identifier: GPL-3.0-or-later
// Signals as descriptions. The synthesiser knows nothing else about them.
#pragma once

#include "gnss/message/broadcast.h"
#include "gnss/message/layout.h"

#include <complex>

namespace gr::gpuwave::gnss {

struct message {
    int periods_per_symbol; //!< Of the spreading code.
    int page_symbols;
    //! Page `index` since the start of GPS time, coded and ready to modulate.
    bits (*page)(const broadcast& data, int prn, int64_t index);
};

//! A binary sequence times a chip waveform. Codes, pages and overlays start with GPS time.
struct component {
    bits (*code)(int prn);
    //! Equal parts of one chip, for a logic 0. They give subcarrier, phase and relative
    //! amplitude; the mean powers of a signal's components add up to 1.
    std::vector<std::complex<double>> chip_levels;
    std::optional<gnss::message> message = std::nullopt;
    bits (*overlay)(int prn) = nullptr; //!< One bit for each code period.
};

struct signal {
    std::string name;
    double carrier_hz;
    int64_t chip_rate_hz;
    double default_sample_rate;
    double tgd_factor; //!< The code is late by this many TGD.
    std::vector<component> components;
};

const std::vector<signal>& known_signals();

} // namespace gr::gpuwave::gnss
