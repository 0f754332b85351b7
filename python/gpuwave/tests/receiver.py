# SPDX-License-Identifier: GPL-3.0-or-later
"""Position fixes by gnss-sdr."""

import os
import pathlib
import re
import shutil
import subprocess

import numpy as np

import support

MISSING = None if shutil.which("gnss-sdr") else "gnss-sdr"
# What it assumes until it has decoded the ionosphere page, which can take 12.5 minutes.
KLOBUCHAR = (1.118e-8, -7.451e-9, -5.961e-8, 1.192e-7, 1.167e5, -2.294e5, -1.311e5, 1.049e6)


def lines_of(signal):
    return (support.PROJECT / f"examples/gnss-sdr/{signal}.conf").read_text().splitlines()


def fixes_from(recording, satellites, settings=(), signals=("gps_l1ca",)):
    """Rows of latitude, longitude, height and UTC second of the day."""
    keys = {}
    for line in [line for signal in signals for line in lines_of(signal)] + list(settings):
        if "=" in line and not line.startswith(";"):
            keys.update([line.split("=", 1)])
    # Channels that search for absent satellites would take most of the time.
    counts = [key for key in keys if re.fullmatch(r"Channels_..\.count", key)]
    letters = list(dict.fromkeys(name[0] for name in satellites))
    keys |= {
        key: sum(name[0] == letter for name in satellites) for key, letter in zip(counts, letters)
    }
    keys |= {f"Channel{i}.satellite": int(name[1:]) for i, name in enumerate(satellites)}
    keys["Channels.in_acquisition"] = len(satellites)
    pathlib.Path("receiver.conf").write_text(
        "[GNSS-SDR]\n" + "".join(f"{key}={value}\n" for key, value in keys.items())
    )
    log = subprocess.run(
        [
            "gnss-sdr",
            "--config_file=receiver.conf",
            f"--signal_source={recording}",
            "--log_dir=.",
            "--keyboard=false",
        ],
        # A sanitizer that was loaded for our module would report the receiver's own faults.
        env=dict(os.environ, LD_PRELOAD=""),
        capture_output=True,
        text=True,
        check=True,
        timeout=1500,
    ).stdout
    found = re.findall(
        r" (\d+):(\d+):(\S+) UTC .* Lat = (\S+) \[deg\], "
        r"Long = (\S+) \[deg\], Height = (\S+) \[m\]",
        log,
    )
    rows = np.array(found, float).reshape(-1, 6)
    return np.column_stack([rows[:, 3:], rows[:, :3] @ [3600, 60, 1]])


def errors_of(fixes, positions):
    """North, east and up, in metres."""
    return (
        (fixes[:, :3] - positions)
        * 111.2e3
        * np.column_stack(
            [np.ones(len(fixes)), np.cos(np.radians(fixes[:, 0])), np.full(len(fixes), 1 / 111.2e3)]
        )
    )


def fix_errors(recording, satellites, position, settings=(), signals=("gps_l1ca",)):
    return errors_of(fixes_from(recording, satellites, settings, signals), position)


def assert_mean_within(case, errors, metres):
    case.assertGreater(len(errors), 50)
    mean = np.linalg.norm(errors.mean(axis=0))
    print(f"gnss-sdr, {case.id().split('.')[-1]}: {len(errors)} fixes, mean 3D error {mean:.2f} m")
    case.assertLess(mean, metres)
