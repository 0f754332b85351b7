// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/operation.h"

namespace gr::gpuwave::stream {

namespace {

constexpr size_t most_taps = size_t{1} << 20;
constexpr size_t most_factor = size_t{1} << 16;

bool are_real(const complex_list& taps)
{
    return std::all_of(taps.begin(), taps.end(),
                       [](std::complex<float> tap) { return tap.imag() == 0; });
}

template <typename T>
class fir_body
{
public:
    fir_body(int phases, bool interpolates, std::shared_ptr<setting<complex_list>> taps)
        : d_phases(phases), d_interpolates(interpolates), d_setting(std::move(taps))
    {}

    void operator()(operation& self, const device::job& job)
    {
        backend& backend = *self.backend;
        if (const auto latest = d_setting->latest(); latest != d_taps) {
            load(backend, latest);
        }
        const int stride = d_interpolates ? 1 : d_phases;
        d_history = job.first_frame == 0 ? 0 : d_history;
        const with_history<T> in{self.memory[0].data<T>() + d_history, d_history, input<T>(job),
                                 int(job.frames) * stride};
        const auto filter = [&](const auto* taps) {
            using tap = std::decay_t<decltype(*taps)>;
            backend.filter(filtering<T, tap>{in, taps, d_steps, d_phases, d_interpolates,
                                             int(job.frames), output<T>(job)});
        };
        if (d_has_real_taps) {
            filter(d_table.data<float>());
        } else if constexpr (std::is_same_v<T, complex_value>) {
            filter(d_table.data<complex_value>());
        }

        const int fresh = std::min(in.count, d_steps * stride);
        const int old = std::min(d_history, d_steps * stride - fresh);
        T* const kept = backend.room<T>(self.memory[1], size_t(d_steps) * stride);
        if (old > 0) {
            backend.copy(kept, in.history_end - old, old * sizeof(T));
        }
        backend.copy(kept + old, in.in + in.count - fresh, fresh * sizeof(T));
        d_history = old + fresh;
        std::swap(self.memory[0], self.memory[1]);
    }

private:
    void load(backend& backend, const std::shared_ptr<const complex_list>& taps)
    {
        d_taps = taps;
        d_steps = int(round_up(divide_up(taps->size(), d_phases), filter_steps));
        d_has_real_taps = are_real(*taps);
        std::vector<float> table;
        for (const std::complex<float> tap : *taps) {
            table.push_back(tap.real());
            if (!d_has_real_taps) {
                table.push_back(tap.imag());
            }
        }
        table.resize(size_t(d_steps) * d_phases * (d_has_real_taps ? 1 : 2));
        backend.assign(d_table, table);
    }

    int d_phases;
    bool d_interpolates;
    std::shared_ptr<setting<complex_list>> d_setting;
    std::shared_ptr<const complex_list> d_taps;
    device::memory d_table;
    int d_steps = 0;
    bool d_has_real_taps = true;
    int d_history = 0;
};

} // namespace

tunable<complex_list> fir_filter(size_t factor,
                                 bool interpolates,
                                 const complex_list& taps,
                                 bool is_complex,
                                 const gpu_pointer& gpu)
{
    checked_count(interpolates ? "interpolation" : "decimation", factor, most_factor);
    const auto latest =
        std::make_shared<setting<complex_list>>(taps, [=](const complex_list& given) {
            checked_count("the number of taps", given.size(), most_taps);
            for (const std::complex<float> tap : given) {
                require_finite("taps", tap);
            }
            if (!is_complex && !are_real(given)) {
                throw std::invalid_argument("taps must be real for a stream of floats");
            }
        });
    tunable<complex_list> made{nullptr, latest};
    by_type(is_complex, [&](auto value) {
        made.engine = make_operation(
            {{sizeof value, interpolates ? 1 : factor},
             {sizeof value, interpolates ? factor : 1},
             true},
            gpu, fir_body<decltype(value)>(int(factor), interpolates || factor == 1, latest));
    });
    return made;
}

} // namespace gr::gpuwave::stream
