// SPDX-License-Identifier: GPL-3.0-or-later
// Operations that make each item of one item.
#include "stream/operation.h"

namespace gr::gpuwave::stream {

layout::layout(const std::string& type, size_t vlen)
    : is_complex(checked_choice("type", type, {"float", "complex"}) == 1),
      vlen(checked_count("vlen", vlen))
{}

namespace {

template <typename T, bool Multiplies>
void combine_all(backend& backend, const device::job& job, size_t count)
{
    // More inputs than a formula takes go through the output.
    combined<T, Multiplies> some{{input<T>(job)}, 1};
    for (size_t port = 1; port <= job.other_ins.size(); ++port) {
        some.in[some.count++] = input<T>(job, port);
        if (some.count == some.most || port == job.other_ins.size()) {
            backend.tabulate(some, 1, count, job.out);
            some = {{output<T>(job)}, 1};
        }
    }
}

} // namespace

tunable<std::complex<float>>
multiply_const(std::complex<float> k, const layout& items, const gpu_pointer& gpu)
{
    const auto factor =
        std::make_shared<setting<std::complex<float>>>(k, [items](std::complex<float> value) {
            require_finite("k", value);
            if (!items.is_complex && value.imag() != 0) {
                throw std::invalid_argument("k must be real for a stream of floats");
            }
        });
    return {make_operation(
                {items.side(), items.side()}, gpu,
                [=](operation& self, const device::job& job) {
                    if (const std::complex<float> now = *factor->latest(); now.imag() == 0) {
                        self.backend->tabulate(scaled<float>{input<float>(job), now.real()}, 1,
                                               job.frames * items.floats(), job.out);
                    } else {
                        self.backend->tabulate(scaled<complex_value>{input<complex_value>(job),
                                                                     {now.real(), now.imag()}},
                                               1, job.frames * items.vlen, job.out);
                    }
                }),
            factor};
}

engine_pointer
combine(bool multiplies, size_t inputs, const layout& items, const gpu_pointer& gpu)
{
    return make_operation(
        {items.side(), items.side(), false, checked("inputs", inputs, 2, 64) - 1}, gpu,
        [=](operation& self, const device::job& job) {
            if (!multiplies) {
                combine_all<float, false>(*self.backend, job, job.frames * items.floats());
            } else {
                by_type(items.is_complex, [&](auto value) {
                    combine_all<decltype(value), true>(*self.backend, job,
                                                       job.frames * items.vlen);
                });
            }
        });
}

engine_pointer multiply_conjugate(size_t vlen, const gpu_pointer& gpu)
{
    const device::frame_side side = layout("complex", vlen).side();
    return make_operation(
        {side, side, false, 1}, gpu, [=](operation& self, const device::job& job) {
            self.backend->tabulate(
                conjugate_product{input<complex_value>(job), input<complex_value>(job, 1)}, 1,
                job.frames * vlen, job.out);
        });
}

engine_pointer mag_squared(size_t vlen, const gpu_pointer& gpu)
{
    return make_operation({layout("complex", vlen).side(), layout("float", vlen).side()}, gpu,
                          [=](operation& self, const device::job& job) {
                              self.backend->tabulate(power{input<complex_value>(job)}, 1,
                                                     job.frames * vlen, job.out);
                          });
}

engine_pointer nlog10(float n, size_t vlen, float k, const gpu_pointer& gpu)
{
    require_finite("n", n);
    require_finite("k", k);
    const device::frame_side side = layout("float", vlen).side();
    return make_operation({side, side}, gpu, [=](operation& self, const device::job& job) {
        self.backend->tabulate(logarithm{input<float>(job), float(n * std::log10(2.0)), k}, 1,
                               job.frames * vlen, job.out);
    });
}

tunable<double> rotator(double phase_inc, bool is_complex, const gpu_pointer& gpu)
{
    const auto radians = std::make_shared<setting<double>>(
        phase_inc, [](double value) { require_finite("phase_inc", value); });
    return {make_operation(
                {{is_complex ? sizeof(complex_value) : sizeof(float), 1},
                 {sizeof(complex_value), 1}},
                gpu,
                [=, phase = uint64_t{0}](operation& self, const device::job& job) mutable {
                    const uint64_t step = fixed_phase(*radians->latest() / (2 * M_PI));
                    phase = job.first_frame == 0 ? 0 : phase;
                    by_type(is_complex, [&](auto value) {
                        using type = decltype(value);
                        self.backend->tabulate(
                            rotated<type>{input<type>(job), {0, phase, step}}, 1, job.frames,
                            job.out);
                    });
                    phase += job.frames * step;
                }),
            radians};
}

tunable<double>
add_noise(double amplitude, uint64_t seed, bool is_complex, const gpu_pointer& gpu)
{
    const auto rms = std::make_shared<setting<double>>(
        amplitude, [](double value) { checked("amplitude", value, 0, 1e18); });
    const device::frame_side side{is_complex ? sizeof(complex_value) : sizeof(float), 1};
    return {make_operation({side, side}, gpu,
                           [=](operation& self, const device::job& job) {
                               const noise_setup noise{
                                   float(*rms->latest() * (is_complex ? M_SQRT1_2 : 1)), seed,
                                   random_stream::added_noise};
                               by_type(is_complex, [&](auto value) {
                                   using type = decltype(value);
                                   self.backend->tabulate(
                                       noisy<type>{input<type>(job), noise, job.first_frame}, 1,
                                       job.frames, job.out);
                               });
                           }),
            rms};
}

engine_pointer search_sorted(const std::vector<float>& table, const gpu_pointer& gpu)
{
    const auto size = uint32_t(checked_count("the table's size", table.size()));
    for (size_t i = 0; i < size; ++i) {
        if (!(table[i] >= table[i == 0 ? 0 : i - 1])) {
            throw std::invalid_argument(fmt::format(
                "table[{}] is {}, but the table must be numbers in rising order", i, table[i]));
        }
    }
    auto made =
        make_operation({{sizeof(float), 1}, {sizeof(int32_t), 1}}, gpu,
                       [=](operation& self, const device::job& job) {
                           self.backend->tabulate(
                               searched{input<float>(job), self.memory[0].data<float>(), size},
                               1, job.frames, job.out);
                       });
    made->backend->assign(made->memory[0], table);
    return made;
}

engine_pointer nearest(const complex_list& points, const gpu_pointer& gpu)
{
    const auto count = int32_t(checked_count("the number of points", points.size(), 1 << 16));
    for (const std::complex<float> point : points) {
        require_finite("points", point);
    }
    auto made = make_operation(
        {{sizeof(complex_value), 1}, {sizeof(int32_t), 1}}, gpu,
        [=](operation& self, const device::job& job) {
            self.backend->tabulate(nearest_point{input<complex_value>(job),
                                                 self.memory[0].data<complex_value>(), count},
                                   1, job.frames, job.out);
        });
    made->backend->assign(made->memory[0], points);
    return made;
}

} // namespace gr::gpuwave::stream
