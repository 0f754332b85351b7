# SPDX-License-Identifier: GPL-3.0-or-later
"""gnss-sdr finds the position from each signal that it has, and follows a moving receiver."""

import numpy as np
from gnuradio import blocks, gpuwave

import receiver
import support

POSITION = (55.5, 8.5, 60)
# Its model leaves about 4 m of height on the lower carriers.
NO_IONOSPHERE = dict(ionosphere="off", settings=["PVT.iono_model=OFF"])


class Fixes(support.Case):
    def record(self, **keys):
        usual = dict(
            nav=support.reference("samples/rinex3/ESBC00DNK_R_20201770000_01D_MN.rnx.gz"),
            start="2020-06-25T12:00:24 GPST",
            position=POSITION,
            elevation_mask=15,
            cn0=50,
            format="sc8",
            klobuchar=receiver.KLOBUCHAR,
            # It applies those of the second frequencies with the wrong sign.
            group_delay=False,
        )
        source = gpuwave.gnss_source(gpuwave.scenario(**usual | keys), support.DEVICE)
        sink = blocks.file_sink(source.output_signature().sizeof_stream_item(0), "signal")
        support.run_flowgraph(source, sink)
        sink.close()
        return source.satellites()

    def assert_fix(self, signals, metres, settings=(), **keys):
        satellites = self.record(signals=signals, **keys)
        receiver.assert_mean_within(
            self,
            receiver.fix_errors("signal", satellites, POSITION, settings, signals.split()),
            metres,
        )

    def test_gal_e1(self):
        self.assert_fix("gal_e1", 1, sample_rate=4e6, duration=75, group_delay=True)

    def test_gps_and_galileo(self):
        self.assert_fix("gps_l1ca gal_e1", 1, sample_rate=4e6, duration=75)

    def test_gps_l2c(self):
        # A change of symbol in its one acquisition window makes it lock 25 Hz off. Here a run
        # of zeros is on air, and the clock message that it needs first comes next.
        self.assert_fix(
            "gps_l2c",
            3,
            start="2020-06-25T12:00:29.6 GPST",
            sample_rate=2.6e6,
            duration=110,
            **NO_IONOSPHERE,
        )

    def test_gps_l5(self):
        # Its replicas are wrong, and lose up to 11 dB.
        self.assert_fix("gps_l5", 30, sample_rate=12e6, duration=60, cn0=54, elevation_mask=25)

    def test_gal_e5a(self):
        # Some channels lock late, and miss the first round of pages.
        self.assert_fix("gal_e5a", 1, sample_rate=12e6, duration=135, cn0=45, **NO_IONOSPHERE)

    def test_gal_e5b(self):
        self.assert_fix("gal_e5b", 1, sample_rate=12e6, duration=70, cn0=47, **NO_IONOSPHERE)

    def test_bds_b1i(self):
        self.assert_fix("bds_b1i", 1, sample_rate=5e6, duration=75, elevation_mask=10)

    def test_glo_l1(self):
        self.assert_fix("glo_l1", 3, sample_rate=9e6, duration=75)

    def test_glo_l2(self):
        self.assert_fix("glo_l2", 3, sample_rate=9e6, duration=75, **NO_IONOSPHERE)

    def test_a_circle_is_followed(self):
        satellites = self.record(
            nav=support.reference("samples/rinex2/brdc0010.22n"),
            start="2022-01-01T02:00:24 GPST",
            position=None,
            format="sc16",
            motion=support.reference("samples/motion/circle.csv"),
            duration=100,
            elevation_mask=5,
            troposphere="off",
        )
        fixes = receiver.fixes_from("signal", satellites, ["PVT.trop_model=OFF"])
        route = np.loadtxt(support.reference("samples/motion/circle_llh.csv"), delimiter=",")
        t_s = fixes[:, 3] + 18 - (2 * 3600 + 24)
        errors = receiver.errors_of(
            fixes, np.column_stack([np.interp(t_s, route[:, 0], route[:, i]) for i in (1, 2, 3)])
        )
        rms = np.sqrt((errors**2).sum(axis=1).mean())
        print(f"gnss-sdr, circle: {len(fixes)} fixes, RMS error {rms:.2f} m")
        self.assertGreater(len(fixes), 400)
        self.assertLess(rms, 3)


if __name__ == "__main__":
    support.main(needs_reference=True, missing=receiver.MISSING)
