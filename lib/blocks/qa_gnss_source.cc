// SPDX-License-Identifier: GPL-3.0-or-later
#include "testing/harness.h"

#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/gpuwave/gnss_source.h>
#include <gnuradio/top_block.h>

using namespace gr::gpuwave;
using namespace gr::gpuwave::testing;

namespace {

std::vector<gr_complex> samples_after(const std::function<void(gnss_source&)>& steer)
{
    scenario sky;
    sky.format = "fc32";
    sky.noise = false;
    sky.duration = 0.01;
    const auto source = gnss_source::make(sky, device_name());
    steer(*source);
    const auto sink = gr::blocks::vector_sink_c::make();
    const auto top = gr::make_top_block("test");
    top->connect(source, 0, sink, 0);
    top->run();
    return sink->data();
}

} // namespace

GPUWAVE_TEST(gnss_source, setters_steer_the_signal)
{
    const auto plain = samples_after([](gnss_source& /*source*/) {});
    const auto weaker = samples_after([](gnss_source& source) { source.set_cn0(25); });
    const auto off = samples_after([](gnss_source& source) { source.set_on(false); });
    CPPUNIT_ASSERT_EQUAL(size_t{26000}, plain.size());
    for (size_t i = 0; i < plain.size(); ++i) {
        CPPUNIT_ASSERT_LESS(1e-6F, std::abs(weaker.at(i) - 0.1F * plain[i]));
        CPPUNIT_ASSERT_EQUAL(gr_complex(), off.at(i));
    }
    CPPUNIT_ASSERT(plain != samples_after([](gnss_source& source) {
                       source.set_velocity({30, 0, 0});
                   }));
    CPPUNIT_ASSERT(plain != samples_after([](gnss_source& source) {
                       source.set_position({36, 140, 0});
                   }));
}
