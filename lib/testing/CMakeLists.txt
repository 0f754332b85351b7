# SPDX-License-Identifier: GPL-3.0-or-later

pkg_check_modules(test_libraries IMPORTED_TARGET cppunit libcrypto)
if(NOT test_libraries_FOUND)
    message(STATUS "gr-gpuwave: the C++ tests need CppUnit and libcrypto, and are left out")
    return()
endif()

# Tests lie beside what they test.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ../qa_*.cc)
if(NOT GPUWAVE_HAS_CUDA)
    list(FILTER test_sources EXCLUDE REGEX "/qa_cuda_[^/]*$")
endif()
add_executable(gpuwave-tests harness.cc stand_in_gpu.cc ${test_sources})
target_link_libraries(gpuwave-tests PRIVATE
    gnuradio-gpuwave gpuwave-internals gnuradio::gnuradio-blocks PkgConfig::test_libraries)
if(GPUWAVE_HAS_CUDA)
    target_link_libraries(gpuwave-tests PRIVATE CUDA::cudart_static)
endif()
target_compile_options(gpuwave-tests PRIVATE -O1 -ffp-contract=off)

function(add_suite suite)
    foreach(device IN LISTS ARGN)
        gpuwave_add_test(${suite}.${device} LABELS ${device} COMMAND gpuwave-tests ${suite} ${device})
    endforeach()
endfunction()

add_suite(flow cpu stand-in cuda)
add_suite(short_jobs stand-in cuda)
add_suite(rewind cpu)
add_suite(leaks stand-in cuda)
add_suite(scarcity cuda)
# They count or fill the card's free memory.
set_tests_properties(leaks.cuda scarcity.cuda PROPERTIES RUN_SERIAL ON)
add_suite(faults cpu)
add_suite(cuda_faults cuda)
add_suite(quantize cpu cuda)
add_suite(ldpc cpu cuda)
add_suite(ldpc_vectors cpu cuda)
add_suite(gnss cpu)
add_suite(gnss_vectors cpu)
add_suite(gnss_source cpu cuda)
