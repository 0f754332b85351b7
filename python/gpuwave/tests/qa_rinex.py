# SPDX-License-Identifier: GPL-3.0-or-later
"""Navigation files as they are really saved, and as they break."""

import gzip
import pathlib
import random

from gnuradio import gpuwave

import support

# An invented record, in the order of the file.
VALUES = [
    1.5e-4,
    2e-12,
    0,
    42,
    10.5,
    4.5e-9,
    1.0,
    5e-7,
    0.01,
    8e-6,
    5153.7,
    302400,
    1e-7,
    -2.0,
    -5e-8,
    0.96,
    220.0,
    0.7,
    -8e-9,
    1e-10,
    1,
    2312,
    0,
    2.0,
    0,
    -1.1e-8,
    42,
    295218,
    4,
]
ALPHA = "  0.1211E-07 -0.7451E-08 -0.5960E-07  0.1192E-06"
BETA = "  0.1167E+06 -0.2458E+06 -0.6554E+05  0.1114E+07"


def rinex(version, values=VALUES):
    def header(text, label):
        return f"{text:<60}{label}"

    def rows(first, numbers):
        cells = [f"{number:19.12E}" for number in numbers]
        indent = " " * (3 if version == 2 else 4)
        return [first + "".join(cells[:3])] + [
            indent + "".join(cells[i : i + 4]) for i in range(3, len(cells), 4)
        ]

    lines = [header(f"{version + 0.01:9.2f}           N: GNSS NAV DATA", "RINEX VERSION / TYPE")]
    if version == 2:
        lines += [header("  " + ALPHA, "ION ALPHA"), header("  " + BETA, "ION BETA")]
    if version == 3:
        lines += [
            header("GPSA " + ALPHA, "IONOSPHERIC CORR"),
            header("GPSB " + BETA, "IONOSPHERIC CORR"),
        ]
    lines.append(header("", "END OF HEADER"))
    if version == 4:
        lines += [
            "> ION G05 LNAV",
            *rows("    2024 05 01 10 00 00", map(float, (ALPHA + BETA).split())),
        ]
        lines.append("> EPH G05 LNAV")
    lines += rows(" 5 24  5  1 12  0  0.0" if version == 2 else "G05 2024 05 01 12 00 00", values)
    return "\n".join(lines) + "\n"


class Rinex(support.Case):
    def truth_from(self, content, *flags, status=0):
        pathlib.Path("nav").write_bytes(content if isinstance(content, bytes) else content.encode())
        done = self.gpuwave(
            "gnss",
            "--nav",
            "nav",
            "--elevation-mask=-90",
            "--duration",
            0.001,
            "--position",
            "0,30,0",
            *flags,
            "--truth",
            "truth",
            "-o",
            "/dev/null",
            status=status,
        )
        return done.stderr if status else support.read_truth("truth")

    def test_versions_and_ways_of_saving_give_the_same_signal(self):
        text = rinex(3)
        expected = self.truth_from(text)
        self.assertEqual([row["sat"] for row in expected], ["G05"])
        self.assertNotEqual(expected, self.truth_from(text.replace("GPSA", "QZSA")))
        for number, variant in enumerate(
            [
                rinex(2),
                rinex(4),
                rinex(2).replace("E+", "D+").replace("E-", "D-"),
                text.replace("\n", "\r\n"),
                text.replace("\n", "  \n\n"),
                text.rstrip(),
                text.lower(),
                "\ufeff" + text,
                "Downloaded today\n" + text,
                text + rinex(2),
                gzip.compress(text.encode()),
            ]
        ):
            with self.subTest(number):
                self.assertEqual(self.truth_from(variant), expected)

    def test_faults_are_named_with_their_line(self):
        text = rinex(3)
        for content, message in [
            ("", "nav: is empty"),
            (
                text.replace("5.153700000000E+03", "5.1537000x0000E+03"),
                "nav:7: '5.1537000x0000E+03'",
            ),
            (text.replace("5.153700000000E+03", "5.15"), "nav:7: the line is cut short"),
            (text.replace("2024 05", "2024 13"), "nav:5: '2024 13 01 12 00 00' is not a date"),
            (text.replace("END OF HEADER", ""), "no END OF HEADER"),
            (
                text.replace("N: GNSS NAV DATA", "OBSERVATION DATA"),
                "nav:1: the file holds 'OBSERVATION",
            ),
            ("".join(text.splitlines(True)[:-3]), "nav:5: the record has 5 lines"),
            (rinex(3, [0.5] + VALUES[1:]), "nav:5: af0 is 0.5"),
            (gzip.compress(text.encode())[:-30], "nav: cannot be read"),
            (gzip.compress(bytes(257 << 20), 1), "limit of 256 MiB"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.truth_from(content, status=2))

    def test_a_time_outside_the_records_says_what_they_cover(self):
        span = "covers 2024-05-01T09:59:42Z to 2024-05-01T13:59:42Z"
        self.assertIn(span, self.truth_from(rinex(3), "--start", "2024-05-02T00:00:00Z", status=2))
        self.assertIn(span, self.truth_from(rinex(3), "--skip", 7200, status=2))
        self.assertEqual(len(self.truth_from(rinex(3), "--skip", 7199.99)), 1)
        self.assertIn("no record", self.truth_from(rinex(3), "--satellites", "G06", status=2))

    def test_damaged_files_are_read_or_refused(self):
        generator = random.Random(1)
        refused = 0
        for _ in range(300):
            content = bytearray(rinex(generator.choice((2, 3, 4))).encode())
            at = generator.randrange(len(content))
            content[at : at + generator.choice((0, 1, 1, 30))] = generator.choice(
                (b"", b"9", b"-", b"\n", b"\xff")
            )
            pathlib.Path("nav").write_bytes(content)
            try:
                gpuwave.gnss_source(gpuwave.scenario(nav="nav", duration=1), "cpu")
            except ValueError as error:
                self.assertIn("nav", str(error))
                refused += 1
        self.assertGreater(refused, 50)


if __name__ == "__main__":
    support.main()
