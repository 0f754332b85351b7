# SPDX-License-Identifier: GPL-3.0-or-later

find_package(Gnuradio 3.10 REQUIRED COMPONENTS analog blocks fec fft filter)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(pugixml REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(geographiclib REQUIRED IMPORTED_TARGET geographiclib)
find_path(RANDOM123_INCLUDE_DIR Random123/threefry.h REQUIRED)
