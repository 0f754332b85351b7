#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Records GPS L1 C/A as 16-bit samples: gnss_source -> quantizer -> file."""

import argparse

from gnuradio import blocks, gpuwave, gr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output")
    parser.add_argument("--nav", help="RINEX navigation file; default: the built-in constellation")
    parser.add_argument("--duration", type=float, default=45, help="seconds")
    arguments = parser.parse_args()

    scenario = gpuwave.scenario(
        nav=arguments.nav, position=(55.5, 8.5, 60), duration=arguments.duration, format="fc32"
    )
    source = gpuwave.gnss_source(scenario)
    quantizer = gpuwave.quantizer("sc16")
    sink = blocks.file_sink(2 * gr.sizeof_short, arguments.output)

    flowgraph = gr.top_block()
    flowgraph.connect(source, quantizer, sink)
    flowgraph.run()
    if source.error() or quantizer.error():
        raise SystemExit(source.error() or quantizer.error())
    print("From", source.start_time(), "with", *source.satellites())


if __name__ == "__main__":
    main()
