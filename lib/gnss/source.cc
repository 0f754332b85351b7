// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/source.h"

#include "device/cores.h"
#include "device/host_run.h"

namespace gr::gpuwave::gnss {

namespace {

//! A thread's start costs as much as making a few thousand.
constexpr size_t least_turn_samples = size_t{1} << 15;
constexpr size_t most_threads = 32;

device::frame_shape shape_of(const setup& setup)
{
    device::frame_shape shape;
    for (size_t i = 0; i < setup.bands.size(); ++i) {
        const device::frame_shape own = setup.bands[i].shape();
        (i == 0 ? shape.out : shape.other_outs.emplace_back()) = device::frame_side{
            own.out.item_bytes, setup.frame_samples(i) / own.in.items * own.out.items};
    }
    return shape;
}

} // namespace

//! What one thread needs in order to make any frames.
class source::worker : public device::engine
{
public:
    worker(const source& owner, const std::shared_ptr<device::gpu>& gpu, bool copies)
        : engine(owner.shape()), d_setup(owner.d_setup), d_view(d_setup),
          d_host(copies ? gpu : nullptr)
    {
        d_bands.reserve(d_setup.bands.size());
        for (size_t i = 0; i < d_setup.bands.size(); ++i) {
            d_bands.emplace_back(d_setup, i, *owner.d_tables[i], d_view, gpu);
        }
    }

    void take_turn(const device::job& job, const std::shared_ptr<const controls>& controls)
    {
        d_view.follow(controls);
        d_host.run(*this, job);
    }

    void run(const device::job& job) override
    {
        for (size_t i = 0; i < d_bands.size(); ++i) {
            d_bands[i].generate(d_setup.sample_of(i, job.first_frame),
                                job.frames * d_setup.frame_samples(i), job.output(i));
        }
    }

    std::vector<band_generator>& bands() { return d_bands; }

private:
    const gnss::setup& d_setup;
    view d_view;
    device::host_runner d_host;
    std::vector<band_generator> d_bands;
};

source::source(gnss::setup setup, std::vector<std::shared_ptr<device::gpu>> gpus)
    : engine(shape_of(setup)), d_setup(std::move(setup)), d_gpus(std::move(gpus)),
      d_controls(d_setup.controls), d_first_controls(d_controls)
{
    for (const band_setup& band : d_setup.bands) {
        d_tables.push_back(std::make_unique<band_tables>(band));
    }
    for (const auto& gpu : d_gpus) {
        d_workers.push_back(std::make_unique<worker>(*this, gpu, d_gpus.size() > 1));
    }
}

source::~source() = default;

size_t source::batch_scale() const
{
    if (d_setup.given.live) {
        return 1;
    }
    // A team has the small batch of the CPU to go by. One GPU needs long calls to overlap the
    // copies of a wide band with its kernels.
    return d_gpus.empty()                 ? 2 * device::usable_cores(12)
           : d_gpus.size() > 1            ? 32 * d_gpus.size()
           : d_setup.bands[0].is_direct() ? 1
                                          : 3;
}

size_t source::workers_for(const device::job& job) const
{
    const size_t worth_having =
        divide_up(job.frames * d_setup.frame_samples(0), least_turn_samples);
    return std::min({d_gpus.empty() ? device::usable_cores(most_threads) : d_gpus.size(),
                     worth_having, job.frames});
}

void source::run(const device::job& job)
{
    const size_t count = workers_for(job);
    std::shared_ptr<const controls> controls;
    {
        const std::lock_guard lock(d_mutex);
        while (d_workers.size() < count) {
            d_workers.push_back(std::make_unique<worker>(*this, nullptr, false));
        }
        controls = d_controls;
        d_next_frame = job.first_frame + job.frames;
    }
    device::side_by_side(count, [&](size_t i) {
        if (i < count) {
            const size_t first = job.frames * i / count;
            d_workers[i]->take_turn(slice(job, first, job.frames * (i + 1) / count - first),
                                    controls);
        }
        if (i == 0 && d_truth) {
            d_truth->write_until(job.first_frame + job.frames, controls);
        }
    });
}

void source::restart()
{
    const std::lock_guard lock(d_mutex);
    for (const auto& own : d_workers) {
        for (band_generator& band : own->bands()) {
            band.restart();
        }
    }
    d_controls = d_first_controls;
    d_next_frame = 0;
    d_truth.emplace(d_setup);
}

void source::flush()
{
    if (d_truth) {
        d_truth->flush();
    }
}

uint64_t source::clipped() const
{
    const std::lock_guard lock(d_mutex);
    uint64_t total = 0;
    for (const auto& own : d_workers) {
        for (const band_generator& band : own->bands()) {
            total += band.clipped();
        }
    }
    return total;
}

void source::obey(const live_command& command)
{
    const std::lock_guard lock(d_mutex);
    d_controls = std::make_shared<controls>(d_controls->after(
        command, double(d_setup.time_of(d_next_frame)), d_setup.given.live_acceleration));
    d_first_controls = d_next_frame == 0 ? d_controls : d_first_controls;
}

std::shared_ptr<const controls> source::latest_controls() const
{
    const std::lock_guard lock(d_mutex);
    return d_controls;
}

double source::next_time_s() const
{
    const std::lock_guard lock(d_mutex);
    return double(d_setup.time_of(d_next_frame));
}

} // namespace gr::gpuwave::gnss
