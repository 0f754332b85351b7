// SPDX-License-Identifier: GPL-3.0-or-later
#include "testing/harness.h"

#include "testing/stand_in_gpu.h"

#include <gnuradio/gpuwave/devices.h>

#include <cppunit/TestCase.h>
#include <cppunit/TextTestRunner.h>
#include <fmt/ranges.h>
#include <hwy/targets.h>
#include <openssl/sha.h>

#include <fstream>
#include <sstream>

namespace gr::gpuwave::testing {
namespace {

constexpr int skipped_status = 77;

struct test_entry {
    std::string suite;
    std::string name;
    void (*body)();
};

std::vector<test_entry>& all_tests()
{
    static std::vector<test_entry> tests;
    return tests;
}

class function_test : public CppUnit::TestCase
{
public:
    explicit function_test(const test_entry& entry) : TestCase(entry.name), d_body(entry.body)
    {}
    void runTest() override { d_body(); }

private:
    void (*d_body)();
};

std::shared_ptr<device::gpu> gpu_under_test;

std::string environment(const char* name)
{
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

int run_suite(const std::string& suite, const std::string& device)
{
    if (device == "cuda" && !why_no_gpu().empty()) {
        fmt::print("No GPU: {}\n", why_no_gpu());
        return environment("GPUWAVE_REQUIRE_CUDA") == "1" ? 1 : skipped_status;
    }
    gpu_under_test = device == "stand-in" ? stand_in_gpu::make(device) : device::open(device);

    CppUnit::TextTestRunner runner;
    int count = 0;
    for (const test_entry& entry : all_tests()) {
        if (entry.suite == suite || entry.name == suite) {
            runner.addTest(new function_test(entry));
            ++count;
        }
    }
    const bool passed = runner.run("", false, true, false) && count > 0;
    gpu_under_test.reset();
    return passed ? 0 : 1;
}

} // namespace

bool add_test(const char* suite, const char* name, void (*body)()) noexcept
{
    all_tests().push_back({suite, name, body});
    return true;
}

const std::shared_ptr<device::gpu>& gpu() { return gpu_under_test; }

std::string device_name() { return gpu() ? gpu()->name() : "cpu"; }

void on_each_variant(const std::function<void()>& body)
{
    for (const int64_t target :
         gpu() ? std::vector<int64_t>{0} : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        body();
    }
    hwy::SetSupportedTargetsForTest(0);
}

std::string reference_file(const std::string& name)
{
    const std::string folder = environment("GPUWAVE_REFERENCE_DATA");
    if (folder.empty()) {
        fmt::print("GPUWAVE_REFERENCE_DATA is not set\n");
        gpu_under_test.reset();
        std::exit(skipped_status);
    }
    std::string path = folder + "/" + name;
    CPPUNIT_ASSERT_MESSAGE(path, std::ifstream(path).good());
    return path;
}

std::vector<csv_row> read_csv(const std::string& path)
{
    std::ifstream file(path);
    std::string header;
    std::getline(file, header);
    std::vector<csv_row> rows;
    for (std::string line; std::getline(file, line);) {
        std::istringstream names(header);
        std::istringstream cells(line);
        csv_row& row = rows.emplace_back();
        for (std::string name; std::getline(names, name, ',');) {
            std::getline(cells, row[name], ',');
        }
    }
    return rows;
}

bytes random_bytes(std::mt19937& random, size_t count)
{
    bytes data(count);
    std::generate(data.begin(), data.end(), std::ref(random));
    return data;
}

bytes from_hex(const std::string& digits)
{
    bytes data;
    for (size_t i = 0; i < digits.size(); i += 2) {
        data.push_back(std::stoi((digits.substr(i, 2) + "0").substr(0, 2), nullptr, 16));
    }
    return data;
}

bytes unpacked(const bytes& packed, size_t bits)
{
    bytes loose(bits);
    for (size_t i = 0; i < bits; ++i) {
        loose[i] = packed.at(i / 8) >> (7 - i % 8) & 1;
    }
    return loose;
}

bytes packed(const bytes& bits)
{
    bytes data((bits.size() + 7) / 8);
    for (size_t i = 0; i < bits.size(); ++i) {
        data[i / 8] |= bits[i] << (7 - i % 8);
    }
    return data;
}

std::string sha256(const bytes& data)
{
    bytes digest(SHA256_DIGEST_LENGTH);
    SHA256(data.data(), data.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string error_of(const std::function<void()>& action)
{
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    CPPUNIT_FAIL("nothing was thrown");
}

void assert_contains(const std::string& text, const std::string& part)
{
    CPPUNIT_ASSERT_MESSAGE(fmt::format("'{}' lacks '{}'", text, part),
                           text.find(part) != std::string::npos);
}

} // namespace gr::gpuwave::testing

int main(int argc, char** argv)
{
    try {
        return gr::gpuwave::testing::run_suite(argc > 1 ? argv[1] : "",
                                               argc > 2 ? argv[2] : "cpu");
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
