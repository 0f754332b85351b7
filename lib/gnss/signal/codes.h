// SPDX-License-Identifier: GPL-3.0-or-later
// Spreading codes as the interface documents' logic levels: 0 is sent as +1, and 1 as -1.
#pragma once

#include "gnss/message/layout.h"

namespace gr::gpuwave::gnss {

bits gps_l1ca_code(int prn);

} // namespace gr::gpuwave::gnss
