// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"

#include "blocks/gpu_runner.h"
#include "device/portable.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>

#include <algorithm>
#include <utility>

namespace gr::gpuwave {
namespace {

//! How long a block waits for a whole batch. With no limit a diamond would deadlock.
constexpr std::chrono::milliseconds batch_deadline{2};

} // namespace

stream_block::stream_block(const std::string& device) : device_block(device) {}

stream_block::~stream_block() = default;

void stream_block::set_engine(std::unique_ptr<device::engine> engine, const frame_limit& limit)
{
    d_engine = std::move(engine);
    if (gpu()) {
        d_runner = std::make_unique<gpu_runner>(gpu(), *d_engine);
    }
    const int inputs = int(shape().inputs());
    const int outputs = int(shape().outputs());
    std::vector<int> item_bytes(outputs);
    for (int port = 0; port < outputs; ++port) {
        item_bytes[port] = int(shape().output(port).item_bytes);
    }
    set_input_signature(gr::io_signature::make(inputs, inputs, int(shape().in.item_bytes)));
    set_output_signature(gr::io_signature::makev(outputs, outputs, item_bytes));
    set_tag_propagation_policy(TPP_CUSTOM);
    set_blkd_input_timer_value(batch_deadline.count());

    d_sizes = {*d_engine, gpu().get(), limit};
    set_output_multiple(int(d_sizes.idle_multiple));
    if (inputs > 0) {
        set_relative_rate(d_sizes.idle_multiple, d_sizes.idle_input);
    }
    // Overrides the flowgraph's limit, under which the block would never be called.
    set_max_noutput_items(int(d_sizes.largest_call));
    for (int port = 0; port < outputs; ++port) {
        set_min_output_buffer(port, long(d_sizes.output_ring));
    }
}

// An exception that left start(), stop(), forecast() or general_work() would hang the
// flowgraph.
bool stream_block::start()
{
    d_is_running = true;
    try {
        if (d_run.lock() != detail()) {
            d_run = detail();
            d_next_frame = 0;
            clear_error();
            restart();
            d_engine->restart();
        }
        // A limit of the user's, on calls or on the ring, must not be below the multiple.
        size_t most_items = max_noutput_items();
        for (size_t port = 0; port < shape().outputs(); ++port) {
            most_items = std::min<size_t>(most_items, detail()->output(port)->bufsize() / 2);
        }
        if (most_items < frame_items()) {
            set_output_multiple(1);
            throw std::invalid_argument(
                fmt::format("max_noutput_items is {}, but must hold a frame of {} items",
                            most_items, frame_items()));
        }
        set_output_multiple(
            int(std::min(d_sizes.call, most_items - most_items % frame_items())));
        if (d_runner) {
            connect_gpu();
        }
        connected();
    } catch (const std::exception& error) {
        fail(error.what());
    }
    d_deadline = clock::now() + batch_deadline;
    return true;
}

bool stream_block::stop()
{
    try {
        if (d_runner) {
            d_runner->wait();
        }
        d_engine->flush();
    } catch (const std::exception& error) {
        fail(error.what());
    }
    set_output_multiple(int(d_sizes.idle_multiple));
    // The scheduler stores the ring's size as a limit, which shrinks the next run's ring.
    for (size_t port = 0; port < shape().outputs(); ++port) {
        set_max_output_buffer(int(port), -1);
    }
    d_is_running = false;
    return true;
}

void stream_block::reshape(const std::function<void()>& change)
{
    if (d_runner) {
        d_runner->wait();
    }
    change();
    if (d_is_running && frame_items() > size_t(output_multiple())) {
        throw std::invalid_argument(
            fmt::format("a frame of {} items is more than the {} that the block was made for: "
                        "make it with its largest frame",
                        frame_items(), output_multiple()));
    }
}

bool stream_block::shares_gpu_with(const gr::block_sptr& neighbour) const
{
    const auto* ours = dynamic_cast<const stream_block*>(neighbour.get());
    return ours != nullptr && ours->gpu() == gpu();
}

void stream_block::connect_gpu()
{
    std::vector<gpu_runner::connection> inputs;
    for (size_t port = 0; port < shape().inputs(); ++port) {
        const gr::buffer_sptr buffer = detail()->input(port)->buffer();
        inputs.push_back({buffer, !shares_gpu_with(buffer->link())});
    }
    std::vector<gpu_runner::connection> outputs;
    for (size_t port = 0; port < shape().outputs(); ++port) {
        auto& output =
            outputs.emplace_back(gpu_runner::connection{detail()->output(port), false});
        for (size_t i = 0; i < output.buffer->nreaders(); ++i) {
            output.needs_copy |= !shares_gpu_with(output.buffer->reader(i)->link());
        }
    }
    if (!d_runner->connect(inputs, outputs)) {
        d_logger->warn("a buffer could not be page-locked, so copies to and from {} are slower",
                       device());
    }
}

bool stream_block::input_ends_after(size_t port, size_t items) const
{
    const gr::buffer_reader_sptr reader = detail()->input(port);
    const gr::thread::scoped_lock lock(*reader->mutex());
    // Another reader's end also marks the buffer as done, while its writer goes on.
    return reader->done() && reader->buffer()->link()->detail()->done() &&
           size_t(reader->items_available()) == items;
}

size_t stream_block::items_required(size_t port)
{
    const gr::buffer_reader_sptr reader = detail()->input(port);
    size_t available = 0;
    bool done = false;
    {
        const gr::thread::scoped_lock lock(*reader->mutex());
        available = reader->items_available();
        done = reader->done();
    }
    if (available > 0) {
        begin_frame();
    }
    const size_t frame = shape().in.items;
    const size_t ring_items = reader->buffer()->bufsize();
    if (ring_items <= frame) {
        throw std::runtime_error(
            fmt::format("the input buffer of {} items cannot hold a frame of {}: restart the "
                        "flowgraph to connect this block",
                        ring_items - 1, frame));
    }
    if (done) {
        return input_ends_after(port, available) ? 1 : frame;
    }
    if (clock::now() >= d_deadline) {
        return frame;
    }
    // A host writer's ring holds less than two batches. Waiting for half of it would leave the
    // writer with no room while this block works.
    return std::max(frame, std::min(output_multiple() / frame_items() * frame, ring_items / 3));
}

void stream_block::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    try {
        for (size_t port = 0; port < required.size() && error().empty(); ++port) {
            required[port] = int(items_required(port));
        }
    } catch (const std::exception& error) {
        fail(error.what());
    }
    if (!error().empty()) {
        std::fill(required.begin(), required.end(), 0);
    }
}

