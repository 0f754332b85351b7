# SPDX-License-Identifier: GPL-3.0-or-later
"""Position fixes by gnss-sdr."""

import pathlib
import re
import shutil
import subprocess

import numpy as np

import support

MISSING = None if shutil.which("gnss-sdr") else "gnss-sdr"
# What it assumes until it has decoded the ionosphere page, which can take 12.5 minutes.
KLOBUCHAR = (1.118e-8, -7.451e-9, -5.961e-8, 1.192e-7, 1.167e5, -2.294e5, -1.311e5, 1.049e6)


def fix_errors(recording, satellites, position, settings=()):
    """North, east and up errors in metres, a row for each fix."""
    # Channels that search for absent satellites would take most of the time.
    lines = [f"Channels_1C.count={len(satellites)}", f"Channels.in_acquisition={len(satellites)}"]
    lines += [f"Channel{i}.satellite={int(name[1:])}" for i, name in enumerate(satellites)]
    lines += settings
    replaced = tuple(line.split("=")[0] + "=" for line in lines)
    example = (support.PROJECT / "examples/gnss-sdr.conf").read_text().splitlines()
    kept = [line for line in example if not line.startswith(replaced)]
    pathlib.Path("receiver.conf").write_text("\n".join(kept + lines) + "\n")
    log = subprocess.run(
        [
            "gnss-sdr",
            "--config_file=receiver.conf",
            f"--signal_source={recording}",
            "--log_dir=.",
            "--keyboard=false",
        ],
        capture_output=True,
        text=True,
        check=True,
        timeout=400,
    ).stdout
    fixes = re.findall(r"Lat = (\S+) \[deg\], Long = (\S+) \[deg\], Height = (\S+) \[m\]", log)
    metres_per_degree = 111.2e3 * np.array([1, np.cos(np.radians(position[0]))])
    return (np.array(fixes, float).reshape(-1, 3) - position) * [*metres_per_degree, 1]


def assert_mean_within(case, errors, metres):
    case.assertGreater(len(errors), 50)
    mean = np.linalg.norm(errors.mean(axis=0))
    print(f"gnss-sdr: {len(errors)} fixes, mean 3D error {mean:.2f} m")
    case.assertLess(mean, metres)
