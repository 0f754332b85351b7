// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/device_block.h"

namespace gr::gpuwave {

device_block::device_block(const std::string& device)
    : d_gpu(device::open(device)), d_is_automatic(device == "auto")
{
    static std::once_flag once;
    if (d_is_automatic) {
        std::call_once(once, [&] {
            gr::logger("gpuwave").info("device auto is {}",
                                       d_gpu ? d_gpu->name()
                                             : "cpu: " + device::why_auto_is_cpu());
        });
    }
}

std::string device_block::device() const { return d_gpu ? d_gpu->name() : "cpu"; }

std::string device_block::error() const
{
    const std::lock_guard lock(d_error_mutex);
    return d_error;
}

void device_block::fail(const std::string& cause)
{
    const std::lock_guard lock(d_error_mutex);
    if (d_error.empty()) {
        d_error = cause;
        d_logger->error("{}", cause);
    }
}

void device_block::clear_error()
{
    const std::lock_guard lock(d_error_mutex);
    d_error.clear();
}

} // namespace gr::gpuwave
