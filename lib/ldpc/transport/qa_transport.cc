// SPDX-License-Identifier: GPL-3.0-or-later
#include "device/host_run.h"
#include "ldpc/transport/chain.h"
#include "testing/harness.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

bytes with_crc(bytes bits, uint32_t generator, int length)
{
    uint32_t rest = 0;
    for (const uint8_t bit : bits) {
        rest = rest << 1 ^ ((rest >> (length - 1) & 1) != bit ? generator : 0);
    }
    for (int i = length - 1; i >= 0; --i) {
        bits.push_back(rest >> i & 1);
    }
    return bits;
}

//! Clauses 7.2.1 to 7.2.6 bit by bit, on the whole mother code. It shares only the block
//! encoder.
bytes reference(const nr_settings& s, const bytes& data)
{
    const bytes b =
        s.tb_size > 3824 ? with_crc(data, 0x864cfb, 24) : with_crc(data, 0x1021, 16);
    const int size = int(b.size());
    const int graph =
        s.tb_size <= 292 || (s.tb_size <= 3824 && s.code_rate <= 0.67) || s.code_rate <= 0.25
            ? 2
            : 1;
    const int most = graph == 1 ? 8448 : 3840;
    const int blocks = size <= most ? 1 : divide_up(size, most - 24);
    const int kb = graph == 1 ? 22 : size > 640 ? 10 : size > 560 ? 9 : size > 192 ? 8 : 6;
    const int units = s.coded_bits / (s.layers * s.modulation_order);
    bytes out;
    for (int r = 0; r < blocks; ++r) {
        bytes c(b.begin() + long{r} * (size / blocks),
                b.begin() + long{r + 1} * (size / blocks));
        c = blocks > 1 ? with_crc(c, 0x800063, 24) : c;
        const int known = int(c.size());
        const int z = *std::find_if(ldpc::lifting_sizes().begin(), ldpc::lifting_sizes().end(),
                                    [&](int tried) { return kb * tried >= known; });
        const ldpc::code code(graph, z);
        c.resize(code.info_bits());
        const int n = code.coded_bits();
        const bytes d = unpacked(
            device::output_of(*ldpc::make_cpu_encoder(code), nullptr, packed(c).data(), 1), n);

        const int buffer = s.tbs_lbrm == 0 ? n : std::min(n, 3 * s.tbs_lbrm / (2 * blocks));
        const int k0 =
            (graph == 1 ? std::array{0, 17, 33, 56} : std::array{0, 13, 25, 43}).at(s.rv) *
            buffer / n * z;
        const size_t symbols =
            size_t(s.layers) *
            (r <= blocks - units % blocks - 1 ? units / blocks : divide_up(units, blocks));
        bytes e;
        for (int j = k0; e.size() < symbols * s.modulation_order; ++j) {
            if (const int k = j % buffer + 2 * z; k < known || k >= code.info_bits()) {
                e.push_back(d[j % buffer]);
            }
        }
        for (size_t i = 0; i < e.size(); ++i) {
            out.push_back(e[i % s.modulation_order * symbols + i / s.modulation_order]);
        }
    }
    return out;
}

bytes encoded(const nr_settings& settings, bool is_packed, const bytes& in)
{
    const ldpc::transport_plan plan(settings);
    const auto stream = ldpc::make_bit_stream(is_packed, gpu());
    stream->load(
        std::make_shared<ldpc::transport_encoder>(plan, ldpc::make_transport_chain(gpu())),
        plan.bits());
    return device::output_of(*stream, gpu(), in.data(), in.size() / stream->shape().in.items);
}

