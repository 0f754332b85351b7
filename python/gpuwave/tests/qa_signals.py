# SPDX-License-Identifier: GPL-3.0-or-later
"""The modern signals against theory, and several bands against each other."""

import json
import pathlib

import numpy as np
from gnuradio import blocks, filter, gpuwave

import support
from support import DEVICE

LIGHT = 299792458.0
BASE = 1.023e6


def bpsk(f, chips):
    return np.sinc(f / (chips * BASE)) ** 2 / (chips * BASE)


def boc(f, subcarrier):
    return bpsk(f, 1) * np.tan(np.pi * f / (2 * subcarrier * BASE)) ** 2


def mboc(f):
    return 10 / 11 * boc(f, 1) + 1 / 11 * boc(f, 6)


def altboc(f):
    """With a constant envelope (Rebeyrol and Macabiau, 2005)."""
    chips, x = 10 * BASE, np.pi * f / (30 * BASE)
    sidebands = np.cos(x) ** 2 - np.cos(x) - 2 * np.cos(x) * np.cos(x / 2) + 2
    return chips / 2 * (np.cos(np.pi * f / chips) / (np.pi * f * np.cos(x))) ** 2 * sidebands


def offsets(samples, reference, rate, width):
    """Metres by which the samples are late, and cycles by which they are ahead."""
    window = np.hanning(len(samples))
    cross = np.fft.fft(samples * window) * np.fft.fft(reference * window).conj()
    f = np.fft.fftfreq(len(samples), 1 / rate)
    f, cross = f[abs(f) < width / 2], cross[abs(f) < width / 2]
    mean = np.angle(cross.sum())
    slope, phase = np.polyfit(f, np.angle(cross * np.exp(-1j * mean)), 1, w=abs(cross) ** 0.5)
    return -slope / (2 * np.pi) * LIGHT, (mean + phase) / (2 * np.pi)


