// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/search/replica.h"
#include "stream/backend.h"

#include <gnuradio/gpuwave/gnss_search.h>

namespace gr::gpuwave::gnss {

struct search_settings {
    const gnss::signal* signal;
    double sample_rate;
    double center_freq;
    bool is_real = false; //!< The samples then hold center_freq to half the rate above it.
    double max_doppler_hz = 5000;
    double duration_s = 0.02; //!< Rounded to code periods. One more is read.

    //! The carriers that the samples hold enough of: GLONASS's channels, or else 0 alone.
    //! Throws std::invalid_argument for a bad setting.
    std::vector<int> channels() const;
};

/*!
 * Searches one carrier for several codes. Each code period is correlated at all lags by FFT,
 * for each Doppler, and the periods' powers are added. Peaks are then measured between the
 * points of that grid.
 */
class acquisition
{
public:
    acquisition(const search_settings& settings,
                int channel,
                std::vector<satellite> satellites,
                const std::shared_ptr<device::gpu>& gpu);

    size_t input_samples() const;
    size_t codes() const { return d_satellites.size(); }
    //! From 0, among its system's satellites, or among GLONASS's channels.
    size_t place_of(size_t code) const
    {
        return d_settings.signal->channel_step_hz != 0 ? d_channel + 7
                                                       : d_satellites[code].number - 1;
    }

    //! A result for each code. `in` is in the back end's memory, and must stay there for
    //! surface_of().
    std::vector<std::optional<gnss_search::result>> run(const void* in);

    struct surface {
        std::vector<double> doppler_hz;
        std::vector<double> code_phase_chips;
        std::vector<float> power; //!< By Doppler, then by code phase.
    };
    surface surface_of(size_t code);

private:
    using complex_value = stream::complex_value;
    using piece = stream::rotated<complex_value>::piece;

    struct peak {
        double doppler_hz;
        double lag;
        double power; //!< Summed over the blocks.
    };

    //! What one thread needs in order to correlate.
    struct lane {
        std::shared_ptr<stream::backend> backend;
        std::unique_ptr<stream::transform> forward;
        std::unique_ptr<stream::transform> inverse;
        device::memory spectra = {}, products = {}, powers = {};
    };

    double doppler_of(int trial) const { return (trial - d_side_trials) * d_step_hz; }
    double block_start(size_t block, double doppler_hz) const;
    double code_phase_of(double lag) const;
    void tune(const void* in);
    std::vector<piece> pieces_for(const std::vector<double>& dopplers_hz) const;
    const complex_value* block_spectra(lane& own, const piece* pieces, size_t rows);
    const float*
    powers(lane& own, const complex_value* blocks, size_t first_code, size_t codes);
    void record(lane& own, size_t first_code, size_t end_code, stream::lag_record* records);
    std::optional<peak> peak_of(const stream::lag_record* lags, double floor) const;
    std::vector<std::complex<float>>
    probe(size_t code, const std::vector<double>& dopplers_hz, const std::vector<double>& lags);
    peak refined(size_t code, peak coarse);

    search_settings d_settings;
    int d_channel;
    std::vector<satellite> d_satellites;
    double d_carrier_hz;
    int d_decimation;
    double d_rate; //!< After decimation.
    replica d_replica;
    size_t d_lags;
    size_t d_blocks;
    double d_step_hz;
    int d_side_trials;

    std::shared_ptr<stream::backend> d_backend;
    std::vector<lane> d_lanes;                //!< One on a GPU. The first also refines.
    const complex_value* d_samples = nullptr; //!< With the carrier at 0 Hz.
    device::memory d_codes, d_taps, d_grid_pieces, d_pieces, d_shifted, d_decimated, d_records;
};

//! One for each carrier of the signal that the samples hold. Throws std::invalid_argument.
std::vector<acquisition> acquisitions_for(const search_settings& settings,
                                          const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::gnss
