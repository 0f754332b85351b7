// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/back_end_trials.h"
#include "blocks/settings.h"
#include "blocks/stream_block.h"
#include "device/host_run.h"
#include "ldpc/bit_stream.h"

namespace gr::gpuwave {

//! Changes an engine's settings between frames, and tags the frames.
class coder_block : public virtual coder, public stream_block
{
public:
    void change(const coder_settings& changes) override;
    coder_settings settings() const override;
    size_t input_bytes() const override
    {
        return bits_of(settings()).shape(d_is_packed).in.bytes();
    }
    size_t output_bytes() const override
    {
        return bits_of(settings()).shape(d_is_packed).out.bytes();
    }
    void process(const uint8_t* in, size_t frames, void* out) override;
    void forecast(int noutput_items, gr_vector_int& required) override;

protected:
    coder_block(bool packed, const std::string& device, const std::string& length_tag);

    //! Call once from the constructor. `largest` is what the settings may grow to while
    //! running.
    void begin_with(const coder_settings& settings, const ldpc::frame_bits& largest);

    virtual coder_settings changed(const coder_settings& current,
                                   const coder_settings& changes) const
    {
        return overlaid(current, changes);
    }
    //! Throws if the settings are impossible.
    virtual ldpc::frame_bits bits_of(const coder_settings& settings) const = 0;
    //! Its engines work on packed bits, and each may reuse what the one before held.
    using engine_maker = std::function<std::shared_ptr<device::engine>(const coder_settings&)>;
    virtual engine_maker maker_on(const std::shared_ptr<device::gpu>& gpu) const = 0;

private:
    struct back_end {
        ldpc::bit_stream* stream = nullptr;
        engine_maker make;
        device::host_runner host{nullptr};
        bool is_loaded = false; //!< With the active settings.
    };

    void restart() override;
    void begin_frame() override;
    size_t frames_allowed(size_t frames) override;
    device::engine* prepare(const device::job& job) override;
    void ended() override;
    void edit_tags(std::vector<gr::tag_t>& tags, const device::job& job) override;

    //! Loaded with the active settings.
    back_end& back_end_for(const device::job& job, bool has_choice);
    bool is_setting(const gr::tag_t& tag) const;
    bool changes_settings(const gr::tag_t& tag) const;
    void note(const gr::tag_t& tag);
    coder_settings checked(const coder_settings& changes) const;
    void activate(const coder_settings& settings);

    bool d_is_packed;
    pmt::pmt_t d_length_key;
    back_end d_usual;
    back_end d_for_short_jobs;
    back_end_trials d_trials;
    bool d_was_short = false; //!< The latest job might have been the CPU's.
    std::unique_ptr<ldpc::bit_stream> d_cpu_stream;
    std::vector<pmt::pmt_t> d_keys;
    std::mutex d_host_mutex;

    mutable std::mutex d_mutex;
    coder_settings d_wanted;
    coder_settings d_untagged; //!< What a new run begins with.

    // The scheduler's thread alone uses these.
    coder_settings d_first; //!< What blocks downstream were made for.
    coder_settings d_active;
    coder_settings d_announced;
    coder_settings d_tagged;      //!< For the next frame.
    bool d_has_read_tags = false; //!< Those on the next frame's first item.
};

} // namespace gr::gpuwave
