// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/ring.h"
#include "device/engine.h"
#include "device/gpu.h"

#include <gnuradio/block.h>

namespace gr::gpuwave {

//! Runs a block's jobs on a GPU, and copies no more than its neighbours need.
class gpu_runner
{
public:
    struct connection {
        gr::buffer_sptr buffer;
        bool needs_copy; //!< Its writer, or one of its readers, is not on this GPU.
    };

    gpu_runner(std::shared_ptr<device::gpu> gpu, device::engine& engine);

    //! False if a ring could not be page-locked, which only makes copies slower.
    bool connect(const std::vector<connection>& inputs, const std::vector<connection>& outputs);

    //! Takes host addresses, and the block for its counts of items. On return each neighbour
    //! may use its side of the job.
    void run(const device::job& job, gr::block& block);

    //! Whether one of the job's inputs is whole in host memory.
    bool finds_on_host(const device::job& job, gr::block& block, size_t input) const;
    //! In place of run(), for a job with one output that the CPU has done.
    void note_host_job(const device::job& job, gr::block& block);

    void wait();

private:
    struct port {
        std::shared_ptr<gpuwave::ring> ring;
        bool needs_copy = false;
        bool is_staged = false; //!< An input that the current job uploads.
        device::memory staging;
    };

    //! What the twin lacks of a job's input.
    struct host_part {
        bool is_whole;
        std::vector<ring::span> spans; //!< They reach into the spare frames.
    };

    host_part host_part_of(const device::job& job, gr::block& block, size_t input) const;
    //! Where the kernels will find it.
    const uint8_t* place_input(const device::job& job, gr::block& block, size_t input);
    //! `host` is the address of `first_item`.
    void complete_twin(const ring& source,
                       const std::vector<ring::span>& missing,
                       const uint8_t* host,
                       uint64_t first_item);
    uint8_t* staging_for(size_t input, uint64_t first_frame);
    void download_outputs(const device::job& job, const device::job& on_gpu);
    void run_padded(const device::job& job, device::job on_gpu);
    void upload(uint8_t* to, const uint8_t* from, size_t bytes);
    void download(uint8_t* to, const uint8_t* from, size_t bytes);

    std::shared_ptr<device::gpu> d_gpu;
    device::engine& d_engine;
    std::unique_ptr<device::queue> d_queue;
    std::vector<port> d_inputs;
    std::vector<port> d_outputs;
    bool d_is_busy = false;
};

} // namespace gr::gpuwave