device::job stream_block::next_job(size_t input_items, size_t output_items)
{
    device::job job;
    job.first_frame = d_next_frame;
    job.frames = output_items / frame_items();
    if (shape().inputs() == 0) {
        job.frames = std::min<uint64_t>(job.frames,
                                        d_engine->length().value_or(UINT64_MAX) - d_next_frame);
    } else if (input_items >= shape().in.items || !input_ends_after(0, input_items)) {
        job.frames = std::min(job.frames, input_items / shape().in.items);
        if (shape().compacts) {
            // The other half of the ring is left to its writer.
            const size_t half_ring = detail()->input(0)->buffer()->bufsize() / 2;
            const size_t reach = std::min(input_items, half_ring) / shape().in.items;
            job.spare_frames = reach > job.frames ? reach - job.frames : 0;
        }
    } else {
        job.frames = 1;
        job.padding_items = shape().in.items - input_items;
        if (!shape().trims_last_frame) {
            d_logger->warn("the last frame had {} of {} items, and was padded with zeros",
                           input_items, shape().in.items);
        }
    }
    return job;
}

bool stream_block::input_is_on_host(const device::job& job)
{
    return d_runner->finds_on_host(job, *this, 0);
}

device::engine& stream_block::run(const device::job& job)
{
    device::engine* const on_cpu = prepare(job);
    if (d_runner && on_cpu == nullptr) {
        d_runner->run(job, *this);
        return *d_engine;
    }
    device::engine& engine = on_cpu != nullptr ? *on_cpu : *d_engine;
    device::job whole = job;
    std::vector<uint8_t> padded(job.padding_items > 0 ? shape().in.bytes() : 0);
    if (!padded.empty()) {
        std::copy_n(job.in, padded.size() - job.padding_items * shape().in.item_bytes,
                    padded.begin());
        whole.in = padded.data();
    }
    engine.run(whole);
    if (d_runner) {
        d_runner->note_host_job(job, *this);
    }
    return engine;
}

