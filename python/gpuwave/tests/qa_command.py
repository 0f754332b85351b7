# SPDX-License-Identifier: GPL-3.0-or-later
"""The gpuwave command."""

import json
import os
import pathlib
import resource
import shlex
import shutil
import signal
import subprocess

import numpy as np
from gnuradio import gpuwave

import support
from support import COMMAND, DEVICE


def metadata(path):
    return json.loads(pathlib.Path(path).read_text())


class Gnss(support.Case):
    def test_a_recording_equals_the_block_and_has_sigmf_metadata(self):
        self.gpuwave(
            "gnss",
            "--position",
            "-33.9,-70.6,500",
            "--duration",
            0.1,
            "--skip=2",
            "--start",
            "2023-01-01T12:00:18 GPST",
            "--format",
            "sc8",
            "-o",
            "a.bin",
        )
        scenario = gpuwave.scenario(
            position=(-33.9, -70.6, 500),
            duration=0.1,
            skip=2,
            start="2023-01-01T12:00:00Z",
            format="sc8",
        )
        np.testing.assert_array_equal(
            np.fromfile("a.bin", np.int8),
            self.output_of([gpuwave.gnss_source(scenario, DEVICE)], np.int8),
        )
        described = metadata("a.bin.sigmf-meta")
        self.assertEqual(
            [described["global"]["core:" + key] for key in ("datatype", "sample_rate", "dataset")],
            ["ci8", 2.6e6, "a.bin"],
        )
        self.assertEqual(
            described["captures"],
            [
                {
                    "core:sample_start": 0,
                    "core:frequency": 1575.42e6,
                    "core:datetime": "2023-01-01T12:00:02Z",
                }
            ],
        )

    def test_metadata_is_named_for_the_recording_and_pipes_get_none(self):
        short = ("gnss", "--duration", 0.01)
        self.gpuwave(*short, "-o", "a.sigmf-data")
        self.gpuwave(*short, "--format", "sc2", "-o", "b")
        self.gpuwave(*short, "-o", "/dev/null")
        piped = self.gpuwave(*short, "-o", "-").stdout
        self.assertEqual(piped, pathlib.Path("a.sigmf-data").read_bytes())
        self.assertEqual(sorted(os.listdir()), ["a.sigmf-data", "a.sigmf-meta", "b", "b.json"])
        self.assertNotIn("core:dataset", metadata("a.sigmf-meta")["global"])
        self.assertEqual(os.path.getsize("b"), 13000)

    def test_skipped_pieces_join_to_the_whole(self):
        def piece(skip, duration):
            return self.gpuwave("gnss", "--skip", skip, "--duration", duration, "-o", "-").stdout

        self.assertTrue(piece(0, 0.123) + piece(0.123, 0.877) == piece(0, 1))

    def test_shards_join_to_the_bytes_and_truth_of_one_run(self):
        flags = [
            "gnss",
            "--duration",
            "1.0001",
            "--skip",
            "5",
            "--format",
            "sc2",
            "--speed",
            "30",
            "--device",
            DEVICE,
        ]
        self.gpuwave(*flags, "--truth", "whole.csv", "-o", "whole")
        job = [COMMAND, *flags, "--shard", "{}/7", "--truth", "{}.csv", "-o", "{}.part"]
        if shutil.which("parallel"):
            subprocess.run(
                ["parallel", "--will-cite", *job, ":::", *"1234567"],
                check=True,
                capture_output=True,
                env=os.environ | {"HOME": os.getcwd()},
            )
        else:
            for piece in "1234567":
                self.gpuwave(*(word.format(piece) for word in job[1:]))
        self.assertTrue(
            b"".join(pathlib.Path(f"{i}.part").read_bytes() for i in "1234567")
            == pathlib.Path("whole").read_bytes()
        )
        self.assertEqual(
            sum((support.read_truth(f"{i}.csv") for i in "1234567"), []),
            support.read_truth("whole.csv"),
        )

    def test_a_radio_sets_the_format_and_rate_and_gets_its_command(self):
        for radio, datatype, bits, rate, program in [
            ("hackrf", "ci8", 8, 2.6e6, "hackrf_transfer"),
            ("bladerf", "ci16_le", 12, 2.6e6, "bladeRF-cli"),
            ("pluto", "ci16_le", 16, 2.6e6, "iio_attr"),
            ("usrp", "ci16_le", 16, 2.5e6, "tx_samples_from_file"),
        ]:
            log = self.gpuwave("gnss", "--radio", radio, "--duration", 0.01, "-o", "it's $x").stderr
            described = metadata("it's $x.sigmf-meta")["global"]
            self.assertEqual(
                [described[key] for key in ("core:datatype", "gpuwave:bits", "core:sample_rate")],
                [datatype, bits, rate],
            )
            words = shlex.split(log.split("transmit it with\n")[1].splitlines()[0])
            self.assertEqual(words[0], program)
            self.assertIn("it's $x", words)
            self.assertIn(f"{rate:.0f}", " ".join(words))

    def test_a_disk_that_fills_keeps_whole_samples(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_003, 50_000_003))

        done = subprocess.run(
            [COMMAND, "gnss", "--device", DEVICE, "-o", "a"],
            preexec_fn=limit,
            capture_output=True,
            text=True,
        )
        self.assertEqual((done.returncode, os.path.getsize("a")), (1, 50_000_000), done.stderr)
        self.assertNotIn("duration", metadata("a.sigmf-meta")["global"]["gpuwave:scenario"])

    def test_a_terminal_shows_the_progress(self):
        screen, terminal = os.openpty()
        subprocess.run(
            [COMMAND, "gnss", "--device", DEVICE, "--live", "--duration=1.5", "-o", "a"],
            stderr=terminal,
            check=True,
        )
        self.assertRegex(os.read(screen, 10000).decode(), r"\r.*\d+% of 0.02 GB, 0:00:0\d left")

    def test_the_truth_can_go_into_a_pipe(self):
        log = self.gpuwave("gnss", "--duration", 0.01, "--truth", "/dev/stderr", "-o", "x").stderr
        self.assertIn("t_s,sat,signal", log)

    def test_flags_override_the_scenario_file(self):
        pathlib.Path("s.toml").write_text("duration = 0.01\nseed = 1\nnoise = false\ncn0 = 50\n")
        self.assertEqual(
            self.gpuwave("gnss", "s.toml", "--noise", "--seed", 2, "-o", "-").stdout,
            self.gpuwave("gnss", "--duration", 0.01, "--cn0", 50, "--seed", 2, "-o", "-").stdout,
        )

    def test_a_signal_or_a_closed_pipe_ends_an_endless_run(self):
        for ending in (signal.SIGINT, signal.SIGPIPE):
            with subprocess.Popen(
                [COMMAND, "gnss", "--device", DEVICE, "-o", "-"],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            ) as process:
                process.stdout.read(1000)
                if ending == signal.SIGINT:
                    process.send_signal(ending)
                    self.assertEqual(len(process.stdout.read()) % 4, 0)
                process.stdout.close()
                self.assertEqual(process.wait(30), 128 + ending)

    def test_a_full_disk_is_an_error(self):
        self.assertIn("No space", self.gpuwave("gnss", "-o", "/dev/full", status=1).stderr)
        done = self.gpuwave("gnss", "--duration", 1, "--truth", "/dev/full", "-o", "a", status=1)
        self.assertIn("truth file", done.stderr)


