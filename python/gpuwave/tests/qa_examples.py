# SPDX-License-Identifier: GPL-3.0-or-later
"""Every example runs, and every Companion block compiles to what it says."""

import os
import pathlib
import shutil
import subprocess
import sys

import numpy as np
import yaml
from gnuradio import gpuwave

import support

EXAMPLES = support.PROJECT / "examples"


def python(*words):
    subprocess.run([sys.executable, *map(str, words)], check=True, timeout=300)


def compiled(path, **changes):
    """Compiles a flowgraph, with some parameters of the named blocks changed."""
    flowgraph = yaml.safe_load(path.read_text())
    for block in flowgraph["blocks"]:
        block["parameters"].update(changes.get(block["name"], {}))
    pathlib.Path(path.name).write_text(yaml.safe_dump(flowgraph))
    own = {"GRC_BLOCKS_PATH": str(support.PROJECT / "grc"), "HOME": os.getcwd()}
    subprocess.run(
        [sys.executable, shutil.which("grcc"), "-o", ".", path.name],
        check=True,
        env=os.environ | own,
    )
    return path.stem + ".py"


class Examples(support.Case):
    def expect(self, path, chain, given=None):
        made = np.fromfile(path, np.uint8)
        self.assertGreater(len(made), 0)
        self.assertTrue(np.array_equal(made, self.output_of(chain, np.uint8, given)))

    def test_the_gps_examples_record_the_same_samples(self):
        source = gpuwave.gnss_source(gpuwave.scenario(position=(55.5, 8.5, 60), duration=0.2))
        python(EXAMPLES / "gps_to_file.py", "script.sc16", "--duration", 0.2)
        self.expect("script.sc16", [source])
        python(compiled(EXAMPLES / "gps_to_file.grc", source={"duration": "0.2"}))
        self.expect("gps.sc16", [source])

    def test_the_companion_takes_a_scenario_file(self):
        pathlib.Path("it's.toml").write_text(
            (EXAMPLES / "static.toml").read_text().replace("= 45", "= 0.1")
        )
        python(
            compiled(
                EXAMPLES / "gps_to_file.grc",
                source={"scenario": "it's.toml"},
                quantizer={"bits": "12"},
            )
        )
        source = gpuwave.gnss_source(gpuwave.scenario.load("it's.toml", format="fc32"))
        self.expect("gps.sc16", [source, gpuwave.quantizer(bits=12)])

    def test_the_ldpc_examples_encode_a_file(self):
        data = np.random.default_rng(1).integers(0, 256, 10560, np.uint8)
        data.tofile("payload.bin")
        encoder = gpuwave.ldpc_encoder(code_rate=0.5, packed=True)
        python(EXAMPLES / "ldpc_file.py", "payload.bin", "script.bin")
        self.expect("script.bin", [encoder], data)
        python(compiled(EXAMPLES / "ldpc_file.grc"))
        self.expect("coded.bin", [encoder], data)

    def test_a_recording_is_cut_to_two_bits(self):
        self.gpuwave("gnss", "--duration", 0.1, "-o", "gps.sc16")
        python(compiled(EXAMPLES / "requantize.grc"))
        chain = [gpuwave.dequantizer(), gpuwave.quantizer("sc2", agc=True)]
        self.expect("gps.sc2", chain, np.fromfile("gps.sc16", np.uint8))


if __name__ == "__main__":
    support.main()
