# SPDX-License-Identifier: GPL-3.0-or-later
"""Many changes to running blocks."""

import os
import pathlib
import random

from gnuradio import blocks, gpuwave, gr

import support
from support import DEVICE


def resident_megabytes():
    pages = int(pathlib.Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class HardUse(support.Case):
    def test_ten_thousand_changes_leave_memory_flat_and_the_streams_running(self):
        draw = random.Random(1)
        source = gpuwave.gnss_source(gpuwave.scenario(format="fc32"), DEVICE)
        rotator = gpuwave.rotator(device=DEVICE)
        fir = gpuwave.fir_filter(4, [1], device=DEVICE)
        quantizer = gpuwave.quantizer(device=DEVICE)
        encoder = gpuwave.nr_encoder.from_mcs(28, 20, packed=True, device=DEVICE)
        sinks = [blocks.null_sink(4), blocks.null_sink(1)]
        top = gr.top_block()
        top.connect(source, rotator, fir, quantizer, sinks[0])
        top.connect(blocks.null_source(1), encoder, sinks[1])
        changes = [
            lambda: source.set_cn0(draw.uniform(20, 50), f"G{draw.randint(1, 32)}"),
            lambda: source.set_on(draw.random() < 0.8, f"G{draw.randint(1, 32)}"),
            lambda: source.set_velocity([draw.uniform(-30, 30), draw.uniform(-30, 30), 0]),
            lambda: rotator.set_phase_inc(draw.uniform(-3, 3)),
            lambda: fir.set_taps([0.01] * draw.randint(1, 100)),
            lambda: quantizer.set_gain(draw.uniform(0.1, 10)),
            lambda: encoder.change(mcs=draw.randint(0, 28), rv=draw.randint(0, 3)),
        ]
        top.start()
        sizes = []
        for _ in range(200):
            counts = [sink.nitems_read(0) for sink in sinks]
            for _ in range(50):
                draw.choice(changes)()
            for sink, count in zip(sinks, counts):
                support.wait_until(lambda: sink.nitems_read(0) > count)
                self.assertGreater(sink.nitems_read(0), count)
            sizes.append(resident_megabytes())
        top.stop()
        top.wait()
        for block in (source, rotator, fir, quantizer, encoder):
            self.assertEqual(block.error(), "")
        self.assertLess(sizes[-1] - sizes[100], 20)


if __name__ == "__main__":
    support.main()
