// SPDX-License-Identifier: GPL-3.0-or-later
// Timing of engines and flowgraphs. Figures are medians, on random data, with the output
// checked.
#pragma once

#include "bench/workload.h"
#include "device/engine.h"

#include <gnuradio/runtime_types.h>

namespace gr::gpuwave::bench {

using engine_maker = std::function<std::unique_ptr<device::engine>(const gpu_pointer&)>;

//! What input an engine can take.
enum class data { bytes, bits, floats };

void fill_random(uint8_t* to, size_t bytes, data kind);
void require_no_error(const gr::block_sptr& block);

//! How fast a count rises once it has settled.
double steady_rate(const std::function<uint64_t()>& count);
double median_of(int count, const std::function<double()>& measure);
double seconds_of(const std::function<void()>& work);

//! Bytes a second: read plus written within the device, and from it into pinned memory.
double copy_rate(const gpu_pointer& gpu);
double download_rate(const gpu_pointer& gpu);

//! Frames a second in calls of `frames`, in device memory, or on one core if `gpu` is null.
double engine_rate(const engine_maker& make, const gpu_pointer& gpu, data kind, size_t frames);

//! The same for many engines in turn, on one input.
class engine_timer
{
public:
    engine_timer(gpu_pointer gpu, data kind, size_t in_bytes, size_t out_bytes);
    double rate(const engine_maker& make, size_t frames) const;

private:
    gpu_pointer d_gpu;
    std::vector<uint8_t> d_in;
    device::memory d_device_in;
    device::memory d_device_out;
    std::unique_ptr<device::queue> d_queue;
};

//! The frames in a call that is far larger than a GPU's cache, or as large as a CPU block's.
size_t large_call(const device::frame_shape& shape, const gpu_pointer& gpu);

//! An endless stream of random data that costs nothing once its buffer is full.
gr::block_sptr make_random_source(size_t item_bytes, data kind);

/*!
 * Bytes a second into a block's first input, or out of a source. The two functions get the size
 * of a port's items, and make what feeds it and the chain that drains it.
 */
double block_rate(const gr::block_sptr& block,
                  const std::function<gr::block_sptr(size_t)>& make_source,
                  const std::function<std::vector<gr::block_sptr>(size_t)>& make_drain);
//! The same between random sources and null sinks.
double host_rate(const gr::block_sptr& block, data kind);

/*!
 * Items a second into a stock null sink at the end of `chain`. `reference`, if given, makes the
 * engine of the last block, whose first output is then checked.
 */
double flowgraph_rate(const std::vector<gr::block_sptr>& chain,
                      const engine_maker& reference = {},
                      bool on_one_core = false);

} // namespace gr::gpuwave::bench
