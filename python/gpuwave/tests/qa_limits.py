# SPDX-License-Identifier: GPL-3.0-or-later
"""Input past each stated limit is refused, with little memory and time to do it in."""

import gzip
import pathlib
import resource
import subprocess
import sys

import support

HUGE = 2**31 - 1


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1536 << 20, 1536 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def run_capped(*words):
    return subprocess.run(words, capture_output=True, text=True, preexec_fn=cap)


class Limits(support.Case):
    def assert_refused(self, cases):
        for words, message in cases:
            with self.subTest(words[:80]):
                output = [] if words.startswith("inspect") else ["-o", "out"]
                done = run_capped(support.COMMAND, *words.split(), *output, "--device", "cpu")
                self.assertEqual(done.returncode, 2, done.stderr)
                self.assertIn(message, done.stderr)
                self.assertFalse(pathlib.Path("out").exists())

    def test_files(self):
        pathlib.Path("wide.gz").write_bytes(gzip.compress(b" " * (1 << 24)) * 4096)
        with open("sparse", "wb") as file:
            file.truncate(1 << 36)
        pathlib.Path("deep.toml").write_text("nav = " + "[" * 500_000)
        pathlib.Path("paths.toml").write_text("[[echoes]]\ndelay_m = 9\n" * 4000)
        pathlib.Path("fast.csv").write_text("t,lat,lon,height\n0,0,0,0\n1,0,90,0\n")
        pathlib.Path("slow.csv").write_text("t,lat,lon,height\n0,0,0,0\n1e9,0,1,0\n")
        self.assert_refused(
            [
                ("gnss --nav wide.gz", "wide.gz: holds more than the limit of 256 MiB"),
                ("gnss --motion wide.gz", "256 MiB"),
                ("gnss --nav sparse", "256 MiB"),
                ("gnss --nav /dev/zero", "256 MiB"),
                ("gnss sparse", "1 MiB"),
                ("gnss deep.toml", "deep.toml:1"),
                ("gnss paths.toml", "100000 paths"),
                ("gnss --motion fast.csv", "speed"),
                ("gnss --motion slow.csv", "1e+08 s"),
            ]
        )

    def test_flags(self):
        pathlib.Path("in").write_bytes(bytes(80000))
        inspect = "inspect in --format sc8 --sample-rate"
        self.assert_refused(
            [
                ("gnss --duration 1.1e8", "1e+08 s"),
                ("gnss --skip 1e300", "1e+08 s"),
                ("gnss --sample-rate 2.1e9", "2e+09"),
                ("gnss --sample-rate 9e4", "100000"),
                ("gnss --cn0 121", "-20 to 120"),
                ("gnss --clock-offset 2", "clock_offset"),
                ("gnss --clock-drift 1e-3", "clock_drift"),
                ("gnss --truth-interval 1e-9", "truth_interval"),
                ("gnss --shard 1/1e9", "a million"),
                ("gnss " + "--band gps_l1ca " * 17 + "-o /dev/null " * 16, "0 to 16"),
                (f"ldpc in --tb-size {2**21 + 8} --code-rate 0.9", str(2**21)),
                (f"ldpc in --tb-size 8424 --code-rate 0.5 --coded-bits {HUGE - 1}", str(2**22)),
                (f"ldpc in --mcs 1 --n-prb {HUGE}", "275"),
                (f"ldpc in --lifting-size {HUGE}", "384"),
                (f"{inspect} 2.1e9", "2e+09"),
                (f"{inspect} 4e6 --max-doppler 1e9", "max_doppler"),
            ]
        )

    def test_blocks(self):
        sizes = str(2**24)
        cases = {
            f"multiply_const(1, {HUGE})": sizes,
            f"fft({2**24 + 1})": sizes,
            f"sort({HUGE})": sizes,
            f"median({HUGE})": sizes,
            f"regroup(1, {HUGE})": sizes,
            f"scatter([0], {HUGE})": sizes,
            f"keep(0, {HUGE})": sizes,
            "reduce('sum', 4096, 4097)": "4096",
            f"search_sorted([0] * {2**24 + 1})": sizes,
            "add(65)": "2 to 64",
            f"fir_filter(1, [0] * {2**20 + 1})": str(2**20),
            "fir_filter(65537, [1])": "65536",
            f"interp_fir_filter({HUGE}, [1])": "65536",
            "nearest([0] * 65537)": "65536",
            f"nr_modulator(2, {HUGE - 1})": "frame_bits",
            "gnss_search('gps_l1ca', 4e6, duration=9)": "0.2 s",
            "gnss_search('gps_l1c', 2e9, duration=0.2)": "samples in a search",
        }
        for call, message in cases.items():
            with self.subTest(call):
                program = f"from gnuradio import gpuwave; gpuwave.{call[:-1]}, device='cpu')"
                cause = run_capped(sys.executable, "-c", program).stderr.splitlines()[-1]
                self.assertRegex(cause, f"^ValueError: .*{message}")


if __name__ == "__main__":
    support.main()
