// SPDX-License-Identifier: GPL-3.0-or-later
// Lets clang-tidy read CUDA files as plain C++. It cannot parse the headers of recent toolkits
// as CUDA.
#pragma once

#include "cub_as_cxx.h"

#include <cuda_runtime.h>
#include <device_launch_parameters.h>

#include <cstdint>
#include <type_traits>

#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

// clang-format off
template <typename A, typename B> std::common_type_t<A, B> min(A, B);
template <typename A, typename B> std::common_type_t<A, B> max(A, B);
template <typename T> T __ldg(const T*);
template <typename T> T __shfl_sync(unsigned, T, int);
template <typename T> T __shfl_xor_sync(unsigned, T, int);
template <typename T, typename U> T atomicAdd(T*, U);
template <typename T, typename U> T atomicMax(T*, U);
template <typename T, typename U> T atomicMin(T*, U);
template <typename T, typename U> T atomicOr(T*, U);
// clang-format on
int __any_sync(unsigned, int);
unsigned __byte_perm(unsigned, unsigned, unsigned);
unsigned __funnelshift_l(unsigned, unsigned, unsigned);
unsigned __funnelshift_r(unsigned, unsigned, unsigned);
unsigned __funnelshift_rc(unsigned, unsigned, unsigned);
size_t __cvta_generic_to_shared(const void*);
uint64_t __umul64hi(uint64_t, uint64_t);
int __popc(unsigned);
int __ffs(int);
unsigned __ballot_sync(unsigned, int);
float __uint_as_float(unsigned);
void __syncthreads();
void __syncwarp();
float __fdividef(float, float);
float rsqrtf(float);
