// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/controls.h"
#include "quantize/format.h"

namespace gr::gpuwave::gnss {

//! Signals that are made together, at a rate that is the band's over a power of two.
struct stream_setup {
    int decimation;
    double center_freq;
    std::vector<const signal*> signals;
};

//! One output port.
struct band_setup {
    //! Throws std::invalid_argument. It leaves the paths and the levels to be filled in.
    band_setup(const scenario& scenario, const scenario::band& own);

    std::vector<const signal*> signals;
    bool is_real;
    double sample_rate;
    double center_freq;
    std::string format_name;
    std::optional<quantize::format> format; //!< Empty for floats.
    std::vector<stream_setup> streams;

    std::vector<path_setup> paths; //!< By signal.
    double amplitude = 0; //!< Of one signal at the scenario's C/N0, where 1 is full scale.
    double noise_rms = 0; //!< Of each value.

    //! Whether one stream is the output itself.
    bool is_direct() const { return streams.size() == 1 && streams[0].decimation == 1; }
    //! From floats to the format.
    device::frame_shape shape() const;
    //! The part of a signal's power that passes the filters, on this carrier.
    double power_kept(const signal& signal, double carrier_hz) const;
    //! Throws unless half of every path's power passes.
    void require_room() const;
};

} // namespace gr::gpuwave::gnss
