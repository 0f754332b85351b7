# SPDX-License-Identifier: GPL-3.0-or-later
"""The two main flowgraphs, from real input to results that others confirm."""

import collections
import itertools
import json
import re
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

    def test_every_navigation_file_gives_a_usable_start_for_each_of_its_systems(self):
        paths = sorted(support.reference("samples").glob("rinex?/*")) + sorted(
            support.reference("samples").glob("almanac/*")
        )
        self.assertGreaterEqual(len(paths), 21)
        usable = collections.Counter()
        for path, signal in itertools.product(
            paths, ("gps_l1ca", "gal_e1", "bds_b1i", "glo_l1", "qzs_l1ca")
        ):
            scenario = gpuwave.scenario(
                nav=path, signals=signal, elevation_mask=-90, duration=0.002
            )
            with self.subTest(path=path.name, signal=signal):
                try:
                    source = gpuwave.gnss_source(scenario, DEVICE)
                except ValueError as error:
                    self.assertRegex(str(error), r"no \w+ record was found")
                    continue
                self.assertGreaterEqual(len(source.satellites()), 7 if signal == "gps_l1ca" else 1)
                self.assertGreater(self.output_of([source], np.int16).std(), 1000)
                usable[signal] += 1
        self.assertEqual(usable, dict(gps_l1ca=18, gal_e1=9, bds_b1i=9, glo_l1=10, qzs_l1ca=8))

    def test_every_route_runs(self):
        lengths = {
            "circle.csv": 300,
            "circle_llh.csv": 300,
            "rocket.csv": 390,
            "satellite.csv": 300,
            "triumphv3.txt": 156,
            "around-visnjan-with-car.gpx": 515,
        }
        for path in sorted(support.reference("samples/motion").iterdir()):
            with self.subTest(path.name):
                keys = dict(motion=path, speed=10 if path.suffix == ".kml" else None)
                length = gpuwave.gnss_source(gpuwave.scenario(**keys), "cpu").duration()
                self.assertAlmostEqual(length, lengths.get(path.name, length), delta=0.5)
                self.assertGreater(len(self.truth_of(**keys, skip=length - 1)), 60)

    def test_files_are_joined_and_can_be_moved_to_another_day(self):
        days = [
            support.reference("samples/rinex2/brdc0010.22n"),
            support.reference("samples/rinex2/brdc2800.15n.Z"),
        ]
        with self.assertRaisesRegex(
            ValueError, "2015-10-06.* to 2015-10-08.* and 2021-12-31.* to 2022-01-02"
        ):
            gpuwave.gnss_source(gpuwave.scenario(nav=days, start="2020-01-01Z"), "cpu")
        merged = support.reference("samples/rinex3/BRDC00IGS_R_20230010000_01D_MN.rnx.gz")
        keys = dict(
            nav=merged,
            signals="gps_l1ca gal_e1 bds_b1i glo_l1",
            sample_rate=None,
            duration=1e-4,
            ionosphere="off",
            skip=40000,
        )
        then = self.truth_of(**keys, start="2023-01-01T00:00:00 GPST")
        moved = self.truth_of(**keys, start="2027-08-14T18:00:00 GPST", redate="same_sky")
        self.assertEqual([row["sat"] for row in then], [row["sat"] for row in moved])
        np.testing.assert_allclose(
            [row["pseudorange_m"] for row in then],
            [row["pseudorange_m"] for row in moved],
            atol=0.2,
            rtol=0,
        )

    def test_gps_sdr_sim_flags_give_its_satellites_ranges_and_levels(self):
        nav = support.reference("samples/rinex2/brdc0010.22n")
        log = self.gpuwave(
            "gps-sdr-sim",
            "-e",
            nav,
            "-l",
            "-30.3,120.1,100",
            "-t",
            "2022/01/01,01:30:00",
            "-d",
            1,
            "-v",
        ).stderr
        # As gps-sdr-sim 28ca29a lists them for these flags: PRN, azimuth and elevation.
        theirs = [
            (2, 135.6, 3.1),
            (5, 105.6, 32.3),
            (12, 53.9, 29.5),
            (18, 310.8, 61.5),
            (20, 132.4, 15.8),
            (23, 3.1, 13.2),
            (25, 59.0, 66.9),
            (26, 223.4, 19.9),
            (29, 162.1, 54.3),
            (31, 261.1, 36.2),
        ]
        ours = np.array(re.findall(r"^(\d\d) +(\S+) +(\S+)", log, re.M), float)
        np.testing.assert_allclose(ours, theirs, atol=0.11)
        wide = np.fromfile("gpssim.bin", np.int16)
        self.assertEqual(len(wide), 2 * 2_600_000)
        self.assertAlmostEqual(wide.std() / 335.4, 1, delta=0.07)

        motion = (
            "-g",
            support.reference("samples/motion/triumphv3.txt"),
            "-e",
            nav,
            "-T",
            "2027/01/02,03:04:05",
            "-s",
            1e6,
            "-i",
            "-L",
            "2500,7,19",
        )
        made = {
            bits: self.gpuwave(
                "gps-sdr-sim", *motion, "-p", "-d", 0.5, "-b", bits, "-o", "-"
            ).stdout
            for bits in (1, 8, 16)
        }
        wide = np.frombuffer(made[16], np.int16)
        narrow = np.clip(wide / 16, -128, 127)
        self.assertLess(abs(np.frombuffer(made[8], np.int8) - narrow).max(), 0.54)
        np.testing.assert_array_equal(
            np.unpackbits(np.frombuffer(made[1], np.uint8))[wide != 0], wide[wide != 0] > 0
        )


if __name__ == "__main__":
    support.main(needs_reference=True)
