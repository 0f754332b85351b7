// SPDX-License-Identifier: GPL-3.0-or-later
#include "ldpc/limits.h"
#include "ldpc/transport/chain.h"

#include <gnuradio/gpuwave/fec_definitions.h>

#include <numeric>
#include <utility>

namespace gr::gpuwave {
namespace {

//! Const in later releases of GNU Radio 3.10.
using work_input =
    std::conditional_t<std::is_same_v<decltype(&fec::generic_encoder::generic_work),
                                      void (fec::generic_encoder::*)(void*, void*)>,
                       void*,
                       const void*>;

class definition : public fec::generic_encoder
{
public:
    //! Loads the stream with the engine for a frame of that many bits, or throws.
    using loader = std::function<void(ldpc::bit_stream& stream, int bits)>;

    //! `rate` is gr-fec's: output over input. It sizes buffers by it.
    definition(const std::string& name, loader load, int bits, double rate)
        : generic_encoder(name), d_load(std::move(load)), d_rate(rate), d_bits(bits)
    {
        d_load(*d_stream, bits);
    }

    double rate() override { return d_rate * (1 + 1e-12); }
    int get_input_size() override { return d_bits; }
    int get_output_size() override { return int(frames() * d_stream->shape().out.items); }

    // The tagged block tries its MTU first, so a bad size is reported only when it is used.
    bool set_frame_size(unsigned bits) override
    {
        try {
            if (int(bits) != std::exchange(d_bits, int(bits))) {
                d_refusal.clear();
                d_load(*d_stream, d_bits);
            }
        } catch (const std::invalid_argument& error) {
            d_refusal = error.what();
        }
        return true;
    }

    void generic_work(work_input in, void* out) override
    {
        if (!d_refusal.empty()) {
            d_logger->error("a frame was refused: {}", d_refusal);
            return;
        }
        d_stream->restart();
        d_stream->run(
            {static_cast<const uint8_t*>(in), static_cast<uint8_t*>(out), 0, frames()});
        if (d_stream->first_refused()) {
            d_logger->error(
                "a frame is wrongly coded: it has a byte above 1, but a byte is one bit");
        }
    }

private:
    size_t frames() const
    {
        return d_refusal.empty() ? d_bits / d_stream->shape().in.items : 0;
    }

    loader d_load;
    double d_rate;
    int d_bits;
    std::string d_refusal;
    std::unique_ptr<ldpc::bit_stream> d_stream = ldpc::make_cpu_unpacked();
};

} // namespace

fec::generic_encoder::sptr ldpc_encoder_def(int base_graph,
                                            int lifting_size,
                                            std::optional<double> code_rate,
                                            int filler_bits)
{
    const ldpc::code code(base_graph, lifting_size, code_rate, filler_bits);
    const std::shared_ptr engine = ldpc::make_cpu_encoder(code);
    const auto load = [=](ldpc::bit_stream& stream, int bits) {
        ldpc::require_multiple("its length", bits, "the code block's", code.info_bits());
        stream.load(engine, code.bits());
    };
    return std::make_shared<definition>("ldpc_encoder_def", load, code.info_bits(),
                                        double(code.coded_bits()) / code.info_bits());
}

fec::generic_encoder::sptr
nr_encoder_def(int tb_size, double code_rate, int modulation_order, int layers, int rv)
{
    ldpc::require_modulation_order(modulation_order);
    checked("layers", layers, 1, 4);
    const std::shared_ptr chain = ldpc::make_cpu_transport_chain();
    const auto load = [=](ldpc::bit_stream& stream, int bits) {
        const int coded_bits =
            ldpc::coded_bits_at(bits, code_rate, std::lcm(8, modulation_order * layers));
        const ldpc::transport_plan plan(
            {bits, code_rate, modulation_order, coded_bits, layers, rv});
        stream.load(std::make_shared<ldpc::transport_encoder>(plan, chain), plan.bits());
    };
    return std::make_shared<definition>("nr_encoder_def", load, tb_size, 1 / code_rate);
}

} // namespace gr::gpuwave
