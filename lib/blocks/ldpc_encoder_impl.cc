// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"
#include "ldpc/encoder.h"

#include <gnuradio/gpuwave/ldpc_encoder.h>

namespace gr::gpuwave {
namespace {

class ldpc_encoder_impl : public ldpc_encoder, public stream_block
{
public:
    ldpc_encoder_impl(const ldpc::code& code, bool packed, const std::string& device)
        : gr::block("ldpc_encoder", no_ports(), no_ports()), stream_block(device),
          d_engine(adopt(ldpc::make_encoder(code, packed, gpu())))
    {}

    size_t input_bytes() const override { return d_engine.shape().in.bytes(); }
    size_t output_bytes() const override { return d_engine.shape().out.bytes(); }

private:
    const device::engine& d_engine;
};

} // namespace

ldpc_encoder::sptr ldpc_encoder::make(int base_graph,
                                      int lifting_size,
                                      std::optional<double> code_rate,
                                      int filler_bits,
                                      bool packed,
                                      const std::string& device)
{
    return gnuradio::make_block_sptr<ldpc_encoder_impl>(
        ldpc::code(base_graph, lifting_size, code_rate, filler_bits), packed, device);
}

} // namespace gr::gpuwave
