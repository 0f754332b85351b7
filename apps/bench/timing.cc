// SPDX-License-Identifier: GPL-3.0-or-later
#include "bench/timing.h"

#include "blocks/batch_sizes.h"
#include "device/cuda_gpu.h"
#include "device/host_run.h"
#include "device/portable.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/blocks/null_sink.h>
#include <gnuradio/buffer.h>
#include <gnuradio/gpuwave/block.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/sync_block.h>
#include <gnuradio/top_block.h>

#include <hwy/targets.h>
#include <sched.h>

#include <chrono>
#include <cstring>
#include <random>
#include <thread>

namespace gr::gpuwave::bench {
namespace {

constexpr int rounds = 7;
constexpr size_t checked_bytes = size_t{1} << 18;

//! Compares with the CPU back end's portable code, which shares no vector path with the rest.
void require_correct(const engine_maker& make,
                     const uint8_t* in,
                     const uint8_t* out,
                     size_t frames,
                     uint64_t first_frame)
{
    const auto reference = make(nullptr);
    hwy::DisableTargets(~HWY_STATIC_TARGET);
    const std::vector<uint8_t> expected =
        device::output_of(*reference, nullptr, in, frames, first_frame);
    hwy::DisableTargets(0);

    bool is_right = std::equal(expected.begin(), expected.end(), out);
    if (reference->shape().in.items == 0) {
        // Synthesis rounds differently on each. 70 dB is 2 steps of sc16, and a rare one of
        // sc8.
        const auto is_near = [&](const auto* ours, int steps) {
            const auto* theirs = reinterpret_cast<decltype(ours)>(expected.data());
            return std::equal(ours, ours + expected.size() / sizeof *ours, theirs,
                              [=](int a, int b) { return std::abs(a - b) <= steps; });
        };
        is_right = reference->shape().out.item_bytes == 2
                       ? is_near(reinterpret_cast<const int8_t*>(out), 1)
                       : is_near(reinterpret_cast<const int16_t*>(out), 8);
    }
    if (!is_right) {
        throw std::runtime_error("a workload's output is wrong");
    }
}

double device_seconds([[maybe_unused]] device::gpu& gpu,
                      [[maybe_unused]] int repeats,
                      [[maybe_unused]] const std::function<void()>& kernels)
{
    if constexpr (device::cuda_built) {
        return median_of(rounds, [&] { return device::cuda_seconds(gpu, repeats, kernels); });
    } else {
        throw std::logic_error("a CPU-only build has no GPU to time");
    }
}

class random_source : public gr::sync_block
{
public:
    random_source(size_t item_bytes, data kind)
        : gr::sync_block("random_source",
                         gr::io_signature::make(0, 0, 0),
                         gr::io_signature::make(1, 1, int(item_bytes))),
          d_kind(kind)
    {}

    bool start() override
    {
        const gr::buffer_sptr ring = detail()->output(0);
        fill_random(static_cast<uint8_t*>(ring->write_pointer()),
                    ring->bufsize() * ring->get_sizeof_item(), d_kind);
        return true;
    }

    int work(int noutput_items,
             gr_vector_const_void_star& /*inputs*/,
             gr_vector_void_star& /*outputs*/) override
    {
        return noutput_items;
    }

private:
    data d_kind;
};

//! Keeps the start of a stream, and lets the rest pass.
class head_probe : public gr::sync_block
{
public:
    head_probe(const device::frame_side& side, size_t frames)
        : gr::sync_block("head_probe",
                         gr::io_signature::make(1, 1, int(side.item_bytes)),
                         gr::io_signature::make(0, 0, 0)),
          d_item_bytes(side.item_bytes), d_wanted(frames * side.bytes())
    {}

    int work(int noutput_items,
             gr_vector_const_void_star& inputs,
             gr_vector_void_star& /*outputs*/) override
    {
        const auto* in = static_cast<const uint8_t*>(inputs[0]);
        d_kept.insert(d_kept.end(), in,
                      in + std::min(d_wanted - d_kept.size(), noutput_items * d_item_bytes));
        return noutput_items;
    }

