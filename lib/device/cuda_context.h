// SPDX-License-Identifier: GPL-3.0-or-later
// A GPU as CUDA back ends see it.
#pragma once

#include "device/gpu.h"

#include <cuda_runtime_api.h>

#include <vector>

namespace gr::gpuwave::device {

//! Throws a std::runtime_error that names `action` and CUDA's cause.
void check(cudaError_t status, const char* action);

class cuda_context : public gpu, public std::enable_shared_from_this<cuda_context>
{
public:
    explicit cuda_context(int index);

    std::string name() const override;
    bool runs_cuda() const override { return true; }
    memory allocate(size_t bytes) override;
    memory allocate_ring(size_t bytes) override;
    std::shared_ptr<void> pin(void* host, size_t bytes) override;
    std::unique_ptr<queue> make_queue() override;

    //! Makes this the calling thread's GPU.
    void select() const;
    //! The one stream that all kernels run in.
    cudaStream_t stream() const { return d_stream.get(); }

    //! A small copy in kernel order. `from` may be reused at once.
    void write(void* to, const void* from, size_t bytes) const;
    void fill(void* to, uint8_t value, size_t bytes) const;

    //! Grows `to` as needed, and fills it in kernel order.
    template <typename T>
    void assign(memory& to, const std::vector<T>& values)
    {
        reserve(to, values.size() * sizeof(T));
        write(to.data(), values.data(), values.size() * sizeof(T));
    }

    template <typename T>
    memory copy_of(const std::vector<T>& values)
    {
        memory copy;
        assign(copy, values);
        return copy;
    }

    //! Waits for the kernels launched so far.
    template <typename T>
    T read(const T* from) const
    {
        T value;
        read(&value, from, sizeof(T));
        return value;
    }
    void read(void* to, const void* from, size_t bytes) const;

    //! The same wait for deleters, which cannot report errors.
    void drain() const noexcept;

private:
    int d_index;
    std::shared_ptr<CUstream_st> d_stream;
};

//! A word that a kernel writes into host memory, which can be read while later kernels run.
class mailbox
{
public:
    explicit mailbox(const cuda_context& gpu);

    uint32_t* address() const { return d_word.get(); }
    //! Call after launching the kernel that writes.
    void post();
    uint32_t wait() const;

private:
    cudaStream_t d_stream;
    std::shared_ptr<uint32_t> d_word;
    std::shared_ptr<CUevent_st> d_written;
};

inline std::shared_ptr<cuda_context> as_cuda(const std::shared_ptr<gpu>& gpu)
{
    return std::static_pointer_cast<cuda_context>(gpu);
}

} // namespace gr::gpuwave::device
