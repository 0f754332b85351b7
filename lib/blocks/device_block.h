// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/gpu.h"

#include <gnuradio/gpuwave/block.h>

#include <mutex>

namespace gr::gpuwave {

//! A block's device, and its error.
class device_block : public virtual gpuwave::block
{
public:
    std::string device() const override;
    std::string error() const override;

protected:
    explicit device_block(const std::string& device);

    //! For gr::block's constructor.
    static gr::io_signature::sptr no_ports() { return gr::io_signature::make(0, 0, 0); }

    //! Null on the CPU.
    const std::shared_ptr<device::gpu>& gpu() const { return d_gpu; }

    //! With "auto" on a GPU, the CPU may take the jobs that it ends before a launch would.
    bool may_use_cpu() const { return d_is_automatic && d_gpu; }

    //! Logs and keeps the first cause.
    void fail(const std::string& cause);
    void clear_error();

private:
    std::shared_ptr<device::gpu> d_gpu;
    bool d_is_automatic;
    mutable std::mutex d_error_mutex;
    std::string d_error;
};

} // namespace gr::gpuwave
