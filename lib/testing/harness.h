// SPDX-License-Identifier: GPL-3.0-or-later
// What the C++ tests share. `gpuwave-tests SUITE [DEVICE]` runs one suite on one back end.
#pragma once

#include "device/gpu.h"

#include <cppunit/TestAssert.h>

#include <map>
#include <random>
#include <vector>

namespace gr::gpuwave::testing {

using bytes = std::vector<uint8_t>;

bool add_test(const char* suite, const char* name, void (*body)()) noexcept;

#define GPUWAVE_TEST(suite, name)                                                              \
    static void name();                                                                        \
    static const bool name##_added = gr::gpuwave::testing::add_test(#suite, #name, name);      \
    static void name()

//! The back end under test; null for the CPU.
const std::shared_ptr<device::gpu>& gpu();
std::string device_name();

//! Calls `body` once on a GPU, and on the CPU once for each instruction set that it has.
void on_each_variant(const std::function<void()>& body);

//! A path in the reference data. Without that, the suite ends as skipped.
std::string reference_file(const std::string& name);

using csv_row = std::map<std::string, std::string>;
std::vector<csv_row> read_csv(const std::string& path);

bytes random_bytes(std::mt19937& random, size_t count);
bytes from_hex(const std::string& digits);
//! One bit an element, the top bit of each byte first.
bytes unpacked(const bytes& packed, size_t bits);
bytes packed(const bytes& bits);
std::string sha256(const bytes& data);

//! The message of the exception that `action` must throw.
std::string error_of(const std::function<void()>& action);
void assert_contains(const std::string& text, const std::string& part);

} // namespace gr::gpuwave::testing
