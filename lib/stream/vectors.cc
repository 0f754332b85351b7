// SPDX-License-Identifier: GPL-3.0-or-later
// Operations on whole vectors.
#include "stream/operation.h"

#include <utility>

namespace gr::gpuwave::stream {

namespace {

engine_pointer route(const layout& in,
                     const layout& out,
                     const std::vector<int32_t>& first,
                     const std::vector<int32_t>& next,
                     const gpu_pointer& gpu)
{
    auto made = make_operation(
        {in.side(), out.side()}, gpu, [=](operation& self, const device::job& job) {
            by_type(in.is_complex, [&](auto value) {
                using type = decltype(value);
                self.backend->tabulate(routed<type>{input<type>(job), in.vlen,
                                                    self.memory[0].data<int32_t>(),
                                                    self.memory[1].data<int32_t>()},
                                       job.frames, out.vlen, job.out);
            });
        });
    made->backend->assign(made->memory[0], first);
    made->backend->assign(made->memory[1], next);
    return made;
}

//! The layout with one value for each index. Each must lie in `whole`.
layout indexed(const std::vector<int>& indices, layout whole)
{
    for (size_t i = 0; i < indices.size(); ++i) {
        if (indices[i] < 0 || size_t(indices[i]) >= whole.vlen) {
            throw std::invalid_argument(fmt::format(
                "indices[{}] is {}, but must be from 0 to {}", i, indices[i], whole.vlen - 1));
        }
    }
    whole.vlen = checked_count("the number of indices", indices.size());
    return whole;
}

//! Calls `use` for some vectors at a time, with their order.
template <typename Use>
void for_sorted(operation& self,
                const device::job& job,
                size_t vlen,
                bool descending,
                size_t needed,
                const Use& use)
{
    backend& backend = *self.backend;
    const size_t most = divide_up(backend.working_set(), vlen);
    for (size_t done = 0; done < job.frames; done += most) {
        const device::job some = self.slice(job, done, most);

        int32_t* const order = !some.other_outs.empty() && needed == vlen
                                   ? output<int32_t>(some, 1)
                                   : backend.room<int32_t>(self.memory[0], some.frames * vlen);
        backend.sort({input<float>(some), descending}, some.frames, vlen, needed, order);
        use(some, ranked{input<float>(some), {order, vlen}});
    }
}

} // namespace

engine_pointer reduce(const std::string& operation_name,
                      const layout& items,
                      size_t across,
                      bool indices,
                      const gpu_pointer& gpu)
{
    const size_t choice =
        checked_choice("operation", operation_name, {"sum", "mean", "min", "max"});
    const bool is_extreme = choice >= 2;
    if (is_extreme ? items.is_complex : indices) {
        throw std::invalid_argument(is_extreme ? "min and max need floats"
                                               : "only min and max have indices");
    }
    checked("across", across, 0, most_values / items.vlen);
    layout out = items;
    out.vlen = across > 0 ? items.vlen : 1;
    const size_t rows = across > 0 ? across : items.vlen;
    const reduction folding{!is_extreme   ? reduction::kind::sum
                            : choice == 2 ? reduction::kind::minimum
                                          : reduction::kind::maximum,
                            rows, out.floats(), choice == 1 ? 1 / float(rows) : 1};
    device::frame_shape shape{items.side(std::max<size_t>(across, 1)), out.side(), true};
    shape.other_outs.resize(indices ? 1 : 0, out.side());
    return make_operation(shape, gpu, [=](operation& self, const device::job& job) {
        reduction own = folding;
        if (job.padding_items > 0) {
            // A last short group is folded as it is: zeros would change a mean or an extreme.
            own.rows -= job.padding_items;
            own.scale = choice == 1 ? 1 / float(own.rows) : 1;
        }
        own.tables = job.frames;
        own.in = input<float>(job);
        own.out = output<float>(job);
        own.out_rows = indices ? output<int32_t>(job, 1) : nullptr;
        self.backend->reduce(own);
    });
}

engine_pointer regroup(const layout& in, size_t out_vlen, const gpu_pointer& gpu)
{
    layout out = in;
    out.vlen = checked_count("out_vlen", out_vlen);
    const size_t values = std::max(in.vlen, out.vlen);
    if (values % in.vlen != 0 || values % out.vlen != 0) {
        throw std::invalid_argument(fmt::format(
            "in_vlen is {} and out_vlen {}, but one must divide the other", in.vlen, out.vlen));
    }
    return make_operation({in.side(values / in.vlen), out.side(values / out.vlen)}, gpu,
                          [](operation& self, const device::job& job) {
                              self.backend->copy(job.out, job.in,
                                                 job.frames * self.shape().in.bytes());
                          });
}

engine_pointer gather(const std::vector<int>& indices, const layout& in, const gpu_pointer& gpu)
{
    return route(in, indexed(indices, in), indices, {}, gpu);
}

engine_pointer scatter(const std::vector<int>& indices,
                       const layout& out,
                       const std::string& repeats,
                       const gpu_pointer& gpu)
{
    checked_choice("repeats", repeats, {"refuse", "last", "sum"});
    const layout in = indexed(indices, out);
    std::vector<int32_t> first(out.vlen, -1);
    std::vector<int32_t> next(repeats == "sum" ? in.vlen : 0);
    for (size_t i = 0; i < in.vlen; ++i) {
        const int32_t earlier = std::exchange(first[indices[i]], int32_t(i));
        if (earlier >= 0 && repeats == "refuse") {
            throw std::invalid_argument(
                fmt::format("indices[{}] and indices[{}] are both {}: set repeats to 'last' or "
                            "'sum' to allow that",
                            earlier, i, indices[i]));
        }
        if (!next.empty()) {
            next[i] = earlier;
        }
    }
    return route(in, out, first, next, gpu);
}

tunable<float> keep(float threshold, size_t vlen, bool above, const gpu_pointer& gpu)
{
    const auto limit = std::make_shared<setting<float>>(threshold, [](float value) {
        if (std::isnan(value)) {
            throw std::invalid_argument("threshold must be a number");
        }
    });
    const device::frame_shape shape{layout("float", vlen).side(),
                                    {sizeof(float), vlen},
                                    false,
                                    0,
                                    {{sizeof(int64_t), vlen}},
                                    true};
    return {make_operation(shape, gpu,
                           [=](operation& self, const device::job& job) {
                               const selected made = self.backend->select(
                                   {input<float>(job), job.frames * vlen, *limit->latest(),
                                    above, int64_t(job.first_frame * vlen), output<float>(job),
                                    output<int64_t>(job, 1), job.spare_frames * vlen});
                               self.kept_items = made.kept;
                               self.spare_frames_taken = made.took_spare ? job.spare_frames : 0;
                           }),
            limit};
}

engine_pointer
sort(size_t vlen, bool descending, size_t count, bool indices, const gpu_pointer& gpu)
{
    device::frame_shape shape{layout("float", vlen).side(),
                              layout("float", checked_count("k", count, vlen)).side()};
    shape.other_outs.resize(indices ? 1 : 0, shape.out);
    return make_operation(shape, gpu, [=](operation& self, const device::job& job) {
        for_sorted(self, job, vlen, descending, count,
                   [&](const device::job& some, const ranked& sorted) {
                       self.backend->tabulate(sorted, some.frames, count, some.out);
                       if (indices && count < vlen) {
                           self.backend->tabulate(sorted.ranks, some.frames, count,
                                                  some.output(1));
                       }
                   });
    });
}

engine_pointer median(size_t vlen, const gpu_pointer& gpu)
{
    return make_operation({layout("float", vlen).side(), {sizeof(float), 1}}, gpu,
                          [=](operation& self, const device::job& job) {
                              for_sorted(self, job, vlen, false, vlen / 2 + 1,
                                         [&](const device::job& some, const ranked& sorted) {
                                             self.backend->tabulate(middle{sorted}, 1,
                                                                    some.frames, some.out);
                                         });
                          });
}

engine_pointer fft(const layout& in,
                   bool forward,
                   const std::vector<float>& window,
                   bool shift,
                   const gpu_pointer& gpu)
{
    const size_t size = in.vlen;
    if (!window.empty() && window.size() != size) {
        throw std::invalid_argument(
            fmt::format("window has {} values, but must have none or {}", window.size(), size));
    }
    const size_t roll = shift && !forward ? size / 2 : 0;
    complex_list weights(window.empty() && !(shift && forward) ? 0 : size);
    for (size_t i = 0; i < weights.size(); ++i) {
        // A tone in the window shifts the spectrum, with no pass of its own.
        const size_t turn = shift && forward ? i * (size / 2) % size : 0;
        const std::complex<double> tone =
            2 * turn == size ? -1 : std::polar(1.0, 2 * M_PI * double(turn) / double(size));
        weights[i] = tone * (window.empty() ? 1.0 : window[(i + roll) % size]);
    }
    const std::shared_ptr<transform> transform =
        make_backend(gpu)->make_transform(size, forward);
    auto made = make_operation({in.side(), layout("complex", size).side()}, gpu,
                               [=](operation& self, const device::job& job) {
                                   by_type(in.is_complex, [&](auto value) {
                                       using type = decltype(value);
                                       transform->run(
                                           weighted<type>{input<type>(job), size, roll,
                                                          self.memory[0].data<complex_value>()},
                                           job.frames, output<complex_value>(job));
                                   });
                               });
    made->backend->assign(made->memory[0], weights);
    return made;
}

} // namespace gr::gpuwave::stream
