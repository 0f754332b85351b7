// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/pacer.h"
#include "blocks/ring.h"
#include "blocks/settings.h"
#include "blocks/stream_block.h"
#include "device/arguments.h"
#include "gnss/source.h"
#include "quantize/metadata.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/gpuwave/gnss_source.h>

namespace gr::gpuwave {

namespace {

//! A live source makes at least this much at once.
constexpr double least_live_call_s = 0.002;

nlohmann::json json_of(const pmt::pmt_t& value)
{
    if (pmt::is_symbol(value)) {
        return pmt::symbol_to_string(value);
    }
    if (pmt::is_f32vector(value)) {
        return pmt::f32vector_elements(value);
    }
    if (pmt::is_f64vector(value)) {
        return pmt::f64vector_elements(value);
    }
    if (pmt::is_vector(value) || pmt::is_tuple(value) || pmt::is_pair(value)) {
        const pmt::pmt_t tuple = pmt::to_tuple(value);
        nlohmann::json list = nlohmann::json::array();
        for (size_t i = 0; i < pmt::length(tuple); ++i) {
            list.push_back(json_of(pmt::tuple_ref(tuple, i)));
        }
        return list;
    }
    const std::optional<double> number = setting_from("a value", value);
    return pmt::is_bool(value) ? nlohmann::json(pmt::to_bool(value))
           : number            ? nlohmann::json(*number)
                               : nlohmann::json();
}

//! The GPUs of "cuda:0,1", or none for any other name.
std::vector<std::shared_ptr<device::gpu>> team_named(const std::string& device)
{
    std::vector<std::shared_ptr<device::gpu>> team;
    const size_t colon = device.find(':') + 1;
    if (colon > 0 && device.find(',') != std::string::npos) {
        for (const std::string_view index :
             gnss::split(std::string_view(device).substr(colon), ',')) {
            team.push_back(device::open(device.substr(0, colon) + std::string(index)));
        }
    }
    return team;
}

class gnss_source_impl : public gnss_source, public stream_block
{
public:
    // To its neighbours, a team of GPUs is a block on the CPU.
    gnss_source_impl(const scenario& scenario,
                     const std::string& device,
                     std::vector<std::shared_ptr<device::gpu>> team)
        : gr::block("gnss_source", no_ports(), no_ports()),
          stream_block(team.empty() ? device : "cpu"), d_team(std::move(team)),
          d_team_name(device),
          d_engine(adopt(d_team.empty()
                             ? gnss::make_source(gnss::setup(scenario), gpu())
                             : std::make_unique<gnss::source>(gnss::setup(scenario), d_team))),
          d_setup(d_engine.setup()), d_view(d_setup)
    {
        for (const gnss::band_setup& band : d_setup.bands) {
            for (const gnss::signal* signal : band.signals) {
                d_logger->info("band-limiting removes {:.2f} dB of {}",
                               std::max(0.0, -10 * std::log10(band.power_kept(
                                                       *signal, signal->carrier_hz))),
                               signal->name);
            }
        }
        for (const std::string& warning : d_setup.warnings) {
            d_logger->warn("{}", warning);
        }
        message_port_register_out(d_status_port);
        message_port_register_in(pmt::mp("command"));
        set_msg_handler(pmt::mp("command"),
                        [this](const pmt::pmt_t& message) { obey(message); });
        // The end of the block that sends commands is not the end of the signal.
        set_msg_handler(pmt::mp("system"), [](const pmt::pmt_t& /*message*/) {});
    }

    std::string device() const override
    {
        return d_team.empty() ? stream_block::device() : d_team_name;
    }
    size_t bands() const override { return d_setup.bands.size(); }
    double sample_rate(size_t band) const override { return band_at(band).sample_rate; }
    double center_freq(size_t band) const override { return band_at(band).center_freq; }
    std::string start_time() const override { return time_text(d_setup.time_of(0)); }
    std::optional<double> duration() const override
    {
        return d_setup.frames ? std::optional(double(*d_setup.frames) * d_setup.frame_s())
                              : std::nullopt;
    }
    uint64_t clipped() const override { return d_engine.clipped(); }
    uint64_t late() const override { return d_late; }
    double time() const override { return d_engine.next_time_s(); }
    void command(const scenario::command& command) override { d_engine.obey(command); }