//! With sizes at each boundary of the rules, and G from one symbol a block to many repetitions.
nr_settings random_settings(std::mt19937& random)
{
    constexpr std::array edges{1, 176, 292, 544, 624, 3816, 3824, 7608, 8424, 16824, 25248};
    for (;;) {
        nr_settings s;
        s.tb_size = random() % 2 == 0
                        ? edges.at(random() % edges.size()) + int(random() % 3)
                        : 1 + int(random() % (random() % 20 == 0 ? 400000 : 20000));
        s.code_rate = std::array{0.1, 0.25, 0.5, 0.67, 0.93}.at(random() % 5);
        s.modulation_order = std::array{1, 2, 4, 6, 8, 10}.at(random() % 6);
        s.layers = 1 + int(random() % 4);
        s.rv = int(random() % 4);
        s.tbs_lbrm =
            random() % 2 == 0 ? 0 : int(s.tb_size * (0.6 + double(random() % 100) / 40));
        const int unit = s.modulation_order * s.layers;
        s.coded_bits =
            unit *
            (1 + int(random() % (random() % 4 == 0 ? 100 : (7 * s.tb_size + 3000) / unit)));
        try {
            [[maybe_unused]] const ldpc::transport_plan plan(s);
            return s;
        } catch (const std::invalid_argument&) {
        }
    }
}

std::string label_of(const nr_settings& s)
{
    return fmt::format("A={} R={} Qm={} G={} layers={} rv={} lbrm={}", s.tb_size, s.code_rate,
                       s.modulation_order, s.coded_bits, s.layers, s.rv, s.tbs_lbrm);
}

void append(bytes& to, const bytes& more) { to.insert(to.end(), more.begin(), more.end()); }

} // namespace

GPUWAVE_TEST(ldpc, random_transport_blocks_follow_the_standard_bit_by_bit)
{
    on_each_variant([] {
        std::mt19937 random(1);
        for (int round = 0; round < 200; ++round) {
            const nr_settings settings = random_settings(random);
            bytes in;
            bytes loose_in;
            bytes out;
            bytes loose_out;
            for (size_t frame = 1 + random() % 3; frame > 0; --frame) {
                // The bits that pad a frame are not zero here.
                const bytes data = random_bytes(random, divide_up(settings.tb_size, 8));
                const bytes coded = reference(settings, unpacked(data, settings.tb_size));
                append(in, data);
                append(loose_in, unpacked(data, settings.tb_size));
                append(out, packed(coded));
                append(loose_out, coded);
            }
            CPPUNIT_ASSERT_MESSAGE(label_of(settings), encoded(settings, true, in) == out);
            CPPUNIT_ASSERT_MESSAGE(label_of(settings),
                                   encoded(settings, false, loose_in) == loose_out);
        }
    });
}

GPUWAVE_TEST(ldpc, blocks_of_different_settings_share_a_batch)
{
    std::mt19937 random(2);
    std::vector<ldpc::transport_plan> plans;
    bytes in;
    bytes out;
    while (plans.size() < 100) {
        const nr_settings settings = random_settings(random);
        const bytes data = random_bytes(random, plans.emplace_back(settings).in_bytes());
        append(in, data);
        append(out, packed(reference(settings, unpacked(data, settings.tb_size))));
    }
    const auto chain = ldpc::make_transport_chain(gpu());
    ldpc::mixed_encoder encoder(plans, *chain);
    CPPUNIT_ASSERT(device::output_of(encoder, gpu(), in.data(), 1) == out);
}

GPUWAVE_TEST(ldpc, only_the_rows_that_are_sent_are_encoded)
{
    CPPUNIT_ASSERT_EQUAL(4, ldpc::transport_plan({8424, 0.92, 2, 9120}).rows);
    CPPUNIT_ASSERT_EQUAL(24, ldpc::transport_plan({8424, 0.5, 2, 16896}).rows);
    CPPUNIT_ASSERT_EQUAL(46, ldpc::transport_plan({8424, 0.92, 2, 9120, 1, 3}).rows);
}

