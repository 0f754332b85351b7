// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/ring.h"
#include "device/engine.h"
#include "device/gpu.h"

namespace gr::gpuwave {

//! Runs a block's jobs on a GPU, and copies no more than its neighbours need.
class gpu_runner
{
public:
    struct neighbours {
        gr::buffer_sptr input; //!< Null for a source.
        gr::buffer_sptr output;
        bool input_is_on_gpu = false;
        bool output_has_host_readers = true;
    };

    gpu_runner(std::shared_ptr<device::gpu> gpu, device::engine& engine);

    //! False if a ring could not be page-locked, which only makes copies slower.
    bool connect(const neighbours& neighbours);

    //! Takes host addresses, and the scheduler's counts. On return each neighbour may use its
    //! side of the job.
    void run(const device::job& job, uint64_t items_read, uint64_t items_written);

    void wait() { d_queue->wait(); }

private:
    uint8_t* staging_for(const device::job& job);
    void run_padded(const device::job& job, device::job on_gpu);
    void upload(uint8_t* to, const uint8_t* from, size_t bytes);
    void download(uint8_t* to, const uint8_t* from, size_t bytes);

    std::shared_ptr<device::gpu> d_gpu;
    device::engine& d_engine;
    std::unique_ptr<device::queue> d_queue;
    std::shared_ptr<ring> d_input;
    std::shared_ptr<ring> d_output;
    device::memory d_staging;
    bool d_uploads = false;
    bool d_downloads = false;
};

} // namespace gr::gpuwave
