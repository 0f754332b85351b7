// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/device_block.h"
#include "blocks/settings.h"
#include "device/host_run.h"
#include "ldpc/limits.h"
#include "ldpc/transport/chain.h"

#include <gnuradio/gpuwave/nr_pdu_encoder.h>

namespace gr::gpuwave {
namespace {

//! Each gets the share of a GPU's grid that the largest needs, so their number is bounded.
constexpr size_t most_pdus_in_batch = 2048;

//! The CPU codes this much while a GPU is launched, and this much while each PDU is described
//! to it. back_end_trials cannot choose here, since a batch's bytes do not tell its cost.
constexpr size_t launch_bytes = 32768;
constexpr size_t description_bytes = 2048;

class nr_pdu_encoder_impl : public nr_pdu_encoder, public device_block
{
public:
    nr_pdu_encoder_impl(const nr_settings& usual, bool packed, const std::string& device)
        : gr::block("nr_pdu_encoder", no_ports(), no_ports()), device_block(device),
          d_usual(named(usual)), d_is_packed(packed)
    {
        d_usual["tb_size"] = d_usual["coded_bits"] = std::nullopt;
        message_port_register_in(d_in);
        message_port_register_out(d_out);
        message_port_register_out(d_refused);
        set_msg_handler(d_in, [this](const pmt::pmt_t& pdu) { serve(pdu); });
        // The scheduler may come to the end of the stream before the PDUs that preceded it.
        set_msg_handler(pmt::mp("system"), [this](const pmt::pmt_t& message) {
            serve(delete_head_nowait(d_in));
            system_handler(message);
        });
    }

private:
    struct back_end {
        explicit back_end(const std::shared_ptr<device::gpu>& gpu)
            : chain(ldpc::make_transport_chain(gpu)), host(gpu)
        {}

        std::unique_ptr<ldpc::transport_chain> chain;
        device::host_runner host;
    };

    struct batch {
        std::vector<ldpc::transport_plan> plans;
        std::vector<pmt::pmt_t> metadata;
        std::vector<uint8_t> in;
        size_t out_bytes = 0;
    };

    bool has_room(const batch& waiting) const
    {
        // Small PDUs stay on the CPU however many come, so their batch should fit its cache.
        const bool are_small =
            may_use_cpu() && waiting.in.size() < description_bytes * waiting.plans.size();
        return waiting.plans.size() < most_pdus_in_batch &&
               waiting.in.size() + waiting.out_bytes <
                   (are_small ? d_cpu : d_device).chain->part_bytes();
    }

    void serve(pmt::pmt_t pdu)
    {
        while (pdu) {
            batch waiting;
            for (; pdu && has_room(waiting); pdu = delete_head_nowait(d_in)) {
                try {
                    add(pdu, waiting);
                } catch (const std::exception& error) {
                    refuse(pdu, error.what());
                }
            }
            try {
                encode(waiting);
            } catch (const std::exception& error) {
                fail(error.what());
                post(pmt::mp("system"), pmt::cons(pmt::mp("done"), pmt::from_long(1)));
            }
        }
    }

    void refuse(const pmt::pmt_t& pdu, const std::string& cause)
    {
        d_logger->error("a PDU was refused: {}", cause);
        const bool is_pdu = pmt::is_pdu(pdu);
        message_port_pub(d_refused,
                         pmt::cons(pmt::dict_add(is_pdu ? pmt::car(pdu) : pmt::make_dict(),
                                                 pmt::mp("error"), pmt::mp(cause)),
                                   is_pdu ? pmt::cdr(pdu) : pmt::make_u8vector(0, 0)));
    }

