# SPDX-License-Identifier: GPL-3.0-or-later
"""GNSS signals, 5G NR LDPC and quantization for GNU Radio, on a GPU or the CPU."""

from .gpuwave_python import (
    block,
    dequantizer,
    devices,
    gnss_source,
    ldpc_encoder,
    quantizer,
    scenario,
    why_no_gpu,
)

__all__ = [
    "block",
    "dequantizer",
    "devices",
    "gnss_source",
    "ldpc_encoder",
    "quantizer",
    "scenario",
    "why_no_gpu",
]
