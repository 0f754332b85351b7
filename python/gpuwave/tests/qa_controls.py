# SPDX-License-Identifier: GPL-3.0-or-later
"""What a scenario or a command can do to the signal."""

import pathlib
import time

import numpy as np
import pmt
from gnuradio import blocks, gpuwave, gr

import support
from support import DEVICE, wait_until

LIGHT = 299792458.0
WAVELENGTH = LIGHT / 1575.42e6
ONE = dict(
    satellites="G07", elevation_mask=-90, noise=False, amplitude=1, sample_rate=2e6, format="fc32"
)


def channel(**keys):
    return ONE | dict(channels=[dict(satellites="G07", **keys)])


class Scenario(support.Case):
    def test_an_outage_and_a_level_act_from_their_sample_and_a_ramp_between(self):
        plain = self.samples_of(**ONE, duration=2)
        levels = [
            dict(begin=0.1000035, end=0.2, on=False),
            dict(satellites="G07", begin=0.3, end=0.4, cn0=25),
            dict(begin=1, end=2, ramp_to=35),
            dict(satellites="G08", on=False),
        ]
        changed = self.samples_of(**ONE, duration=2, levels=levels, truth="truth.csv")
        gain = np.ones(2_000_000)
        gain[200_007:400_000], gain[600_000:800_000] = 0, 0.1
        np.testing.assert_allclose(changed[:2_000_000], plain[:2_000_000] * gain, atol=3e-4)
        seen_db = 10 * np.log10(
            (abs(changed) ** 2).reshape(40, -1).sum(axis=1)[20:]
            / (abs(plain) ** 2).reshape(40, -1).sum(axis=1)[20:]
        )
        np.testing.assert_allclose(seen_db, -0.25 - 0.5 * np.arange(20), atol=0.02)
        truth = {round(row["t_s"], 1): row["cn0_dbhz"] for row in support.read_truth("truth.csv")}
        self.assertEqual([truth[t] for t in (0.1, 0.2, 0.3, 0.4, 1.5)], [45, 45, 25, 45, 40])

    def test_an_echo_is_a_later_weaker_turned_copy(self):
        echo = dict(delay_m=5 * LIGHT / 2e6, level_db=-20, phase_deg=90, doppler_hz=50, begin=0.01)
        direct = self.samples_of(**channel(), duration=0.05)
        extra = self.samples_of(**channel(), duration=0.05, echoes=[echo]) - direct
        t = np.arange(len(direct)) / 2e6
        np.testing.assert_allclose(
            extra, 0.1j * np.roll(direct, 5) * np.exp(2j * np.pi * 50 * t) * (t >= 0.01), atol=5e-4
        )

    def test_the_receivers_clock_acts_on_code_and_carrier_alike(self):
        offset, drift = 3e-4, 2e-6
        clocked = self.samples_of(
            **channel(), duration=0.05, skip=10, clock_offset=offset, clock_drift=drift
        )
        moved = self.samples_of(
            **channel(delay_m=offset * LIGHT, doppler_hz=-drift * 1575.42e6), duration=0.05, skip=10
        )
        np.testing.assert_allclose(clocked, moved, atol=5e-4)
        plain, fast = (
            self.truth_of(duration=0.01, **keys)[0]
            for keys in ({}, dict(clock_offset=offset, clock_drift=drift))
        )
        # It also reads each range a little early.
        self.assertAlmostEqual(
            fast["pseudorange_m"] - plain["pseudorange_m"],
            offset * (LIGHT + plain["doppler_hz"] * WAVELENGTH),
            delta=1e-3,
        )
        self.assertAlmostEqual(
            fast["doppler_hz"] - plain["doppler_hz"], -drift * 1575.42e6, delta=0.02
        )

    def test_range_and_antenna_set_each_satellites_power(self):
        keys = dict(duration=0.01, range_loss=True, antenna=[3, -6, -40])
        for row in self.truth_of(**keys):
            expected = (
                45 + 20 * np.log10(20.2e6 / row["pseudorange_m"]) - 6 + row["elevation_deg"] / 10
            )
            self.assertAlmostEqual(row["cn0_dbhz"], expected, delta=0.05)
        alone = ONE | dict(satellites=row["sat"])
        ratio = (
            self.samples_of(**alone, **keys).std() / self.samples_of(**alone, duration=0.01).std()
        )
        self.assertAlmostEqual(45 + 20 * np.log10(ratio), row["cn0_dbhz"], delta=0.01)

    def test_health_is_broadcast_as_told(self):
        self.truth_of(
            duration=0.01,
            elevation_mask=-90,
            satellites="G01 G02",
            unhealthy="G02",
            rinex_nav="nav",
        )
        lines = pathlib.Path("nav").read_text().split("END OF HEADER\n")[1].splitlines()
        self.assertEqual([float(lines[first + 6][23:42]) for first in (0, 8)], [0, 63])

    def test_a_run_crosses_a_week_rollover_and_a_leap_second_smoothly(self):
        for start, keys in [
            ("2019-04-06T23:59:58 GPST", {}),
            ("2016-12-31T23:59:58Z", {}),
            ("2031-06-30T23:59:58Z", dict(leap_second="2031-06-30")),
        ]:
            rows = self.truth_of(
                start=start,
                duration=4,
                truth_interval=0.5,
                satellites="G09",
                elevation_mask=-90,
                nmea="nmea",
                **keys,
            )
            self.assertLess(abs(np.diff([row["pseudorange_m"] for row in rows], 3)).max(), 2e-3)
            self.assertEqual("235960.500" in pathlib.Path("nmea").read_text(), start.endswith("Z"))

    def test_errors_in_a_file_name_their_line(self):
        for text, message in [
            ("version = 1\ncn0 = 400", "s.toml:2: cn0 is 400"),
            ("[[levels]]\non = false\n\n[[levels]]\ncno = 3", "s.toml:5: .* nearest is 'cn0'"),
            ("\n[[echoes]]\ndelay_m = -1", "s.toml:2: echoes' delay_m"),
            ("rate = 1", "'sample_rate'"),
        ]:
            pathlib.Path("s.toml").write_text(text)
            with self.assertRaisesRegex(ValueError, message):
                gpuwave.gnss_source(gpuwave.scenario.load("s.toml"), DEVICE)


