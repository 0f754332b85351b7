// SPDX-License-Identifier: GPL-3.0-or-later
#include "inspect/inspection.h"

#include "device/host_run.h"
#include "gnss/search/acquisition.h"
#include "quantize/engines.h"
#include "stream/operations.h"

#include <gnuradio/fft/window.h>

#include <filesystem>
#include <fstream>
#include <future>

namespace gr::gpuwave::command {

namespace {

using json = nlohmann::ordered_json;
using gpu_pointer = std::shared_ptr<device::gpu>;

constexpr size_t spectrum_bins = 1024;
//! A longer file is measured at places spread evenly over it.
constexpr size_t most_pieces = 32;
constexpr size_t piece_samples = size_t{1} << 17;

class sample_file
{
public:
    explicit sample_file(const quantize::recording& recording)
        : d_recording(recording), d_file(recording.path, std::ios::binary),
          d_parts(recording.is_complex ? 2 : 1),
          d_frame(recording.format ? recording.format->shape()
                                   : device::frame_shape{{4 * d_parts, 1}, {4 * d_parts, 1}})
    {
        std::error_code error;
        d_frames = std::filesystem::file_size(recording.path, error) / d_frame.out.bytes();
        if (error || !d_file || d_frames == 0) {
            throw std::runtime_error(fmt::format("{}: cannot be read: {}", recording.path,
                                                 error     ? error.message()
                                                 : !d_file ? std::strerror(errno)
                                                           : "it has no samples"));
        }
    }

    size_t samples() const { return d_frames * d_frame.in.items; }
    size_t parts() const { return d_parts; }

    //! With 1.0 at full scale, and zeros past the end.
    std::vector<float> values(size_t first, size_t count)
    {
        const size_t first_frame = first / d_frame.in.items;
        const size_t frames = std::min(count / d_frame.in.items + 2, d_frames - first_frame);
        std::vector<float> all(divide_up(frames * d_frame.out.bytes(), sizeof(float)));
        d_file.seekg(std::streamoff(first_frame * d_frame.out.bytes()));
        if (!d_file.read(reinterpret_cast<char*>(all.data()),
                         std::streamsize(frames * d_frame.out.bytes()))) {
            throw std::runtime_error(fmt::format("{}: cannot be read", d_recording.path));
        }
        if (d_recording.format) {
            all = device::output_of<float>(
                *quantize::make_dequantizer(*d_recording.format, 1, nullptr), nullptr,
                all.data(), frames);
        }
        if (const auto bad = std::find_if(
                all.begin(), all.end(), [](float value) { return !(std::abs(value) < 1e10F); });
            bad != all.end()) {
            throw std::runtime_error(fmt::format("{}: sample {} holds {}: is fc32 its format?",
                                                 d_recording.path,
                                                 first + (bad - all.begin()) / d_parts, *bad));
        }
        all.erase(all.begin(), all.begin() + ptrdiff_t(first % d_frame.in.items * d_parts));
        all.resize(count * d_parts);
        return all;
    }

