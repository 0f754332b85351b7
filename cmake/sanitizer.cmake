# SPDX-License-Identifier: GPL-3.0-or-later
# Sets sanitizer_environment, and python_environment, which lets Python load a module that was built
# with a sanitizer.

set(GPUWAVE_SANITIZER "" CACHE STRING "address (with undefined behaviour) or thread, for g++")
if(GPUWAVE_SANITIZER STREQUAL "address")
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
    set(sanitizer_runtime libasan.so)
elseif(GPUWAVE_SANITIZER STREQUAL "thread")
    set(sanitizer_flags -fsanitize=thread)
    set(sanitizer_runtime libtsan.so)
    set(sanitizer_environment TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_LIST_DIR}/thread-suppressions.txt)
elseif(GPUWAVE_SANITIZER)
    message(FATAL_ERROR "GPUWAVE_SANITIZER must be address or thread")
else()
    return()
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizer_flags}>")
add_link_options(${sanitizer_flags})
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${sanitizer_runtime}
    OUTPUT_VARIABLE sanitizer_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
# Python frees little at its end, and links no C++ library for the runtime's exception hook. A
# large quarantine would look like a leak.
set(python_environment ${sanitizer_environment}
    ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=8 LD_PRELOAD=${sanitizer_runtime}:libstdc++.so.6)
