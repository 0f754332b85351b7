// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/gpuwave/block.h>

#include <map>
#include <optional>

namespace gr::gpuwave {

//! Arguments of a block's make(), by name. An empty value stands for none.
using coder_settings = std::map<std::string, std::optional<double>>;

/*!
 * A block that works on frames of bits, and whose settings can change between two frames.
 *
 * They change by change(); by a dictionary or a (name . value) pair on the message port
 * "settings"; or by stream tags that have a setting's name as their key, which apply to the
 * first frame that begins at or after them. The first frame with new settings is tagged with
 * all of them. Impossible settings make change() throw, are logged and ignored in a message,
 * and end the stream in a tag.
 *
 * A last partial frame is padded with zeros and logged.
 */
class coder : public virtual block
{
public:
    virtual void change(const coder_settings& changes) = 0;
    virtual coder_settings settings() const = 0;

    //! The size of a frame in the streams, with the latest settings.
    virtual size_t input_bytes() const = 0;
    virtual size_t output_bytes() const = 0;

    //! Works on whole frames in memory, while no flowgraph runs this block. Throws on bad
    //! input.
    virtual void process(const uint8_t* in, size_t frames, void* out) = 0;
};

} // namespace gr::gpuwave
