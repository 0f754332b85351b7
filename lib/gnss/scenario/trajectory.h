// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "gnss/orbit/geometry.h"

namespace gr::gpuwave::gnss {

//! Where the receiver's antenna is.
class trajectory
{
public:
    virtual ~trajectory() = default;

    //! At `t_s` seconds since the scenario's start, which may be slightly negative.
    virtual site at(double t_s) const = 0;
    virtual double top_speed_m_s() const = 0;
};

class fixed_position : public trajectory
{
public:
    explicit fixed_position(const site& site) : d_site(site) {}

    site at(double /*t_s*/) const override { return d_site; }
    double top_speed_m_s() const override { return 0; }

private:
    site d_site;
};

} // namespace gr::gpuwave::gnss