class Commands(support.Case):
    def test_a_timed_command_equals_the_same_in_the_scenario(self):
        source = gpuwave.gnss_source(gpuwave.scenario(**ONE, duration=0.5), DEVICE)
        source.set_on(False, "G07", time=0.1234565)
        source.to_basic_block()._post(
            pmt.intern("command"), pmt.to_pmt(dict(on=True, cn0=30, satellites=["G07"], time=0.3))
        )
        source.to_basic_block()._post(pmt.intern("command"), pmt.to_pmt(dict(cn0="loud")))
        expected = self.samples_of(
            **ONE,
            duration=0.5,
            levels=[dict(begin=0.1234565, on=False), dict(begin=0.3, on=True, cn0=30)],
        )
        np.testing.assert_array_equal(self.bands_of(source)[0], expected)
        with self.assertRaisesRegex(ValueError, "have been made"):
            source.set_cn0(40, time=0.2)

    def test_moving_while_live_keeps_the_phase_and_is_reported(self):
        source = gpuwave.gnss_source(
            gpuwave.scenario(
                **ONE | dict(sample_rate=1e6),
                live=True,
                duration=4,
                truth="truth.csv",
                truth_interval=0.02,
            ),
            DEVICE,
        )
        sink, status = blocks.file_sink(8, "samples"), blocks.message_debug()
        top = gr.top_block()
        top.connect(source, sink)
        top.msg_connect(source, "status", status, "store")
        top.start()
        wait_until(lambda: source.time() > 0.1)
        source.set_velocity((5, 0, 0))
        wait_until(lambda: source.time() > 0.4)
        goal = (35.6813, 139.76625, 14)
        source.to_basic_block()._post(
            pmt.intern("command"), pmt.to_pmt(dict(position=goal, velocity=(0, 0, 0)))
        )
        top.wait()
        sink.close()

        # Squaring removes code and data, and leaves twice the carrier.
        rows = support.read_truth("truth.csv")
        samples = np.fromfile("samples", np.complex64)[: 20000 * (len(rows) - 1)]
        cycles = np.array([row["carrier_cycles"] for row in rows])
        t = np.arange(-20, 21) / 1e6
        for index, row in list(enumerate(rows))[1:-1]:
            near = samples[20000 * index - 20 : 20000 * index + 21] * np.exp(
                2j * np.pi * (cycles[index] % 1 - row["doppler_hz"] * t)
            )
            self.assertLess(abs(np.angle((near**2).sum())) / (4 * np.pi) * WAVELENGTH, 1e-3)
        self.assertLess(abs(np.diff(cycles, 2)).max() * WAVELENGTH / 0.02**2, 30)
        last = pmt.to_python(status.get_message(status.num_messages() - 1))
        self.assertEqual((last["time"], last["satellites"]), ("2026-01-01T00:00:03Z", ["G07"]))
        np.testing.assert_allclose(last["position"], goal, atol=1e-7)

    def test_a_live_source_never_leads_a_stalled_sink_by_more_than_20_ms(self):
        class Stalled(gr.basic_block):
            def general_work(self, inputs, outputs):
                time.sleep(0.01)
                return 0

        source = gpuwave.gnss_source(
            gpuwave.scenario(live=True, format="fc32", sample_rate=5e6), DEVICE
        )
        sink = Stalled("stalled", [np.int32], None)
        top = gr.top_block()
        top.connect(source, gpuwave.quantizer(device=DEVICE), sink)
        top.start()
        time.sleep(1)
        made_s = source.time()
        top.stop()
        top.wait()
        # A second's worth would fit the buffers. What was between the two blocks adds a little.
        self.assertTrue(0.01 < made_s < 0.1, made_s)

    def test_a_timed_burst_is_tagged_on_every_port(self):
        bands = [dict(sample_rate=2.5e6), dict(sample_rate=5e6)]
        for tx_time, tag_count in [(None, 0), (12.25, 3)]:
            source = gpuwave.gnss_source(
                gpuwave.scenario(bands=bands, format="fc32", duration=0.01, tx_time=tx_time), DEVICE
            )
            top, sinks = gr.top_block(), [blocks.vector_sink_c(), blocks.vector_sink_c()]
            for port, sink in enumerate(sinks):
                top.connect((source, port), sink)
            top.run()
            for sink, length in zip(sinks, (25000, 50000)):
                expected = [
                    (0, "tx_sob", True),
                    (0, "tx_time", (12, 0.25)),
                    (length - 1, "tx_eob", True),
                ]
                self.assertEqual(
                    sorted(
                        (tag.offset, str(tag.key), pmt.to_python(tag.value)) for tag in sink.tags()
                    ),
                    expected[:tag_count],
                )


if __name__ == "__main__":
    support.main()