    const uint8_t* kept() const
    {
        if (d_kept.size() < d_wanted) {
            throw std::runtime_error("a workload's stream ended early");
        }
        return d_kept.data();
    }

private:
    size_t d_item_bytes;
    size_t d_wanted;
    std::vector<uint8_t> d_kept;
};

} // namespace

void fill_random(uint8_t* to, size_t bytes, data kind)
{
    // A prime number of words repeats out of step with every frame and vector.
    static std::array<std::vector<uint32_t>, 3> patterns;
    std::vector<uint32_t>& words = patterns.at(size_t(kind));
    std::mt19937 random(1);
    std::normal_distribution<float> gaussian(0, 0.2F);
    while (words.size() < 1000003) {
        words.push_back(random() & (kind == data::bits ? 0x01010101 : ~0U));
        if (kind == data::floats) {
            const float value = gaussian(random);
            std::memcpy(&words.back(), &value, sizeof value);
        }
    }
    for (size_t done = 0; done < bytes; done += 4 * words.size()) {
        std::memcpy(to + done, words.data(), std::min(bytes - done, 4 * words.size()));
    }
}

double steady_rate(const std::function<uint64_t()>& count)
{
    constexpr std::chrono::milliseconds window{100};
    std::this_thread::sleep_for(2 * window);
    return median_of(rounds, [&] {
        const uint64_t before = count();
        const double seconds = seconds_of([&] { std::this_thread::sleep_for(window); });
        return double(count() - before) / seconds;
    });
}

void require_no_error(const gr::block_sptr& block)
{
    if (const auto ours = std::dynamic_pointer_cast<gpuwave::block>(block);
        ours && !ours->error().empty()) {
        throw std::runtime_error(ours->error());
    }
}

double median_of(int count, const std::function<double()>& measure)
{
    std::vector<double> values(count);
    std::generate(values.begin(), values.end(), measure);
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
    return values[count / 2];
}

double seconds_of(const std::function<void()>& work)
{
    const auto begin = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

double copy_rate(const gpu_pointer& gpu)
{
    static const double rate = [&] {
        constexpr size_t bytes = size_t{512} << 20;
        const device::memory both = gpu->allocate(2 * bytes);
        return 2.0 * bytes / device_seconds(*gpu, 4, [&] {
                   if constexpr (device::cuda_built) {
                       device::cuda_copy(*gpu, both.data() + bytes, both.data(), bytes);
                   }
               });
    }();
    return rate;
}

double download_rate(const gpu_pointer& gpu)
{
    std::vector<uint8_t> host(size_t{32} << 20);
    const auto pin = gpu->pin(host.data(), host.size());
    const device::memory from = gpu->allocate(host.size());
    const auto queue = gpu->make_queue();
    return double(host.size()) / median_of(21, [&] {
               return seconds_of([&] {
                   queue->download(host.data(), from.data(), host.size());
                   queue->wait();
               });
           });
}

size_t large_call(const device::frame_shape& shape, const gpu_pointer& gpu)
{
    return frames_in(size_t{gpu ? 768U : 1U} << 20, shape.in.bytes() + shape.out.bytes());
}

engine_timer::engine_timer(gpu_pointer gpu, data kind, size_t in_bytes, size_t out_bytes)
    : d_gpu(std::move(gpu)), d_in(in_bytes)
{
    fill_random(d_in.data(), in_bytes, kind);
    if (d_gpu) {
        d_device_in = d_gpu->allocate(in_bytes + 1);
        d_device_out = d_gpu->allocate(out_bytes);
        d_queue = d_gpu->make_queue();
        d_queue->upload(d_device_in.data(), d_in.data(), in_bytes);
        d_queue->wait();
    }
}

double engine_timer::rate(const engine_maker& make, size_t frames) const
{
    const auto engine = make(d_gpu);
    const size_t out_bytes = engine->shape().out.bytes();
    // The end of the job is checked: that is where indices are largest.
    const size_t checked = std::min(frames, divide_up(checked_bytes, out_bytes));
    const size_t unchecked = frames - checked;
    std::vector<uint8_t> out((d_gpu ? checked : frames) * out_bytes);
    double seconds = 0;
    if (d_gpu) {
        seconds = device_seconds(*d_gpu, frames * out_bytes < 1e7 ? 200 : 4, [&] {
            engine->run({d_device_in.data(), d_device_out.data(), 0, frames});
        });
        d_queue->download(out.data(), d_device_out.data() + unchecked * out_bytes, out.size());
        d_queue->wait();
    } else {
        seconds = median_of(101, [&] {
            return seconds_of([&] { engine->run({d_in.data(), out.data(), 0, frames}); });
        });
    }
    require_correct(make, d_in.data() + unchecked * engine->shape().in.bytes(),
                    out.data() + out.size() - checked * out_bytes, checked, unchecked);
    return double(frames) / seconds;
}

double engine_rate(const engine_maker& make, const gpu_pointer& gpu, data kind, size_t frames)
{
    const device::frame_shape shape = make(nullptr)->shape();
    return engine_timer(gpu, kind, frames * shape.in.bytes(), frames * shape.out.bytes())
        .rate(make, frames);
}

gr::block_sptr make_random_source(size_t item_bytes, data kind)
{
    return gnuradio::make_block_sptr<random_source>(item_bytes, kind);
}

double block_rate(const gr::block_sptr& block,
                  const std::function<gr::block_sptr(size_t)>& make_source,
                  const std::function<std::vector<gr::block_sptr>(size_t)>& make_drain)
{
    const auto flowgraph = gr::make_top_block("bench");
    const auto in = block->input_signature();
    const auto out = block->output_signature();
    const int inputs =
        in->max_streams() < 0 && block->name().rfind("max", 0) != 0 ? 2 : in->min_streams();
    for (int port = 0; port < inputs; ++port) {
        flowgraph->connect(make_source(in->sizeof_stream_item(port)), 0, block, port);
    }
    for (int port = 0; port < out->min_streams(); ++port) {
        const std::vector<gr::block_sptr> drain = make_drain(out->sizeof_stream_item(port));
        for (size_t i = 0; i < drain.size(); ++i) {
            flowgraph->connect(i == 0 ? block : drain[i - 1], i == 0 ? port : 0, drain[i], 0);
        }
    }
    flowgraph->start();
    const double rate = steady_rate([&] {
        return inputs > 0 ? block->nitems_read(0) * in->sizeof_stream_item(0)
                          : block->nitems_written(0) * out->sizeof_stream_item(0);
    });
    flowgraph->stop();
    flowgraph->wait();
    require_no_error(block);
    return rate;
}

double host_rate(const gr::block_sptr& block, data kind)
{
    return block_rate(
        block, [=](size_t bytes) { return make_random_source(bytes, kind); },
        [](size_t bytes) {
            return std::vector<gr::block_sptr>{gr::blocks::null_sink::make(bytes)};
        });
}

double flowgraph_rate(const std::vector<gr::block_sptr>& chain,
                      const engine_maker& reference,
                      bool on_one_core)
{
    const auto flowgraph = gr::make_top_block("bench");
    const auto sink =
        gr::blocks::null_sink::make(chain.back()->output_signature()->sizeof_stream_item(0));
    std::vector<gr::block_sptr> blocks = chain;
    blocks.push_back(sink);
    for (size_t i = 1; i < blocks.size(); ++i) {
        flowgraph->connect(blocks[i - 1], 0, blocks[i], 0);
    }
    const auto probe = [&](const gr::block_sptr& writer, const device::frame_side& side,
                           size_t frames) {
        auto added = gnuradio::make_block_sptr<head_probe>(side, frames);
        flowgraph->connect(writer, 0, added, 0);
        blocks.push_back(added);
        return added;
    };
    std::shared_ptr<head_probe> input;
    std::shared_ptr<head_probe> output;
    size_t checked = 0;
    if (reference) {
        const device::frame_shape shape = reference(nullptr)->shape();
        checked = divide_up(checked_bytes, shape.out.bytes());
        output = probe(chain.back(), shape.out, checked);
        input = chain.size() > 1 ? probe(chain[chain.size() - 2], shape.in, checked) : nullptr;
    }
    if (on_one_core) {
        const int core = sched_getcpu();
        for (const gr::block_sptr& block : blocks) {
            block->set_processor_affinity({core});
        }
    }

    flowgraph->start();
    const double rate = steady_rate([&] { return sink->nitems_read(0); });
    flowgraph->stop();
    flowgraph->wait();
    std::for_each(chain.begin(), chain.end(), require_no_error);
    if (reference) {
        require_correct(reference, input ? input->kept() : nullptr, output->kept(), checked, 0);
    }
    return rate;
}

} // namespace gr::gpuwave::bench
