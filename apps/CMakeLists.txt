# SPDX-License-Identifier: GPL-3.0-or-later

add_executable(gpuwave
    bench/accuracy.cc
    bench/bench.cc
    bench/gnss_workloads.cc
    bench/ldpc_workloads.cc
    bench/replica.cc
    bench/stream_workloads.cc
    bench/timing.cc
    commands.cc
    files.cc
    main.cc)
target_include_directories(gpuwave PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpuwave PRIVATE
    gnuradio-gpuwave gpuwave-internals gnuradio::gnuradio-blocks gnuradio::gnuradio-fft CLI11::CLI11)
# Parsing flags is not worth the compiler's time.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O1)
install(TARGETS gpuwave)
