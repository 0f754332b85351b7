# SPDX-License-Identifier: GPL-3.0-or-later
# `cpack` makes a .deb, and the target `uninstall` undoes `cmake --install`.

add_custom_target(uninstall COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_LIST_DIR}/uninstall.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGING_INSTALL_PREFIX ${CMAKE_INSTALL_PREFIX})
set(CPACK_PACKAGE_CONTACT "gr-gpuwave's developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GNSS source, 5G NR LDPC encoder and stream operations for GNU Radio")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION hamradio)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuradio (>= 3.10)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3-matplotlib)
set(prerm ${PROJECT_BINARY_DIR}/packaging/prerm)
file(CONFIGURE OUTPUT ${prerm} CONTENT
    "#!/bin/sh\ndpkg -L gr-gpuwave | sed -n 's|/__init__.py$|/__pycache__|p' | xargs -r rm -rf\n" @ONLY)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${prerm})
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
