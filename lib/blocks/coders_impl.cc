// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/coder_block.h"
#include "ldpc/limits.h"
#include "ldpc/modulation/modulator.h"
#include "ldpc/transport/chain.h"

#include <gnuradio/gpuwave/ldpc_encoder.h>
#include <gnuradio/gpuwave/nr_encoder.h>
#include <gnuradio/gpuwave/nr_modulator.h>

#include <utility>

namespace gr::gpuwave {
namespace {

class ldpc_encoder_impl final : public ldpc_encoder, public coder_block
{
public:
    ldpc_encoder_impl(const coder_settings& settings,
                      bool packed,
                      const std::string& device,
                      const std::string& length_tag)
        : gr::block("ldpc_encoder", no_ports(), no_ports()),
          coder_block(packed, device, length_tag)
    {
        begin_with(settings, ldpc::code(1, ldpc::lifting_sizes().back()).bits());
    }

    std::string alist() const override { return code_in(settings()).alist(); }

private:
    static ldpc::code code_in(const coder_settings& settings)
    {
        return {whole_in(settings, "base_graph"), whole_in(settings, "lifting_size"),
                settings.at("code_rate"), whole_in(settings, "filler_bits")};
    }

    ldpc::frame_bits bits_of(const coder_settings& settings) const override
    {
        return code_in(settings).bits();
    }
    engine_maker maker_on(const std::shared_ptr<device::gpu>& gpu) const override
    {
        return [gpu](const coder_settings& settings) {
            return ldpc::make_encoder(code_in(settings), gpu);
        };
    }
};

class nr_encoder_impl final : public nr_encoder, public coder_block
{
public:
    nr_encoder_impl(const coder_settings& settings,
                    bool packed,
                    const std::string& device,
                    const std::string& length_tag)
        : gr::block("nr_encoder", no_ports(), no_ports()),
          coder_block(packed, device, length_tag)
    {
        begin_with(settings, {ldpc::largest_tb_size, ldpc::most_coded_bits});
    }

private:
    coder_settings changed(const coder_settings& current,
                           const coder_settings& changes) const override
    {
        return changed_nr_settings(current, changes);
    }
    ldpc::frame_bits bits_of(const coder_settings& settings) const override
    {
        return ldpc::transport_plan(nr_settings_in(settings)).bits();
    }
    engine_maker maker_on(const std::shared_ptr<device::gpu>& gpu) const override
    {
        return [chain = std::shared_ptr(ldpc::make_transport_chain(gpu))](
                   const coder_settings& settings) {
            return std::make_shared<ldpc::transport_encoder>(
                ldpc::transport_plan(nr_settings_in(settings)), chain);
        };
    }
};

class nr_modulator_impl final : public nr_modulator, public coder_block
{
public:
    nr_modulator_impl(const coder_settings& settings,
                      bool packed,
                      const std::string& device,
                      const std::string& length_tag)
        : gr::block("nr_modulator", no_ports(), no_ports()),
          coder_block(packed, device, length_tag)
    {
        // More than a slot of 275 resource blocks on four layers.
        constexpr size_t most_symbols = size_t{1} << 18;
        begin_with(settings, {10 * most_symbols, 0, most_symbols});
    }

private:
    static ldpc::modulation modulation_in(const coder_settings& settings)
    {
        return {whole_in(settings, "modulation_order"), whole_in(settings, "frame_bits"),
                settings.at("c_init") ? std::optional<int64_t>(whole_in(settings, "c_init"))
                                      : std::nullopt,
                whole_in(settings, "pi2_bpsk") != 0};
    }

    //! An encoder's name for frame_bits is coded_bits.
    coder_settings changed(const coder_settings& current,
                           const coder_settings& changes) const override
    {
        coder_settings next = overlaid(current, changes);
        if (const auto bits = std::exchange(next["coded_bits"], std::nullopt)) {
            next["frame_bits"] = bits;
        }
        return next;
    }

    ldpc::frame_bits bits_of(const coder_settings& settings) const override
    {
        return modulation_in(settings).bits();
    }
    engine_maker maker_on(const std::shared_ptr<device::gpu>& gpu) const override
    {
        return [modulator = std::shared_ptr(ldpc::make_modulator(gpu))](
                   const coder_settings& settings) {
            modulator->configure(modulation_in(settings));
            return modulator;
        };
    }
};

} // namespace

ldpc_encoder::sptr ldpc_encoder::make(int base_graph,
                                      int lifting_size,
                                      std::optional<double> code_rate,
                                      int filler_bits,
                                      bool packed,
                                      const std::string& device,
                                      const std::string& length_tag)
{
    return gnuradio::make_block_sptr<ldpc_encoder_impl>(
        coder_settings{{"base_graph", base_graph},
                       {"lifting_size", lifting_size},
                       {"code_rate", code_rate},
                       {"filler_bits", filler_bits}},
        packed, device, length_tag);
}

nr_encoder::sptr nr_encoder::make(int tb_size,
                                  double code_rate,
                                  int modulation_order,
                                  int coded_bits,
                                  int layers,
                                  int rv,
                                  int tbs_lbrm,
                                  bool packed,
                                  const std::string& device,
                                  const std::string& length_tag)
{
    return gnuradio::make_block_sptr<nr_encoder_impl>(
        named(nr_settings{tb_size, code_rate, modulation_order, coded_bits, layers, rv,
                          tbs_lbrm}),
        packed, device, length_tag);
}

nr_encoder::sptr nr_encoder::from_mcs(const nr_allocation& allocation,
                                      int rv,
                                      int tbs_lbrm,
                                      bool packed,
                                      const std::string& device,
                                      const std::string& length_tag)
{
    nr_settings settings = allocation.settings();
    settings.rv = rv;
    settings.tbs_lbrm = tbs_lbrm;
    return gnuradio::make_block_sptr<nr_encoder_impl>(
        overlaid(named(settings), named(allocation)), packed, device, length_tag);
}

nr_modulator::sptr nr_modulator::make(int modulation_order,
                                      int frame_bits,
                                      std::optional<int64_t> c_init,
                                      bool pi2_bpsk,
                                      bool packed,
                                      const std::string& device,
                                      const std::string& length_tag)
{
    if (pi2_bpsk && modulation_order != 1) {
        throw std::invalid_argument(
            fmt::format("pi2_bpsk needs a modulation_order of 1, not {}", modulation_order));
    }
    return gnuradio::make_block_sptr<nr_modulator_impl>(
        coder_settings{{"modulation_order", modulation_order},
                       {"frame_bits", frame_bits},
                       {"coded_bits", std::nullopt},
                       {"c_init", c_init},
                       {"pi2_bpsk", pi2_bpsk}},
        packed, device, length_tag);
}

} // namespace gr::gpuwave
