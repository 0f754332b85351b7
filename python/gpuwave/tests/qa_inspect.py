# SPDX-License-Identifier: GPL-3.0-or-later
"""`gpuwave inspect` and the search block, against the truth file."""

import json
import pathlib

import numpy as np
import pmt
from gnuradio import blocks, gpuwave, gr

import support

# The rate and length of the code that is searched.
CODES = {
    "l1ca": (1.023e6, 1023),
    "l1c": (1.023e6, 10230),
    "b1c": (1.023e6, 10230),
    "l2c": (511.5e3, 10230),
    "e1": (1.023e6, 4092),
    "b1i": (2.046e6, 2046),
    "l1": (511e3, 511),
    "l2": (511e3, 511),
}


class Inspect(support.Case):
    def report(self, *words):
        return json.loads(self.gpuwave("inspect", *words, "--json").stdout)

    def record(self, *words):
        self.gpuwave("gnss", "--duration", 0.1, "--truth", "truth.csv", "-o", "x", *words)

    def assert_truth(self, acquired, cn0_error=1.5):
        truth = [row for row in support.read_truth("truth.csv") if row["t_s"] == 0]
        found = {(own["sat"], own["signal"]): own for own in acquired}
        self.assertEqual(sorted(found), sorted((row["sat"], row["signal"]) for row in truth))
        for row in truth:
            own = found[row["sat"], row["signal"]]
            rate, chips = CODES.get(row["signal"][4:], (10.23e6, 10230))
            late = (own["code_phase_chips"] + row["pseudorange_m"] / 299792458 * rate) / chips
            self.assertLess(abs(late - round(late)) * chips, 0.15, own)
            self.assertAlmostEqual(own["doppler_hz"], row["doppler_hz"], delta=50, msg=own)
            self.assertAlmostEqual(own["cn0_dbhz"], row["cn0_dbhz"], delta=cn0_error, msg=own)

    def test_a_default_recording_shows_its_satellites_and_no_others(self):
        self.record()
        report = self.report("x")
        self.assertIn("gal_e1", report["searched"])
        self.assert_truth(report["acquired"])
        values = np.fromfile("x", np.int16) / 32767
        self.assertAlmostEqual(report["level"]["rms"], values.std(), 5)
        self.assertEqual(sum(report["histogram"]["counts"]), len(values))
        power = np.mean(10 ** (np.array(report["spectrum"]["dbfs_per_hz"]) / 10)) * 2.6e6
        self.assertAlmostEqual(power / (2 * values.var()), 1, delta=0.02)

    def test_every_signal_is_found(self):
        satellites = {"gps": "G05,G13", "gal": "E07", "bds": "C27", "glo": "R02,R11", "qzs": "J02"}
        for signal in (
            "gps_l1c gps_l2c gps_l5 gal_e1 gal_e5a gal_e5b gal_e5 bds_b1i bds_b1c bds_b2a "
            "glo_l1 glo_l2 qzs_l1ca qzs_l1c qzs_l2c qzs_l5"
        ).split():
            with self.subTest(signal):
                self.record(
                    "--signals",
                    signal,
                    "--satellites",
                    satellites[signal[:3]],
                    "--elevation-mask=-90",
                    "--cn0",
                    49,
                )
                self.assert_truth(
                    self.report(
                        "x", "--signals", signal, "--duration", 0.01, "--max-doppler", 4500
                    )["acquired"]
                )

    def test_wide_real_and_packed_recordings(self):
        for words in (
            "--sample-rate 60e6 --center-freq 1590e6 --format sc8",
            "--sample-rate 16.368e6 --center-freq 1571.328e6 --real",
            "--sample-rate 4e6 --center-freq 1575e6 --format sc2",
            "--format fc32",
        ):
            with self.subTest(words):
                self.record(*words.split())
                self.assert_truth(self.report("x", "--signals", "gps_l1ca")["acquired"], 2)

    def test_noise_and_the_cross_correlation_of_strong_signals_are_no_satellites(self):
        signals = ("--signals", "gps_l1ca,qzs_l1ca,gal_e1")
        for seed in range(3):
            np.random.default_rng(seed).standard_normal(400_000, np.float32).tofile("noise")
            report = self.report("noise", "--format", "fc32", "--sample-rate", 2.6e6, *signals)
            self.assertEqual(report["acquired"], [])
            self.assertAlmostEqual(report["level"]["clipped_fraction"], 1 - 0.6827**2, 2)
        for words in ("--cn0 60", "--no-noise", "--no-noise --satellites G05 --elevation-mask=-90"):
            self.record(*words.split())
            self.assert_truth(self.report("x", *signals)["acquired"], 99)

    def test_the_table_the_plot_and_foreign_metadata(self):
        self.record()
        name = 'it\'s $(a) "b".png'
        table = self.gpuwave(
            "inspect", "x", "--signals", "gps_l1ca", "--plot", name, "--truth", "truth.csv"
        ).stdout.decode()
        self.assertRegex(table, r"G\d\d +gps_l1ca +-?\d+ +\d+\.\d\d +4\d\.\d")
        self.assertGreater(len(pathlib.Path(name).read_bytes()), 50_000)
        pathlib.Path("x").rename("y.sigmf-data")
        described = {"global": {"core:datatype": "ci16_le", "core:sample_rate": 2600000}}
        pathlib.Path("y.sigmf-meta").write_text(json.dumps(described))
        self.assert_truth(self.report("y.sigmf-meta", "--signals", "gps_l1ca")["acquired"])

    def test_errors_name_the_file_and_the_cause(self):
        pathlib.Path("empty").touch()
        for name, text in [("bad", "{\n!"), ("odd", '{"global": {"core:datatype": "cu8"}}')]:
            pathlib.Path(name).write_bytes(b"\xff" * 800)
            pathlib.Path(name + ".sigmf-meta").write_text(text)
        for words, status, cause in [
            ("empty", 2, "--format and --sample-rate"),
            ("empty --format sc8 --sample-rate 4e6", 1, "no samples"),
            ("bad", 2, "line 2"),
            ("odd", 2, "cu8"),
            ("bad --format fc32 --sample-rate 4e6", 1, "sample 0 holds"),
            ("bad --format sc8 --sample-rate 4e6 --skip 1", 2, "lasts 0.0001"),
        ]:
            self.assertIn(cause, self.gpuwave("inspect", *words.split(), status=status).stderr)
        short = self.report("bad", "--format", "sc8", "--sample-rate", 4e6, "--signals", "gps_l1ca")
        self.assertEqual((short["too_short_for"], short["acquired"]), (["gps_l1ca"], []))

    def test_the_block_reports_by_stream_message_and_call(self):
        scenario = gpuwave.scenario(format="fc32", duration=0.25, truth="truth.csv")
        search = gpuwave.gnss_search(interval=0.1, device=support.DEVICE)
        sink, messages = blocks.vector_sink_f(32), blocks.message_debug()
        top = gr.top_block()
        top.connect(gpuwave.gnss_source(scenario, support.DEVICE), search, sink)
        top.msg_connect(search, "acquired", messages, "store")
        top.run()
        self.assert_truth(pmt.to_python(messages.get_message(0)))
        levels = np.reshape(sink.data(), (-1, 32))
        self.assertEqual(len(levels), 3)
        self.assertEqual(
            [f"G{n + 1:02}" for n in np.flatnonzero(levels[-1])],
            [own["sat"] for own in search.acquired()],
        )
        with self.assertRaisesRegex(ValueError, "too little of gps_l5"):
            gpuwave.gnss_search("gps_l5", center_freq=1575.42e6)


if __name__ == "__main__":
    support.main()
