// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/batch_sizes.h"
#include "blocks/device_block.h"

#include <atomic>
#include <chrono>

namespace gr::gpuwave {

class gpu_runner;

/*!
 * The one class that talks to GNU Radio's scheduler about streams. It gets an engine large
 * calls, loses no item at the end of a stream, moves tags, and turns an exception into the
 * stream's end.
 */
class stream_block : public device_block
{
public:
    ~stream_block() override;

    bool start() override;
    bool stop() override;
    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items,
                     gr_vector_int& ninput_items,
                     gr_vector_const_void_star& input_items,
                     gr_vector_void_star& output_items) override;

protected:
    using clock = std::chrono::steady_clock;

    explicit stream_block(const std::string& device);

    //! Call once from the constructor. The ports follow from the engine's shape.
    template <typename Engine>
    Engine& adopt(std::unique_ptr<Engine> engine, const frame_limit& limit = {})
    {
        Engine& adopted = *engine;
        set_engine(std::move(engine), limit);
        return adopted;
    }

    bool is_running() const { return d_is_running; }
    //! For a GPU block with one input.
    bool input_is_on_host(const device::job& job);

    //! Waits for the queued jobs, and lets `change` give the engine other frames.
    void reshape(const std::function<void()>& change);

    //! A run begins.
    virtual void restart() {}
    //! The block has its buffers, at the start of a run or after unlock().
    virtual void connected() {}
    //! The next frame's first item has arrived, and its size is about to be used.
    virtual void begin_frame() {}
    //! How many of the next `frames` may go into one job. With none, the block is asked again
    //! soon.
    virtual size_t frames_allowed(size_t frames) { return frames; }
    //! Precedes each job. If its input is on the host, it may give a CPU engine with the same
    //! shape and bytes, to do this job in the GPU's place.
    virtual device::engine* prepare(const device::job& /*job*/) { return nullptr; }
    //! The job is done, or queued on the GPU.
    virtual void ended() {}
    //! May change the tags of a job's input, before they are moved, and add others to its
    //! output.
    virtual void edit_tags(std::vector<gr::tag_t>& /*tags*/, const device::job& /*job*/) {}

private:
    const device::frame_shape& shape() const { return d_engine->shape(); }
    //! The scheduler has one count for all outputs.
    size_t frame_items() const { return shape().most_out_items(); }
    void set_engine(std::unique_ptr<device::engine> engine, const frame_limit& limit);
    void connect_gpu();
    bool shares_gpu_with(const gr::block_sptr& neighbour) const;
    bool input_ends_after(size_t port, size_t items) const;
    size_t items_required(size_t port);
    device::job next_job(size_t input_items, size_t output_items);
    //! Returns the engine that did it.
    device::engine& run(const device::job& job);
    void hand_over(device::job job, device::engine& done_by);
    void move_tags(const device::job& job, size_t input_items);

    std::unique_ptr<device::engine> d_engine;
    std::unique_ptr<gpu_runner> d_runner;
    batch_sizes d_sizes;
    uint64_t d_next_frame = 0;
    std::weak_ptr<gr::block_detail> d_run; //!< The scheduler makes a new detail for each run.
    std::atomic<bool> d_is_running{false};
    clock::time_point d_deadline;
};

} // namespace gr::gpuwave
