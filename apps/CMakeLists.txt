# SPDX-License-Identifier: GPL-3.0-or-later

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(gpuwave ${sources})
target_include_directories(gpuwave PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuwave PRIVATE
    gnuradio-gpuwave gpuwave-internals gnuradio::gnuradio-blocks gnuradio::gnuradio-fft CLI11::CLI11)
# Parsing flags is not worth the compiler's time.
file(GLOB flag_sources main.cc *_command.cc)
set_source_files_properties(${flag_sources} PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS gpuwave)
