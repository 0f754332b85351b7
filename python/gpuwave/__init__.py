# SPDX-License-Identifier: GPL-3.0-or-later
"""GNSS signals, 5G NR coding and stream operations for GNU Radio, on a GPU or the CPU."""

from .gpuwave_python import *  # noqa: F401, F403