GPUWAVE_TEST(ldpc, every_mcs_gives_a_block_that_can_be_encoded)
{
    for (const auto& [table, highest] : {std::pair(1, 28), {2, 27}, {3, 28}, {4, 26}}) {
        for (int n_prb = 1; n_prb <= 275; ++n_prb) {
            for (int mcs = 0; mcs <= highest; ++mcs) {
                const ldpc::transport_plan plan(
                    nr_allocation{mcs, n_prb, table, 12 + n_prb * 37 % 157, 1 + n_prb % 4}
                        .settings());
                CPPUNIT_ASSERT_EQUAL(0, plan.block_bits % 8);
            }
        }
        std::mt19937 random(table);
        for (const int mcs : {0, highest}) {
            const nr_settings settings = nr_allocation{mcs, 275, table, 168, 4}.settings();
            const bytes data = random_bytes(random, settings.tb_size / 8);
            CPPUNIT_ASSERT(encoded(settings, true, data) ==
                           packed(reference(settings, unpacked(data, settings.tb_size))));
        }
    }
}

GPUWAVE_TEST(ldpc, impossible_transport_blocks_name_the_rule_and_the_nearest)
{
    const auto error_for = [](const nr_settings& settings) {
        return error_of([&] { ldpc::transport_plan{settings}; });
    };
    assert_contains(error_for({8425, 0.5, 2, 20000}), "8424 and 8426");
    assert_contains(error_for({1000, 0.5, 6, 2000, 2}), "1992 and 2004");
    assert_contains(error_for({1000, 512, 2, 2000}), "1024");
    assert_contains(error_for({1000, 0.5, 3, 3000}), "1, 2, 4, 6, 8 or 10");
    assert_contains(error_for({1000, 0.5, 2, 2000, 1, 4}), "rv is 4");
    assert_contains(error_for({1000, 0.5, 2, 2000, 1, 0, 100}), "at least 539");
    assert_contains(error_for({0, 0.5, 2, 2000}), "tb_size is 0");
    assert_contains(error_for({1000, 0.5, 2, 1 << 30}), "4194304");
    assert_contains(error_of([] { nr_allocation{28, 10, 2}.settings(); }), "0 to 27");
}

GPUWAVE_TEST(ldpc_vectors, transport_blocks_match_srsran)
{
    std::ifstream file(reference_file("vectors/nr_ldpc/transport_blocks.jsonl"));
    int cases = 0;
    for (std::string line; std::getline(file, line); ++cases) {
        const nlohmann::json row = nlohmann::json::parse(line);
        const std::string name = row["name"];
        const nr_settings settings{row["A"],       double(row["rate_x1024"]) / 1024,
                                   row["qm"],      row["G"],
                                   row["layers"],  row["rv"],
                                   row["tbs_lbrm"]};
        bytes stream;
        for (int counter = 0; 8 * stream.size() < size_t(settings.tb_size); ++counter) {
            const std::string seed = fmt::format("{}:{}", name, counter);
            append(stream, from_hex(sha256({seed.begin(), seed.end()})));
        }
        const bytes bits = unpacked(stream, settings.tb_size);
        on_each_variant([&] {
            CPPUNIT_ASSERT_EQUAL_MESSAGE(name, std::string(row["out_sha256"]),
                                         sha256(encoded(settings, true, packed(bits))));
            CPPUNIT_ASSERT_EQUAL_MESSAGE(name, std::string(row["out_sha256"]),
                                         sha256(packed(encoded(settings, false, bits))));
        });
        if (row.contains("alloc")) {
            const nlohmann::json& alloc = row["alloc"];
            const nr_settings granted =
                nr_allocation{alloc["mcs"], alloc["n_prb"], alloc["mcs_table"],
                              alloc["re_per_prb"], settings.layers}
                    .settings();
            CPPUNIT_ASSERT_MESSAGE(name, granted.tb_size == settings.tb_size &&
                                             granted.coded_bits == settings.coded_bits &&
                                             granted.code_rate == settings.code_rate);
        }
    }
    CPPUNIT_ASSERT_EQUAL(84, cases);
}
