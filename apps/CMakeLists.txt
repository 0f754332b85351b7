# SPDX-License-Identifier: GPL-3.0-or-later

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(gpuwave ${sources})
target_include_directories(gpuwave PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})

# The command carries its plotting script, so that it works wherever it is installed.
set(plot_python python3)
if(PYTHON_EXECUTABLE)
    set(plot_python ${PYTHON_EXECUTABLE})
endif()
file(READ inspect/plot.py plot_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inspect/plot.py)
configure_file(inspect/plot_script.h.in plot_script.h @ONLY)

if(GPUWAVE_HAS_CUDA)
    target_sources(gpuwave PRIVATE bench/direct_cuda.cu)
    target_link_libraries(gpuwave PRIVATE CUDA::cudart_static)
endif()
target_link_libraries(gpuwave PRIVATE
    gnuradio-gpuwave gpuwave-internals gnuradio::gnuradio-blocks gnuradio::gnuradio-fft
    gnuradio::gnuradio-analog gnuradio::gnuradio-filter CLI11::CLI11)
# Parsing flags is not worth the compiler's time.
file(GLOB flag_sources main.cc *_command.cc)
set_source_files_properties(${flag_sources} PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS gpuwave)
