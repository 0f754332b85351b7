#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Encodes a file as 5G NR code blocks at rate 1/2: file -> ldpc_encoder -> file."""

import argparse

from gnuradio import blocks, gpuwave, gr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input")
    parser.add_argument("output")
    arguments = parser.parse_args()

    encoder = gpuwave.ldpc_encoder(base_graph=1, lifting_size=384, code_rate=0.5, packed=True)
    flowgraph = gr.top_block()
    flowgraph.connect(
        blocks.file_source(1, arguments.input), encoder, blocks.file_sink(1, arguments.output)
    )
    flowgraph.run()
    if encoder.error():
        raise SystemExit(encoder.error())
    print(f"Each {encoder.input_bytes()} bytes became {encoder.output_bytes()}")


if __name__ == "__main__":
    main()
