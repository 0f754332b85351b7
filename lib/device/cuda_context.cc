// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/cuda_context.h"

#include "device/cuda_gpu.h"

#include <fmt/format.h>

#include <stdexcept>

namespace gr::gpuwave::device {
namespace {

std::shared_ptr<CUstream_st> make_stream()
{
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    return {stream, cudaStreamDestroy};
}

std::shared_ptr<CUevent_st> make_event(unsigned flags)
{
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "create an event");
    return {event, cudaEventDestroy};
}

class cuda_queue : public queue
{
public:
    explicit cuda_queue(std::shared_ptr<cuda_context> gpu) : d_gpu(std::move(gpu)) {}

    void upload(void* to, const void* from, size_t bytes) override
    {
        d_gpu->select();
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, d_uploads.get()),
              "upload");
        order(d_uploads.get(), d_gpu->stream());
        d_download_is_last = false;
    }

    void launch(const std::function<void()>& kernels) override
    {
        d_gpu->select();
        kernels();
        check(cudaGetLastError(), "launch a kernel");
        d_download_is_last = false;
    }

    void download(void* to, const void* from, size_t bytes) override
    {
        d_gpu->select();
        order(d_gpu->stream(), d_downloads.get());
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, d_downloads.get()),
              "download");
        d_download_is_last = true;
    }

    void wait() override
    {
        d_gpu->select();
        // Other queues keep adding kernels, so wait for no more of those than necessary.
        if (!d_download_is_last) {
            order(d_gpu->stream(), d_downloads.get());
        }
        check(cudaStreamSynchronize(d_downloads.get()), "finish its work");
    }

private:
    void order(cudaStream_t first, cudaStream_t then)
    {
        check(cudaEventRecord(d_event.get(), first), "record an event");
        check(cudaStreamWaitEvent(then, d_event.get()), "order two streams");
    }

    std::shared_ptr<cuda_context> d_gpu;
    std::shared_ptr<CUstream_st> d_uploads = make_stream();
    std::shared_ptr<CUstream_st> d_downloads = make_stream();
    std::shared_ptr<CUevent_st> d_event = make_event(cudaEventDisableTiming);
    bool d_download_is_last = false;
};

} // namespace

void check(cudaError_t status, const char* action)
{
    if (status != cudaSuccess) {
        cudaGetLastError(); // Or the thread's next launch would be blamed for it.
        throw std::runtime_error(
            fmt::format("CUDA could not {}: {}", action, cudaGetErrorString(status)));
    }
}

cuda_context::cuda_context(int index) : d_index(index)
{
    select();
    d_stream = make_stream();
}

std::string cuda_context::name() const { return fmt::format("cuda:{}", d_index); }

void cuda_context::select() const { check(cudaSetDevice(d_index), "select the GPU"); }

void cuda_context::drain() const noexcept
{
    cudaSetDevice(d_index);
    cudaStreamSynchronize(stream());
}

memory cuda_context::allocate(size_t bytes)
{
    select();
    void* data = nullptr;
    check(cudaMalloc(&data, bytes), fmt::format("allocate {} bytes", bytes).c_str());
    memory block{{static_cast<uint8_t*>(data),
                  [self = shared_from_this()](uint8_t* freed) {
                      self->drain();
                      cudaFree(freed);
                  }},
                 bytes};
    fill(data, 0, bytes);
    // An upload does not wait for the kernel stream, and must not be overtaken by the zeros.
    check(cudaStreamSynchronize(stream()), "clear memory");
    return block;
}

std::shared_ptr<void> cuda_context::pin(void* host, size_t bytes)
{
    select();
    if (cudaHostRegister(host, bytes, cudaHostRegisterPortable) != cudaSuccess) {
        cudaGetLastError();
        return nullptr;
    }
    return {host, [self = shared_from_this()](void* pinned) {
                self->drain();
                cudaHostUnregister(pinned);
            }};
}

std::unique_ptr<queue> cuda_context::make_queue()
{
    select();
    return std::make_unique<cuda_queue>(shared_from_this());
}

void cuda_context::write(void* to, const void* from, size_t bytes) const
{
    if (bytes == 0) {
        return;
    }
    select();
    // From pageable memory, the call returns once the source has been staged.
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream()), "upload");
}

void cuda_context::fill(void* to, uint8_t value, size_t bytes) const
{
    select();
    check(cudaMemsetAsync(to, value, bytes, stream()), "fill memory");
}

void cuda_context::read(void* to, const void* from, size_t bytes) const
{
    select();
    // To pageable memory, the call returns once the copy has ended.
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream()), "download");
}

mailbox::mailbox(const cuda_context& gpu) : d_stream(gpu.stream())
{
    gpu.select();
    void* word = nullptr;
    check(cudaHostAlloc(&word, sizeof(uint32_t), cudaHostAllocMapped), "map host memory");
    d_word = {static_cast<uint32_t*>(word), cudaFreeHost};
    d_written = make_event(cudaEventDisableTiming);
}

void mailbox::post() { check(cudaEventRecord(d_written.get(), d_stream), "record an event"); }

uint32_t mailbox::wait() const
{
    check(cudaEventSynchronize(d_written.get()), "finish its work");
    return *d_word;
}

cuda_inventory find_cuda_gpus()
{
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        cudaGetLastError();
        int driver = 0;
        cudaDriverGetVersion(&driver);
        return {{}, driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)};
    }
    cuda_inventory found;
    for (int index = 0; index < count; ++index) {
        cudaDeviceProp card{};
        check(cudaGetDeviceProperties(&card, index), "describe a GPU");
        if (10 * card.major + card.minor >= GPUWAVE_OLDEST_ARCHITECTURE) {
            found.gpus[index] = fmt::format("{}, sm_{}{}, {} GiB", card.name, card.major,
                                            card.minor, card.totalGlobalMem >> 30);
        }
    }
    if (found.gpus.empty()) {
        found.why_none =
            fmt::format("no GPU is as new as this build's sm_{}", GPUWAVE_OLDEST_ARCHITECTURE);
    }
    return found;
}

std::shared_ptr<gpu> open_cuda_gpu(int index) { return std::make_shared<cuda_context>(index); }

double cuda_seconds(gpu& gpu, int repeats, const std::function<void()>& kernels)
{
    const auto& context = dynamic_cast<cuda_context&>(gpu);
    context.select();
    const auto begin = make_event(cudaEventDefault);
    const auto end = make_event(cudaEventDefault);
    check(cudaEventRecord(begin.get(), context.stream()), "record an event");
    for (int i = 0; i < repeats; ++i) {
        kernels();
    }
    check(cudaGetLastError(), "launch a kernel");
    check(cudaEventRecord(end.get(), context.stream()), "record an event");
    check(cudaEventSynchronize(end.get()), "finish its work");
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, begin.get(), end.get()), "time its work");
    return 1e-3 * milliseconds / repeats;
}

void cuda_copy(gpu& gpu, void* to, const void* from, size_t bytes)
{
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice,
                          dynamic_cast<cuda_context&>(gpu).stream()),
          "copy");
}

size_t cuda_free_bytes(gpu& gpu)
{
    dynamic_cast<cuda_context&>(gpu).select();
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "count its memory");
    return free;
}

} // namespace gr::gpuwave::device