    void add(const pmt::pmt_t& pdu, batch& waiting) const
    {
        if (!pmt::is_pdu(pdu) || !pmt::is_u8vector(pmt::cdr(pdu))) {
            throw std::invalid_argument(
                "it must be a pair of a dictionary and a vector of bytes");
        }
        size_t size = 0;
        const uint8_t* const bytes = pmt::u8vector_elements(pmt::cdr(pdu), size);
        coder_settings changes;
        for (const auto& [name, value] : entries_of(pmt::car(pdu))) {
            if (d_usual.count(name) > 0) {
                changes[name] = setting_from(name, value);
            }
        }
        if (changes.count("mcs") == 0) {
            changes.emplace("tb_size", size * (d_is_packed ? 8 : 1));
        }
        const coder_settings settings = changed_nr_settings(d_usual, changes);
        const ldpc::transport_plan plan(nr_settings_in(settings));
        if (const size_t expected = plan.bits().shape(d_is_packed).in.items; size != expected) {
            throw std::invalid_argument(fmt::format(
                "it has {} bytes, but a tb_size of {} needs {}", size, plan.tb_size, expected));
        }

        const size_t offset = waiting.in.size();
        waiting.in.insert(waiting.in.end(), bytes, bytes + plan.in_bytes());
        if (!d_is_packed && !ldpc::pack_bits(bytes, size, &waiting.in[offset])) {
            waiting.in.resize(offset);
            throw std::invalid_argument(fmt::format("it {}", ldpc::above_one));
        }
        pmt::pmt_t metadata = pmt::car(pdu);
        for (const auto& [name, key] : d_reported) {
            const pmt::pmt_t value = pmt_of(name, *settings.at(name));
            metadata = pmt::dict_add(metadata, key, value);
        }
        waiting.plans.push_back(plan);
        waiting.metadata.push_back(metadata);
        waiting.out_bytes += plan.out_bytes();
    }

    void encode(const batch& waiting)
    {
        if (waiting.plans.empty()) {
            return;
        }
        const bool is_short =
            may_use_cpu() &&
            waiting.in.size() < launch_bytes + description_bytes * waiting.plans.size();
        back_end& chosen = is_short ? d_cpu : d_device;
        ldpc::mixed_encoder encoder(waiting.plans, *chosen.chain);
        d_coded.resize(std::max(d_coded.size(), waiting.out_bytes));
        chosen.host.run(encoder, {waiting.in.data(), d_coded.data(), 0, 1});
        const uint8_t* next = d_coded.data();
        for (size_t i = 0; i < waiting.plans.size(); next += waiting.plans[i++].out_bytes()) {
            size_t size = waiting.plans[i].bits().shape(d_is_packed).out.items;
            const pmt::pmt_t bytes =
                d_is_packed ? pmt::init_u8vector(size, next) : pmt::make_u8vector(size, 0);
            if (!d_is_packed) {
                ldpc::unpack_bits(next, waiting.plans[i].bits().out,
                                  pmt::u8vector_writable_elements(bytes, size));
            }
            message_port_pub(d_out, pmt::cons(waiting.metadata[i], bytes));
        }
    }

    static std::map<std::string, pmt::pmt_t> reported_keys()
    {
        std::map<std::string, pmt::pmt_t> keys;
        for (const char* name :
             {"tb_size", "code_rate", "modulation_order", "coded_bits", "layers", "rv"}) {
            keys[name] = pmt::mp(name);
        }
        return keys;
    }

    const pmt::pmt_t d_in = pmt::mp("in");
    const pmt::pmt_t d_out = pmt::mp("out");
    const pmt::pmt_t d_refused = pmt::mp("refused");
    const std::map<std::string, pmt::pmt_t> d_reported = reported_keys();
    coder_settings d_usual;
    bool d_is_packed;
    back_end d_device{gpu()};
    back_end d_cpu{nullptr};
    std::vector<uint8_t> d_coded;
};

} // namespace

nr_pdu_encoder::sptr nr_pdu_encoder::make(double code_rate,
                                          int modulation_order,
                                          int layers,
                                          int rv,
                                          int tbs_lbrm,
                                          bool packed,
                                          const std::string& device)
{
    // A small block shows whether the other settings are possible.
    const nr_settings usual{24, code_rate, modulation_order, 1440, layers, rv, tbs_lbrm};
    [[maybe_unused]] const ldpc::transport_plan tried(usual);
    return gnuradio::make_block_sptr<nr_pdu_encoder_impl>(usual, packed, device);
}

} // namespace gr::gpuwave
