// SPDX-License-Identifier: GPL-3.0-or-later
// The few names of CUB and Thrust that are used, whose own headers compile only as CUDA.
#pragma once

#include <cuda_runtime.h>

// clang-format off
#define GPUWAVE_ANY_CALL(name) template <typename... Arguments> static cudaError_t name(Arguments&&...) { return {}; }

namespace cub {
struct DeviceRadixSort { GPUWAVE_ANY_CALL(SortPairs) };
struct DeviceSegmentedReduce { GPUWAVE_ANY_CALL(Sum) GPUWAVE_ANY_CALL(ArgMax) };
struct DeviceSegmentedSort { GPUWAVE_ANY_CALL(StableSortPairs) };
struct DeviceSelect { GPUWAVE_ANY_CALL(If)  };
template <typename, typename> struct KeyValuePair;
template <typename, int, int, typename, int>
struct BlockRadixSort {
    struct TempStorage {};
    explicit BlockRadixSort(TempStorage&);
    template <typename... Arguments> void SortBlockedToStriped(Arguments&...);
};
template <typename, int>
struct BlockScan {
    struct TempStorage {};
    explicit BlockScan(TempStorage&);
    void ExclusiveSum(unsigned, unsigned&, unsigned&);
};
} // namespace cub

namespace thrust {
GPUWAVE_ANY_CALL(transform)
GPUWAVE_ANY_CALL(upper_bound)
template <typename T>
struct counting_iterator {
    explicit counting_iterator(T);
    counting_iterator operator+(size_t) const;
};
namespace cuda {
inline const struct { int on(cudaStream_t) const; } par_nosync;
} // namespace cuda
} // namespace thrust
// clang-format on
