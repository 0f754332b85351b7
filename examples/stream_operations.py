#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Pulse shaping, an OFDM link and a non-uniform quantizer, made of stream operations."""

import numpy as np
from gnuradio import blocks, filter, gpuwave, gr

SIZE = 256


def run(*chain: gr.basic_block) -> None:
    flowgraph = gr.top_block()
    flowgraph.connect(*chain)
    flowgraph.run()


def shaped_power() -> float:
    """NR's QPSK symbols through a root-raised-cosine pulse of four samples a symbol."""
    sink = blocks.vector_sink_c()
    run(
        blocks.vector_source_b(np.random.default_rng(1).integers(0, 2, 40_000).tolist()),
        gpuwave.nr_modulator(2, 1000),
        gpuwave.interp_fir_filter(4, filter.firdes.root_raised_cosine(4, 4, 1, 0.25, 65)),
        sink,
    )
    return float(np.var(sink.data()))


def symbol_error_rate(noise: float) -> float:
    """16-QAM onto subcarriers, through noise, and back to hard decisions."""
    points = [complex(i, q) for i in (-3, -1, 1, 3) for q in (-3, -1, 1, 3)]
    used = [bin for bin in range(28, 229) if bin != SIZE // 2]
    sent = np.random.default_rng(1).integers(0, len(points), 1000 * len(used))
    sink = blocks.vector_sink_i()
    run(
        blocks.vector_source_c(np.take(points, sent), vlen=len(used)),
        gpuwave.scatter(used, SIZE),
        gpuwave.fft(SIZE, forward=False, shift=True),
        gpuwave.regroup(SIZE, 1),
        gpuwave.add_noise(noise * SIZE**0.5),
        gpuwave.regroup(1, SIZE),
        gpuwave.fft(SIZE, shift=True),
        gpuwave.gather(used, SIZE),
        gpuwave.multiply_const(1 / SIZE, len(used)),
        gpuwave.regroup(len(used), 1),
        gpuwave.nearest(points),
        sink,
    )
    return float(np.mean(sink.data() != sent))


def quantizer_error() -> float:
    """Lloyd and Max's eight levels for Gaussian values."""
    levels = np.array([-2.152, -1.344, -0.756, -0.245, 0.245, 0.756, 1.344, 2.152])
    values = np.random.default_rng(1).standard_normal(200_000)
    sink = blocks.vector_sink_i()
    run(blocks.vector_source_f(values), gpuwave.search_sorted((levels[1:] + levels[:-1]) / 2), sink)
    return float(np.mean((levels[sink.data()] - values) ** 2))


if __name__ == "__main__":
    print("Shaped power:", shaped_power())
    print("Symbol error rate:", symbol_error_rate(0.6))
    print("Mean square error:", quantizer_error())