    std::vector<std::string> satellites() const override
    {
        gnss::view first(d_setup);
        return names_of(first.satellites_at(double(d_setup.time_of(0))));
    }

    std::string write_metadata(const std::string& path, size_t index) const override
    {
        const gnss::band_setup& band = band_at(index);
        quantize::recording recording{path,          band.format_name, band.format,
                                      !band.is_real, band.sample_rate, band.center_freq,
                                      start_time()};
        nlohmann::json& keys = recording.details["scenario"] = changed_keys(d_setup.given);
        keys["start"] = time_text(0);
        // A recording that is cut short must still be described truly.
        keys.erase("duration");
        recording.details["satellites"] = satellites();
        recording.details["band"] = index;
        recording.details["first_t_s"] = double(d_setup.time_of(0));
        for (const gnss::signal* signal : band.signals) {
            recording.details["signals"].push_back(signal->name);
        }
        gnss::view first(d_setup);
        for (const gnss::measurement& own : first.measurements_at(d_setup.time_of(0))) {
            if (const gnss::signal& signal = *own.path->signal; signal.channel_step_hz != 0) {
                recording.details["glonass_channels"][own.path->sat.name()] = std::lround(
                    (own.path->carrier_hz - signal.carrier_hz) / signal.channel_step_hz);
            }
        }
        recording.write_metadata();
        return recording.metadata_path();
    }

private:
    const gnss::band_setup& band_at(size_t index) const
    {
        return d_setup.bands[checked("band", index, 0, bands() - 1)];
    }

    std::string time_text(long double t_s) const
    {
        return d_setup.sky.common.utc.text(d_setup.sky.start + t_s);
    }

    static std::vector<std::string> names_of(const std::vector<gnss::satellite>& satellites)
    {
        std::vector<std::string> names(satellites.size());
        std::transform(satellites.begin(), satellites.end(), names.begin(),
                       std::mem_fn(&gnss::satellite::name));
        return names;
    }

    void obey(const pmt::pmt_t& message)
    {
        try {
            nlohmann::json table = nlohmann::json::object();
            for (const auto& [name, value] : entries_of(message)) {
                table[name] = json_of(value);
            }
            command(live_command_from(table));
        } catch (const std::exception& error) {
            d_logger->error("a command was ignored: {}", error.what());
        }
    }

    void restart() override
    {
        d_late = 0;
        d_reserve_s = 0;
        d_next_status_s = double(d_setup.time_of(0));
    }

    void connected() override
    {
        std::vector<double> item_rates;
        d_rings.clear();
        for (size_t port = 0; port < bands(); ++port) {
            item_rates.push_back(double(d_engine.shape().output(port).items) /
                                 d_setup.frame_s());
            if (!d_team.empty()) {
                d_rings.emplace_back(ring::of(detail()->output(port)))->pin(*d_team[0]);
            }
        }
        if (d_setup.given.live) {
            d_pacer.start(*this, item_rates);
        }
    }

    size_t frames_allowed(size_t frames) override
    {
        d_call_began = std::chrono::steady_clock::now();
        if (!d_setup.given.live) {
            return frames;
        }
        const double room_s = d_pacer.room_s();
        if (d_pacer.fell_behind()) {
            report_lateness();
        }
        // While catching up too, a command should wait for no long call.
        return room_s < least_live_call_s
                   ? 0
                   : std::clamp<size_t>(size_t(std::min(room_s, 0.02) / d_setup.frame_s()), 1,
                                        frames);
    }

    void report_lateness()
    {
        // Ever less often.
        if (const uint64_t count = ++d_late; (count & (count - 1)) == 0) {
            d_logger->warn(
                "the source fell behind real time at {:.3f} s, for time {} in this run", time(),
                count);
        }
    }

