// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"
#include "gnss/search/acquisition.h"
#include "stream/operation.h"

namespace gr::gpuwave {

namespace {

class gnss_search_impl : public gnss_search, public stream_block
{
public:
    gnss_search_impl(const gnss::search_settings& settings,
                     double interval_s,
                     const std::string& device)
        : gr::block("gnss_search", no_ports(), no_ports()), stream_block(device),
          d_searches(gnss::acquisitions_for(settings, gpu()))
    {
        if (d_searches.empty()) {
            throw std::invalid_argument(
                fmt::format("sample_rate {:.0f} around center_freq {:.0f} holds too little of "
                            "{}, whose carrier is at {:.0f} Hz",
                            settings.sample_rate, settings.center_freq, settings.signal->name,
                            settings.signal->carrier_hz));
        }
        size_t samples = 0;
        for (const gnss::acquisition& search : d_searches) {
            samples = std::max(samples, search.input_samples());
        }
        checked("the number of samples in a search", samples, 1, 2 * stream::most_values);
        d_frames_per_search =
            std::max(1LL, std::llround(checked("interval", interval_s, 0, 1e8, "s") *
                                       settings.sample_rate / double(samples)));
        const size_t codes = settings.signal->channel_step_hz != 0
                                 ? glonass_channels
                                 : gnss::facts_of(settings.signal->system).satellites;
        d_levels.resize(codes);
        adopt(stream::make_operation({{sizeof(float) * (settings.is_real ? 1 : 2), samples},
                                      {codes * sizeof(float), 1},
                                      true,
                                      0,
                                      {},
                                      true},
                                     gpu(),
                                     [this](stream::operation& self, const device::job& job) {
                                         run_searches(self, job);
                                     }));
        message_port_register_out(d_port);
    }

    std::vector<result> acquired() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_acquired;
    }

private:
    static constexpr size_t glonass_channels = 14;

    void run_searches(stream::operation& self, const device::job& job)
    {
        self.kept_items = 0;
        for (size_t frame = 0; frame < job.frames; ++frame) {
            // A last short frame is searched only if there was no other.
            if ((job.first_frame + frame) % d_frames_per_search == 0 &&
                (job.padding_items == 0 || job.first_frame == 0)) {
                search(self.slice(job, frame, 1).in);
                const size_t bytes = self.shape().out.bytes();
                self.backend->write(job.out + self.kept_items++ * bytes, d_levels.data(),
                                    bytes);
            }
        }
    }

    void search(const void* in)
    {
        std::vector<result> found;
        std::fill(d_levels.begin(), d_levels.end(), 0.0F);
        for (gnss::acquisition& own : d_searches) {
            const auto results = own.run(in);
            for (size_t code = 0; code < results.size(); ++code) {
                if (results[code]) {
                    d_levels[own.place_of(code)] =
                        float(found.emplace_back(*results[code]).cn0_dbhz);
                }
            }
        }
        const pmt::pmt_t list = pmt::make_vector(found.size(), pmt::PMT_NIL);
        for (size_t i = 0; i < found.size(); ++i) {
            pmt::pmt_t keys = pmt::make_dict();
            for (const auto& [key, value] :
                 {std::pair{"sat", pmt::mp(found[i].sat)},
                  {"signal", pmt::mp(found[i].signal)},
                  {"doppler_hz", pmt::mp(found[i].doppler_hz)},
                  {"code_phase_chips", pmt::mp(found[i].code_phase_chips)},
                  {"cn0_dbhz", pmt::mp(found[i].cn0_dbhz)}}) {
                keys = pmt::dict_add(keys, pmt::mp(key), value);
            }
            pmt::vector_set(list, i, keys);
        }
        message_port_pub(d_port, list);
        const std::lock_guard lock(d_mutex);
        d_acquired = found;
    }

    std::vector<gnss::acquisition> d_searches;
    uint64_t d_frames_per_search;
    std::vector<float> d_levels;
    const pmt::pmt_t d_port = pmt::mp("acquired");
    mutable std::mutex d_mutex;
    std::vector<result> d_acquired;
};

} // namespace

gnss_search::sptr gnss_search::make(const std::string& signal,
                                    double sample_rate,
                                    std::optional<double> center_freq,
                                    double max_doppler,
                                    double duration,
                                    double interval,
                                    const std::string& type,
                                    const std::string& device)
{
    const gnss::signal& known = gnss::signal_named(signal, "signal");
    return gnuradio::make_block_sptr<gnss_search_impl>(
        gnss::search_settings{&known, sample_rate, center_freq.value_or(known.carrier_hz),
                              !stream::layout(type, 1).is_complex, max_doppler, duration},
        interval, device);
}

} // namespace gr::gpuwave
