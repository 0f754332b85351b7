// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/coder_block.h"

#include "blocks/rewind.h"

#include <gnuradio/block_detail.h>

#include <algorithm>
#include <utility>

namespace gr::gpuwave {

namespace {

//! A page's first use takes longer than its work, and would count against the first to write.
void touch_pages(uint8_t* out, size_t bytes)
{
    constexpr size_t smallest_page = 4096;
    for (size_t offset = 0; offset < bytes; offset += smallest_page) {
        out[offset] = 0;
    }
}

} // namespace

coder_block::coder_block(bool packed, const std::string& device, const std::string& length_tag)
    : stream_block(device), d_is_packed(packed),
      d_length_key(length_tag.empty() ? pmt::PMT_NIL : pmt::intern(length_tag))
{
    if (may_use_cpu()) {
        d_cpu_stream = ldpc::make_bit_stream(packed, nullptr);
    }
    message_port_register_in(pmt::mp("settings"));
    set_msg_handler(pmt::mp("settings"), [this](const pmt::pmt_t& message) {
        try {
            coder_settings changes;
            for (const auto& [name, value] : entries_of(message)) {
                changes[name] = setting_from(name, value);
            }
            change(changes);
        } catch (const std::exception& error) {
            d_logger->error("a message was ignored: {}", error.what());
        }
    });
}

void coder_block::begin_with(const coder_settings& settings, const ldpc::frame_bits& largest)
{
    d_wanted = d_untagged = d_first = d_active = settings;
    for (const auto& setting : settings) {
        d_keys.push_back(pmt::intern(setting.first));
    }
    const ldpc::frame_bits bits = bits_of(settings);
    auto stream = ldpc::make_bit_stream(d_is_packed, gpu());
    d_usual = {stream.get(), maker_on(gpu()), device::host_runner(gpu()), true};
    stream->load(d_usual.make(settings), bits);
    if (d_cpu_stream) {
        d_for_short_jobs = {d_cpu_stream.get(), maker_on(nullptr)};
    }
    const device::frame_shape limit = largest.shape(d_is_packed);
    adopt(std::move(stream), {limit.in.items, limit.out.items});
}

coder_settings coder_block::checked(const coder_settings& changes) const
{
    coder_settings next = changed(d_wanted, changes);
    bits_of(next);
    return next;
}

void coder_block::change(const coder_settings& changes)
{
    const std::lock_guard lock(d_mutex);
    d_untagged = d_wanted = checked(changes);
}

coder_settings coder_block::settings() const
{
    const std::lock_guard lock(d_mutex);
    return d_wanted;
}

void coder_block::activate(const coder_settings& settings)
{
    if (settings != d_active) {
        d_trials.start_clock();
        reshape([&] {
            // It has waited for what the GPU had left of the last job.
            d_trials.stop_clock();
            d_usual.stream->reframe(bits_of(settings));
            d_usual.is_loaded = d_for_short_jobs.is_loaded = false;
            d_active = settings;
        });
    }
}

coder_block::back_end& coder_block::back_end_for(const device::job& job, bool has_choice)
{
    const device::frame_shape& shape = d_usual.stream->shape();
    const size_t bytes = job.frames * (shape.in.bytes() + shape.out.bytes());
    d_was_short = has_choice && bytes < back_end_trials::long_bytes;
    if (!has_choice) {
        d_trials.pass_over();
    }

    const bool is_for_cpu = has_choice && d_trials.picks_cpu(bytes);
    if (d_trials.is_timing()) {
        touch_pages(job.out, job.frames * shape.out.bytes());
    }
    d_trials.start_clock();
    back_end& chosen = is_for_cpu ? d_for_short_jobs : d_usual;
    if (!chosen.is_loaded) {
        chosen.stream->load(chosen.make(d_active), bits_of(d_active));
        chosen.is_loaded = true;
    }
    return chosen;
}

device::engine* coder_block::prepare(const device::job& job)
{
    const back_end& chosen = back_end_for(job, may_use_cpu() && input_is_on_host(job));
    return &chosen == &d_usual ? nullptr : chosen.stream;
}

void coder_block::ended() { d_trials.stop_clock(); }

void coder_block::forecast(int noutput_items, gr_vector_int& required)
{
    if (std::exchange(d_was_short, false)) {
        rewind(*detail()->output(0), batches_per_ring * cpu_batch_bytes);
    }
    stream_block::forecast(noutput_items, required);
}

void coder_block::process(const uint8_t* in, size_t frames, void* out)
{
    const std::lock_guard lock(d_host_mutex);
    if (is_running()) {
        throw std::runtime_error("the block is running in a flowgraph");
    }
    activate(settings());
    const device::job job{in, static_cast<uint8_t*>(out), 0, frames};
    back_end& chosen = back_end_for(job, may_use_cpu());
    chosen.stream->restart();
    chosen.host.run(*chosen.stream, job);
    if (const auto refused = chosen.stream->first_refused()) {
        throw std::invalid_argument(refused->cause);
    }
    ended();
}

void coder_block::restart()
{
    const std::lock_guard lock(d_mutex);
    d_wanted = d_untagged;
    d_announced = d_first;
    d_tagged.clear();
    d_has_read_tags = false;
    if (d_cpu_stream) {
        d_cpu_stream->restart();
    }
}

bool coder_block::is_setting(const gr::tag_t& tag) const
{
    return std::find(d_keys.begin(), d_keys.end(), tag.key) != d_keys.end();
}

bool coder_block::changes_settings(const gr::tag_t& tag) const
{
    if (!is_setting(tag)) {
        return false;
    }
    try {
        const std::string name = pmt::symbol_to_string(tag.key);
        const std::optional<double> value = setting_from(name, tag.value);
        const std::optional<double>& active = d_active.at(name);
        // Even an equal value may reset the settings that follow from it.
        return (active && active != value) || changed(d_active, {{name, value}}) != d_active;
    } catch (const std::invalid_argument&) {
        return true; // Its own frame reports it.
    }
}

void coder_block::note(const gr::tag_t& tag)
{
    const std::string name = pmt::symbol_to_string(tag.key);
    d_tagged[name] = setting_from(name, tag.value);
}

void coder_block::begin_frame()
{
    std::vector<gr::tag_t> tags;
    if (!std::exchange(d_has_read_tags, true)) {
        get_tags_in_window(tags, 0, 0, 1);
    }
    for (const gr::tag_t& tag : tags) {
        if (is_setting(tag)) {
            note(tag);
        }
    }
    const std::lock_guard lock(d_mutex);
    if (!d_tagged.empty()) {
        try {
            d_wanted = checked(std::exchange(d_tagged, {}));
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(fmt::format("the tags for the frame at item {}: {}",
                                                    nitems_read(0), error.what()));
        }
    }
    activate(d_wanted);
}

size_t coder_block::frames_allowed(size_t frames)
{
    const size_t frame_items = d_usual.stream->shape().in.items;
    std::vector<gr::tag_t> tags;
    // In growing windows, or a stream with a change on each frame would be searched whole for
    // each.
    for (size_t searched = 0; searched < frames;) {
        const size_t end = std::min(frames, 4 * searched + 2);
        get_tags_in_window(tags, 0, std::max<size_t>(searched * frame_items, 1),
                           end * frame_items);
        const auto first = std::find_if(tags.begin(), tags.end(), [this](const auto& tag) {
            return changes_settings(tag);
        });
        if (first != tags.end()) {
            return divide_up(first->offset - nitems_read(0), frame_items);
        }
        searched = end;
    }
    return frames;
}

void coder_block::edit_tags(std::vector<gr::tag_t>& tags, const device::job& job)
{
    // Those up to the last frame's start changed nothing, or are in force.
    const uint64_t last_frame =
        nitems_read(0) + (job.frames - 1) * d_usual.stream->shape().in.items;
    for (const gr::tag_t& tag : tags) {
        if (is_setting(tag) && tag.offset > last_frame) {
            note(tag);
        }
    }
    d_has_read_tags = false;
    tags.erase(std::remove_if(tags.begin(), tags.end(),
                              [this](const auto& tag) {
                                  return is_setting(tag) || tag.key == d_length_key;
                              }),
               tags.end());

    if (d_announced != d_active) {
        d_announced = d_active;
        coder_settings all = d_active;
        if (const size_t coded_bits = bits_of(d_active).out; coded_bits > 0) {
            all["coded_bits"] = coded_bits;
        }
        for (const auto& [name, value] : all) {
            if (value) {
                add_item_tag(0, nitems_written(0), pmt::intern(name), pmt_of(name, *value));
            }
        }
    }
    const size_t items = d_usual.stream->shape().out.items;
    const pmt::pmt_t length = pmt::from_long(long(items));
    for (size_t frame = 0; frame < job.frames && !pmt::is_null(d_length_key); ++frame) {
        add_item_tag(0, nitems_written(0) + frame * items, d_length_key, length);
    }
}

} // namespace gr::gpuwave
