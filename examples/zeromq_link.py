#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""One process generates GPS, and another records it. Start both, in either order."""

import argparse
import signal

from gnuradio import blocks, gpuwave, gr, zeromq

RATE = 2.5e6
ITEM_BYTES = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("role", choices=["send", "record"])
    parser.add_argument("--address", default="tcp://127.0.0.1:50261")
    parser.add_argument("--output", default="gps.sc16")
    parser.add_argument("--duration", type=float, default=10, help="seconds to record")
    arguments = parser.parse_args()

    # PUSH waits for a slow reader, where PUB would drop samples.
    flowgraph = gr.top_block()
    if arguments.role == "send":
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        flowgraph.connect(
            gpuwave.gnss_source(gpuwave.scenario(sample_rate=RATE)),
            zeromq.push_sink(ITEM_BYTES, 1, arguments.address, 100, False, 16),
        )
    else:
        flowgraph.connect(
            zeromq.pull_source(ITEM_BYTES, 1, arguments.address, 100, False, 16),
            blocks.head(ITEM_BYTES, round(arguments.duration * RATE)),
            blocks.file_sink(ITEM_BYTES, arguments.output),
        )
    flowgraph.run()


if __name__ == "__main__":
    main()