void stream_block::move_tags(const device::job& job, size_t input_items)
{
    std::vector<gr::tag_t> tags;
    for (size_t port = 0; port < shape().inputs(); ++port) {
        std::vector<gr::tag_t> own;
        get_tags_in_window(own, port, 0, input_items);
        tags.insert(tags.end(), own.begin(), own.end());
    }
    edit_tags(tags, job);
    for (size_t port = 0; port < shape().outputs(); ++port) {
        for (gr::tag_t tag : tags) {
            // Rounded down: the scheduler's own rule can put a tag past the end of the stream.
            tag.offset = nitems_written(port) + (tag.offset - nitems_read(0)) *
                                                    shape().output(port).items /
                                                    shape().in.items;
            add_item_tag(port, tag);
        }
    }
}

void stream_block::hand_over(device::job job, device::engine& done_by)
{
    job.frames += d_engine->spare_taken();
    if (const auto refused = done_by.first_refused()) {
        job.frames = refused->frame - job.first_frame;
        fail(refused->cause);
    }
    ended();
    if (job.frames == 0) {
        return;
    }
    d_next_frame += job.frames;
    const size_t consumed = job.frames * shape().in.items - job.padding_items;
    if (!shape().compacts) {
        move_tags(job, consumed);
    }
    consume_each(int(consumed));
    for (size_t port = 0; port < shape().outputs(); ++port) {
        const size_t items = shape().output(port).items;
        produce(int(port),
                int(shape().trims_last_frame && !shape().compacts && job.padding_items > 0
                        ? divide_up(consumed * items, shape().in.items)
                        : d_engine->items_made(port, job.frames)));
    }
}

int stream_block::general_work(int noutput_items,
                               gr_vector_int& ninput_items,
                               gr_vector_const_void_star& input_items,
                               gr_vector_void_star& output_items)
{
    if (!error().empty()) {
        return WORK_DONE;
    }
    try {
        const bool is_source = input_items.empty();
        begin_frame();
        device::job job = next_job(
            is_source ? 0 : *std::min_element(ninput_items.begin(), ninput_items.end()),
            noutput_items);
        if (job.frames == 0) {
            return is_source ? WORK_DONE : 0;
        }
        const size_t offered = std::exchange(job.frames, frames_allowed(job.frames));
        if (job.frames == 0) {
            return 0;
        }
        job.other_ins.resize(shape().other_ins);
        job.other_outs.resize(shape().other_outs.size());
        for (size_t port = 0; port < input_items.size(); ++port) {
            job.input(port) = static_cast<const uint8_t*>(input_items[port]);
        }
        for (size_t port = 0; port < output_items.size(); ++port) {
            job.output(port) = static_cast<uint8_t*>(output_items[port]);
        }
        device::engine& done_by = run(job);
        // What a short job left behind has waited long enough.
        d_deadline = job.frames < offered ? clock::time_point() : clock::now() + batch_deadline;
        hand_over(std::move(job), done_by);
        return WORK_CALLED_PRODUCE;
    } catch (const std::exception& error) {
        fail(error.what());
        return WORK_DONE;
    }
}

} // namespace gr::gpuwave
