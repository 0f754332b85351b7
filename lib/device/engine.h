// SPDX-License-Identifier: GPL-3.0-or-later
// What every engine offers to the block that runs it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gr::gpuwave::device {

//! One side of a frame, the least that an engine works on.
struct frame_side {
    size_t item_bytes = 0;
    size_t items = 0;

    size_t bytes() const { return item_bytes * items; }
};

struct frame_shape {
    frame_side in; //!< Empty for a source.
    frame_side out;
    //! A last partial frame gives only the output that its own items account for.
    bool trims_last_frame = false;
    size_t other_ins = 0; //!< Further inputs like `in`. They need frames of one item.
    std::vector<frame_side> other_outs = {};
    //! Each output gets only engine::kept() items of a job, and no tags.
    bool compacts = false;

    size_t inputs() const { return in.items > 0 ? 1 + other_ins : 0; }
    size_t outputs() const { return 1 + other_outs.size(); }
    const frame_side& output(size_t port) const
    {
        return port == 0 ? out : other_outs[port - 1];
    }
    size_t most_out_items() const
    {
        size_t most = out.items;
        for (const frame_side& side : other_outs) {
            most = std::max(most, side.items);
        }
        return most;
    }
};

//! Consecutive frames. The pointers are in the back end's memory, aligned only to an item.
struct job {
    const uint8_t* in = nullptr;
    uint8_t* out = nullptr;
    uint64_t first_frame = 0;
    size_t frames = 0;
    size_t padding_items = 0; //!< Zeros that complete the last frame of a stream.
    std::vector<const uint8_t*> other_ins = {};
    std::vector<uint8_t*> other_outs = {};
    //! Input that follows, with no room of its own. A compacting engine may take it too.
    size_t spare_frames = 0;

    const uint8_t*& input(size_t port) { return port == 0 ? in : other_ins[port - 1]; }
    uint8_t*& output(size_t port) { return port == 0 ? out : other_outs[port - 1]; }
    const uint8_t* input(size_t port) const { return port == 0 ? in : other_ins[port - 1]; }
    uint8_t* output(size_t port) const { return port == 0 ? out : other_outs[port - 1]; }
};

//! For a CPU that reads or writes on from `stream`. A ring that was sized for a GPU outgrows
//! the cache, and the CPU by itself looks no further than a page.
inline void prefetch_next_page(const void* stream)
{
    __builtin_prefetch(static_cast<const uint8_t*>(stream) + 4096);
}

struct refused_frame {
    uint64_t frame;
    std::string cause;
};

class engine
{
public:
    explicit engine(frame_shape shape) : d_shape(std::move(shape)) {}
    virtual ~engine() = default;

    const frame_shape& shape() const { return d_shape; }

    //! At most `frames` frames of `whole`, after the first `skipped`.
    job slice(job whole, size_t skipped, size_t frames) const
    {
        for (size_t port = 0; port < d_shape.inputs(); ++port) {
            whole.input(port) += skipped * d_shape.in.bytes();
        }
        for (size_t port = 0; port < d_shape.outputs(); ++port) {
            whole.output(port) += skipped * d_shape.output(port).bytes();
        }
        whole.first_frame += skipped;
        whole.frames = std::min(frames, whole.frames - skipped);
        return whole;
    }

    //! A CUDA back end only queues the work: call it through queue::launch().
    virtual void run(const job& job) = 0;

    //! Begins a new stream.
    virtual void restart() {}
    //! Completes whatever is written beside the stream. More jobs may follow.
    virtual void flush() {}
    //! The frames in a source's stream, if it ends.
    virtual std::optional<uint64_t> length() const { return std::nullopt; }

    //! Of the latest job, if the shape compacts. It is known once run() returns.
    virtual size_t kept() const { return 0; }
    virtual size_t spare_taken() const { return 0; }
    size_t items_made(size_t port, size_t frames) const
    {
        return d_shape.compacts ? kept() : frames * d_shape.output(port).items;
    }

    //! How many times the usual batch its calls should be.
    virtual size_t batch_scale() const { return 1; }

    //! If so, ask first_refused() after the work has ended and before the output is used.
    virtual bool checks_input() const { return false; }
    virtual std::optional<refused_frame> first_refused() { return std::nullopt; }

protected:
    //! Between jobs, once those that were queued have ended.
    void reshape(const frame_shape& shape) { d_shape = shape; }

private:
    frame_shape d_shape;
};

} // namespace gr::gpuwave::device
