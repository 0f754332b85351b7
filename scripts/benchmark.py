#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Times each block in a Python flowgraph, and each command, on a small and a large file."""

import argparse
import functools
import pathlib
import statistics
import subprocess
import tempfile
import time
from typing import Any, Callable

import numpy as np
import pmt
from gnuradio import blocks, gpuwave, gr

SMALL_BYTES = 1 << 20
LARGE_BYTES = 1 << 30

# No size is one that `gpuwave bench` uses.
VLEN = 1000
TAPS = list(np.hanning(49))
ORDER = list(np.random.default_rng(1).permutation(VLEN))
POINTS = list(np.exp(2j * np.pi * np.arange(16) / 16))
SKY = dict(signals="gps_l1ca gal_e1", sample_rate=5e6, position=[-33.9, 18.4, 20])

Maker = Callable[..., Any]
bind = functools.partial
BLOCKS: dict[str, tuple[str, Maker]] = {
    "gnss_source": ("", bind(gpuwave.gnss_source, gpuwave.scenario(**SKY))),
    "gnss_search": ("floats", bind(gpuwave.gnss_search, "gps_l1ca", 2.5e6)),
    "ldpc_encoder packed": ("bits", bind(gpuwave.ldpc_encoder, 2, 208, packed=True)),
    "ldpc_encoder": ("bits", bind(gpuwave.ldpc_encoder, 2, 208)),
    "nr_encoder packed": ("bits", bind(gpuwave.nr_encoder.from_mcs, 19, 106, packed=True)),
    "nr_encoder": ("bits", bind(gpuwave.nr_encoder.from_mcs, 19, 106)),
    "nr_modulator packed": ("bits", bind(gpuwave.nr_modulator, 6, 60000, 7, packed=True)),
    "nr_modulator": ("bits", bind(gpuwave.nr_modulator, 6, 60000, 7)),
    "quantizer": ("floats", bind(gpuwave.quantizer, "sc8")),
    "quantizer AGC": ("floats", bind(gpuwave.quantizer, "sc2", agc=True)),
    "dequantizer": ("bits", bind(gpuwave.dequantizer, "sc8")),
    "multiply_const": ("floats", bind(gpuwave.multiply_const, 1j)),
    "add": ("floats", bind(gpuwave.add, 3)),
    "multiply": ("floats", gpuwave.multiply),
    "multiply_conjugate": ("floats", gpuwave.multiply_conjugate),
    "complex_to_mag_squared": ("floats", gpuwave.complex_to_mag_squared),
    "nlog10": ("floats", gpuwave.nlog10),
    "rotator": ("floats", bind(gpuwave.rotator, 1.3)),
    "add_noise": ("floats", bind(gpuwave.add_noise, 0.1)),
    "fir_filter": ("floats", bind(gpuwave.fir_filter, 5, TAPS)),
    "interp_fir_filter": ("floats", bind(gpuwave.interp_fir_filter, 3, TAPS)),
    "reduce": ("floats", bind(gpuwave.reduce, "mean", VLEN, 10)),
    "regroup": ("floats", bind(gpuwave.regroup, 1, VLEN)),
    "gather": ("floats", bind(gpuwave.gather, ORDER, VLEN)),
    "scatter": ("floats", bind(gpuwave.scatter, ORDER, VLEN)),
    "keep": ("floats", bind(gpuwave.keep, 0.3)),
    "sort": ("floats", bind(gpuwave.sort, VLEN)),
    "top_k": ("floats", bind(gpuwave.top_k, VLEN, 5)),
    "median": ("floats", bind(gpuwave.median, VLEN)),
    "search_sorted": ("floats", bind(gpuwave.search_sorted, list(np.linspace(-1, 1, 15)))),
    "nearest": ("floats", bind(gpuwave.nearest, POINTS)),
    "fft": ("floats", bind(gpuwave.fft, VLEN)),
}
COMMANDS = {
    "gnss": "gnss --signals gps_l1ca,gal_e1 --sample-rate 5e6 --duration {seconds} -o /dev/null",
    "gps-sdr-sim": "gps-sdr-sim -e {nav} -s 5000000 -d {seconds} -o /dev/null",
    "ldpc": "ldpc {bits} --base-graph 2 --lifting-size 208 -o /dev/null",
    "ldpc --mcs": "ldpc {bits} --mcs 19 --n-prb 106 -o /dev/null",
    "quantize": "quantize {floats} --format sc8 -o /dev/null",
    "inspect": "inspect {floats} --format fc32 --sample-rate 2.5e6 --signals gps_l1ca",
    "inspect, all signals": "inspect {floats} --format fc32 --sample-rate 2.5e6",
}


