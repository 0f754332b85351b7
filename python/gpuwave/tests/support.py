# SPDX-License-Identifier: GPL-3.0-or-later
"""What the flowgraph and command tests share."""

import csv
import os
import pathlib
import subprocess
import sys
import tempfile
import time
import unittest

import numpy as np
import pmt
from gnuradio import blocks, gpuwave, gr, gr_unittest

DEVICE = os.environ.get("GPUWAVE_TEST_DEVICE", "cpu")
COMMAND = os.environ.get("GPUWAVE_COMMAND", "gpuwave")
PROJECT = pathlib.Path(__file__).resolve().parents[3]
REFERENCE = os.environ.get("GPUWAVE_REFERENCE_DATA")
SKIPPED = 77


def reference(name):
    return pathlib.Path(REFERENCE, name)


def run_flowgraph(*chain):
    top = gr.top_block()
    top.connect(*chain)
    top.run()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.001)


def pdu(data, **metadata):
    return pmt.cons(pmt.to_pmt(metadata), pmt.init_u8vector(len(data), list(data)))


def read_truth(path):
    with open(path, newline="") as file:
        return [
            {key: value if key in ("sat", "signal") else float(value) for key, value in row.items()}
            for row in csv.DictReader(file)
        ]


class Case(gr_unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def gpuwave(self, *words, status=0, stdin=None):
        """Runs the command on the back end under test."""
        done = subprocess.run(
            [COMMAND, *map(str, words), *([] if "--device" in words else ["--device", DEVICE])],
            input=stdin,
            capture_output=True,
        )
        done.stderr = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def bands_of(self, source, dtype=np.complex64):
        """Runs a source, or a scenario's keys, to its end."""
        if isinstance(source, dict):
            source = gpuwave.gnss_source(gpuwave.scenario(**{"format": "fc32"} | source), DEVICE)
        top = gr.top_block()
        sinks = []
        for band in range(source.bands()):
            sinks.append(
                blocks.file_sink(source.output_signature().sizeof_stream_item(band), f"band{band}")
            )
            top.connect((source, band), sinks[-1])
        top.run()
        self.assertEqual(source.error(), "")
        for sink in sinks:
            sink.close()
        return [np.fromfile(f"band{band}", dtype) for band in range(source.bands())]

    def samples_of(self, **keys):
        return self.bands_of(keys)[0]

    def truth_of(self, **keys):
        """Its samples are few and go nowhere."""
        scenario = gpuwave.scenario(
            **{"truth": "truth.csv", "noise": False, "sample_rate": 7e5} | keys
        )
        source = gpuwave.gnss_source(scenario, DEVICE)
        run_flowgraph(source, blocks.null_sink(source.output_signature().sizeof_stream_item(0)))
        return read_truth("truth.csv")

    def output_of(self, chain, dtype, given=None):
        """Runs blocks between two files."""
        chain = list(chain)
        if given is not None:
            given.tofile("given")
            size = chain[0].input_signature().sizeof_stream_item(0)
            chain.insert(0, blocks.file_source(size, "given"))
        sink = blocks.file_sink(chain[-1].output_signature().sizeof_stream_item(0), "made")
        run_flowgraph(*chain, sink)
        sink.close()
        return np.fromfile("made", dtype)


def main(*, needs_reference=False, missing=None):
    if DEVICE == "cuda" and gpuwave.why_no_gpu():
        print("No GPU:", gpuwave.why_no_gpu())
        sys.exit(1 if os.environ.get("GPUWAVE_REQUIRE_CUDA") == "1" else SKIPPED)
    if needs_reference and not REFERENCE:
        missing = "GPUWAVE_REFERENCE_DATA"
    if missing:
        print("Missing:", missing)
        sys.exit(SKIPPED)
    unittest.main()
