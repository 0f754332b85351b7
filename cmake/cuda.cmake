# SPDX-License-Identifier: GPL-3.0-or-later
# Sets GPUWAVE_HAS_CUDA, and says which kind of build this is.

set(GPUWAVE_HAS_CUDA 0)
if(GPUWAVE_CUDA)
    find_package(CUDAToolkit 12.0 QUIET)
endif()
if(NOT GPUWAVE_CUDA)
    message(STATUS "gr-gpuwave: CPU-only build (GPUWAVE_CUDA is off)")
    return()
elseif(NOT CUDAToolkit_FOUND)
    message(STATUS "gr-gpuwave: CPU-only build (no CUDA Toolkit 12.0 or later was found)")
    return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Every major architecture, and PTX that other cards compile when they first load it.
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
        list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
    endif()
endif()
if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
set(GPUWAVE_HAS_CUDA 1)
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)

# `auto` passes over cards that could not run this build's kernels.
string(REGEX MATCHALL "[0-9]+" architectures "${CMAKE_CUDA_ARCHITECTURES}")
set(GPUWAVE_OLDEST_ARCHITECTURE 75)
if(architectures)
    list(SORT architectures COMPARE NATURAL)
    list(GET architectures 0 GPUWAVE_OLDEST_ARCHITECTURE)
endif()
message(STATUS "gr-gpuwave: CUDA ${CUDAToolkit_VERSION} build for ${CMAKE_CUDA_ARCHITECTURES}")
