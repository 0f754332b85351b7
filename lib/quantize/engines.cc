// SPDX-License-Identifier: GPL-3.0-or-later
#include "quantize/engines.h"

#include "quantize/arithmetic.h"

#include <fmt/format.h>

#include <stdexcept>

namespace gr::gpuwave::quantize {
namespace {

constexpr double largest_gain = 1e30;

device::frame_shape quantizer_shape(const settings& settings)
{
    device::frame_shape shape = settings.format.shape();
    if (settings.agc) {
        shape.out.items = agc::window_samples / shape.in.items;
        shape.in.items = agc::window_samples;
    }
    return shape;
}

} // namespace

quantizer::quantizer(const settings& settings)
    : engine(quantizer_shape(settings)), d_settings(settings)
{
    set_gain(settings.gain);
}

void quantizer::set_gain(double gain)
{
    if (!(std::abs(gain) <= largest_gain)) {
        throw std::invalid_argument(
            fmt::format("gain is {}, but must be within +-{}", gain, largest_gain));
    }
    d_gain = float(gain);
}

dequantizer::dequantizer(const format& format, double gain)
    : engine({format.shape().out, format.shape().in}), d_format(format)
{
    set_gain(gain);
}

void dequantizer::set_gain(double gain)
{
    if (!(std::abs(gain) <= largest_gain && std::abs(gain) >= 1 / largest_gain)) {
        throw std::invalid_argument(
            fmt::format("gain is {}, but its magnitude must be from {} to {}", gain,
                        1 / largest_gain, largest_gain));
    }
    d_gain = float(gain);
}

float dequantizer::divisor() const { return gain() * limits(d_format).levels_per_unit; }

std::unique_ptr<quantizer> make_quantizer(const settings& settings,
                                          const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_quantizer(settings, gpu);
        }
    }
    return make_cpu_quantizer(settings);
}

std::unique_ptr<dequantizer>
make_dequantizer(const format& format, double gain, const std::shared_ptr<device::gpu>& gpu)
{
    if constexpr (device::cuda_built) {
        if (device::runs_cuda(gpu)) {
            return make_cuda_dequantizer(format, gain, gpu);
        }
    }
    return make_cpu_dequantizer(format, gain);
}

} // namespace gr::gpuwave::quantize
