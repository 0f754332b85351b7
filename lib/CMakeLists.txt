# SPDX-License-Identifier: GPL-3.0-or-later

add_library(gnuradio-gpuwave SHARED
    blocks/gnss_source_impl.cc
    blocks/gpu_runner.cc
    blocks/ldpc_encoder_impl.cc
    blocks/quantizer_impl.cc
    blocks/ring.cc
    blocks/stream_block.cc
    device/choice.cc
    device/host_run.cc
    gnss/input/rinex.cc
    gnss/input/text_file.cc
    gnss/message/lnav.cc
    gnss/orbit/atmosphere.cc
    gnss/orbit/ephemeris.cc
    gnss/orbit/geometry.cc
    gnss/orbit/nominal_constellation.cc
    gnss/orbit/recorded_constellation.cc
    gnss/scenario/delay_track.cc
    gnss/scenario/keys.cc
    gnss/scenario/setup.cc
    gnss/scenario/sky.cc
    gnss/scenario/toml_file.cc
    gnss/scenario/truth_file.cc
    gnss/signal/codes.cc
    gnss/signal/signal.cc
    gnss/source.cc
    gnss/synth/planner.cc
    gnss/synth/pulse.cc
    gnss/synth/synthesiser_cpu.cc
    gnss/time/gps_time.cc
    ldpc/code.cc
    ldpc/encoder.cc
    ldpc/encoder_cpu.cc
    ldpc/unpacked.cc
    ldpc/unpacked_cpu.cc
    quantize/engines.cc
    quantize/engines_cpu.cc
    quantize/format.cc
    quantize/metadata.cc)
add_library(gnuradio::gnuradio-gpuwave ALIAS gnuradio-gpuwave)

if(GPUWAVE_HAS_CUDA)
    target_sources(gnuradio-gpuwave PRIVATE
        device/cuda_context.cc
        device/cuda_ring.cc
        gnss/synth/synthesiser_cuda.cu
        ldpc/encoder_cuda.cu
        ldpc/unpacked_cuda.cu
        quantize/engines_cuda.cu)
    target_link_libraries(gnuradio-gpuwave PRIVATE CUDA::cudart_static)
    target_compile_definitions(gnuradio-gpuwave PRIVATE
        GPUWAVE_OLDEST_ARCHITECTURE=${GPUWAVE_OLDEST_ARCHITECTURE})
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
    "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)>")
target_link_libraries(gpuwave-internals INTERFACE fmt::fmt PkgConfig::highway nlohmann_json::nlohmann_json)

target_include_directories(gnuradio-gpuwave PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gnuradio-gpuwave
    PUBLIC gnuradio::gnuradio-runtime
    PRIVATE $<BUILD_INTERFACE:gpuwave-internals> LibArchive::LibArchive PkgConfig::geographiclib
            tomlplusplus::tomlplusplus)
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
