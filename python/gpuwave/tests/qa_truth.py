# SPDX-License-Identifier: GPL-3.0-or-later
"""Samples against the truth file, with nothing of the product's but its output."""

import numpy as np

import support

LIGHT = 299792458.0
L1 = 1575.42e6
# IS-GPS-200 Table 3-Ia: the two stages of G2 that make each PRN's code.
G2_TAPS = [
    (2, 6),
    (3, 7),
    (4, 8),
    (5, 9),
    (1, 9),
    (2, 10),
    (1, 8),
    (2, 9),
    (3, 10),
    (2, 3),
    (3, 4),
    (5, 6),
    (6, 7),
    (7, 8),
    (8, 9),
    (9, 10),
    (1, 4),
    (2, 5),
    (3, 6),
    (4, 7),
    (5, 8),
    (6, 9),
    (1, 3),
    (4, 6),
    (5, 7),
    (6, 8),
    (7, 9),
    (8, 10),
    (1, 6),
    (2, 7),
    (3, 8),
    (4, 9),
]


def ca_code(prn):
    g1, g2, chips = [1] * 10, [1] * 10, []
    for _ in range(1023):
        chips.append(g1[9] ^ g2[G2_TAPS[prn - 1][0] - 1] ^ g2[G2_TAPS[prn - 1][1] - 1])
        g1 = [g1[2] ^ g1[9]] + g1[:9]
        g2 = [g2[1] ^ g2[2] ^ g2[5] ^ g2[7] ^ g2[8] ^ g2[9]] + g2[:9]
    return 1 - 2 * np.array(chips)


def along(rows, column, times):
    origin, first = rows[0]["t_s"], rows[0][column]
    fit = np.polyfit(
        [row["t_s"] - origin for row in rows], [row[column] - first for row in rows], 2
    )
    return first, np.polyval(fit, times)


class Truth(support.Case):
    def generate(self, *flags):
        self.gpuwave("gnss", *flags, "--truth", "truth.csv", "--format", "fc32", "-o", "samples")
        return np.fromfile("samples", np.complex64), support.read_truth("truth.csv")

    def test_code_and_carrier_are_where_the_truth_says(self):
        for prn, rate, skip in [(3, 2.6e6, 0), (17, 4.092e6, 604800), (32, 2.046e6, 77)]:
            samples, rows = self.generate(
                "--satellites",
                f"G{prn}",
                "--elevation-mask=-90",
                "--no-noise",
                "--sample-rate",
                rate,
                "--skip",
                skip,
                "--duration",
                0.06,
                "--truth-interval",
                0.01,
            )
            times = np.arange(len(samples)) / rate
            first_m, change_m = along(rows, "pseudorange_m", times)
            first_cycles, change_cycles = along(rows, "carrier_cycles", times)
            chips = (times - (first_m + change_m) / LIGHT) * 1.023e6
            baseband = samples * np.exp(2j * np.pi * (first_cycles % 1 + change_cycles))

            # Ten code periods within one data bit. A delay shows as a slope in the lines' phases.
            begin = (np.ceil(chips[0] / 20460) * 20 + 5) * 1023
            inside = (chips >= begin) & (chips < begin + 10230)
            place = (chips[inside] - begin) / 1023
            tapered = baseband[inside] * np.sin(np.pi * place / 10) ** 4
            lines = np.arange(-700, 701, 7)
            seen = np.array([tapered @ np.exp(-2j * np.pi * line * place) for line in lines])
            sent = np.fft.fft(ca_code(prn))[lines] * np.exp(-1j * np.pi * lines / 1023)
            match = seen * sent.conj()
            match *= np.sign(match.sum().real)
            slope, offset = np.polyfit(lines, np.angle(match), 1, w=abs(match) ** 0.5)
            self.assertLess(abs(slope) / (2 * np.pi) * LIGHT / 1000, 0.02)
            self.assertLess(abs(offset) / (2 * np.pi) * LIGHT / L1, 0.001)

    def test_rows_cover_each_epoch_and_agree_with_each_other(self):
        _, rows = self.generate(
            "--skip", 10, "--duration", 0.35, "--cn0", 38, "--elevation-mask", 5
        )
        self.assertEqual(sorted({row["t_s"] for row in rows}), [10.0, 10.1, 10.2, 10.3])
        self.assertGreaterEqual(len(rows), 4 * 6)
        for name in {row["sat"] for row in rows}:
            before, now, after, _ = (row for row in rows if row["sat"] == name)
            self.assertAlmostEqual(
                (before["carrier_cycles"] - after["carrier_cycles"]) / 0.2,
                now["doppler_hz"],
                delta=0.01,
            )
            self.assertEqual((now["signal"], now["cn0_dbhz"]), ("gps_l1ca", 38))
            self.assertGreaterEqual(now["elevation_deg"], 5)

    def test_the_ionosphere_delays_the_code_and_advances_the_carrier(self):
        def first_row(*flags):
            row = self.generate("--duration", 0.001, "--troposphere", "off", *flags)[1][0]
            return np.array([row["pseudorange_m"], row["carrier_cycles"] * LIGHT / L1])

        vacuum = first_row("--ionosphere", "off", "--no-group-delay")
        self.assertAlmostEqual(vacuum[0], vacuum[1], delta=2e-4)
        code, carrier = first_row("--no-group-delay") - vacuum
        self.assertGreater(code, 1.4)
        self.assertAlmostEqual(code, -carrier, delta=3e-4)


if __name__ == "__main__":
    support.main()
