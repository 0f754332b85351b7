// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"

#include "blocks/gpu_runner.h"
#include "device/portable.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/gpuwave/devices.h>
#include <gnuradio/io_signature.h>

#include <algorithm>

namespace gr::gpuwave {
namespace {

//! Large against a thread's wake-up, and small enough for the rings to stay in cache.
constexpr size_t cpu_batch_bytes = size_t{1} << 20;
constexpr size_t batches_per_ring = 4;
//! How long a block waits for a whole batch. With no limit a diamond would deadlock.
constexpr std::chrono::milliseconds batch_deadline{2};

gr::io_signature::sptr signature(const device::frame_side& side)
{
    const int ports = side.items > 0 ? 1 : 0;
    return gr::io_signature::make(ports, ports, int(side.item_bytes));
}

void log_automatic_choice(const std::shared_ptr<device::gpu>& gpu)
{
    static std::once_flag once;
    std::call_once(once, [&] {
        gr::logger logger("gpuwave");
        if (gpu) {
            logger.info("device auto is {}", gpu->name());
        } else {
            logger.info("device auto is cpu: {}", why_no_gpu());
        }
    });
}

} // namespace

stream_block::stream_block(const std::string& device) : d_gpu(device::open(device))
{
    if (device == "auto") {
        log_automatic_choice(d_gpu);
    }
}

stream_block::~stream_block() = default;

void stream_block::set_engine(std::unique_ptr<device::engine> engine)
{
    d_engine = std::move(engine);
    d_shape = d_engine->shape();
    if (d_gpu) {
        d_runner = std::make_unique<gpu_runner>(d_gpu, *d_engine);
    }
    set_input_signature(signature(d_shape.in));
    set_output_signature(signature(d_shape.out));
    if (d_shape.in.items > 0) {
        set_relative_rate(d_shape.out.items, d_shape.in.items);
    }
    set_tag_propagation_policy(TPP_CUSTOM);
    set_blkd_input_timer_value(batch_deadline.count());

    const size_t frame_bytes = std::max(d_shape.in.bytes(), d_shape.out.bytes());
    // Whole vectors of frames keep every call aligned.
    d_batch_frames =
        round_up(divide_up(d_gpu ? d_gpu->batch_bytes : cpu_batch_bytes, frame_bytes), 16);
    request_large_buffers();
    // Overrides the flowgraph's limit, under which the block would never be called.
    set_max_noutput_items(output_multiple() * int(batches_per_ring));
    set_min_output_buffer(0, long(output_multiple() * batches_per_ring));
}

void stream_block::request_large_buffers()
{
    // The scheduler sizes the upstream ring by this too.
    set_output_multiple(int(d_batch_frames * d_shape.out.items));
}

std::string stream_block::device() const { return d_gpu ? d_gpu->name() : "cpu"; }

std::string stream_block::error() const
{
    const std::lock_guard lock(d_error_mutex);
    return d_error;
}

void stream_block::fail(const std::string& cause)
{
    const std::lock_guard lock(d_error_mutex);
    if (d_error.empty()) {
        d_error = cause;
        d_logger->error("{}", cause);
    }
}

// An exception that left start(), stop() or general_work() would hang the flowgraph.
bool stream_block::start()
{
    try {
        if (d_run.lock() != detail()) {
            d_run = detail();
            d_next_frame = 0;
            {
                const std::lock_guard lock(d_error_mutex);
                d_error.clear();
            }
            d_engine->restart();
        }
        // A limit of the user's, on calls or on the ring, must not be below the multiple.
        const size_t most_items =
            std::min<size_t>(max_noutput_items(), detail()->output(0)->bufsize() / 2);
        if (most_items < d_shape.out.items) {
            set_output_multiple(1);
            throw std::invalid_argument(
                fmt::format("max_noutput_items is {}, but must hold a frame of {} items",
                            most_items, d_shape.out.items));
        }
        set_output_multiple(
            int(std::min(d_batch_frames, most_items / d_shape.out.items) * d_shape.out.items));
        if (d_runner) {
            connect_gpu();
        }
    } catch (const std::exception& error) {
        fail(error.what());
    }
    d_last_call = clock::now();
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
    request_large_buffers();
    // The scheduler stores the ring's size as a limit, which shrinks the next run's ring.
    set_max_output_buffer(0, -1);
    return true;
}

bool stream_block::shares_gpu_with(const gr::block_sptr& neighbour) const
{
    const auto* ours = dynamic_cast<const stream_block*>(neighbour.get());
    return ours != nullptr && ours->d_gpu == d_gpu;
}

void stream_block::connect_gpu()
{
    gpu_runner::neighbours neighbours;
    if (d_shape.in.items > 0) {
        neighbours.input = detail()->input(0)->buffer();
        neighbours.input_is_on_gpu = shares_gpu_with(neighbours.input->link());
    }
    neighbours.output = detail()->output(0);
    neighbours.output_has_host_readers = false;
    for (size_t i = 0; i < neighbours.output->nreaders(); ++i) {
        neighbours.output_has_host_readers |=
            !shares_gpu_with(neighbours.output->reader(i)->link());
    }
    if (!d_runner->connect(neighbours)) {
        d_logger->warn("a buffer could not be page-locked, so copies to and from {} are slower",
                       device());
    }
}

bool stream_block::input_ends_after(size_t items) const
{
    const gr::buffer_reader_sptr reader = detail()->input(0);
    const gr::thread::scoped_lock lock(*reader->mutex());
    // Another reader's end also marks the buffer as done, while its writer goes on.
    return reader->done() && reader->buffer()->link()->detail()->done() &&
           size_t(reader->items_available()) == items;
}

void stream_block::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    const gr::buffer_reader_sptr reader = detail()->input(0);
    size_t available = 0;
    bool done = false;
    {
        const gr::thread::scoped_lock lock(*reader->mutex());
        available = reader->items_available();
        done = reader->done();
    }
    const size_t ring_items = reader->buffer()->bufsize();
    if (ring_items <= d_shape.in.items) {
        fail(fmt::format(
            "the input buffer of {} items cannot hold a frame of {}: restart the flowgraph "
            "to connect this block",
            ring_items - 1, d_shape.in.items));
    }

