# SPDX-License-Identifier: GPL-3.0-or-later
"""The blocks as a Python flowgraph uses them."""

import datetime
import json
import pathlib
import time

import numpy as np
from gnuradio import blocks, gpuwave, gr

import support
from support import DEVICE


class Quantizer(support.Case):
    def test_sc16_matches_numpy_and_the_stock_block(self):
        samples = np.random.default_rng(1).normal(0, 0.4, 2 * 100_003).astype(np.float32)
        block = gpuwave.quantizer(device=DEVICE)
        made = self.output_of([block], np.int16, samples)
        rounded = np.rint(samples * np.float32(32767))
        np.testing.assert_array_equal(made, np.clip(rounded, -32768, 32767))
        self.assertEqual(block.clipped(), (made != rounded).reshape(-1, 2).any(axis=1).sum())
        self.assertEqual(block.output_signature().sizeof_stream_item(0), 4)

        small = samples / 4
        stock = self.output_of([blocks.complex_to_interleaved_short(True, 32767)], np.int16, small)
        np.testing.assert_array_equal(self.output_of([block], np.int16, small), stock)
        self.assertEqual(block.clipped(), 0)

    def test_the_agc_keeps_every_sample_of_a_short_stream(self):
        for length in (1, 1000, 4097):
            samples = np.resize(np.float32([50, -50]), length)
            block = gpuwave.quantizer("sc8", input_type="float", agc=True, device=DEVICE)
            back = gpuwave.dequantizer("sc8", gain=1 / 127, output_type="float", device=DEVICE)
            made = self.output_of([block, back], np.float32, samples)
            self.assertEqual(len(made), length)
            np.testing.assert_allclose(made, np.sign(samples) * 127 / 3.91, atol=0.6)
            self.assertAlmostEqual(block.applied_gain() * 50 * 3.91, 1, places=3)

    def test_the_gain_changes_while_running(self):
        block = gpuwave.quantizer("sc8", input_type="float", gain=10 / 127, device=DEVICE)
        probe = blocks.probe_signal_b()
        top = gr.top_block()
        top.connect(blocks.vector_source_f([1.0] * 1000, repeat=True), block, probe)
        top.start()
        self.addCleanup(lambda: (top.stop(), top.wait()))
        for level in (10, 77):
            block.set_gain(level / 127)
            deadline = time.monotonic() + 30
            while probe.level() != level and time.monotonic() < deadline:
                time.sleep(0.001)
            self.assertEqual(probe.level(), level)
        with self.assertRaisesRegex(ValueError, "gain"):
            block.set_gain(float("nan"))


class Ldpc(support.Case):
    def test_packed_and_unpacked_streams_agree_and_a_partial_frame_is_padded(self):
        def encoder(packed):
            return gpuwave.ldpc_encoder(2, 52, 0.5, 8, packed=packed, device=DEVICE)

        self.assertEqual((encoder(False).input_bytes(), encoder(False).output_bytes()), (512, 1040))
        self.assertEqual((encoder(True).input_bytes(), encoder(True).output_bytes()), (64, 130))
        data = np.random.default_rng(1).integers(0, 256, 64 * 3000 + 5, np.uint8)
        packed = self.output_of([encoder(True)], np.uint8, data)
        self.assertEqual(len(packed), 130 * 3001)
        padded = np.unpackbits(np.append(data, np.zeros(59, np.uint8)))
        np.testing.assert_array_equal(
            np.packbits(self.output_of([encoder(False)], np.uint8, padded)), packed
        )

    def test_a_byte_above_one_ends_the_stream_after_the_good_frames(self):
        encoder = gpuwave.ldpc_encoder(device=DEVICE)
        bits = np.zeros(8448 * 10, np.uint8)
        bits[8448 * 7 + 100] = 255
        self.assertEqual(len(self.output_of([encoder], np.uint8, bits)), 7 * 25344)
        self.assertRegex(encoder.error(), "frame 7 .* packed")


class Gnss(support.Case):
    def test_each_run_gives_the_same_stream_and_quantizes_like_the_block(self):
        scenario = gpuwave.scenario(duration=0.25, seed=3, format="fc32")
        source = gpuwave.gnss_source(scenario, DEVICE)
        first = self.output_of([source, gpuwave.quantizer(device=DEVICE)], np.int16)
        self.assertEqual(len(first), 2 * 650_000)
        np.testing.assert_array_equal(
            first, self.output_of([source, gpuwave.quantizer(device=DEVICE)], np.int16)
        )
        scenario.format = "sc16"
        np.testing.assert_array_equal(
            first, self.output_of([gpuwave.gnss_source(scenario, DEVICE)], np.int16)
        )

    def test_the_source_describes_its_stream(self):
        start = datetime.datetime(2023, 1, 1, 12, tzinfo=datetime.timezone.utc)
        source = gpuwave.gnss_source(
            gpuwave.scenario(start=start, skip=1.5, satellites="g5, G12", elevation_mask=-90),
            DEVICE,
        )
        self.assertEqual(source.start_time(), "2023-01-01T12:00:01.5Z")
        self.assertEqual(source.satellites(), ["G05", "G12"])
        self.assertEqual((source.sample_rate(), source.center_freq()), (2.6e6, 1575.42e6))
        self.assertTrue(source.device().startswith(DEVICE))
        path = pathlib.Path(source.write_metadata(pathlib.Path('a "b".bin')))
        self.assertEqual(json.loads(path.read_text())["global"]["core:dataset"], 'a "b".bin')

    def test_a_file_and_keywords_make_the_same_scenario(self):
        pathlib.Path("in").mkdir()
        pathlib.Path("in/s.toml").write_text(
            'version = 1\nnav = "x.nav"\nstart = 2023-01-01T12:00:00Z\n'
            "position = [-33, 18.5, 0]\nnoise = false\nbits = 12\ncn0 = 40\n"
        )
        expected = gpuwave.scenario(
            nav=pathlib.Path("in/x.nav"),
            start="2023-01-01T12:00:00Z",
            position=np.array([-33, 18.5, 0]),
            noise=False,
            bits=12,
            cn0=50,
        )
        self.assertEqual(repr(gpuwave.scenario.load("in/s.toml", cn0=50)), repr(expected))

    def test_bad_scenarios_name_the_key(self):
        with self.assertRaisesRegex(ValueError, "nearest is 'sample_rate'"):
            gpuwave.scenario(samplerate=1)
        with self.assertRaisesRegex(TypeError, "cn0 must be a number, not .high"):
            gpuwave.scenario(cn0="high")
        for text, message in [
            ("\ndurration = 3", "s.toml:2: .* 'duration'"),
            ("cn0 = true", "s.toml:1: cn0 must be a number"),
            ("seed = -1", "s.toml:1: seed"),
            ("version = 2", "only version = 1"),
            ("position = [1,", "s.toml:1"),
        ]:
            pathlib.Path("s.toml").write_text(text)
            with self.assertRaisesRegex(ValueError, message):
                gpuwave.scenario.load("s.toml")


if __name__ == "__main__":
    support.main()
