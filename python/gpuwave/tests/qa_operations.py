# SPDX-License-Identifier: GPL-3.0-or-later
"""The stream operations against the stock blocks and NumPy, in flowgraphs."""

import numpy as np
from gnuradio import analog, blocks, fft, filter, gpuwave, gr

import support
from support import DEVICE

# Several jobs on either back end, and a last short one.
LONG = 300_007 if DEVICE == "cpu" else 9_000_007
F, C = np.float32, np.complex64
KINDS = {"float": F, "complex": C}


class Case(support.Case):
    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(5)

    def noise(self, kind, *shape):
        values = self.random.standard_normal((*shape, 2 if kind == C else 1), F)
        return values.view(kind).reshape(shape)

    def outputs(self, block, given, *dtypes):
        top = gr.top_block()
        for port, values in enumerate(given):
            values.tofile(f"in{port}")
            size = block.input_signature().sizeof_stream_item(port)
            top.connect(blocks.file_source(size, f"in{port}"), (block, port))
        sinks = [
            blocks.file_sink(block.output_signature().sizeof_stream_item(port), f"out{port}")
            for port in range(len(dtypes))
        ]
        for port, sink in enumerate(sinks):
            top.connect((block, port), sink)
        top.run()
        self.assertEqual(getattr(block, "error", str)(), "")
        for sink in sinks:
            sink.close()
        made = [np.fromfile(f"out{port}", dtype) for port, dtype in enumerate(dtypes)]
        return made if len(made) > 1 else made[0]

    def assert_near(self, made, expected, error=1e-5):
        expected = np.ravel(expected)
        self.assertEqual(len(made), len(expected))
        self.assertLessEqual(abs(made - expected).max(), error * max(abs(expected).max(), 1))

    def assert_like(self, ours, stock, given, dtype, error=1e-5):
        made = self.outputs(ours, given, dtype)
        self.assert_near(made, self.outputs(stock, given, dtype), error)


class Maps(Case):
    def test_each_matches_its_stock_block(self):
        on = dict(device=DEVICE)
        for ours, stock, inputs, kind, made in [
            (gpuwave.multiply_const(2 - 1j, **on), blocks.multiply_const_cc(2 - 1j), 1, C, C),
            (gpuwave.multiply_const(3, 3, "float", **on), blocks.multiply_const_ff(3, 3), 1, F, F),
            (gpuwave.add(**on), blocks.add_cc(), 2, C, C),
            (gpuwave.add(8, 3, "float", **on), blocks.add_ff(3), 8, F, F),
            (gpuwave.multiply(5, **on), blocks.multiply_cc(), 5, C, C),
            (gpuwave.multiply(3, 1, "float", **on), blocks.multiply_ff(), 3, F, F),
            (gpuwave.multiply_conjugate(**on), blocks.multiply_conjugate_cc(), 2, C, C),
            (gpuwave.complex_to_mag_squared(3, **on), blocks.complex_to_mag_squared(3), 1, C, F),
        ]:
            with self.subTest(stock.name()):
                given = [self.noise(kind, 300_009) for _ in range(inputs)]
                self.assert_like(ours, stock, given, made)

    def test_decibels_have_a_floor_and_keep_nan(self):
        block = gpuwave.nlog10(10, 1, -3, DEVICE)
        self.assert_like(
            block, blocks.nlog10_ff(10, 1, -3), [self.noise(F, LONG) ** 2 + F(1e-9)], F, 1e-4
        )
        made = self.outputs(block, [np.tile(F([0, -1, np.nan, np.inf, 100]), 7)], F)
        np.testing.assert_allclose(made, [-382.298, -382.298, np.nan, np.inf, 17] * 7, rtol=1e-5)

    def test_the_rotator_never_drifts(self):
        for name, kind in KINDS.items():
            given = self.noise(kind, LONG)
            made = self.outputs(gpuwave.rotator(-2.1, name, DEVICE), [given], C)
            self.assert_near(made, given * np.exp(-2.1j * np.arange(LONG)), 3e-6)
        self.assert_like(
            gpuwave.rotator(0.3, device=DEVICE), blocks.rotator_cc(0.3), [given[:999]], C, 1e-4
        )

    def test_settings_change_while_running_and_the_phase_stays_continuous(self):
        rotator = gpuwave.rotator(0.01, device=DEVICE)
        scale = gpuwave.multiply_const(1, device=DEVICE)
        fir = gpuwave.fir_filter(1, [1], device=DEVICE)
        sink = blocks.vector_sink_c()
        top = gr.top_block()
        top.connect(
            blocks.vector_source_c([1] * 64, True),
            blocks.throttle(8, 5e5),
            rotator,
            scale,
            fir,
            sink,
        )
        top.start()
        for change in (
            lambda: rotator.set_phase_inc(-0.02),
            lambda: scale.set_k(2),
            lambda: fir.set_taps([0, 3]),
            str,
        ):
            count = sink.nitems_read(0)
            support.wait_until(lambda: sink.nitems_read(0) > count + 50000)
            change()
        top.stop()
        top.wait()
        made = np.array(sink.data())
        self.assertEqual(set(np.angle(made[1:] / made[:-1]).round(3)), {0.01, -0.02, 0})
        self.assertEqual(set(abs(made).round(3)), {1, 2, 6})

    def test_noise_is_gaussian_white_seeded_and_at_the_stock_level(self):
        for name, kind in KINDS.items():
            given = np.full(LONG, 5, kind)
            made = self.outputs(gpuwave.add_noise(2, 7, name, DEVICE), [given], kind) - 5
            source = analog.noise_source_c if kind == C else analog.noise_source_f
            stock = self.output_of(
                [source(analog.GR_GAUSSIAN, 2), blocks.head(given.itemsize, 200_000)], kind
            )
            self.assertAlmostEqual(made.std() / stock.std(), 1, delta=0.01)
            values = made.view(F).astype(float)
            self.assertAlmostEqual(np.mean(values**4) / values.var() ** 2, 3, delta=0.04)
            for lag in (1, 2, 512):
                self.assertLess(abs(np.corrcoef(values[lag:], values[:-lag])[0, 1]), 0.01)
            self.assert_near(
                self.outputs(gpuwave.add_noise(2, 7, name, "cpu"), [given], kind) - 5, made, 1e-3
            )
            other = self.outputs(gpuwave.add_noise(2, 8, name, DEVICE), [given], kind) - 5
            self.assertLess(abs(np.corrcoef(made, other)[0, 1]), 0.01)