    size_t items = d_shape.in.items;
    if (!error().empty()) {
        items = 0;
    } else if (done) {
        items = input_ends_after(available) ? 1 : items;
    } else if (clock::now() - d_last_call < batch_deadline) {
        // A ring made before unlock() connected this block can be smaller than two batches.
        const size_t batch_items = output_multiple() / d_shape.out.items * d_shape.in.items;
        items = std::max(items, std::min(batch_items, ring_items / 2));
    }
    required[0] = int(items);
}

device::job stream_block::next_job(size_t input_items, size_t output_items)
{
    device::job job;
    job.first_frame = d_next_frame;
    job.frames = output_items / d_shape.out.items;
    if (d_shape.in.items == 0) {
        job.frames = std::min<uint64_t>(job.frames,
                                        d_engine->length().value_or(UINT64_MAX) - d_next_frame);
    } else if (input_items >= d_shape.in.items || !input_ends_after(input_items)) {
        job.frames = std::min(job.frames, input_items / d_shape.in.items);
    } else {
        job.frames = 1;
        job.padding_items = d_shape.in.items - input_items;
        if (!d_shape.trims_last_frame) {
            d_logger->warn("the last frame had {} of {} items, and was padded with zeros",
                           input_items, d_shape.in.items);
        }
    }
    return job;
}

void stream_block::run(const device::job& job)
{
    if (d_runner) {
        d_runner->run(job, job.in != nullptr ? nitems_read(0) : 0, nitems_written(0));
    } else if (job.padding_items == 0) {
        d_engine->run(job);
    } else {
        std::vector<uint8_t> frame(d_shape.in.bytes());
        std::copy_n(job.in, frame.size() - job.padding_items * d_shape.in.item_bytes,
                    frame.begin());
        d_engine->run({frame.data(), job.out, job.first_frame, 1, job.padding_items});
    }
}

void stream_block::move_tags(size_t input_items)
{
    // Rounded down: the scheduler's own rule can put a tag past the end of the stream.
    std::vector<gr::tag_t> tags;
    get_tags_in_window(tags, 0, 0, input_items);
    for (gr::tag_t& tag : tags) {
        tag.offset = nitems_written(0) +
                     (tag.offset - nitems_read(0)) * d_shape.out.items / d_shape.in.items;
        add_item_tag(0, tag);
    }
}

int stream_block::hand_over(const device::job& job)
{
    size_t frames = job.frames;
    if (const auto refused = d_engine->first_refused()) {
        frames = refused->frame - job.first_frame;
        fail(refused->cause);
    }
    d_next_frame += frames;
    if (d_shape.in.items == 0 || frames == 0) {
        return int(frames * d_shape.out.items);
    }
    const size_t consumed = frames * d_shape.in.items - job.padding_items;
    move_tags(consumed);
    consume_each(int(consumed));
    return int(d_shape.trims_last_frame
                   ? divide_up(consumed * d_shape.out.items, d_shape.in.items)
                   : frames * d_shape.out.items);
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
        device::job job = next_job(is_source ? 0 : ninput_items[0], noutput_items);
        if (job.frames == 0) {
            return is_source ? WORK_DONE : 0;
        }
        job.in = is_source ? nullptr : static_cast<const uint8_t*>(input_items[0]);
        job.out = static_cast<uint8_t*>(output_items[0]);
        run(job);
        d_last_call = clock::now();
        return hand_over(job);
    } catch (const std::exception& error) {
        fail(error.what());
        return WORK_DONE;
    }
}

} // namespace gr::gpuwave
