// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"
#include "quantize/engines.h"

#include <gnuradio/gpuwave/dequantizer.h>
#include <gnuradio/gpuwave/quantizer.h>

namespace gr::gpuwave {
namespace {

class quantizer_impl : public quantizer, public stream_block
{
public:
    quantizer_impl(const quantize::settings& settings, const std::string& device)
        : gr::block("quantizer", no_ports(), no_ports()), stream_block(device),
          d_engine(adopt(quantize::make_quantizer(settings, gpu())))
    {}

    void set_gain(double gain) override { d_engine.set_gain(gain); }
    double gain() const override { return d_engine.gain(); }
    double applied_gain() const override { return d_engine.applied_gain(); }
    uint64_t clipped() const override { return d_engine.clipped(); }

private:
    quantize::quantizer& d_engine;
};

class dequantizer_impl : public dequantizer, public stream_block
{
public:
    dequantizer_impl(const quantize::format& format, double gain, const std::string& device)
        : gr::block("dequantizer", no_ports(), no_ports()), stream_block(device),
          d_engine(adopt(quantize::make_dequantizer(format, gain, gpu())))
    {}

    void set_gain(double gain) override { d_engine.set_gain(gain); }
    double gain() const override { return d_engine.gain(); }

private:
    quantize::dequantizer& d_engine;
};

} // namespace

quantizer::sptr quantizer::make(const std::string& format,
                                std::optional<int> bits,
                                double gain,
                                const std::string& input_type,
                                bool agc,
                                bool dither,
                                uint64_t seed,
                                const std::string& device)
{
    return gnuradio::make_block_sptr<quantizer_impl>(
        quantize::settings{{format, bits, input_type}, gain, agc, dither, seed}, device);
}

dequantizer::sptr dequantizer::make(const std::string& format,
                                    std::optional<int> bits,
                                    double gain,
                                    const std::string& output_type,
                                    const std::string& device)
{
    return gnuradio::make_block_sptr<dequantizer_impl>(
        quantize::format(format, bits, output_type), gain, device);
}

} // namespace gr::gpuwave