class Filters(Case):
    def test_they_match_the_stock_filters(self):
        shapes = [(1, 1), (1, 63), (1, 2500), (2, 5), (3, 100), (8, 3), (20, 401), (300, 1000)]
        for factor, count in shapes:
            for kind, tap_kind, suffix in [(C, F, "ccf"), (C, C, "ccc"), (F, F, "fff")]:
                taps = self.noise(tap_kind, count)
                name = "complex" if kind == C else "float"
                for block, length in [
                    ("fir_filter", 600 * 300),
                    ("interp_fir_filter", 180_000 // factor),
                ]:
                    with self.subTest(block, factor=factor, taps=count, kind=suffix):
                        self.assert_like(
                            getattr(gpuwave, block)(factor, taps, name, DEVICE),
                            getattr(filter, f"{block}_{suffix}")(factor, taps),
                            [self.noise(kind, length)],
                            kind,
                        )

    def test_history_passes_between_jobs_and_a_short_group_is_kept(self):
        given, taps = self.noise(F, LONG), self.noise(F, 37)
        block = gpuwave.fir_filter(5, taps, "float", DEVICE)
        for _ in range(2):
            self.assert_near(self.outputs(block, [given], F), np.convolve(given, taps)[:LONG:5])
        source, sink = blocks.vector_source_f(given[:3001]), blocks.vector_sink_f()
        throttle = blocks.throttle(4, 2e4)
        throttle.set_max_noutput_items(11)
        support.run_flowgraph(source, throttle, block, sink)
        self.assert_near(np.array(sink.data()), np.convolve(given[:3001], taps)[:3001:5])


class Vectors(Case):
    def test_reductions_of_any_shape(self):
        for vlen, across in [
            (1, 0),
            (3, 0),
            (33, 0),
            (4097, 0),
            (70001, 0),
            (1, 1500),
            (2, 77),
            (5, 1),
            (100, 33),
            (100, 300),
        ]:
            frames = max(3, 100_000 // (vlen * max(across, 1)))
            shape, axis = ((frames, across, vlen), 1) if across else ((frames, vlen), 1)
            with self.subTest(vlen=vlen, across=across):
                for name, kind in KINDS.items():
                    given = self.noise(kind, *shape) + 1
                    for operation in ("sum", "mean"):
                        made = self.outputs(
                            gpuwave.reduce(operation, vlen, across, name, device=DEVICE),
                            [given],
                            kind,
                        )
                        self.assert_near(made, getattr(given.astype(complex), operation)(axis))
                given = self.noise(F, *shape).round(1)
                for operation in ("min", "max"):
                    block = gpuwave.reduce(operation, vlen, across, indices=True, device=DEVICE)
                    values, places = self.outputs(block, [given], F, np.int32)
                    np.testing.assert_array_equal(values, getattr(given, operation)(axis).ravel())
                    np.testing.assert_array_equal(
                        places, getattr(given, "arg" + operation)(axis).ravel()
                    )

    def test_reductions_match_the_stock_blocks(self):
        given = [self.noise(F, 64 * 500)]
        self.assert_like(
            gpuwave.reduce("sum", 8, 4, device=DEVICE), blocks.integrate_ff(4, 8), given, F
        )
        self.assert_like(gpuwave.reduce("max", 64, device=DEVICE), blocks.max_ff(64), given, F)

    def test_nan_and_a_last_short_group(self):
        given = [F([np.nan, -2, -1, np.nan, np.nan, np.nan, -4, -6])]
        values, places = self.outputs(
            gpuwave.reduce("max", 1, 3, indices=True, device=DEVICE), given, F, np.int32
        )
        np.testing.assert_array_equal([values, places], [[-1, np.nan, -4], [2, 0, 0]])
        np.testing.assert_array_equal(
            self.outputs(gpuwave.reduce("mean", 1, 3, device=DEVICE), given, F),
            [np.nan, np.nan, -5],
        )

    def test_regrouping_keeps_every_value(self):
        given = self.noise(C, 3 * LONG)
        made = self.outputs(gpuwave.regroup(3, 300, device=DEVICE), [given], C)
        np.testing.assert_array_equal(made, np.append(given, np.zeros(-len(given) % 300)))
        again = self.outputs(gpuwave.regroup(300, 1, "float", DEVICE), [made], C)
        np.testing.assert_array_equal(again, made)

    def test_gather_and_scatter(self):
        for name, kind in KINDS.items():
            indices = self.random.integers(0, 301, 500)
            given = self.noise(kind, 400, 301)
            made = self.outputs(gpuwave.gather(indices, 301, name, DEVICE), [given], kind)
            np.testing.assert_array_equal(made, given[:, indices].ravel())
            given = self.noise(kind, 400, 500)
            last, total = np.zeros((2, 400, 301), kind)
            last[:, indices] = given
            np.add.at(total, (slice(None), indices), given)
            for repeats, expected in [("last", last), ("sum", total)]:
                self.assert_near(
                    self.outputs(
                        gpuwave.scatter(indices, 301, repeats, name, DEVICE), [given], kind
                    ),
                    expected,
                )

    def test_keep_gives_values_and_positions_or_nothing(self):
        given = self.noise(F, LONG // 7 * 7 * 3)
        given[::11] = np.nan
        for threshold, vlen, above in [
            (2.5, 1, True),
            (0, 7, False),
            (-np.inf, 1, True),
            (99, 7, True),
        ]:
            values, positions = self.outputs(
                gpuwave.keep(threshold, vlen, above, DEVICE), [given], F, np.int64
            )
            expected = np.flatnonzero(given > threshold if above else given < threshold)
            np.testing.assert_array_equal(positions, expected)
            np.testing.assert_array_equal(values, given[expected])

    def test_keep_loses_nothing_when_a_sparse_stream_turns_dense(self):
        # The filter hands on more at once than keep has room for.
        factor = 1024
        given = F(self.random.random(80_000) < np.repeat([0.01, 0.01, 0.95, 0.01], 20_000))
        stretch = gpuwave.interp_fir_filter(factor, [1] * factor, "float", DEVICE)
        keep = gpuwave.keep(0.5, device=DEVICE)
        values, positions = blocks.null_sink(4), blocks.file_sink(8, "positions")
        top = gr.top_block()
        top.connect(blocks.vector_source_f(given), stretch, keep, values)
        top.connect((keep, 1), positions)
        top.run()
        positions.close()
        expected = np.flatnonzero(np.repeat(given, factor))
        self.assertTrue(np.array_equal(np.fromfile("positions", np.int64), expected))

    def test_sorting_is_stable_and_puts_nan_last(self):
        for vlen in (1, 2, 7, 100, 1000, 2048, 4095, 5001, 300_000):
            given = self.noise(F, max(2, 60_000 // vlen), vlen).round(1)
            self.assert_near(
                self.outputs(gpuwave.median(vlen, DEVICE), [given], F), np.median(given, 1)
            )
            given.ravel()[::13] = np.resize(
                F([np.nan, -np.nan, np.inf, -np.inf]), len(given.ravel()[::13])
            )
            k = min(5, vlen)
            for block, sign, count in [
                (gpuwave.sort(vlen, False, True, DEVICE), 1, vlen),
                (gpuwave.sort(vlen, True, True, DEVICE), -1, vlen),
                (gpuwave.top_k(vlen, k, True, DEVICE), -1, k),
            ]:
                with self.subTest(vlen=vlen, sign=sign, count=count):
                    order = np.argsort(sign * given, kind="stable")[:, :count]
                    values, places = self.outputs(block, [given], F, np.int32)
                    np.testing.assert_array_equal(places, order.ravel())
                    np.testing.assert_array_equal(
                        values, np.take_along_axis(given, order, 1).ravel()
                    )

    def test_searches(self):
        given = np.append(self.noise(F, 50_001).round(2), F([np.nan, np.inf, -np.inf]))
        for size in (1, 2, 3, 8, 255, 10_000):
            table = np.sort(self.noise(F, size).round(2))
            np.testing.assert_array_equal(
                self.outputs(gpuwave.search_sorted(table, DEVICE), [given], np.int32),
                np.searchsorted(table, given, "right"),
            )
        points, given = self.noise(C, 37), np.append(self.noise(C, 5001), C(np.nan))
        np.testing.assert_array_equal(
            self.outputs(gpuwave.nearest(points, DEVICE), [given], np.int32),
            abs(given[:, None] - points).argmin(1),
        )

    def test_transforms_match_the_stock_block(self):
        for size in (1, 2, 15, 97, 1000, 4096):
            given = self.noise(C, 70_001 // size * size)
            for window in ([], self.noise(F, size).tolist()):
                for forward, shift in np.ndindex(2, 2):
                    with self.subTest(size=size, window=bool(window), forward=forward, shift=shift):
                        keys = (size, bool(forward), window, bool(shift))
                        self.assert_like(
                            gpuwave.fft(*keys, device=DEVICE), fft.fft_vcc(*keys), [given], C
                        )
            made = self.outputs(
                gpuwave.fft(size, type="float", device=DEVICE), [given.real.copy()], C
            )
            self.assert_near(made, np.fft.fft(given.real.reshape(-1, size)))

    def test_a_chain_with_a_selection_in_it_stays_whole(self):
        given = self.noise(C, LONG // 64 * 64)
        keep, sink = gpuwave.keep(400, 64, device=DEVICE), blocks.vector_sink_f()
        given.tofile("in")
        top = gr.top_block()
        top.connect(
            blocks.file_source(512, "in"),
            gpuwave.fft(64, device=DEVICE),
            gpuwave.complex_to_mag_squared(64, DEVICE),
            keep,
            gpuwave.nlog10(10, device=DEVICE),
            sink,
        )
        top.connect((keep, 1), blocks.null_sink(8))
        top.run()
        power = abs(np.fft.fft(given.reshape(-1, 64))).ravel() ** 2
        self.assertAlmostEqual(len(sink.data()), (power > 400).sum(), delta=3)
        self.assertAlmostEqual(np.mean(sink.data()), 10 * np.log10(power[power > 400]).mean(), 3)


class Errors(Case):
    def test_bad_arguments_are_refused_at_construction(self):
        for make, arguments, cause in [
            (gpuwave.gather, ([0, 4], 4), r"indices\[1\] is 4, but must be from 0 to 3"),
            (gpuwave.gather, ([], 4), "number of indices"),
            (gpuwave.scatter, ([-1], 4), "is -1"),
            (gpuwave.scatter, ([1, 2, 1], 4), r"indices\[0\] and indices\[2\] are both 1"),
            (gpuwave.search_sorted, ([1, 0],), "rising order"),
            (gpuwave.search_sorted, ([np.nan],), "rising order"),
            (gpuwave.nearest, ([np.nan],), "finite"),
            (gpuwave.fft, (8, True, [1]), "none or 8"),
            (gpuwave.fft, (2**25,), "16777216"),
            (gpuwave.regroup, (4, 6), "divide"),
            (gpuwave.top_k, (4, 5), "k is 5"),
            (gpuwave.reduce, ("mode",), "sum, mean, min or max"),
            (gpuwave.reduce, ("max", 4, 0, "complex"), "need floats"),
            (gpuwave.reduce, ("sum", 4096, 10**6), "0 to 4096"),
            (gpuwave.fir_filter, (0, [1]), "decimation"),
            (gpuwave.fir_filter, (1, [1j], "float"), "real"),
            (gpuwave.add, (1,), "2 to 64"),
            (gpuwave.add_noise, (-1,), "amplitude"),
            (gpuwave.rotator, (0, "int"), "float or complex"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                make(*arguments, device=DEVICE)


if __name__ == "__main__":
    support.main()
