# SPDX-License-Identifier: GPL-3.0-or-later
"""gnss-sdr finds the position in recordings of the built-in constellation."""

from gnuradio import blocks, gpuwave

import receiver
import support

POSITION = (-33.9, 18.4, 120)


class Receiver(support.Case):
    def errors_with(self, settings=(), **keys):
        scenario = gpuwave.scenario(
            position=POSITION, start="2026-06-01T09:00:24 GPST", elevation_mask=10, cn0=50, **keys
        )
        source = gpuwave.gnss_source(scenario, support.DEVICE)
        sink = blocks.file_sink(source.output_signature().sizeof_stream_item(0), "signal")
        support.run_flowgraph(source, sink)
        sink.close()
        return receiver.fix_errors("signal", source.satellites(), POSITION, list(settings))

    def test_the_default_format_and_models_give_a_fix_within_a_metre(self):
        receiver.assert_mean_within(self, self.errors_with(duration=70), 1)

    def test_its_two_bit_sources_read_our_packed_formats(self):
        common = ["SignalSource.item_type=byte", "DataTypeAdapter.implementation=Pass_Through"]
        for name, settings in [
            (
                "sc2",
                [
                    "SignalSource.implementation=Two_Bit_Packed_File_Signal_Source",
                    "SignalSource.sample_type=iq",
                ],
            ),
            ("sc2_msb", ["SignalSource.implementation=Two_Bit_Cpx_File_Signal_Source"]),
        ]:
            with self.subTest(name):
                errors = self.errors_with(common + settings, duration=50, format=name)
                receiver.assert_mean_within(self, errors, 3)


if __name__ == "__main__":
    support.main(missing=receiver.MISSING)
