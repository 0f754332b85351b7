// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_block.h"
#include "stream/operations.h"

#include <gnuradio/gpuwave/stream_operations.h>

namespace gr::gpuwave {

namespace {

template <typename Block, typename Make>
std::shared_ptr<Block> make_plain(const char* name, const std::string& device, const Make& make)
{
    struct impl : Block, stream_block {
        impl(const char* name,
             const std::string& device,
             const std::function<stream::engine_pointer(const stream::gpu_pointer&)>& make)
            : gr::block(name, no_ports(), no_ports()), stream_block(device)
        {
            adopt(make(gpu()));
        }
    };
    return gnuradio::make_block_sptr<impl>(name, device, make);
}

template <typename Block, typename T>
class tunable_block : public Block, public stream_block
{
protected:
    using maker = std::function<stream::tunable<T>(const stream::gpu_pointer&)>;

    tunable_block(const maker& make, const std::string& device) : stream_block(device)
    {
        stream::tunable<T> made = make(gpu());
        adopt(std::move(made.engine));
        d_value = made.value;
    }

    void set(const T& value) { d_value->set(value); }

private:
    std::shared_ptr<stream::setting<T>> d_value;
};

bool is_complex(const std::string& type) { return stream::layout(type, 1).is_complex; }

} // namespace

multiply_const::sptr multiply_const::make(gr_complex k,
                                          size_t vlen,
                                          const std::string& type,
                                          const std::string& device)
{
    struct impl : tunable_block<multiply_const, gr_complex> {
        impl(const maker& make, const std::string& device)
            : gr::block("multiply_const", no_ports(), no_ports()), tunable_block(make, device)
        {}
        void set_k(gr_complex value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) {
            return stream::multiply_const(k, {type, vlen}, gpu);
        },
        device);
}

add::sptr
add::make(size_t inputs, size_t vlen, const std::string& type, const std::string& device)
{
    return make_plain<add>("add", device, [&](const auto& gpu) {
        return stream::combine(false, inputs, {type, vlen}, gpu);
    });
}

multiply::sptr
multiply::make(size_t inputs, size_t vlen, const std::string& type, const std::string& device)
{
    return make_plain<multiply>("multiply", device, [&](const auto& gpu) {
        return stream::combine(true, inputs, {type, vlen}, gpu);
    });
}

multiply_conjugate::sptr multiply_conjugate::make(size_t vlen, const std::string& device)
{
    return make_plain<multiply_conjugate>("multiply_conjugate", device, [&](const auto& gpu) {
        return stream::multiply_conjugate(vlen, gpu);
    });
}

complex_to_mag_squared::sptr complex_to_mag_squared::make(size_t vlen,
                                                          const std::string& device)
{
    return make_plain<complex_to_mag_squared>(
        "complex_to_mag_squared", device,
        [&](const auto& gpu) { return stream::mag_squared(vlen, gpu); });
}

nlog10::sptr nlog10::make(float n, size_t vlen, float k, const std::string& device)
{
    return make_plain<nlog10>("nlog10", device,
                              [&](const auto& gpu) { return stream::nlog10(n, vlen, k, gpu); });
}

rotator::sptr
rotator::make(double phase_inc, const std::string& type, const std::string& device)
{
    struct impl : tunable_block<rotator, double> {
        impl(const maker& make, const std::string& device)
            : gr::block("rotator", no_ports(), no_ports()), tunable_block(make, device)
        {}
        void set_phase_inc(double value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) { return stream::rotator(phase_inc, is_complex(type), gpu); },
        device);
}

add_noise::sptr add_noise::make(double amplitude,
                                uint64_t seed,
                                const std::string& type,
                                const std::string& device)
{
    struct impl : tunable_block<add_noise, double> {
        impl(const maker& make, const std::string& device)
            : gr::block("add_noise", no_ports(), no_ports()), tunable_block(make, device)
        {}
        void set_amplitude(double value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) {
            return stream::add_noise(amplitude, seed, is_complex(type), gpu);
        },
        device);
}

fir_filter::sptr fir_filter::make(size_t decimation,
                                  const std::vector<gr_complex>& taps,
                                  const std::string& type,
                                  const std::string& device)
{
    struct impl : tunable_block<fir_filter, std::vector<gr_complex>> {
        impl(const maker& make, const std::string& device)
            : gr::block("fir_filter", no_ports(), no_ports()), tunable_block(make, device)
        {}
        void set_taps(const std::vector<gr_complex>& value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) {
            return stream::fir_filter(decimation, false, taps, is_complex(type), gpu);
        },
        device);
}

interp_fir_filter::sptr interp_fir_filter::make(size_t interpolation,
                                                const std::vector<gr_complex>& taps,
                                                const std::string& type,
                                                const std::string& device)
{
    struct impl : tunable_block<interp_fir_filter, std::vector<gr_complex>> {
        impl(const maker& make, const std::string& device)
            : gr::block("interp_fir_filter", no_ports(), no_ports()),
              tunable_block(make, device)
        {}
        void set_taps(const std::vector<gr_complex>& value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) {
            return stream::fir_filter(interpolation, true, taps, is_complex(type), gpu);
        },
        device);
}

reduce::sptr reduce::make(const std::string& operation,
                          size_t vlen,
                          size_t across,
                          const std::string& type,
                          bool indices,
                          const std::string& device)
{
    return make_plain<reduce>("reduce", device, [&](const auto& gpu) {
        return stream::reduce(operation, {type, vlen}, across, indices, gpu);
    });
}

regroup::sptr regroup::make(size_t in_vlen,
                            size_t out_vlen,
                            const std::string& type,
                            const std::string& device)
{
    return make_plain<regroup>("regroup", device, [&](const auto& gpu) {
        return stream::regroup({type, in_vlen}, out_vlen, gpu);
    });
}

gather::sptr gather::make(const std::vector<int>& indices,
                          size_t vlen,
                          const std::string& type,
                          const std::string& device)
{
    return make_plain<gather>("gather", device, [&](const auto& gpu) {
        return stream::gather(indices, {type, vlen}, gpu);
    });
}

scatter::sptr scatter::make(const std::vector<int>& indices,
                            size_t vlen,
                            const std::string& repeats,
                            const std::string& type,
                            const std::string& device)
{
    return make_plain<scatter>("scatter", device, [&](const auto& gpu) {
        return stream::scatter(indices, {type, vlen}, repeats, gpu);
    });
}

keep::sptr keep::make(float threshold, size_t vlen, bool above, const std::string& device)
{
    struct impl : tunable_block<keep, float> {
        impl(const maker& make, const std::string& device)
            : gr::block("keep", no_ports(), no_ports()), tunable_block(make, device)
        {}
        void set_threshold(float value) override { set(value); }
    };
    return gnuradio::make_block_sptr<impl>(
        [&](const auto& gpu) { return stream::keep(threshold, vlen, above, gpu); }, device);
}

sort::sptr sort::make(size_t vlen, bool descending, bool indices, const std::string& device)
{
    return make_plain<sort>("sort", device, [&](const auto& gpu) {
        return stream::sort(vlen, descending, vlen, indices, gpu);
    });
}

top_k::sptr top_k::make(size_t vlen, size_t k, bool indices, const std::string& device)
{
    return make_plain<top_k>("top_k", device, [&](const auto& gpu) {
        return stream::sort(vlen, true, k, indices, gpu);
    });
}

median::sptr median::make(size_t vlen, const std::string& device)
{
    return make_plain<median>("median", device,
                              [&](const auto& gpu) { return stream::median(vlen, gpu); });
}

search_sorted::sptr search_sorted::make(const std::vector<float>& table,
                                        const std::string& device)
{
    return make_plain<search_sorted>("search_sorted", device, [&](const auto& gpu) {
        return stream::search_sorted(table, gpu);
    });
}

nearest::sptr nearest::make(const std::vector<gr_complex>& points, const std::string& device)
{
    return make_plain<nearest>("nearest", device,
                               [&](const auto& gpu) { return stream::nearest(points, gpu); });
}

fft_v::sptr fft_v::make(size_t fft_size,
                        bool forward,
                        const std::vector<float>& window,
                        bool shift,
                        const std::string& type,
                        const std::string& device)
{
    return make_plain<fft_v>("fft", device, [&](const auto& gpu) {
        return stream::fft({type, fft_size}, forward, window, shift, gpu);
    });
}

} // namespace gr::gpuwave
