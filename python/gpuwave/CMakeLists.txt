# SPDX-License-Identifier: GPL-3.0-or-later

# For the prefix /usr, GNU Radio's own rule picks a folder that Debian's Python never reads.
execute_process(COMMAND ${PYTHON_EXECUTABLE} -I -c "import gnuradio; print(gnuradio.__file__)"
    OUTPUT_VARIABLE stock_package OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(IS_PREFIX CMAKE_INSTALL_PREFIX "${stock_package}" NORMALIZE shares_prefix)
if(shares_prefix AND NOT DEFINED CACHE{GR_PYTHON_DIR})
    file(RELATIVE_PATH GR_PYTHON_DIR ${CMAKE_INSTALL_PREFIX} ${stock_package}/../..)
endif()
include(GrPython)
find_package(pybind11 REQUIRED)

# Laid out so that PYTHONPATH=<build>/python finds the package.
set(package_dir ${PROJECT_BINARY_DIR}/python/gnuradio/gpuwave)
list(APPEND python_environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cc)
pybind11_add_module(gpuwave_python NO_EXTRAS ${bindings})
target_link_libraries(gpuwave_python PRIVATE gnuradio-gpuwave gpuwave-internals)
target_compile_options(gpuwave_python PRIVATE -Os)
# conda-forge's GNU Radio blanks parts of pybind11's ABI tag, and only equal tags share types.
file(READ ${Gnuradio_DIR}/GrPybind.cmake stock_bindings)
string(REGEX MATCHALL "PYBIND11_[A-Z_]+=\"\"" abi_definitions "${stock_bindings}")
target_compile_definitions(gpuwave_python PRIVATE ${abi_definitions})
set_target_properties(gpuwave_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package_dir})
foreach(file __init__.py transmit.py)
    configure_file(${file} ${package_dir}/${file} COPYONLY)
endforeach()
file(TOUCH ${package_dir}/py.typed)
configure_file(gpuwave-transmit.in gpuwave-transmit @ONLY)
add_custom_command(TARGET gpuwave_python POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E env ${python_environment} ${PYTHON_EXECUTABLE}
            ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package_dir}/__init__.pyi)

install(TARGETS gpuwave_python DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpuwave)
install(FILES __init__.py transmit.py ${package_dir}/__init__.pyi ${package_dir}/py.typed
    DESTINATION ${GR_PYTHON_DIR}/gnuradio/gpuwave)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gpuwave-transmit TYPE BIN)

# Flowgraph and command tests, each run on the listed back ends.
function(add_python_suite suite)
    string(REGEX MATCH "slow" slow ${suite})
    foreach(device IN LISTS ARGN)
        gpuwave_add_test(${suite}.${device} LABELS ${device} ${slow}
            ENVIRONMENT GPUWAVE_TEST_DEVICE=${device} GPUWAVE_COMMAND=$<TARGET_FILE:gpuwave>
                        ${python_environment}
            COMMAND ${PYTHON_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tests/qa_${suite}.py)
    endforeach()
endfunction()

if(BUILD_TESTING)
    add_python_suite(blocks cpu cuda)
    add_python_suite(nr cpu cuda)
    add_python_suite(gr_fec cpu)
    add_python_suite(command cpu cuda)
    add_python_suite(truth cpu cuda)
    add_python_suite(accuracy cpu cuda)
    add_python_suite(receiver cpu cuda)
    add_python_suite(real_files cpu cuda)
    add_python_suite(signals cpu cuda)
    add_python_suite(controls cpu cuda)
    add_python_suite(operations cpu cuda)
    add_python_suite(inspect cpu cuda)
    add_python_suite(hard_use cpu cuda)
    add_python_suite(receivers_slow cpu)
    add_python_suite(limits cpu)
    add_python_suite(transmit cpu)
    add_python_suite(rtklib cpu)
    add_python_suite(routes cpu)
    add_python_suite(rinex cpu)
    add_python_suite(examples cpu)
    add_python_suite(companion cpu)
    add_python_suite(install cpu)
endif()
