// SPDX-License-Identifier: GPL-3.0-or-later
// Device memory mapped twice in a row, through the driver's virtual memory API.
#include "device/cuda_context.h"
#include "device/portable.h"

#include <cudaTypedefs.h>
#include <fmt/format.h>

#include <stdexcept>

namespace gr::gpuwave::device {
namespace {

//! Looked up through the runtime: linking libcuda would stop the module loading without it.
template <typename Function>
Function entry_point(const char* name)
{
    void* address = nullptr;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault), name);
#else
    check(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault), name);
#endif
    if (address == nullptr) {
        throw std::runtime_error(fmt::format("the NVIDIA driver lacks {}", name));
    }
    return reinterpret_cast<Function>(address);
}

#define GPUWAVE_ENTRY_POINT(name, version)                                                     \
    PFN_##name##_v##version name = entry_point<PFN_##name##_v##version>(#name)

struct driver_api {
    GPUWAVE_ENTRY_POINT(cuGetErrorString, 6000);
    GPUWAVE_ENTRY_POINT(cuMemGetAllocationGranularity, 10020);
    GPUWAVE_ENTRY_POINT(cuMemAddressReserve, 10020);
    GPUWAVE_ENTRY_POINT(cuMemAddressFree, 10020);
    GPUWAVE_ENTRY_POINT(cuMemCreate, 10020);
    GPUWAVE_ENTRY_POINT(cuMemRelease, 10020);
    GPUWAVE_ENTRY_POINT(cuMemMap, 10020);
    GPUWAVE_ENTRY_POINT(cuMemUnmap, 10020);
    GPUWAVE_ENTRY_POINT(cuMemSetAccess, 10020);
};

const driver_api& driver()
{
    static const driver_api api;
    return api;
}

//! The steps of a mapping that have succeeded, undone in reverse.
struct double_mapping {
    size_t size = 0;
    CUmemGenericAllocationHandle pages = 0;
    CUdeviceptr address = 0;
    size_t copies = 0;

    double_mapping() = default;
    double_mapping(const double_mapping&) = delete;
    double_mapping& operator=(const double_mapping&) = delete;

    ~double_mapping()
    {
        for (size_t copy = 0; copy < copies; ++copy) {
            driver().cuMemUnmap(address + copy * size, size);
        }
        if (address != 0) {
            driver().cuMemAddressFree(address, 2 * size);
        }
        if (pages != 0) {
            driver().cuMemRelease(pages);
        }
    }
};

} // namespace

memory cuda_context::allocate_ring(size_t bytes)
{
    select();
    const driver_api& api = driver();
    const auto require = [&](CUresult status) {
        if (status != CUDA_SUCCESS) {
            const char* cause = nullptr;
            api.cuGetErrorString(status, &cause);
            throw std::runtime_error(
                fmt::format("CUDA could not allocate a ring of {} bytes: {}", bytes,
                            cause != nullptr ? cause : "unknown error"));
        }
    };

    CUmemAllocationProp properties{};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = d_index;
    size_t granule = 0;
    require(api.cuMemGetAllocationGranularity(&granule, &properties,
                                              CU_MEM_ALLOC_GRANULARITY_MINIMUM));

    const auto mapping = std::make_shared<double_mapping>();
    const size_t size = mapping->size = round_up(bytes, granule);
    require(api.cuMemCreate(&mapping->pages, size, &properties, 0));
    require(api.cuMemAddressReserve(&mapping->address, 2 * size, granule, 0, 0));
    for (; mapping->copies < 2; ++mapping->copies) {
        require(api.cuMemMap(mapping->address + mapping->copies * size, size, 0, mapping->pages,
                             0));
    }
    const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    require(api.cuMemSetAccess(mapping->address, 2 * size, &access, 1));

    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as integers.
    auto* data = reinterpret_cast<uint8_t*>(mapping->address);
    memory ring{{data, [mapping, self = shared_from_this()](uint8_t*) { self->drain(); }},
                size};
    fill(data, 0, size);
    return ring;
}

} // namespace gr::gpuwave::device
