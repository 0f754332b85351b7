// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/scenario/delay_track.h"
#include "gnss/scenario/setup.h"

namespace gr::gpuwave::gnss {

//! What an ideal receiver reads of one path.
struct measurement {
    size_t band;
    const path_setup* path;
    double pseudorange_m;
    double carrier_cycles; //!< With RINEX's sign.
    double doppler_hz;
    double cn0_dbhz;
    gnss::direction direction;
};

//! One thread's view of a scenario, under the latest controls.
class view
{
public:
    //! `setup` must outlive this.
    explicit view(const setup& setup);
    view(const view&) = delete;
    view& operator=(const view&) = delete;

    void follow(const std::shared_ptr<const gnss::controls>& controls);

    const gnss::sky& sky() const { return d_sky; }
    const gnss::controls& controls() const { return *d_controls; }
    delay_track& track_of(satellite sat);

    //! From the full model, for each path that is being generated.
    std::vector<measurement> measurements_at(double t_s);
    std::vector<satellite> satellites_at(double t_s);

private:
    const setup& d_setup;
    std::shared_ptr<const gnss::controls> d_controls;
    gnss::sky d_sky;
    std::vector<std::unique_ptr<delay_track>> d_tracks; //!< By the satellite's index.
};

} // namespace gr::gpuwave::gnss
