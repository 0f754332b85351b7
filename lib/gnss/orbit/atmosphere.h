// SPDX-License-Identifier: GPL-3.0-or-later
// Both delays are smooth everywhere, since a step in range would be a jump in phase.
#pragma once

#include "gnss/orbit/geometry.h"
#include "gnss/time/gps_time.h"

namespace gr::gpuwave::gnss {

constexpr double gps_l1_hz = 1575.42e6;
constexpr double gps_l2_hz = 1227.6e6;
constexpr double gps_l5_hz = 1176.45e6;

//! In seconds and semicircles, as broadcast.
struct klobuchar {
    double alpha0 = 0;
    double alpha1 = 0;
    double alpha2 = 0;
    double alpha3 = 0;
    double beta0 = 0;
    double beta1 = 0;
    double beta2 = 0;
    double beta3 = 0;
};

//! Those of 2004-01-01, which RTKLIB and gnss-sdr assume until they have decoded others.
constexpr klobuchar default_klobuchar{1.118e-8, -7.451e-9, -5.961e-8, 1.192e-7,
                                      1.167e5,  -2.294e5,  -1.311e5,  1.049e6};

//! The code delay on L1. It fades between heights of 100 and 1000 km.
double ionosphere_m(const klobuchar& model,
                    const site& receiver,
                    const direction& satellite,
                    const gps_time& time);

//! Saastamoinen's model in the standard atmosphere at 70% humidity. It is 0 above 44 km.
double troposphere_m(const site& receiver, double elevation_rad);

} // namespace gr::gpuwave::gnss
