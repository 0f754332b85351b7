// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/signal/signal.h"

#include "gnss/message/lnav.h"
#include "gnss/signal/codes.h"

namespace gr::gpuwave::gnss {

const std::vector<signal>& known_signals()
{
    static const std::vector<signal> signals{
        {"gps_l1ca",
         gps_l1_hz,
         1023000,
         2.6e6,
         1,
         {{gps_l1ca_code, {1.0}, message{20, lnav::subframe_bits, lnav::subframe}}}},
    };
    return signals;
}

} // namespace gr::gpuwave::gnss
