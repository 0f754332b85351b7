// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream/cuda_fft.h"

#include "stream/cuda_backend.h"

#include <cufft.h>
#include <dlfcn.h>
#include <fmt/format.h>

namespace gr::gpuwave::stream {

namespace {

//! Beyond these, plans are made only for powers of two, which bounds their number.
constexpr size_t exact_plans = 4;

template <typename Function>
Function* cufft_function(const char* name)
{
    static const std::string file = fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR);
    static void* const library = dlopen(file.c_str(), RTLD_NOW);
    void* const found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found == nullptr) {
        throw std::runtime_error(fmt::format("an FFT on the GPU needs {}, which could not be "
                                             "loaded: install cuFFT, or use device cpu",
                                             file));
    }
    return reinterpret_cast<Function*>(found);
}

#define GPUWAVE_CUFFT(name) cufft_function<decltype(name)>(#name)

struct cufft_library {
    decltype(&cufftPlan1d) plan = GPUWAVE_CUFFT(cufftPlan1d);
    decltype(&cufftSetStream) set_stream = GPUWAVE_CUFFT(cufftSetStream);
    decltype(&cufftExecC2C) execute = GPUWAVE_CUFFT(cufftExecC2C);
    decltype(&cufftDestroy) destroy = GPUWAVE_CUFFT(cufftDestroy);
};

const cufft_library& cufft()
{
    static const cufft_library library;
    return library;
}

void check(cufftResult status, const char* action)
{
    if (status != CUFFT_SUCCESS) {
        throw std::runtime_error(fmt::format("cuFFT could not {}: {}", action,
                                             status == CUFFT_ALLOC_FAILED
                                                 ? "out of memory"
                                                 : fmt::format("error {}", int(status))));
    }
}

class cuda_transform : public transform
{
public:
    cuda_transform(const std::shared_ptr<device::cuda_context>& gpu, size_t size, bool forward)
        : d_backend(gpu), d_fft(gpu, size, forward), d_size(size)
    {}

    void run(const formula& in, size_t rows, complex_value* out) override
    {
        const auto* const plain = std::get_if<weighted<complex_value>>(&in);
        if (plain != nullptr && plain->roll == 0 && plain->weights == nullptr) {
            d_fft.run(plain->in, rows, out);
        } else {
            d_backend.tabulate(in, rows, d_size, out);
            d_fft.run(out, rows, out);
        }
    }

private:
    cuda_backend d_backend;
    cuda_fft d_fft;
    size_t d_size;
};

} // namespace

cuda_fft::cuda_fft(std::shared_ptr<device::cuda_context> gpu, size_t size, bool forward)
    : d_gpu(std::move(gpu)), d_size(size), d_forward(forward)
{
    cufft();
}

cuda_fft::~cuda_fft()
{
    d_gpu->drain();
    for (const auto& [rows, plan] : d_plans) {
        cufft().destroy(plan);
    }
}

void cuda_fft::run(const complex_value* in, size_t rows, complex_value* out)
{
    for (size_t done = 0, count = 0; done < rows; done += count) {
        count = rows - done;
        if (d_plans.count(count) == 0 && d_plans.size() >= exact_plans) {
            count = size_t{1} << std::ilogb(count);
        }
        if (d_plans.count(count) == 0) {
            cufftHandle plan = 0;
            check(cufft().plan(&plan, int(d_size), CUFFT_C2C, int(count)), "make a plan");
            check(cufft().set_stream(d_plans[count] = plan, d_gpu->stream()), "take a stream");
        }
        check(cufft().execute(d_plans[count],
                              reinterpret_cast<cufftComplex*>(
                                  const_cast<complex_value*>(in + done * d_size)),
                              reinterpret_cast<cufftComplex*>(out + done * d_size),
                              d_forward ? CUFFT_FORWARD : CUFFT_INVERSE),
              "transform");
    }
}

std::unique_ptr<transform> cuda_backend::make_transform(size_t size, bool forward)
{
    return std::make_unique<cuda_transform>(d_gpu, size, forward);
}

} // namespace gr::gpuwave::stream
