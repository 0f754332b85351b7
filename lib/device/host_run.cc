// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"

namespace gr::gpuwave::device {

void run_on_host_data(engine& engine, const std::shared_ptr<gpu>& gpu, const job& job)
{
    if (!gpu) {
        engine.run(job);
        return;
    }
    const auto lead_of = [](const uint8_t* address) {
        return reinterpret_cast<uintptr_t>(address) % 16;
    };
    const size_t in_bytes = job.frames * engine.shape().in.bytes();
    const size_t out_bytes = job.frames * engine.shape().out.bytes();
    const memory in = gpu->allocate(std::max<size_t>(lead_of(job.in) + in_bytes, 1));
    const memory out = gpu->allocate(lead_of(job.out) + out_bytes);
    device::job on_gpu = job;
    on_gpu.in = in.data() + lead_of(job.in);
    on_gpu.out = out.data() + lead_of(job.out);

    const auto queue = gpu->make_queue();
    if (in_bytes > 0) {
        queue->upload(in.data() + lead_of(job.in), job.in, in_bytes);
    }
    queue->launch([&] { engine.run(on_gpu); });
    queue->download(job.out, on_gpu.out, out_bytes);
    queue->wait();
}

} // namespace gr::gpuwave::device
