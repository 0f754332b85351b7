# SPDX-License-Identifier: GPL-3.0-or-later

# gpuwave_add_test(NAME [LABELS ...] [ENVIRONMENT ...] COMMAND ...)
# A test that lacks a GPU or the reference data exits with 77, and shows as skipped.
function(gpuwave_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "LABELS;ENVIRONMENT;COMMAND")
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    list(APPEND test_ENVIRONMENT ${sanitizer_environment} "GPUWAVE_REFERENCE_DATA=${GPUWAVE_REFERENCE_DATA}")
    set(timeout_s 600)
    if(slow IN_LIST test_LABELS OR GPUWAVE_SANITIZER)
        set(timeout_s 7200)
    endif()
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 TIMEOUT ${timeout_s} LABELS "${test_LABELS}" ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()
