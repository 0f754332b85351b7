# SPDX-License-Identifier: GPL-3.0-or-later
"""Every example runs, and every Companion block compiles to what it says."""

import json
import math
import os
import pathlib
import re
import shutil
import socket
import subprocess
import sys

import numpy as np
import yaml
from gnuradio import filter, gpuwave

import support

EXAMPLES = support.PROJECT / "examples"


WINDOW = """
import time
from PyQt5 import Qt
from {name} import {name}

application = Qt.QApplication([])
top = {name}()
top.start()
top.show()
{action}
while top.{block}.nitems_written(0) < 2:
    application.processEvents()
    time.sleep(0.01)
top.stop()
top.wait()
assert top.source.error() == top.{block}.error() == ""
"""


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, timeout=300)


def compiled(path, **changes):
    """Compiles a flowgraph, with some parameters of the named blocks changed."""
    flowgraph = yaml.safe_load(path.read_text())
    for block in flowgraph["blocks"]:
        block["parameters"].update(changes.get(block["name"], {}))
    pathlib.Path(path.name).write_text(yaml.safe_dump(flowgraph))
    own = {"GRC_BLOCKS_PATH": str(support.PROJECT / "grc"), "HOME": os.getcwd()}
    subprocess.run(
        [sys.executable, shutil.which("grcc"), "-o", ".", path.name],
        check=True,
        env=os.environ | own,
    )
    return path.stem + ".py"


