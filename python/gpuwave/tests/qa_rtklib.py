# SPDX-License-Identifier: GPL-3.0-or-later
"""RTKLIB finds the position in our RINEX files."""

import pathlib
import shutil
import subprocess

import numpy as np

import support

POSITION = (30.5, 125.25, 80)
SYSTEMS = {
    "gps_l1ca": 1,
    "glo_l1": 4,
    "gal_e1": 8,
    "bds_b1i": 32,
    "gps_l1ca qzs_l1ca": 17,
    "gps_l1ca glo_l1 gal_e1 bds_b1i qzs_l1ca": 61,
}


def ecef(latitude, longitude, height):
    phi, lam, e2 = np.radians(latitude), np.radians(longitude), 6.69437999014e-3
    normal = 6378137 / np.sqrt(1 - e2 * np.sin(phi) ** 2)
    return np.array(
        [
            (normal + height) * np.cos(phi) * np.cos(lam),
            (normal + height) * np.cos(phi) * np.sin(lam),
            (normal * (1 - e2) + height) * np.sin(phi),
        ]
    )


class Rtklib(support.Case):
    def solutions(self, signals, atmosphere=False, **keys):
        off = {} if atmosphere else dict(ionosphere="off", troposphere="off")
        self.truth_of(
            signals=signals,
            sample_rate=None,
            duration=0.2,
            truth_interval=0.04,  # RTKLIB merges closer epochs.
            rinex_obs="a.obs",
            rinex_nav="a.nav",
            **off | keys,
        )
        models = ("brdc", "saas") if atmosphere else ("off", "off")
        pathlib.Path("conf").write_text(
            f"pos1-navsys={SYSTEMS[signals]}\npos1-ionoopt={models[0]}\n"
            f"pos1-tropopt={models[1]}\npos1-elmask=10\nout-solformat=xyz\n"
        )
        text = subprocess.run(
            ["rnx2rtkp", "-k", "conf", "-p", "0", "a.obs", "a.nav"],
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        found = np.array([line.split()[2:5] for line in text.splitlines() if line[0] != "%"], float)
        self.assertEqual(len(found), 5)
        return found

    def assert_position(self, signals, **keys):
        error = np.linalg.norm(
            self.solutions(signals, position=POSITION, **keys) - ecef(*POSITION), axis=1
        ).max()
        print(f"RTKLIB, {signals}: {1000 * error:.1f} mm")
        self.assertLess(error, 0.01)

    def test_each_system_alone_and_all_together(self):
        for signals in SYSTEMS:
            with self.subTest(signals):
                self.assert_position(signals, start="2026-03-04T05:16:00Z")

    def test_the_same_from_real_records(self):
        if not support.REFERENCE:
            self.skipTest("needs the reference data")
        for signals in SYSTEMS:
            with self.subTest(signals):
                self.assert_position(
                    signals,
                    nav=support.reference("samples/rinex3/BRDC00IGS_R_20230010000_01D_MN.rnx.gz"),
                    start="2023-01-01T12:16:00Z",
                )

    def test_with_the_atmosphere_and_a_receiver_clock(self):
        self.assert_position(
            "gps_l1ca",
            atmosphere=True,
            clock_offset=4e-4,
            clock_drift=1e-6,
            start="2026-03-04T05:16:00Z",
        )

    def test_a_receiver_in_orbit(self):
        if not support.REFERENCE:
            self.skipTest("needs the reference data")
        for name in ("satellite.csv", "rocket.csv"):
            path = support.reference("samples/motion") / name
            found = self.solutions("gps_l1ca", motion=path, skip=200)
            self.assertLess(
                np.linalg.norm(found[0] - np.loadtxt(path, delimiter=",")[2000, 1:]), 0.01
            )


if __name__ == "__main__":
    support.main(missing=None if shutil.which("rnx2rtkp") else "RTKLIB")
