# SPDX-License-Identifier: GPL-3.0-or-later
"""Transport blocks, symbols, and changes of settings while running."""

import hashlib

import numpy as np
import pmt
from gnuradio import blocks, gpuwave, gr

import support
from support import DEVICE, wait_until

RANDOM = np.random.default_rng(1)
SMALL = dict(tb_size=1000, code_rate=0.5, modulation_order=2, coded_bits=2000)


def bits(count):
    return RANDOM.integers(0, 2, count, np.uint8)


def tag(offset, key, value):
    return gr.python_to_tag((offset, pmt.intern(key), pmt.to_pmt(value)))


def tags_of(sink, key):
    return [(t.offset, pmt.to_python(t.value)) for t in sink.tags() if str(t.key) == key]


def coded(data, **settings):
    return gpuwave.nr_encoder(**settings, device="cpu")(data)


class Modulator(support.Case):
    def test_symbols_match_other_implementations(self):
        # Digests of the integer levels from py3gpp 0.6.0, scrambled by its nrPRBS. Sionna 2.2.0
        # agrees from QPSK up, and alone gave 1024-QAM.
        data = np.unpackbits(
            np.frombuffer(
                b"".join(hashlib.sha256(bytes([i])).digest() for i in range(240)), np.uint8
            )
        )
        for order, turns, power, digest in [
            (1, False, 2, "362d6afd15112366"),
            (1, True, 2, "580edfc9adb00dce"),
            (2, False, 2, "13b3592375b7e126"),
            (4, False, 10, "1bf5298724ddbf90"),
            (6, False, 42, "9ba915c0377f83d6"),
            (8, False, 170, "087ec6d1257b7d11"),
            (10, False, 682, "dd34950fc1376d0f"),
        ]:
            symbols = gpuwave.nr_modulator(order, len(data), 1234567890, turns, device=DEVICE)(data)
            levels = symbols.view(np.float32) * np.sqrt(power)
            np.testing.assert_allclose(levels, np.rint(levels), atol=1e-5)
            self.assertEqual(
                hashlib.sha256(np.rint(levels).astype(np.int8)).hexdigest()[:16], digest
            )

    def test_a_changed_modulator_equals_a_new_one(self):
        modulator = gpuwave.nr_modulator(2, 120, device=DEVICE)
        for _ in range(100):
            order, c_init = int(RANDOM.choice([1, 2, 6])), [None, 0, 9][RANDOM.integers(3)]
            size, turns = (
                order * int(RANDOM.integers(1, 3000)),
                order == 1 and RANDOM.random() < 0.5,
            )
            modulator.change(modulation_order=order, frame_bits=size, c_init=c_init, pi2_bpsk=turns)
            frame = bits(size)
            np.testing.assert_array_equal(
                modulator(frame),
                gpuwave.nr_modulator(order, size, c_init, turns, device="cpu")(frame),
            )

    def test_each_frame_starts_anew_packed_or_not(self):
        for order in (1, 2, 4, 6, 8, 10):
            for symbols in (1, 3, 1001):
                frames = bits((50, order * symbols))
                settings = (order, order * symbols, 77, order == 1)
                one = gpuwave.nr_modulator(*settings, device="cpu")
                expected = np.concatenate([one(frame) for frame in frames])
                np.testing.assert_array_equal(
                    gpuwave.nr_modulator(*settings, device=DEVICE)(frames).ravel(), expected
                )
                packed = gpuwave.nr_modulator(*settings, packed=True, device=DEVICE)
                np.testing.assert_array_equal(packed(np.packbits(frames, axis=1)).ravel(), expected)

    def test_bad_settings_and_arrays_are_refused(self):
        for arguments, message in [
            ((6, 100), "96 and 102"),
            ((2, 100, 2**31), "c_init"),
            ((2, 100, 1, True), "pi2"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                gpuwave.nr_modulator(*arguments)
        modulator = gpuwave.nr_modulator(2, 4, device=DEVICE)
        for data, message in [
            ([0, 1, 0], "frames of 4"),
            ([0, 1, 2, 0], "packed"),
            ([0, 1, 256, 0], "255"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                modulator(data)
        self.assertEqual(modulator([]).shape, (0,))


class Changes(support.Case):
    def test_tags_change_the_mcs_and_rv_and_the_modulator_follows(self):
        data, tags, expected, starts = [], [], [], []
        mcs, rv, offset, written = 4, 0, 0, 0
        for index in range(300):
            if index > 2 and RANDOM.random() < 0.7:
                mcs, rv = int(RANDOM.integers(29)), int(RANDOM.integers(4))
                # One inside a frame waits for the next.
                tags += [tag(offset, "mcs", mcs), tag(offset - index % 2, "rv", rv)]
            settings = gpuwave.nr_allocation(mcs, 20)
            data.append(bits(settings["tb_size"]))
            modulator = gpuwave.nr_modulator(
                settings["modulation_order"], settings["coded_bits"], 5, device="cpu"
            )
            expected.append(modulator(coded(data[-1], **settings, rv=rv)))
            tags.append(tag(offset, "index", index))
            starts.append(written)
            offset, written = offset + len(data[-1]), written + len(expected[-1])

        source = blocks.vector_source_b(np.concatenate(data), tags=tags)
        chain = gpuwave.nr_encoder.from_mcs(4, 20, device=DEVICE), gpuwave.nr_modulator(
            2, 6240, 5, device=DEVICE
        )
        sink = blocks.vector_sink_c()
        for _ in range(2):
            support.run_flowgraph(source, *chain, sink)
            np.testing.assert_array_equal(np.complex64(sink.data()), np.concatenate(expected))
            self.assertEqual(tags_of(sink, "packet_len"), [(start, 3120) for start in starts])
            self.assertEqual(tags_of(sink, "index"), list(zip(starts, range(300))))
            source.rewind()
            sink.reset()

    def test_tags_that_repeat_a_setting_change_nothing(self):
        frame = bits(1000)
        rvs = [0] * 40 + [2] * 40 + [0, 2, 2, 0]
        tags = [tag(1000 * index, "rv", rv) for index, rv in enumerate(rvs)]
        # Inside a frame, so it holds from the next, where the repeated value overrides it.
        tags.append(tag(20500, "rv", 3))
        sink = blocks.vector_sink_b()
        support.run_flowgraph(
            blocks.vector_source_b(np.tile(frame, len(rvs)), tags=tags),
            gpuwave.nr_encoder(**SMALL, device=DEVICE),
            sink,
        )
        np.testing.assert_array_equal(
            np.uint8(sink.data()), np.concatenate([coded(frame, **SMALL, rv=rv) for rv in rvs])
        )
        self.assertEqual(tags_of(sink, "rv"), [(80000, 2), (160000, 0), (162000, 2), (166000, 0)])

    def test_a_frame_can_grow_from_the_smallest_to_the_largest(self):
        small, large = gpuwave.nr_allocation(0, 1, 4), gpuwave.nr_allocation(26, 275, 4, layers=4)
        first, second = bits(small["tb_size"]), bits(2 * large["tb_size"])
        sink = blocks.vector_sink_b()
        support.run_flowgraph(
            blocks.vector_source_b(
                np.append(first, second), tags=[tag(len(first), *item) for item in large.items()]
            ),
            gpuwave.nr_encoder(**small, device=DEVICE),
            sink,
        )
        np.testing.assert_array_equal(
            np.uint8(sink.data()), np.append(coded(first, **small), coded(second, **large))
        )

    def test_setters_and_messages_act_between_frames(self):
        frame = bits(1000)
        encoder = gpuwave.nr_encoder(**SMALL, device=DEVICE)
        sink = blocks.vector_sink_b()
        top = gr.top_block()
        top.connect(
            blocks.vector_source_b(frame, repeat=True), blocks.throttle(1, 2e6), encoder, sink
        )
        top.start()
        changes = [
            lambda: encoder.set_rv(2),
            lambda: encoder.set_code_rate(0.25),
            lambda: encoder.to_basic_block()._post(
                pmt.intern("settings"), pmt.to_pmt({"rv": 1, "coded_bits": 1500})
            ),
            lambda: encoder.to_basic_block()._post(
                pmt.intern("settings"), pmt.cons(pmt.intern("rv"), pmt.from_long(3))
            ),
        ]
        for count, change in enumerate(changes, 1):
            encoder.to_basic_block()._post(pmt.intern("settings"), pmt.to_pmt({"rv": 9}))
            change()
            wait_until(lambda: len(tags_of(sink, "rv")) == count)
        with self.assertRaisesRegex(RuntimeError, "running"):
            encoder(frame)
        top.stop()
        top.wait()

        self.assertEqual([value for _, value in tags_of(sink, "rv")], [2, 2, 1, 3])
        self.assertEqual(
            [value for _, value in tags_of(sink, "coded_bits")], [2000, 4000, 1500, 1500]
        )
        made, settings = np.uint8(sink.data()), dict(SMALL)
        announced = {key: dict(tags_of(sink, key)) for key in ("rv", "code_rate", "coded_bits")}
        for offset, length in tags_of(sink, "packet_len")[:-1]:
            settings |= {
                key: values[offset] for key, values in announced.items() if offset in values
            }
            self.assertTrue(
                np.array_equal(made[offset : offset + length], coded(frame, **settings))
            )

    def test_the_code_block_rate_changes_by_tag(self):
        data = bits((4, 520))
        sink = blocks.vector_sink_b()
        support.run_flowgraph(
            blocks.vector_source_b(
                data.ravel(), tags=[tag(520, "code_rate", 0.5), tag(1560, "code_rate", None)]
            ),
            gpuwave.ldpc_encoder(2, 52, device=DEVICE, length_tag="length"),
            sink,
        )
        whole = gpuwave.ldpc_encoder(2, 52, device="cpu")(data)
        self.assertEqual(sink.data(), [*whole[0], *whole[1, :1040], *whole[2, :1040], *whole[3]])
        self.assertEqual(
            tags_of(sink, "length"), [(0, 2600), (2600, 1040), (3640, 1040), (4680, 2600)]
        )

    def test_an_impossible_change_is_refused_with_its_rule(self):
        encoder = gpuwave.nr_encoder(**SMALL, device=DEVICE)
        for changes, message in [
            (dict(mcs=3), "n_prb"),
            (dict(modulation_order=6), "1998 and 2004"),
            (dict(rv=0.5), "whole"),
            (dict(rate=1), "code_rate"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                encoder.change(**changes)
        sink = blocks.vector_sink_b()
        support.run_flowgraph(
            blocks.vector_source_b(bits(5000), tags=[tag(3000, "rv", 4)]), encoder, sink
        )
        self.assertEqual(len(sink.data()), 6000)
        self.assertRegex(encoder.error(), "item 3000: rv is 4")

    def test_a_last_partial_block_is_padded(self):
        data = bits(2500)
        made = self.output_of([gpuwave.nr_encoder(**SMALL, device=DEVICE)], np.uint8, data)
        np.testing.assert_array_equal(
            made, coded(np.append(data, np.zeros(500, np.uint8)), **SMALL)
        )


class Pdus(support.Case):
    def serve(self, encoder, messages):
        good, bad = blocks.message_debug(), blocks.message_debug()
        top = gr.top_block()
        top.msg_connect(encoder, "out", good, "store")
        top.msg_connect(encoder, "refused", bad, "store")
        for message in messages:
            encoder.to_basic_block()._post(pmt.intern("in"), message)
        top.start()
        wait_until(lambda: good.num_messages() + bad.num_messages() == len(messages))
        top.stop()
        top.wait()
        return [
            [pmt.to_python(store.get_message(i)) for i in range(store.num_messages())]
            for store in (good, bad)
        ]

    def test_each_has_its_own_settings_and_a_bad_one_is_passed_over(self):
        for packed in (True, False):
            form = np.packbits if packed else np.array
            messages, expected = [], []
            for index in range(120):
                grant = dict(
                    mcs=index % 28, n_prb=1 + index * 7 % 100, mcs_table=2, layers=1 + index % 4
                )
                settings = gpuwave.nr_allocation(**grant) | {"rv": index % 4}
                metadata = [settings, grant | {"rv": index % 4}, {}][index % 3]
                if not metadata:
                    settings = SMALL | {"tb_size": 8 * index, "coded_bits": 16 * index}
                data = bits(settings["tb_size"])
                messages.append(support.pdu(form(data), **metadata, index=index))
                expected.append(form(coded(data, **settings)))
            messages[5:5] = [
                support.pdu([]),
                support.pdu([1, 1], tb_size=100),
                support.pdu([1], rv="x"),
                pmt.PMT_T,
            ]

            good, bad = self.serve(gpuwave.nr_pdu_encoder(packed=packed, device=DEVICE), messages)
            self.assertEqual([metadata["index"] for metadata, _ in good], list(range(120)))
            for (metadata, made), wanted in zip(good, expected):
                np.testing.assert_array_equal(made, wanted)
            self.assertEqual(good[2][0]["coded_bits"], 32)
            self.assertEqual(len(bad), 4)
            for (metadata, _), cause in zip(
                bad, ["tb_size is 0", "has 2 bytes", "rv is x", "pair"]
            ):
                self.assertIn(cause, metadata["error"])


class Command(support.Case):
    def test_transport_blocks_by_size_and_by_allocation(self):
        settings = gpuwave.nr_allocation(20, 50, 2, layers=2)
        data = bits(3 * settings["tb_size"])
        expected = np.packbits(coded(data, **settings, rv=2)).tobytes()
        sizes = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
        for flags in (sizes, "--mcs 20 --n-prb 50 --mcs-table 2 --layers 2".split()):
            done = self.gpuwave(
                "ldpc", "-", *flags, "--rv", 2, "-o", "-", stdin=np.packbits(data).tobytes()
            )
            self.assertTrue(done.stdout == expected)

    def test_flags_of_two_levels_do_not_mix(self):
        for flags in (
            "--rv 1",
            "--tb-size 100",
            "--mcs 3",
            "--tb-size 8 --code-rate .5 --base-graph 2",
        ):
            self.assertRegex(
                self.gpuwave("ldpc", "-", *flags.split(), "-o", "-", stdin=b"", status=2).stderr,
                "--tb-size|--mcs",
            )


if __name__ == "__main__":
    support.main()