class Examples(support.Case):
    def expect(self, path, chain, given=None):
        made = np.fromfile(path, np.uint8)
        self.assertGreater(len(made), 0)
        self.assertTrue(np.array_equal(made, self.output_of(chain, np.uint8, given)))

    def test_the_gps_examples_record_the_same_samples(self):
        source = gpuwave.gnss_source(gpuwave.scenario(position=(55.5, 8.5, 60), duration=0.2))
        python(EXAMPLES / "gps_to_file.py", "script.sc16", "--duration", 0.2)
        self.expect("script.sc16", [source])
        python(compiled(EXAMPLES / "gps_to_file.grc", source={"duration": "0.2"}))
        self.expect("gps.sc16", [source])

    def test_the_companion_takes_a_scenario_file(self):
        pathlib.Path("it's.toml").write_text(
            (EXAMPLES / "static.toml").read_text().replace("= 45", "= 0.1")
        )
        python(
            compiled(
                EXAMPLES / "gps_to_file.grc",
                source={"scenario": "it's.toml"},
                quantizer={"bits": "12"},
            )
        )
        source = gpuwave.gnss_source(gpuwave.scenario.load("it's.toml", format="fc32"))
        self.expect("gps.sc16", [source, gpuwave.quantizer(bits=12)])

    def test_the_ldpc_examples_encode_a_file(self):
        data = np.random.default_rng(1).integers(0, 256, 10560, np.uint8)
        data.tofile("payload.bin")
        encoder = gpuwave.ldpc_encoder(code_rate=0.5, packed=True)
        python(EXAMPLES / "ldpc_file.py", "payload.bin", "script.bin")
        self.expect("script.bin", [encoder], data)
        python(compiled(EXAMPLES / "ldpc_file.grc"))
        self.expect("coded.bin", [encoder], data)

    def test_shaped_symbols_come_back_through_a_matched_filter(self):
        settings = gpuwave.nr_allocation(16, 51)
        data = np.random.default_rng(1).integers(0, 256, 3 * settings["tb_size"] // 8, np.uint8)
        data.tofile("payload.bin")
        python(compiled(EXAMPLES / "nr_qam_file.grc"))
        samples = np.fromfile("nr_qam.sc16", np.int16).astype(np.float32).view(np.complex64)
        taps = filter.firdes.root_raised_cosine(1, 4, 1, 0.25, 65)
        seen = np.convolve(samples, taps)[64::4][:20000]
        self.assert_symbols(seen, data, settings, 0.02)

    def test_the_ofdm_example_has_its_back_off_and_never_clips(self):
        settings = gpuwave.nr_allocation(27, 273, 2, 168)
        data = np.random.default_rng(1).integers(0, 256, 20 * settings["tb_size"] // 8, np.uint8)
        data.tofile("payload.bin")
        python(compiled(EXAMPLES / "nr_ofdm_file.grc"))
        samples = (
            np.fromfile("nr_ofdm.sc16", np.int16).astype(np.float32).view(np.complex64) / 32767
        )
        self.assertEqual(len(samples), 20 * 61440)
        self.assertAlmostEqual(10 * np.log10(np.mean(abs(samples) ** 2)), -12, delta=0.05)
        self.assertLess(abs(samples.view(np.float32)).max(), 1)
        symbols = samples.reshape(20, -1)[:, 64:].reshape(-1, 288 + 4096)[:, 288:]
        seen = np.fft.fft(symbols)[:, np.arange(-1638, 1638)].ravel()
        self.assert_symbols(seen, data, settings, 0.001)

    def assert_symbols(self, seen, data, settings, error):
        modulator = gpuwave.nr_modulator(
            settings["modulation_order"], settings["coded_bits"], 1, packed=True
        )
        sent = modulator(gpuwave.nr_encoder(**settings, packed=True)(data))[: len(seen)]
        self.assertLess(np.std(seen * np.vdot(seen, sent) / np.vdot(seen, seen) - sent), error)

    def test_the_fec_api_example_encodes_a_file(self):
        data = np.random.default_rng(1).integers(0, 256, 10560, np.uint8)
        data.tofile("payload.bin")
        python(compiled(EXAMPLES / "ldpc_fec_api.grc"))
        self.expect("coded.bin", [gpuwave.ldpc_encoder(code_rate=0.5, packed=True)], data)

    def test_the_pdu_example_encodes_each_packet(self):
        data = np.random.default_rng(1).integers(0, 256, 10 * 1000, np.uint8)
        data.tofile("payload.bin")
        python(compiled(EXAMPLES / "nr_pdus.grc"))
        self.expect("coded.bin", [gpuwave.nr_encoder(8000, 0.5, 2, 16000, packed=True)], data)

    def test_flowgraphs_for_radios_compile(self):
        # Running one would search the network for a radio.
        paths = sorted([*EXAMPLES.glob("*_usrp*.grc"), *EXAMPLES.glob("*_hackrf.grc")])
        self.assertGreaterEqual(len(paths), 5)
        for path in paths:
            source = pathlib.Path(compiled(path)).read_text()
            compile(source, path.name, "exec")
            self.assertRegex(source, r"set_normalized_gain\(0,|'AMP', False")
            made = re.search(r"gpuwave\.gnss_source\(.*?'auto'\)", source, re.S)
            if made:
                names = dict(re.findall(r"self\.(\w+) = \1 = (.*)", source))
                block = eval(made[0], {"gpuwave": gpuwave} | {k: eval(v) for k, v in names.items()})
                self.assertEqual(200e6 % block.sample_rate(), 0)

    def test_the_windows_open_and_the_sliders_steer(self):
        steer = "top.set_north(50); top.set_level(40)"
        for name, action, block in [
            ("live_steering", steer, "search"),
            ("wideband_spectrum", "pass", "decibels"),
        ]:
            compiled(EXAMPLES / f"{name}.grc")
            pathlib.Path("window.py").write_text(
                WINDOW.format(name=name, action=action, block=block)
            )
            subprocess.run(
                [sys.executable, "window.py"],
                check=True,
                timeout=120,
                env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": os.getcwd()},
            )

    def test_l1_cut_from_the_wide_stream_holds_its_satellites(self):
        python(compiled(EXAMPLES / "cut_l1.grc", source={"duration": "0.03"}))
        words = "inspect l1.sc16 --format sc16 --sample-rate 5e6 --signals gps_l1ca --json"
        report = json.loads(self.gpuwave(*words.split()).stdout)
        self.assertEqual(
            [own["sat"] for own in report["acquired"]], gpuwave.gnss_source().satellites()
        )
        self.assertLess(report["level"]["clipped_fraction"], 1e-5)

    def test_a_tone_is_the_only_peak(self):
        values = np.random.default_rng(1).normal(0, 0.1, (2**19, 2)).view(complex).ravel()
        values += 0.1 * np.exp(2j * np.pi * 100 / 1024 * np.arange(len(values)))
        (values.view(float) * 32767).astype(np.int16).tofile("gps.sc16")
        python(compiled(EXAMPLES / "spectrum_peaks.grc"))
        self.assertEqual(set(np.fromfile("positions.i64", np.int64) % 1024), {611, 612, 613})
        np.testing.assert_allclose(np.fromfile("floor.f32", np.float32), [0.02 * 384] * 2, 0.02)
        np.testing.assert_allclose(np.fromfile("power.f32", np.float32), [0.03 * 384] * 2, 0.02)

    def test_the_operations_example_agrees_with_theory(self):
        text = subprocess.check_output(
            [sys.executable, EXAMPLES / "stream_operations.py"], text=True
        )
        found = [float(line.split()[-1]) for line in text.splitlines()[-3:]]
        np.testing.assert_allclose(
            found, [1, 1 - (1 - 0.75 * math.erfc(1 / 0.6)) ** 2, 0.03454], 0.04
        )

    def test_samples_cross_zeromq_whole(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"--address=tcp://127.0.0.1:{probe.getsockname()[1]}"
        with subprocess.Popen(
            [sys.executable, EXAMPLES / "zeromq_link.py", "send", address]
        ) as sender:
            try:
                python(EXAMPLES / "zeromq_link.py", "record", address, "--duration", 2)
            finally:
                sender.kill()
        self.expect(
            "gps.sc16", [gpuwave.gnss_source(gpuwave.scenario(sample_rate=2.5e6, duration=2))]
        )

    def test_the_test_bench_scenario_runs(self):
        shutil.copy(EXAMPLES / "receiver_test.toml", ".")
        self.gpuwave(*"gnss receiver_test.toml --skip 55 --duration 0.01 -o a -o b".split())
        self.assertIn(37.5, {row["cn0_dbhz"] for row in support.read_truth("truth.csv")})

    def test_a_recording_is_cut_to_two_bits(self):
        self.gpuwave("gnss", "--duration", 0.1, "-o", "gps.sc16")
        python(compiled(EXAMPLES / "requantize.grc"))
        chain = [gpuwave.dequantizer(), gpuwave.quantizer("sc2", agc=True)]
        self.expect("gps.sc2", chain, np.fromfile("gps.sc16", np.uint8))


if __name__ == "__main__":
    support.main()
