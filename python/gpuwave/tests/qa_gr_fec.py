# SPDX-License-Identifier: GPL-3.0-or-later
"""Our codes and symbols in gr-fec's and gr-digital's own blocks."""

import pathlib

import numpy as np
import pmt
from gnuradio import blocks, digital, fec, gpuwave, gr, pdu

import support

RANDOM = np.random.default_rng(1)


def nr_coded(data):
    return gpuwave.nr_encoder(len(data), 0.4, 4, int(len(data) / 0.4) // 8 * 8)(data)


class FecApi(support.Case):
    def test_the_extended_encoder(self):
        data = RANDOM.integers(0, 2, 20 * 8448, np.uint8)
        for definition, expected in [
            (gpuwave.ldpc_encoder_def(code_rate=0.5), gpuwave.ldpc_encoder(code_rate=0.5)(data)),
            (
                gpuwave.nr_encoder_def(4224, 0.4, 4),
                np.concatenate([nr_coded(block) for block in data.reshape(-1, 4224)]),
            ),
        ]:
            sink = blocks.vector_sink_b()
            support.run_flowgraph(
                blocks.vector_source_b(data), fec.extended_encoder(definition, None, "11"), sink
            )
            np.testing.assert_array_equal(sink.data(), expected)

    def through(self, frames, encoder, is_tagged):
        """The PDUs that come out for these."""
        store = blocks.message_debug()
        top = gr.top_block()
        first = last = encoder
        if is_tagged:
            first, last = pdu.pdu_to_tagged_stream(gr.types.byte_t, "n"), pdu.tagged_stream_to_pdu(
                gr.types.byte_t, "n"
            )
            top.connect(first, encoder, last)
        top.msg_connect(last, "pdus" if is_tagged else "out", store, "store")
        for frame in frames:
            first.to_basic_block()._post(
                pmt.intern("pdus" if is_tagged else "in"), support.pdu(frame)
            )
        top.start()
        support.wait_until(lambda: store.num_messages() == len(frames))
        top.stop()
        top.wait()
        return [
            list(pmt.u8vector_elements(pmt.cdr(store.get_message(i))))
            for i in range(store.num_messages())
        ]

    def test_the_tagged_and_async_encoders_take_frames_of_any_size(self):
        for make, encode, sizes in [
            (lambda: gpuwave.nr_encoder_def(24, 0.4, 4), nr_coded, (24, 8000, 1000, 12000)),
            (
                lambda: gpuwave.ldpc_encoder_def(2, 52),
                gpuwave.ldpc_encoder(2, 52),
                (520, 2080, 1040),
            ),
        ]:
            frames = [RANDOM.integers(0, 2, size, np.uint8) for size in sizes]
            expected = [list(encode(frame)) for frame in frames]
            self.assertEqual(
                self.through(frames, fec.tagged_encoder(make(), 1, 1, "n"), True), expected
            )
            self.assertEqual(self.through(frames, fec.async_encoder(make()), False), expected)
            self.assertEqual(
                self.through(
                    [np.packbits(frame) for frame in frames],
                    fec.async_encoder(make(), True, False, False),
                    False,
                ),
                [list(np.packbits(frame)) for frame in expected],
            )

    def test_a_frame_of_a_bad_size_gives_nothing_and_the_next_is_served(self):
        made = self.through(
            [[1] * 519, [0] * 520], fec.async_encoder(gpuwave.ldpc_encoder_def(2, 52)), False
        )
        self.assertEqual(made, [[], [0] * 2600])

    def test_the_stock_decoder_corrects_errors_with_our_alist(self):
        encoder = gpuwave.ldpc_encoder(2, 10, 0.4)
        self.gpuwave(
            "ldpc",
            "--alist",
            "--base-graph=2",
            "--lifting-size=10",
            "--code-rate=0.4",
            "-o",
            "h.alist",
        )
        self.assertEqual(pathlib.Path("h.alist").read_text(), encoder.alist())
        data = RANDOM.integers(0, 2, 100, np.uint8)
        word = np.append(data[:20], encoder(data))
        rows = [np.array(line.split(), int) for line in encoder.alist().splitlines()]
        self.assertEqual(list(rows[0]), [270, 170])
        self.assertFalse(any(word[row[row > 0] - 1].sum() % 2 for row in rows[4 + 270 :]))

        def decoded(soft):
            sink = blocks.vector_sink_b()
            decoder = fec.decoder(fec.ldpc_decoder.make("h.alist"), gr.sizeof_float, 1)
            support.run_flowgraph(blocks.vector_source_f(np.tile(soft, 3)), decoder, sink)
            return sink.data()[:100]

        damaged = 2.0 * word - 1
        damaged[::25] *= -0.2
        self.assertEqual(decoded(damaged), decoded(2.0 * word - 1))
        self.assertGreater(sum(decoded(damaged)), 20)


class Constellations(support.Case):
    def test_the_stock_decoder_recovers_our_bits(self):
        for order in (1, 2, 4, 6, 8):
            data = RANDOM.integers(0, 2, 3000 * order, np.uint8)
            chain = [
                gpuwave.nr_modulator(order, len(data)),
                digital.constellation_decoder_cb(gpuwave.nr_constellation(order)),
                blocks.unpack_k_bits_bb(order),
            ]
            np.testing.assert_array_equal(self.output_of(chain, np.uint8, data), data)
        self.assertEqual(gpuwave.nr_constellation(10).bits_per_symbol(), 10)


if __name__ == "__main__":
    support.main()