    std::vector<float> spread_values()
    {
        if (samples() <= most_pieces * piece_samples) {
            return values(0, samples());
        }
        std::vector<float> all;
        for (size_t piece = 0; piece < most_pieces; ++piece) {
            const std::vector<float> own =
                values((samples() - piece_samples) / (most_pieces - 1) * piece, piece_samples);
            all.insert(all.end(), own.begin(), own.end());
        }
        return all;
    }

private:
    const quantize::recording& d_recording;
    std::ifstream d_file;
    size_t d_parts;
    device::frame_shape d_frame;
    size_t d_frames;
};

double decibels(double power) { return 10 * std::log10(std::max(power, 1e-30)); }

json level_of(const std::vector<float>& values,
              size_t parts,
              const std::optional<quantize::format>& format)
{
    double squares = 0;
    std::vector<double> means(parts);
    float peak = 0;
    size_t clipped = 0;
    const size_t samples = values.size() / parts;
    for (size_t sample = 0; sample < samples; ++sample) {
        float highest = 0;
        for (size_t part = 0; part < parts; ++part) {
            const double value = values[sample * parts + part];
            squares += value * value;
            means[part] += value / double(samples);
            highest = std::max(highest, float(std::abs(value)));
        }
        peak = std::max(peak, highest);
        clipped += highest >= 1 ? 1 : 0;
    }
    // One and two bits are at their ends by design.
    return {{"samples_measured", samples},
            {"rms", std::sqrt(squares / double(values.size()))},
            {"rms_dbfs", decibels(squares / double(values.size()))},
            {"peak", peak},
            {"mean", means},
            {"clipped_fraction", format && format->is_midrise()
                                     ? json()
                                     : json(double(clipped) / double(samples))}};
}

//! Each bin has the same number of an integer format's levels.
json histogram_of(const std::vector<float>& values,
                  double peak,
                  const std::optional<quantize::format>& format,
                  const gpu_pointer& gpu)
{
    constexpr double side_bins = 32;
    const bool is_midrise = format && format->is_midrise();
    const double step = !format      ? std::max(peak, 1e-30) / 1e3
                        : is_midrise ? 2.0 / format->bits / format->bits
                                     : 1.0 / ((1 << (format->bits - 1)) - 1);
    const double width = step * std::max(1.0, std::ceil(peak / step / side_bins));
    const int side = int(std::ceil(peak / width)) + (is_midrise ? 0 : 1);
    std::vector<float> edges;
    for (int i = -side; i <= side; ++i) {
        edges.push_back(float(i * width - (is_midrise ? 0 : step / 2)));
    }
    std::vector<size_t> counts(edges.size() - 1);
    for (const int32_t above : device::output_of<int32_t>(*stream::search_sorted(edges, gpu),
                                                          gpu, values.data(), values.size())) {
        ++counts.at(above - 1);
    }
    return {{"edges", edges}, {"counts", counts}};
}

json spectrum_of(std::vector<float> values,
                 const quantize::recording& recording,
                 const gpu_pointer& gpu)
{
    const stream::layout vectors(recording.is_complex ? "complex" : "float", spectrum_bins);
    const size_t frames = std::max<size_t>(values.size() / vectors.floats(), 1);
    values.resize(frames * vectors.floats());
    const std::vector<float> window = gr::fft::window::blackman_harris(spectrum_bins);
    values = device::output_of<float>(*stream::fft(vectors, true, window, true, gpu), gpu,
                                      values.data(), frames);
    values = device::output_of<float>(*stream::mag_squared(spectrum_bins, gpu), gpu,
                                      values.data(), frames);
    values = device::output_of<float>(
        *stream::reduce("mean", {"float", spectrum_bins}, frames, false, gpu), gpu,
        values.data(), 1);
    const double rate = *recording.sample_rate;
    const double scale = rate *
                         std::inner_product(window.begin(), window.end(), window.begin(), 0.0) /
                         (recording.is_complex ? 1 : 2);
    json spectrum;
    for (size_t bin = recording.is_complex ? 0 : spectrum_bins / 2; bin < spectrum_bins;
         ++bin) {
        spectrum["frequency_hz"].push_back(*recording.center_freq +
                                           (double(bin) / spectrum_bins - 0.5) * rate);
        spectrum["dbfs_per_hz"].push_back(std::round(100 * decibels(values[bin] / scale)) /
                                          100);
    }
    return spectrum;
}

//! AltBOC looks like its two sidebands, so it is searched for only where it is known to be.
std::vector<const gnss::signal*> signals_for(const inspection& asked)
{
    std::vector<const gnss::signal*> chosen;
    for (const std::string& name : asked.signals) {
        chosen.push_back(&gnss::signal_named(name));
    }
    const nlohmann::json made = asked.recording.details.value("signals", nlohmann::json());
    const bool has_altboc = std::count(made.begin(), made.end(), "gal_e5") > 0;
    for (const gnss::signal& own : gnss::known_signals()) {
        if (asked.signals.empty() &&
            (own.name.rfind("gal_e5", 0) != 0 || (own.name == "gal_e5") == has_altboc)) {
            chosen.push_back(&own);
        }
    }
    return chosen;
}

//! Our recordings say which GLONASS satellite is on a channel.
std::string satellite_named(const std::string& found, const nlohmann::json& details)
{
    std::vector<std::string> names;
    const nlohmann::json channels = details.value("glonass_channels", nlohmann::json::object());
    for (const auto& entry : channels.items()) {
        if (fmt::format("R{:+}", entry.value().get<int>()) == found) {
            names.push_back(entry.key());
        }
    }
    return names.size() == 1 ? names[0] : found;
}

//! The highest of each group of code phases, which keeps the peak.
json thinned(const gnss::acquisition::surface& surface)
{
    const size_t lags = surface.code_phase_chips.size();
    const size_t group = divide_up(lags, 256);
    json made{{"doppler_hz", surface.doppler_hz}};
    for (size_t first = 0; first < lags; first += group) {
        made["code_phase_chips"].push_back(
            surface.code_phase_chips[std::min(first + group / 2 + 1, lags - 1)]);
        std::vector<float> column;
        for (size_t row = 0; row < surface.doppler_hz.size(); ++row) {
            const float* const own = &surface.power[row * lags];
            column.push_back(
                *std::max_element(own + first, own + std::min(first + group, lags)));
        }
        made["power"].push_back(column);
    }
    return made;
}

//! What one signal adds to the report.
json search_for(const gnss::signal& signal, const inspection& asked, const gpu_pointer& gpu)
{
    const quantize::recording& recording = asked.recording;
    sample_file file(recording);
    const double left_s = double(file.samples()) / *recording.sample_rate - asked.skip_s;
    const double period_s = gnss::replica::period_s(signal);
    const double fits_s = (std::floor(left_s / period_s + 1e-6) - 1) * period_s;
    const gnss::search_settings settings{
        &signal,
        *recording.sample_rate,
        *recording.center_freq,
        !recording.is_complex,
        asked.max_doppler_hz,
        std::min(asked.duration_s, std::max(fits_s, period_s))};
    json found = json::object();
    if (settings.channels().empty()) {
        return found;
    }
    found[fits_s > 0 ? "searched" : "too_short_for"] = {signal.name};
    if (fits_s <= 0) {
        return found;
    }
    auto searches = gnss::acquisitions_for(settings, gpu);
    const auto backend = stream::make_backend(gpu);
    device::memory samples;
    for (size_t i = 0; i < searches.size(); ++i) {
        const auto results = searches[i].run(
            backend->assign(samples, file.values(size_t(asked.skip_s * *recording.sample_rate),
                                                 searches[i].input_samples())));
        for (size_t code = 0; code < results.size(); ++code) {
            if (const auto& own = results[code]) {
                found["acquired"].push_back(
                    {{"sat", satellite_named(own->sat, recording.details)},
                     {"signal", own->signal},
                     {"doppler_hz", own->doppler_hz},
                     {"code_phase_chips", own->code_phase_chips},
                     {"cn0_dbhz", own->cn0_dbhz}});
                if (asked.wants_surface && !found.contains("surface")) {
                    found["surface"] = thinned(searches[i].surface_of(code));
                    found["surface"]["title"] = fmt::format("{} on {}", own->sat, own->signal);
                }
            }
        }
    }
    return found;
}

void add_satellites(const inspection& asked, const gpu_pointer& gpu, json& report)
{
    if (!(asked.skip_s >= 0 && asked.skip_s < report["duration_s"])) {
        throw std::invalid_argument(fmt::format("skip is {}, but the recording lasts {} s",
                                                asked.skip_s, report["duration_s"].dump()));
    }
    // The CPU takes the signals side by side; one fills a GPU.
    std::vector<std::future<json>> searches;
    for (const gnss::signal* signal : signals_for(asked)) {
        searches.push_back(std::async(gpu ? std::launch::deferred : std::launch::async,
                                      search_for, std::cref(*signal), std::cref(asked), gpu));
    }
    const std::array lists{"searched", "too_short_for", "acquired"};
    for (const char* list : lists) {
        report[list] = json::array();
    }
    for (std::future<json>& search : searches) {
        json found = search.get();
        for (const char* list : lists) {
            std::copy(found[list].begin(), found[list].end(), std::back_inserter(report[list]));
        }
        if (found.contains("surface") && !report.contains("surface")) {
            report["surface"] = found["surface"];
        }
    }
}

} // namespace

json inspection::run(const gpu_pointer& gpu) const
{
    sample_file file(recording);
    json report{{"file", recording.path},
                {"format", recording.format_name},
                {"complex", recording.is_complex},
                {"sample_rate", *recording.sample_rate},
                {"center_freq", *recording.center_freq},
                {"samples", file.samples()},
                {"duration_s", double(file.samples()) / *recording.sample_rate}};
    const std::vector<float> values = file.spread_values();
    report["level"] = level_of(values, file.parts(), recording.format);
    add_satellites(*this, gpu, report);
    report["histogram"] = histogram_of(values, report["level"]["peak"], recording.format, gpu);
    report["spectrum"] = spectrum_of(values, recording, gpu);
    return report;
}

} // namespace gr::gpuwave::command
