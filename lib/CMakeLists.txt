# SPDX-License-Identifier: GPL-3.0-or-later

# Tests lie beside what they test, and only CUDA's own files need the toolkit.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.cu)
list(FILTER sources EXCLUDE REGEX "/(qa_[^/]*|lib/testing/[^/]*)$")
if(NOT GPUWAVE_HAS_CUDA)
    list(FILTER sources EXCLUDE REGEX "(\\.cu|/cuda_[^/]*)$")
endif()
add_library(gnuradio-gpuwave SHARED ${sources})
add_library(gnuradio::gnuradio-gpuwave ALIAS gnuradio-gpuwave)

if(GPUWAVE_HAS_CUDA)
    target_link_libraries(gnuradio-gpuwave PRIVATE CUDA::cudart_static)
    target_compile_definitions(gnuradio-gpuwave PRIVATE
        GPUWAVE_OLDEST_ARCHITECTURE=${GPUWAVE_OLDEST_ARCHITECTURE})
    # cuFFT is loaded when it is first used.
    target_link_libraries(gnuradio-gpuwave PRIVATE ${CMAKE_DL_LIBS})
    set_property(TARGET gnuradio-gpuwave APPEND PROPERTY BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
    set_property(TARGET gnuradio-gpuwave APPEND PROPERTY INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
    # Another module's CUDA runtime may share the process.
    target_link_options(gnuradio-gpuwave PRIVATE LINKER:--exclude-libs,ALL)
endif()

# What the command and the tests need in order to use the engines directly.
add_library(gpuwave-internals INTERFACE)
target_include_directories(gpuwave-internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(gpuwave-internals SYSTEM INTERFACE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(gpuwave-internals INTERFACE
    GPUWAVE_CUDA=${GPUWAVE_HAS_CUDA}
    GPUWAVE_VERSION="${PROJECT_VERSION}"
    # Fixed-width vectors only, and no build for a step that few machines stop at.
    "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)>")
target_link_libraries(gpuwave-internals INTERFACE fmt::fmt PkgConfig::highway nlohmann_json::nlohmann_json)

target_include_directories(gnuradio-gpuwave PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-gpuwave
    PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fec
    PRIVATE $<BUILD_INTERFACE:gpuwave-internals> LibArchive::LibArchive PkgConfig::geographiclib
            pugixml::pugixml tomlplusplus::tomlplusplus gnuradio::gnuradio-fft)
target_compile_features(gnuradio-gpuwave PUBLIC cxx_std_17)
# Neither flag changes a result; without them the compiler vectorises no rounding or comparison.
target_compile_options(gnuradio-gpuwave PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-fno-trapping-math>")
set_source_files_properties(quantize/engines_cpu.cc PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
set_source_files_properties(quantize/engines_cuda.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
set_target_properties(gnuradio-gpuwave PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gnuradio-gpuwave)
install(TARGETS gnuradio-gpuwave EXPORT gnuradio-gpuwaveTargets)
install(EXPORT gnuradio-gpuwaveTargets NAMESPACE gnuradio:: DESTINATION ${config_dir})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/gnuradio-gpuwaveConfig.cmake DESTINATION ${config_dir})

if(BUILD_TESTING)
    add_subdirectory(testing)
endif()