class Files(support.Case):
    def test_quantize_and_its_reverse(self):
        samples = np.random.default_rng(1).normal(0, 0.5, 200_002).astype(np.float32)
        samples.tofile("in")
        flags = ("--format", "sc16", "--bits", 12, "--gain", 0.9)
        self.assertIn("clipped", self.gpuwave("quantize", "in", *flags, "-o", "out").stderr)
        expected = np.clip(np.rint(samples * (np.float32(0.9) * np.float32(2047))), -2048, 2047)
        np.testing.assert_array_equal(np.fromfile("out", np.int16), expected)
        self.assertEqual(metadata("out.sigmf-meta")["global"]["gpuwave:bits"], 12)
        back = self.gpuwave(
            "quantize", "--reverse", "-", *flags, "-o", "-", stdin=pathlib.Path("out").read_bytes()
        ).stdout
        np.testing.assert_allclose(
            np.frombuffer(back, np.float32), expected / 2047 / 0.9, rtol=1e-6
        )

    def test_ldpc_equals_the_block_and_reports_padding(self):
        data = np.random.default_rng(1).integers(0, 256, 1_000_000, np.uint8)
        done = self.gpuwave("ldpc", "-", "--code-rate", 0.5, "-o", "-", stdin=data.tobytes())
        block = gpuwave.ldpc_encoder(code_rate=0.5, packed=True, device=DEVICE)
        self.assertTrue(done.stdout == self.output_of([block], np.uint8, data).tobytes())
        self.assertIn("padded", done.stderr)
        done = self.gpuwave("ldpc", "given", "--unpacked", "-o", "out", status=1)
        self.assertIn("packed", done.stderr)

    def test_a_pipe_that_ends_within_a_sample_is_an_error(self):
        done = self.gpuwave("quantize", "-", "-o", "-", stdin=bytes(8 * 5 + 3), status=1)
        self.assertEqual(len(done.stdout), 4 * 5)
        self.assertIn("within", done.stderr)


