# SPDX-License-Identifier: GPL-3.0-or-later
"""The Companion's blocks make what they show, and show bad values before the run."""

import inspect
import json
import pathlib

from gnuradio import gpuwave, gr
from gnuradio.grc.core.platform import Platform

import support

BLOCKS = support.PROJECT / "grc"


class Companion(support.Case):
    @classmethod
    def setUpClass(cls):
        # Later releases want the prefix.
        wanted = inspect.signature(Platform.Config).parameters
        given = dict(prefs=gr.prefs(), version=gr.version(), install_prefix=gr.prefix())
        cls.platform = Platform(**{key: own for key, own in given.items() if key in wanted})
        cls.platform.build_library([*cls.platform.config.block_paths, str(BLOCKS)])

    def placed(self, key, **fields):
        flowgraph = self.platform.make_flow_graph()
        shown = flowgraph.new_block(key)
        for name, text in {"id": "block", **fields}.items():
            shown.params[name].set_value(text)
        flowgraph.rewrite()
        shown.validate()
        return shown

    def errors_of(self, shown):
        return [text for _, text in shown.iter_error_messages() if "connected" not in text]

    def made_by(self, shown):
        self.assertEqual(self.errors_of(shown), [])
        return eval(shown.templates.render("make"), {"gpuwave": gpuwave})

    def test_each_choice_of_each_block_is_made_with_the_ports_that_it_shows(self):
        paths = sorted(BLOCKS.glob("gpuwave_*.yml"))
        self.assertGreater(len(paths), 25)
        for key in (path.name.split(".")[0] for path in paths):
            usual = self.placed(key)
            self.assertEqual(self.errors_of(usual), [], key)
            self.assertEqual(usual.category, ["gpuwave"])
            choices = [
                {name: option}
                for name, field in usual.params.items()
                if name not in ("device", "signal", "signals") and field.hide != "all"
                for option in field.options
            ]
            for fields in [{}, *choices]:
                shown = self.placed(key, device="cpu", **fields)
                with self.subTest(key, **fields):
                    if not self.errors_of(shown):
                        self.assert_ports(shown, self.made_by(shown))

    def assert_ports(self, shown, block):
        for ports, made in [
            (shown.sinks, block.input_signature()),
            (shown.sources, block.output_signature()),
        ]:
            self.assertEqual(
                [own.item_size for own in ports if own.domain == "stream" and not own.hidden],
                [made.sizeof_stream_item(i) for i in range(made.min_streams())],
            )

    def test_bad_values_are_red_and_would_be_refused(self):
        cases = [
            ("gnss_source", dict(signals="gps_l9")),
            ("gnss_source", dict(second_signals="l5")),
            ("gnss_source", dict(position="91, 0, 0")),
            ("gnss_source", dict(sample_rate="2.6")),
            ("gnss_source", dict(cn0="121")),
            ("gnss_source", dict(start="tomorrow")),
            ("gnss_source", dict(start="2023-01-01 12:00")),
            ("gnss_source", dict(satellites="G05, 12")),
            ("gnss_source", dict(clock_drift="0.1")),
            ("gnss_source", dict(truth_interval="0")),
            ("gnss_source", dict(radius="100")),
            ("gnss_search", dict(duration="1")),
            ("ldpc_encoder", dict(lifting_size="100")),
            ("nr_encoder", dict(mcs="29")),
            ("nr_modulator", dict(frame_bits="15")),
            ("quantizer", dict(bits="3")),
            ("dequantizer", dict(gain="0")),
            ("rotator", dict(device="gpu")),
            ("fft", dict(window="[1, 2]")),
            ("gather", dict(indices="[1024]")),
            ("search_sorted", dict(table="[1, 0]")),
            ("top_k", dict(k="1025")),
        ]
        for name, fields in cases:
            with self.subTest(name, **fields):
                shown = self.placed("gpuwave_" + name, **fields)
                self.assertRegex(" ".join(self.errors_of(shown)), "Assertion.*failed")
                with self.assertRaises(ValueError):
                    eval(shown.templates.render("make"), {"gpuwave": gpuwave})

    def test_the_source_s_fields_reach_its_scenario(self):
        fields = dict(
            signals="gps_l1ca gal_e1",
            sample_rate=4e6,
            start="2023-01-01T12:00:00-05:00",
            cn0=-5,
            healthy="g5, E11",
            clock_drift=1e-7,
            levels=[dict(satellites="G05", begin=10, end=20, on=False)],
            echoes=[dict(satellites="G05", delay_m=150, level_db=-6)],
            channels=[dict(satellites="G05 E11", delay_m=2e7, doppler_hz=1000, cn0=45)],
        )
        shown = self.placed(
            "gpuwave_gnss_source", device="cpu", **{key: str(own) for key, own in fields.items()}
        )
        direct = gpuwave.gnss_source(gpuwave.scenario(format="fc32", **fields), "cpu")
        stored = [
            json.loads(pathlib.Path(source.write_metadata("made")).read_text())
            for source in (self.made_by(shown), direct)
        ]
        self.assertIn("150", json.dumps(stored[0]))
        self.assertEqual(stored[0], stored[1])


if __name__ == "__main__":
    support.main()
