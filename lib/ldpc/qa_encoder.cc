// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"
#include "ldpc/encoder.h"
#include "testing/harness.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

std::unique_ptr<device::engine> encoder_of(const ldpc::code& code, bool is_packed)
{
    auto stream = ldpc::make_bit_stream(is_packed, gpu());
    stream->load(ldpc::make_encoder(code, gpu()), code.bits());
    return stream;
}

bytes encoded(const ldpc::code& code, bool is_packed, const bytes& in)
{
    const auto encoder = encoder_of(code, is_packed);
    return device::output_of(*encoder, gpu(), in.data(),
                             in.size() / encoder->shape().in.bytes());
}

//! Bit by bit: the output is systematic, and H c = 0 in every row that is sent.
bool is_code_word(const ldpc::code& code, const bytes& info, const bytes& coded)
{
    const size_t size = code.lifting_size;
    bytes word = info;
    word.resize(code.info_columns * size);
    if (!std::equal(word.begin() + long(2 * size), word.end(), coded.begin())) {
        return false;
    }
    word.insert(word.end(), coded.begin() + long(word.size() - 2 * size), coded.end());
    bytes checks(code.rows * size);
    for (const ldpc::lifted_edge& edge : code.edges()) {
        for (size_t i = 0; i < size && edge.row < code.rows; ++i) {
            checks[edge.row * size + i] ^=
                word.at(edge.column * size + (i + edge.shift) % size);
        }
    }
    return checks == bytes(checks.size());
}

void check_random_blocks(int base_graph, int size, std::mt19937& random)
{
    const int block_bits = ldpc::code(base_graph, size).info_bits();
    const int fillers =
        std::array{0, int(random() % block_bits), int(random() % block_bits) / 32 * 32}.at(
            random() % 3);
    ldpc::code code(base_graph, size, std::nullopt, fillers);
    code.rows -= int(random() % (code.rows - 3));
    const device::frame_shape shape = code.packed_shape();
    const size_t frames = 1 + random() % (size < 40 ? 300 : 30);
    const size_t in_lead = random() % 2 * (random() % 16);
    const size_t out_lead = random() % 2 * (random() % 16);
    const bytes in = random_bytes(random, in_lead + frames * shape.in.items);
    bytes out(out_lead + frames * shape.out.items + 64, 0xaa);
    device::host_runner(gpu()).run(*encoder_of(code, true),
                                   {&in[in_lead], &out[out_lead], 0, frames});

    const std::string label =
        fmt::format("BG{} Z={} F={} rows={}", base_graph, size, fillers, code.rows);
    bytes all_info;
    bytes all_coded;
    for (size_t frame = 0; frame < frames; ++frame) {
        const uint8_t* const in_frame = &in[in_lead + frame * shape.in.items];
        const bytes out_frame(&out[out_lead + frame * shape.out.items],
                              &out[out_lead + (frame + 1) * shape.out.items]);
        const bytes info = unpacked({in_frame, in_frame + shape.in.items}, code.info_bits());
        const bytes coded = unpacked(out_frame, code.coded_bits());
        CPPUNIT_ASSERT_MESSAGE(label,
                               is_code_word(code, info, coded) && packed(coded) == out_frame);
        all_info.insert(all_info.end(), info.begin(), info.end());
        all_coded.insert(all_coded.end(), coded.begin(), coded.end());
    }
    CPPUNIT_ASSERT_MESSAGE(label, bytes(out.end() - 64, out.end()) == bytes(64, 0xaa));
    CPPUNIT_ASSERT_MESSAGE(label, encoded(code, false, all_info) == all_coded);
}

} // namespace

GPUWAVE_TEST(ldpc, random_blocks_of_every_code_satisfy_the_parity_checks)
{
    CPPUNIT_ASSERT_EQUAL(size_t{51}, ldpc::lifting_sizes().size());
    on_each_variant([] {
        std::mt19937 random(1);
        for (int round = 0; round < 8; ++round) {
            for (const int size : ldpc::lifting_sizes()) {
                check_random_blocks(1 + round % 2, size, random);
            }
        }
    });
}