class Errors(support.Case):
    def test_bad_arguments_are_named_before_any_output_is_touched(self):
        pathlib.Path("odd").write_bytes(bytes(9))
        cases = [
            ("gnss --sample-rate 5e5", 2, "2600000 would hold it"),
            ("gnss --center-freq 1.2e9", 2, "center_freq"),
            ("gnss --sample-rate nan", 2, "sample_rate"),
            ("gnss --position 91,0,0", 2, "-90 to 90"),
            ("gnss --position 1,2", 2, "latitude, longitude and height"),
            ("gnss --signals gps_l9", 2, "gps_l1ca"),
            ("gnss --satellites G33", 2, "G01 to G32"),
            ("gnss --start tomorrow", 2, "start 'tomorrow'"),
            ("gnss --duration -1", 2, "duration"),
            ("gnss --seed -1", 2, "seed"),
            ("gnss --format sc3", 2, "sc16"),
            ("gnss --ionosphere on", 2, "klobuchar or off"),
            ("gnss --nav absent.rnx", 2, "absent.rnx: cannot be read: No such file"),
            ("gnss --nav odd", 2, "odd: is not a RINEX file"),
            ("gnss absent.toml", 2, "absent.toml"),
            ("gnss --truth absent/truth.csv", 2, "absent/truth.csv"),
            ("gnss --truth out", 2, "same file"),
            ("gnss --shard 0/4", 2, "from 1 to N"),
            ("gnss --radio usrp --sample-rate 2.6e6", 2, "another rate"),
            ("gnss --band gps_l1ca --band gps_l5", 2, "once for each"),
            ("gnss --device tpu", 2, "auto, cpu, cuda"),
            ("ldpc odd --lifting-size 100", 2, "96 and 104"),
            ("ldpc absent", 1, "absent: cannot be read"),
            ("ldpc .", 1, "directory"),
            ("ldpc out", 2, "same file"),
            ("quantize odd", 1, "9 bytes"),
            ("quantize odd --bits 3", 2, "bits is 3"),
        ]
        if gpuwave.why_no_gpu():
            cases.append(("gnss --device cuda", 1, gpuwave.why_no_gpu()))
        for words, status, message in cases:
            with self.subTest(words):
                pathlib.Path("out").write_text("kept")
                self.assertIn(
                    message, self.gpuwave(*words.split(), "-o", "out", status=status).stderr
                )
                self.assertEqual(pathlib.Path("out").read_text(), "kept")
                self.assertEqual(sorted(os.listdir()), ["odd", "out"])

    def test_devices_lists_what_python_lists(self):
        listed = subprocess.check_output([COMMAND, "devices"], text=True)
        for name, description in gpuwave.devices().items():
            self.assertRegex(listed, f"{name} +{description}")
        self.assertIn(gpuwave.why_no_gpu(), listed)


if __name__ == "__main__":
    support.main()
