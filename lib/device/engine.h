// SPDX-License-Identifier: GPL-3.0-or-later
// What every engine offers to the block that runs it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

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
};

//! Consecutive frames. The pointers are in the back end's memory, aligned only to an item.
struct job {
    const uint8_t* in = nullptr;
    uint8_t* out = nullptr;
    uint64_t first_frame = 0;
    size_t frames = 0;
    size_t padding_items = 0; //!< Zeros that complete the last frame of a stream.
};

struct refused_frame {
    uint64_t frame;
    std::string cause;
};

class engine
{
public:
    explicit engine(const frame_shape& shape) : d_shape(shape) {}
    virtual ~engine() = default;

    const frame_shape& shape() const { return d_shape; }

    //! At most `frames` frames of `whole`, after the first `skipped`.
    job slice(const job& whole, size_t skipped, size_t frames) const
    {
        return {whole.in + skipped * d_shape.in.bytes(),
                whole.out + skipped * d_shape.out.bytes(), whole.first_frame + skipped,
                std::min(frames, whole.frames - skipped), whole.padding_items};
    }

    //! A CUDA back end only queues the work: call it through queue::launch().
    virtual void run(const job& job) = 0;

    //! Begins a new stream.
    virtual void restart() {}
    //! Completes whatever is written beside the stream. More jobs may follow.
    virtual void flush() {}
    //! The frames in a source's stream, if it ends.
    virtual std::optional<uint64_t> length() const { return std::nullopt; }

    //! If so, ask first_refused() after the work has ended and before the output is used.
    virtual bool checks_input() const { return false; }
    virtual std::optional<refused_frame> first_refused() { return std::nullopt; }

private:
    frame_shape d_shape;
};

} // namespace gr::gpuwave::device
