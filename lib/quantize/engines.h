// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "device/engine.h"
#include "device/gpu.h"
#include "quantize/format.h"

#include <atomic>

namespace gr::gpuwave::quantize {

struct settings {
    quantize::format format;
    double gain = 1;
    bool agc = false;
    bool dither = false;
    uint64_t seed = 0;
};

//! Apart from run() and restart(), the members may be called from any thread.
class quantizer : public device::engine
{
public:
    explicit quantizer(const settings& settings);

    void set_gain(double gain);
    float gain() const { return d_gain; }
    virtual float applied_gain() const = 0;
    virtual uint64_t clipped() const = 0;

protected:
    const settings& fixed() const { return d_settings; }
    size_t values_per_frame() const { return shape().in.bytes() / sizeof(float); }

private:
    settings d_settings;
    std::atomic<float> d_gain{1};
};

class dequantizer : public device::engine
{
public:
    dequantizer(const format& format, double gain);

    //! May be called from any thread.
    void set_gain(double gain);
    float gain() const { return d_gain; }

protected:
    const format& fixed_format() const { return d_format; }
    size_t values_in(const device::job& job) const
    {
        return job.frames * shape().out.bytes() / sizeof(float);
    }
    float divisor() const;

private:
    format d_format;
    std::atomic<float> d_gain{1};
};

std::unique_ptr<quantizer> make_quantizer(const settings& settings,
                                          const std::shared_ptr<device::gpu>& gpu);
std::unique_ptr<dequantizer>
make_dequantizer(const format& format, double gain, const std::shared_ptr<device::gpu>& gpu);

std::unique_ptr<quantizer> make_cpu_quantizer(const settings& settings);
std::unique_ptr<dequantizer> make_cpu_dequantizer(const format& format, double gain);
std::unique_ptr<quantizer> make_cuda_quantizer(const settings& settings,
                                               const std::shared_ptr<device::gpu>& gpu);
std::unique_ptr<dequantizer> make_cuda_dequantizer(const format& format,
                                                   double gain,
                                                   const std::shared_ptr<device::gpu>& gpu);

} // namespace gr::gpuwave::quantize
