# SPDX-License-Identifier: GPL-3.0-or-later
"""The two main flowgraphs, from real input to results that others confirm."""

import json
import unittest

import numpy as np
from gnuradio import blocks, gpuwave

import receiver
import support
from support import DEVICE


class RealFiles(support.Case):
    @unittest.skipIf(receiver.MISSING, "needs gnss-sdr")
    def test_gnss_sdr_finds_the_position_within_a_metre(self):
        position = (55.5, 8.5, 60)
        source = gpuwave.gnss_source(
            gpuwave.scenario(
                nav=support.reference("samples/rinex3/BRDC00IGS_R_20230010000_01D_MN.rnx.gz"),
                start="2023-01-01T12:00:24 GPST",
                position=position,
                duration=70,
                cn0=50,
                elevation_mask=10,
                klobuchar=receiver.KLOBUCHAR,
                format="fc32",
            ),
            DEVICE,
        )
        sink = blocks.file_sink(4, "signal")
        support.run_flowgraph(source, gpuwave.quantizer(device=DEVICE), sink)
        sink.close()
        receiver.assert_mean_within(
            self, receiver.fix_errors("signal", source.satellites(), position), 1
        )

    def test_files_encode_to_the_reference_vectors(self):
        lines = support.reference("vectors/nr_ldpc/code_blocks.jsonl").read_text().splitlines()
        cases = [json.loads(line) for line in lines]
        self.assertEqual(len(cases), 204)
        for case in cases[:: 1 if DEVICE == "cpu" else 11]:
            encoder = gpuwave.ldpc_encoder(case["bg"], case["Z"], None, case["F"], True, DEVICE)
            given = np.frombuffer(bytes.fromhex(case["in"] * 3), np.uint8)
            self.assertEqual(
                self.output_of([encoder], np.uint8, given).tobytes().hex(), case["out"] * 3
            )

    def test_every_file_with_gps_gives_a_usable_default_start(self):
        without_gps = {"p1462100.18g", "AMEL00NLD_R_20210010000_01D_MN.rnx"}
        paths = sorted(support.reference("samples").glob("rinex?/*"))
        self.assertGreaterEqual(len(paths), 18)
        for path in paths:
            scenario = gpuwave.scenario(nav=path, elevation_mask=-90, duration=60)
            with self.subTest(path.name):
                if path.name in without_gps:
                    with self.assertRaisesRegex(ValueError, "no GPS record"):
                        gpuwave.gnss_source(scenario, "cpu")
                else:
                    self.assertGreaterEqual(
                        len(gpuwave.gnss_source(scenario, "cpu").satellites()), 7
                    )


if __name__ == "__main__":
    support.main(needs_reference=True)