    void edit_tags(std::vector<gr::tag_t>& /*tags*/, const device::job& job) override
    {
        const double made_s = double(job.frames) * d_setup.frame_s();
        d_pacer.add(made_s);
        if (d_setup.given.tx_time) {
            tag_burst(job);
            // With its buffers full a radio can bridge about this much.
            d_reserve_s = std::min(d_reserve_s + made_s -
                                       std::chrono::duration<double>(
                                           std::chrono::steady_clock::now() - d_call_began)
                                           .count(),
                                   4 * made_s);
            if (d_reserve_s < -made_s && !d_setup.given.live) {
                d_reserve_s = 0;
                report_lateness();
            }
        }
        for (const auto end_s = double(d_setup.time_of(job.first_frame + job.frames));
             d_next_status_s < end_s; d_next_status_s += 1) {
            if (!pmt::is_null(message_subscribers(d_status_port))) {
                publish_status(d_next_status_s);
            }
        }
    }

    void tag_burst(const device::job& job)
    {
        const double start_s = *d_setup.given.tx_time;
        for (size_t port = 0; port < bands(); ++port) {
            if (job.first_frame == 0) {
                add_item_tag(port, nitems_written(port), pmt::mp("tx_sob"), pmt::PMT_T);
                add_item_tag(port, nitems_written(port), pmt::mp("tx_time"),
                             pmt::make_tuple(pmt::from_uint64(uint64_t(start_s)),
                                             pmt::from_double(start_s - std::floor(start_s))));
            }
            if (job.first_frame + job.frames == d_setup.frames) {
                add_item_tag(port,
                             nitems_written(port) +
                                 job.frames * d_engine.shape().output(port).items - 1,
                             pmt::mp("tx_eob"), pmt::PMT_T);
            }
        }
    }

    void publish_status(double t_s)
    {
        d_view.follow(d_engine.latest_controls());
        const gnss::site place = d_view.sky().site_at(t_s);
        const gnss::vector3 velocity = d_view.sky().receiver().velocity_at(t_s);
        const std::vector<std::string> names = names_of(d_view.satellites_at(t_s));
        const pmt::pmt_t in_view = pmt::make_vector(names.size(), pmt::PMT_NIL);
        for (size_t i = 0; i < names.size(); ++i) {
            pmt::vector_set(in_view, i, pmt::mp(names[i]));
        }
        pmt::pmt_t status = pmt::make_dict();
        const auto add = [&](const char* key, const pmt::pmt_t& value) {
            status = pmt::dict_add(status, pmt::mp(key), value);
        };
        add("t_s", pmt::from_double(t_s));
        add("time", pmt::mp(time_text(t_s)));
        add("position", pmt::init_f64vector(3, {place.latitude_rad / gnss::radians_per_degree,
                                                place.longitude_rad / gnss::radians_per_degree,
                                                place.height_m}));
        add("velocity",
            pmt::init_f64vector(3, {velocity.dot(place.east), velocity.dot(place.north),
                                    velocity.dot(place.up)}));
        add("satellites", in_view);
        add("late", pmt::from_long(long(d_late)));
        message_port_pub(d_status_port, status);
    }

    const pmt::pmt_t d_status_port = pmt::mp("status");
    std::vector<std::shared_ptr<device::gpu>> d_team;
    std::string d_team_name;
    std::vector<std::shared_ptr<ring>> d_rings; //!< Page-locked for the team.
    gnss::source& d_engine;
    const gnss::setup& d_setup;
    gnss::view d_view;
    pacer d_pacer;
    std::atomic<uint64_t> d_late{0};
    std::chrono::steady_clock::time_point d_call_began;
    double d_reserve_s = 0;
    double d_next_status_s = 0;
};

} // namespace

gnss_source::sptr gnss_source::make(const scenario& scenario, const std::string& device)
{
    return gnuradio::make_block_sptr<gnss_source_impl>(scenario, device, team_named(device));
}

} // namespace gr::gpuwave