GPUWAVE_TEST(ldpc, the_rate_chooses_the_fewest_columns)
{
    const auto columns = [](int base_graph, double rate, int fillers = 0) {
        return ldpc::code(base_graph, 384, rate, fillers).coded_bits() / 384;
    };
    CPPUNIT_ASSERT_EQUAL(66, columns(1, 0.333333));
    CPPUNIT_ASSERT_EQUAL(44, columns(1, 0.5));
    CPPUNIT_ASSERT_EQUAL(45, columns(1, 0.499));
    CPPUNIT_ASSERT_EQUAL(25, columns(1, 8.0 / 9));
    CPPUNIT_ASSERT_EQUAL(24, columns(1, 1));
    CPPUNIT_ASSERT_EQUAL(43, columns(1, 0.5, 384));
    CPPUNIT_ASSERT_EQUAL(50, columns(2, 0.2));
    CPPUNIT_ASSERT_EQUAL(12, columns(2, 0.95));
}

GPUWAVE_TEST(ldpc, an_unpacked_byte_above_one_is_found)
{
    const ldpc::code code(2, 7, std::nullopt, 3);
    const auto encoder = encoder_of(code, false);
    for (const size_t place : {0, 30, 66}) {
        bytes in(size_t{100} * code.info_bits(), 1);
        device::output_of(*encoder, gpu(), in.data(), 100);
        CPPUNIT_ASSERT(!encoder->first_refused());
        in[size_t{41} * code.info_bits() + place] = in.back() = 2;
        device::output_of(*encoder, gpu(), in.data(), 100, 100);
        CPPUNIT_ASSERT_EQUAL(uint64_t{141}, encoder->first_refused().value().frame);
        assert_contains(encoder->first_refused().value().cause, "packed");
        encoder->restart();
    }
}

GPUWAVE_TEST(ldpc, valid_unpacked_bits_are_never_refused)
{
    std::mt19937 random(1);
    const ldpc::code code(1, 384);
    const auto encoder = encoder_of(code, false);
    const bytes in = unpacked(random_bytes(random, size_t{331} * 1056), size_t{331} * 8448);
    for (const size_t frames : {1, 2, 331}) {
        device::output_of(*encoder, gpu(), in.data(), frames);
        CPPUNIT_ASSERT_EQUAL(std::string(),
                             encoder->first_refused().value_or(device::refused_frame{}).cause);
    }
}

GPUWAVE_TEST(ldpc, bad_codes_name_the_nearest_good_one)
{
    assert_contains(error_of([] { ldpc::code(3, 384); }), "1 or 2");
    assert_contains(error_of([] { ldpc::code(1, 100); }), "96 and 104");
    assert_contains(error_of([] { ldpc::code(1, 512); }), "384");
    assert_contains(error_of([] { ldpc::code(1, 0); }), "is 2");
    assert_contains(error_of([] { ldpc::code(1, 384, 0.2); }), "0.333333");
    assert_contains(error_of([] { ldpc::code(1, 384, NAN); }), "code_rate");
    assert_contains(error_of([] { ldpc::code(2, 2, std::nullopt, 20); }), "0 to 19");
}

GPUWAVE_TEST(ldpc_vectors, code_blocks_match_srsran)
{
    std::ifstream file(reference_file("vectors/nr_ldpc/code_blocks.jsonl"));
    int cases = 0;
    for (std::string line; std::getline(file, line); ++cases) {
        const nlohmann::json row = nlohmann::json::parse(line);
        const ldpc::code code(row["bg"], row["Z"], std::nullopt, row["F"]);
        const bytes in = from_hex(row["in"]);
        const bytes out = from_hex(row["out"]);
        const std::string name = row["name"];
        on_each_variant([&] {
            CPPUNIT_ASSERT_MESSAGE(name, encoded(code, true, in) == out);
            CPPUNIT_ASSERT_MESSAGE(name, encoded(code, false, unpacked(in, code.info_bits())) ==
                                             unpacked(out, row["N"]));
        });
    }
    CPPUNIT_ASSERT_EQUAL(204, cases);
}
