// SPDX-License-Identifier: GPL-3.0-or-later
#include "gnss/scenario/view.h"
#include "testing/harness.h"

using namespace gr::gpuwave;
using namespace gr::gpuwave::gnss;
using namespace gr::gpuwave::testing;

GPUWAVE_TEST(gnss, a_handover_bends_the_range_and_never_steps_it)
{
    constexpr satellite sat{gnss_system::gps, 5};
    scenario scenario;
    scenario.start = "2024-05-01T11:58:00 GPST";
    const setup setup(scenario);
    sky::settings settings = setup.sky;
    const record_on_air slot = settings.legacy->on_air(sat, settings.start + 120).value();
    ephemeris shifted = slot.record;
    shifted.af0 += 3 / speed_of_light;
    const sky steady(settings, setup.controls->receiver);
    settings.legacy = std::make_shared<constellation>(std::vector{*slot.previous, shifted});
    const sky changing(settings, setup.controls->receiver);
    const auto gap_m = [&](const sky& sky, double t_s) {
        return steady.observe(sat, t_s).value().delay.common_m -
               sky.observe(sat, t_s + (steady.start() - sky.start())).value().delay.common_m;
    };
    for (int t_s = 100; t_s < 200; ++t_s) {
        CPPUNIT_ASSERT_DOUBLES_EQUAL(gap_m(changing, t_s), gap_m(changing, t_s + 1), 0.1);
    }
    CPPUNIT_ASSERT_DOUBLES_EQUAL(0, gap_m(changing, 120), 1e-4);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(3, gap_m(changing, 181), 0.15);
    // A run that begins just before the handover has the new record from its first sample.
    settings.start = settings.start + 114;
    CPPUNIT_ASSERT_DOUBLES_EQUAL(3, gap_m(sky(settings, setup.controls->receiver), 114), 0.15);
}

GPUWAVE_TEST(gnss, satellites_rise_and_set_at_the_mask)
{
    scenario scenario;
    scenario.elevation_mask = 10;
    const setup setup(scenario);
    view seen(setup);
    for (const path_setup& path : setup.bands[0].paths) {
        for (int t_s = 0; t_s < 43200; t_s += 47) {
            CPPUNIT_ASSERT_EQUAL(
                seen.sky().observe(path.sat, t_s).value().direction.elevation_rad >=
                    setup.mask_rad,
                seen.track_of(path.sat).is_in_view(t_s));
        }
    }
}

//! The third difference of a smooth range is micrometres, and any step shows in it whole.
GPUWAVE_TEST(gnss_vectors, no_range_jumps_in_a_day_of_real_records)
{
    scenario scenario;
    scenario.nav = {reference_file("samples/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz")};
    scenario.signals = {"gps_l5", "gal_e5a", "bds_b2a", "bds_b1i", "glo_l2", "qzs_l5"};
    const setup setup(scenario);
    const sky model(setup.sky, setup.controls->receiver);
    int checked = 0;
    for (const path_setup& path : setup.bands[0].paths) {
        for (auto slot = model.on_air(path.sat, model.start() + 60);
             slot && slot->until - model.start() < 86000;
             slot = model.on_air(path.sat, slot->until)) {
            if (!model.on_air(path.sat, slot->until) || slot->record.health != 0 ||
                model.on_air(path.sat, slot->until)->record.health != 0) {
                continue;
            }
            const auto range_m = [&](double step) {
                const observation seen =
                    model.observe(path.sat, slot->until - model.start() + step / 16).value();
                return seen.delay.code_m(path.carrier_hz) +
                       speed_of_light * path.signal->components[0].delay_s(seen.delays);
            };
            CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(
                path.sat.name(), 0,
                range_m(1.5) - 3 * range_m(0.5) + 3 * range_m(-0.5) - range_m(-1.5), 3e-4);
            ++checked;
        }
    }
    CPPUNIT_ASSERT_GREATER(4000, checked);
}
