// SPDX-License-Identifier: GPL-3.0-or-later
// The little that blocks need from a GPU. CUDA implements it, and so does a stand-in for tests.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace gr::gpuwave::device {

constexpr bool cuda_built = GPUWAVE_CUDA;

//! Device memory, freed with its last copy once queued kernels have finished.
struct memory {
    std::shared_ptr<uint8_t> owner;
    size_t size = 0;

    template <typename T = uint8_t>
    T* data() const
    {
        return reinterpret_cast<T*>(owner.get());
    }
};

/*!
 * One caller's asynchronous work.
 *
 * The kernels of all queues of a GPU run in the order of their launch. A block may therefore
 * hand device data on, and its writer may reuse it, as soon as the kernel is queued.
 * Copies run beside kernels.
 */
class queue
{
public:
    virtual ~queue() = default;

    //! Ends before any kernel launched later starts. It does not wait for earlier kernels.
    virtual void upload(void* to, const void* from, size_t bytes) = 0;
    virtual void launch(const std::function<void()>& kernels) = 0;
    //! Starts after every kernel launched earlier has ended.
    virtual void download(void* to, const void* from, size_t bytes) = 0;
    //! Returns when all of the above has ended, or throws the device's error.
    virtual void wait() = 0;
};

class gpu
{
public:
    virtual ~gpu() = default;

    //! As the `device` argument of a block spells it.
    virtual std::string name() const = 0;
    virtual bool runs_cuda() const = 0;

    //! Filled with zeros.
    virtual memory allocate(size_t bytes) = 0;
    //! At least `bytes` of zeros, mapped twice in a row, so that no access needs to wrap.
    virtual memory allocate_ring(size_t bytes) = 0;
    //! Page-locks host memory until the result is dropped. Null if the system refuses.
    virtual std::shared_ptr<void> pin(void* host, size_t bytes) = 0;
    virtual std::unique_ptr<queue> make_queue() = 0;

    //! Grows `scratch` to at least `bytes`; its contents are then lost.
    void reserve(memory& scratch, size_t bytes)
    {
        if (scratch.size < bytes) {
            const size_t grown = std::max(bytes, 2 * scratch.size);
            scratch = {};
            scratch = allocate(grown);
        }
    }

    //! The size at which launches and thread wake-ups stop mattering.
    size_t batch_bytes = size_t{32} << 20;
    //! The size at which a copy from the host nears the rate of the bus.
    size_t upload_bytes() const { return batch_bytes / 8; }
    //! Stream bytes that blocks have copied to or from the host.
    std::atomic<uint64_t> copied_bytes{0};
};

/*!
 * The GPU that "auto", "cpu", "cuda" or "cuda:N" means, or null for the CPU.
 * Equal names give the same object. Throws if the name is wrong or the GPU is missing.
 */
std::shared_ptr<gpu> open(const std::string& name);

//! Why "auto" last gave the CPU.
std::string why_auto_is_cpu();

//! Lets open() find `gpu` by its name for as long as it lives.
void offer(const std::shared_ptr<gpu>& gpu);

inline bool runs_cuda(const std::shared_ptr<gpu>& gpu) { return gpu && gpu->runs_cuda(); }

} // namespace gr::gpuwave::device