class Modulations(support.Case):
    def test_spectra_and_correlations_follow_theory(self):
        for signal, sat, rate, density in [
            ("gps_l1c", "G01", 40e6, mboc),
            ("gal_e1", "E01", 40e6, mboc),
            ("bds_b1c", "C20", 40e6, mboc),
            ("qzs_l1c", "J02", 40e6, mboc),
            ("gal_e5", "E01", 140e6, altboc),
            ("gps_l2c", "G01", 10e6, lambda f: bpsk(f, 1)),
            ("gps_l5", "G01", 60e6, lambda f: bpsk(f, 10)),
        ]:
            samples = self.samples_of(
                signals=signal,
                channels=[dict(satellites=sat, doppler_hz=300)],
                sample_rate=rate,
                duration=0.06,
                noise=False,
                amplitude=1,
            )
            size = 1024
            pieces = samples[: len(samples) // size * size].reshape(-1, size) * np.hanning(size)
            seen = (
                (abs(np.fft.fft(pieces)) ** 2).mean(axis=0) / (np.hanning(size) ** 2).sum() / rate
            )
            f = np.fft.fftfreq(size, 1 / rate) + 1
            flat = abs(f) < 0.4 * rate
            with self.subTest(signal):
                expected = density(f) * flat
                lobes = np.add.reduceat(
                    np.fft.fftshift([seen * flat, expected], axes=1), np.arange(0, size, 32), axis=1
                )
                strong = lobes[1] > lobes[1].max() / 300
                self.assertLess(abs(10 * np.log10(lobes[0][strong] / lobes[1][strong])).max(), 0.4)
                correlations = np.fft.ifft([seen * flat, expected]).real[:, :60] * rate
                self.assertLess(abs(correlations[0] - correlations[1]).max(), 0.015)

    def test_l1c_is_a_quarter_ahead_of_the_ca_code_and_altboc_holds_its_sidebands(self):
        def alone(signal, sat, **keys):
            return self.samples_of(
                signals=signal,
                channels=[dict(satellites=sat)],
                duration=0.004,
                noise=False,
                amplitude=1,
                **keys,
            )

        self.assertLess(abs(alone("gps_l1ca", "G01").imag).max(), 1e-4)
        self.assertLess(abs(alone("gps_l1c", "G01").real).max(), 1e-4)
        band = dict(sample_rate=90e6, center_freq=1191.795e6)
        whole = alone("gal_e5", "E07", **band)
        for side in ("gal_e5a", "gal_e5b"):
            # Each has 42% of the power, in phase with the sideband made alone.
            part = alone(side, "E07", **band)
            self.assertAlmostEqual(
                np.vdot(part, whole) / np.vdot(part, part), 0.41**0.5, delta=0.02
            )

    def test_one_ionosphere_acts_on_every_carrier_by_its_square(self):
        def rows(**keys):
            signals = "gps_l1ca gps_l2c gps_l5 gal_e1 gal_e5b glo_l2 bds_b1i"
            return self.truth_of(signals=signals, sample_rate=None, duration=1e-5, **keys)

        carriers = dict(
            gps_l1ca=1575.42, gal_e1=1575.42, gps_l2c=1227.6, gps_l5=1176.45, gal_e5b=1207.14
        )
        on_l1 = {}
        for row, vacuum in zip(rows(), rows(ionosphere="off")):
            delay_m = row["pseudorange_m"] - vacuum["pseudorange_m"]
            self.assertGreater(delay_m, 1.4)
            if carrier := carriers.get(row["signal"]):
                self.assertAlmostEqual(
                    delay_m * carrier**2 / on_l1.setdefault(row["sat"], delay_m * carrier**2),
                    1,
                    places=3,
                )
                self.assertAlmostEqual(
                    (row["carrier_cycles"] - vacuum["carrier_cycles"]) * LIGHT / carrier / 1e6,
                    -delay_m,
                    places=3,
                )


class Bands(support.Case):
    def assert_matches_truth(self, samples, row, carrier, rate, width, skip):
        """Against a channel with no orbit, placed where the truth file says."""
        wavelength = LIGHT / carrier
        delay_m = row["pseudorange_m"] + row["doppler_hz"] * wavelength * skip
        channel = dict(satellites=row["sat"], delay_m=delay_m, doppler_hz=row["doppler_hz"])
        reference = self.samples_of(
            signals=row["signal"],
            channels=[channel],
            sample_rate=rate,
            skip=skip,
            duration=len(samples) / rate,
            noise=False,
        )
        late_m, ahead = offsets(samples, reference, rate, width)
        self.assertLess(abs(late_m), 0.02)
        self.assertLess(
            abs((ahead + row["carrier_cycles"] - row["pseudorange_m"] / wavelength + 0.5) % 1 - 0.5)
            * wavelength,
            0.001,
        )

    def test_bands_cut_from_the_wide_stream_by_stock_filters_match_the_truth(self):
        keys = dict(
            satellites="G04 E05",
            elevation_mask=-90,
            noise=False,
            skip=100,
            duration=0.004,
            truth="truth.csv",
        )
        for real, rate, centre, e5, e5_carrier, e5_width in [
            (False, 500e6, 1386e6, "gal_e5", 1191.795e6, 45e6),
            (True, 1.4e9, 1e9, "gal_e5a", 1176.45e6, 16e6),
        ]:
            keys["signals"] = ["gps_l1c", "gps_l2c", e5]
            wide = self.bands_of(
                dict(keys, real=real, sample_rate=rate, center_freq=centre),
                np.float32 if real else np.complex64,
            )[0]
            rows = support.read_truth("truth.csv")
            for row, carrier, width in zip(
                rows, (1575.42e6, 1227.6e6, e5_carrier), (16e6, 2e6, e5_width)
            ):
                # A delay of a whole number of outputs, which is then dropped.
                decimation, delay = (20 if real else 8), 60
                taps = np.sinc(
                    np.arange(-delay * decimation, delay * decimation + 1) * 55e6 / rate
                ) * np.hanning(2 * delay * decimation + 1)
                cutters = [
                    blocks.rotator_cc(2 * np.pi * (centre - carrier) / rate),
                    filter.fir_filter_ccf(decimation, taps),
                ]
                cut = self.output_of(cutters, np.complex64, wide.astype(np.complex64))
                cut = cut[delay:][:20000]
                with self.subTest(real=real, signal=row["signal"]):
                    self.assert_matches_truth(cut, row, carrier, rate / decimation, width, 100)

    def test_ports_at_different_rates_are_aligned_and_coherent(self):
        bands = [
            dict(signals="gps_l1ca", sample_rate=2.6e6),
            dict(signals="gal_e5b", sample_rate=25e6),
            dict(signals="gps_l2c", sample_rate=5e6),
        ]
        made = self.bands_of(
            dict(
                bands=bands,
                satellites="G04 E05",
                elevation_mask=-90,
                noise=False,
                skip=7.5,
                duration=0.01,
                truth="truth.csv",
            )
        )
        self.assertEqual([len(band) for band in made], [26000, 250000, 50000])
        for row, samples, band, carrier in zip(
            support.read_truth("truth.csv"), made, bands, (1575.42e6, 1207.14e6, 1227.6e6)
        ):
            self.assert_matches_truth(
                samples, row, carrier, band["sample_rate"], 0.7 * band["sample_rate"], 7.5
            )

    def test_each_band_has_its_own_format_noise_and_file(self):
        self.gpuwave(
            "gnss",
            "--band",
            "gps_l1ca,gal_e1,format=sc2",
            "--band",
            "gps_l2c,sample_rate=4e6,real=true",
            "--band=gps_l1ca,gal_e1,format=sc2",
            "--duration",
            3,
            "-o",
            "a",
            "-o",
            "b",
            "-o",
            "c",
        )
        a, b, c = (np.fromfile(name, np.uint8) for name in "abc")
        self.assertEqual([len(a), len(b), len(c)], [7_500_000, 24_000_000, 7_500_000])
        self.assertLess((a == c).mean(), 0.1)
        described = json.loads(pathlib.Path("b.sigmf-meta").read_text())
        self.assertEqual(
            (described["global"]["core:datatype"], described["captures"][0]["core:frequency"]),
            ("ri16_le", 1226.6e6),
        )
        self.assertAlmostEqual(b.view(np.int16).std() / 32767, 1 / 6, delta=0.01)

    def test_several_gpus_take_turns_and_give_the_same_bytes(self):
        if DEVICE == "cpu":
            self.skipTest("the C++ tests do this with stand-ins")
        for keys in (
            dict(duration=30),
            dict(signals="gps_l1c gal_e5", sample_rate=500e6, format="sc8", duration=0.7),
        ):
            one, two = (
                self.bands_of(gpuwave.gnss_source(gpuwave.scenario(**keys), name), np.uint8)[0]
                for name in ("cuda:0", "cuda:0,0")
            )
            self.assertTrue(np.array_equal(one, two))

    def test_signals_that_cannot_go_together_are_refused(self):
        for keys, message in [
            (dict(signals="gal_e5 gal_e5a"), "both sidebands"),
            (dict(signals="gps_l1ca gps_l5", sample_rate=25e6), "would hold it"),
            (dict(bands=[dict(sample_rate=2.6e6), dict(sample_rate=np.pi * 1e6)]), "ratio"),
            (dict(satellites="E05"), "none of Galileo"),
            (dict(real=True, center_freq=1580e6, sample_rate=20e6), "above center_freq"),
        ]:
            with self.assertRaisesRegex(ValueError, message):
                gpuwave.gnss_source(gpuwave.scenario(**keys), DEVICE)


if __name__ == "__main__":
    support.main()
