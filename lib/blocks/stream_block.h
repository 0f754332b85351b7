// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/gpu.h"

#include <gnuradio/gpuwave/block.h>
#include <gnuradio/io_signature.h>

#include <chrono>
#include <memory>
#include <mutex>

namespace gr::gpuwave {

class gpu_runner;

/*!
 * The one class that talks to GNU Radio's scheduler. It gets an engine large calls, loses no
 * item at the end of a stream, moves tags, and turns an exception into the stream's end.
 */
class stream_block : public virtual gpuwave::block
{
public:
    ~stream_block() override;

    std::string device() const override;
    std::string error() const override;

    bool start() override;
    bool stop() override;
    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items,
                     gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override;

protected:
    explicit stream_block(const std::string& device);

    //! For gr::block's constructor: adopt() sets the real ports.
    static gr::io_signature::sptr no_ports() { return gr::io_signature::make(0, 0, 0); }

    //! Null on the CPU.
    const std::shared_ptr<device::gpu>& gpu() const { return d_gpu; }

    //! Call once from the constructor. The ports follow from the engine's shape.
    template <typename Engine>
    Engine& adopt(std::unique_ptr<Engine> engine)
    {
        Engine& adopted = *engine;
        set_engine(std::move(engine));
        return adopted;
    }

private:
    using clock = std::chrono::steady_clock;

    void set_engine(std::unique_ptr<device::engine> engine);
    void request_large_buffers();
    void connect_gpu();
    bool shares_gpu_with(const gr::block_sptr& neighbour) const;
    bool input_ends_after(size_t items) const;
    device::job next_job(size_t input_items, size_t output_items);
    void run(const device::job& job);
    int hand_over(const device::job& job);
    void move_tags(size_t input_items);
    void fail(const std::string& cause);

    std::shared_ptr<device::gpu> d_gpu;
    std::unique_ptr<device::engine> d_engine;
    std::unique_ptr<gpu_runner> d_runner;
    device::frame_shape d_shape;
    size_t d_batch_frames = 1;
    uint64_t d_next_frame = 0;
    std::weak_ptr<gr::block_detail> d_run; //!< The scheduler makes a new detail for each run.
    clock::time_point d_last_call;
    mutable std::mutex d_error_mutex;
    std::string d_error;
};

} // namespace gr::gpuwave