def write_inputs(folder: pathlib.Path, size: int) -> dict[str, pathlib.Path]:
    random = np.random.default_rng(1)
    patterns = {
        "floats": random.normal(0, 0.2, 1_000_003).astype(np.float32).view(np.uint8),
        "bits": random.integers(0, 2, 1_000_003, np.uint8),
    }
    for kind, pattern in patterns.items():
        np.resize(pattern, size).tofile(folder / f"{kind}{size}")
    return {kind: folder / f"{kind}{size}" for kind in patterns}


def flowgraph_of(block: Any, path: pathlib.Path | None, endless: bool) -> Any:
    top = gr.top_block()
    ins, outs = block.input_signature(), block.output_signature()
    for port in range(ins.min_streams()):
        source = blocks.file_source(ins.sizeof_stream_item(port), str(path), endless)
        top.connect(source, (block, port))
    for port in range(outs.min_streams()):
        size = outs.sizeof_stream_item(port)
        ends = [] if path or endless else [blocks.head(size, SMALL_BYTES // size)]
        top.connect((block, port), *ends, blocks.null_sink(size))
    return top


def rate_of(top: Any, count: Callable[[], Any]) -> float:
    top.start()
    time.sleep(0.1)
    first, began = count(), time.perf_counter()
    time.sleep(0.4)
    rate = (count() - first) / (time.perf_counter() - began)
    top.stop()
    top.wait()
    return float(rate)


def running_rate(make: Callable[[], Any], path: pathlib.Path | None) -> float:
    """Bytes a second into the block, or out of a source."""
    block = make()
    top = flowgraph_of(block, path, endless=True)
    ports = block.input_signature() if path else block.output_signature()
    count = block.nitems_read if path else block.nitems_written
    rate = rate_of(top, lambda: count(0) * ports.sizeof_stream_item(0))
    if block.error():
        raise RuntimeError(block.error())
    return rate


def tagged_source(name: str, values: list[Any], lengths: list[int], top_byte: int) -> Any:
    """Repeats pieces of random bytes, each with a tag at its start."""
    starts = np.cumsum([0, *lengths])
    tags = [
        gr.tag_utils.python_to_tag((int(start), pmt.intern(name), pmt.to_pmt(own), pmt.PMT_F))
        for start, own in zip(starts, values)
    ]
    data = np.random.default_rng(1).integers(0, top_byte + 1, starts[-1], np.uint8)
    return blocks.vector_source_b(data, True, 1, tags)


def changing_rate(
    name: str, values: list[int], n_prb: int, device: str, packed: bool = True
) -> float:
    """Frames a second through an encoder and a modulator, with a tag on each."""
    frames = [gpuwave.nr_allocation(own if name == "mcs" else 19, n_prb) for own in values]
    order, bits = frames[0]["modulation_order"], frames[0]["coded_bits"]
    lengths = [frame["tb_size"] // (8 if packed else 1) for frame in frames]
    top = gr.top_block()
    sink = blocks.null_sink(8)
    top.connect(
        tagged_source(name, values, lengths, 255 if packed else 1),
        gpuwave.nr_encoder.from_mcs(19, n_prb, packed=packed, device=device),
        gpuwave.nr_modulator(order, bits, 1, packed=packed, device=device),
        sink,
    )
    return rate_of(top, lambda: sink.nitems_read(0)) / int(bits // order)


def unpacked_rate(frames_per_change: int, device: str) -> float:
    """Code blocks a second at one bit a byte, as their code rate changes."""
    encoder = gpuwave.ldpc_encoder(1, 384, device=device)
    size = int(encoder.input_bytes())
    top = gr.top_block()
    source = tagged_source("code_rate", [0.4, 0.5, 0.6, 0.8], [frames_per_change * size] * 4, 1)
    top.connect(source, encoder, blocks.null_sink(1))
    return rate_of(top, lambda: encoder.nitems_read(0)) / size


def pdu_rate(size: int, device: str) -> float:
    encoder, count = gpuwave.nr_pdu_encoder(packed=True, device=device), 8000
    pdu = pmt.to_pmt(np.random.default_rng(1).integers(0, 256, size, np.uint8))
    top = gr.top_block()
    top.msg_connect(encoder, "out", blocks.message_debug(), "store")
    for _ in range(count):
        encoder.to_basic_block()._post(pmt.intern("in"), pmt.cons(pmt.make_dict(), pdu))
    encoder.to_basic_block()._post(
        pmt.intern("system"), pmt.cons(pmt.intern("done"), pmt.from_long(1))
    )
    return 1e3 * count / milliseconds(top.run)


SHORT_JOBS: list[tuple[str, Callable[..., float], tuple[int, ...]]] = [
    ("rv", bind(changing_rate, "rv", [0, 1, 2, 3]), (6, 100, 273)),
    ("mcs", bind(changing_rate, "mcs", [19, 7, 27, 12]), (6, 100, 273)),
    ("unpacked mcs", bind(changing_rate, "mcs", [19, 7, 27, 12], packed=False), (6, 100, 273)),
    ("same mcs", bind(changing_rate, "mcs", [19] * 4), (6, 100, 273)),
    ("code_rate", unpacked_rate, (5, 9, 60)),
    ("PDUs", pdu_rate, (100, 1500, 9992)),
]


def milliseconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - began)


def small_run(make: Callable[[], Any], path: pathlib.Path | None) -> float:
    return milliseconds(lambda: flowgraph_of(make(), path, endless=False).run())


def print_row(name: str, cells: list[Any]) -> None:
    texts = [cell if isinstance(cell, str) else f"{cell:.4g}" for cell in cells]
    print(f"{name:<24}" + "".join(f"{text:>9}" for text in texts), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="rows to time; by default all")
    parser.add_argument("--command", default="gpuwave")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    gr.logging().set_default_level(gr.log_levels.off)
    devices = ["cpu"] if gpuwave.why_no_gpu() else ["cpu", "cuda", "auto"]

    def medians(measure: Callable[..., float], cases: list[tuple[Any, ...]]) -> list[float]:
        # In turns, so that drift falls on all alike.
        turns = [[measure(*case) for case in cases] for _ in range(options.repeats)]
        return [statistics.median(column) for column in zip(*turns)]

    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        files = {size: write_inputs(folder, size) for size in (SMALL_BYTES, LARGE_BYTES)}
        print("Flowgraphs: ms for 1 MiB from construction to the end, then GB/s while running")
        print_row("", 2 * devices)
        for row, (kind, make) in BLOCKS.items():
            if row in (options.names or BLOCKS):
                small, large = files[SMALL_BYTES].get(kind), files[LARGE_BYTES].get(kind)
                makers = [bind(make, device=device) for device in devices]
                times = medians(small_run, [(own, small) for own in makers])
                rates = medians(running_rate, [(own, large) for own in makers])
                print_row(row, times + [rate / 1e9 for rate in rates])

        print("Thousands of frames a second: small, medium and large ones")
        for row, rate, sizes in SHORT_JOBS:
            if not options.names or row in options.names:
                rates = medians(rate, [(size, device) for size in sizes for device in devices])
                print_row(row, [own / 1e3 for own in rates])

        def run(words: str) -> None:
            subprocess.run([options.command, *words.split()], check=True, capture_output=True)

        nav = folder / "sky.rnx"
        run(f"gnss --duration 1 --rinex-nav {nav} -o /dev/null")
        print("Commands: ms for 1 MiB, then for 1 GiB")
        print_row("", 2 * devices)
        for row, template in COMMANDS.items():
            if row in (options.names or COMMANDS):
                lines = [
                    template.format(seconds=size / 20e6, nav=nav, **paths) + f" --device {device}"
                    for size, paths in files.items()
                    for device in devices
                ]
                print_row(row, medians(milliseconds, [(bind(run, line),) for line in lines]))


if __name__ == "__main__":
    main()
