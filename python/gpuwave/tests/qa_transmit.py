# SPDX-License-Identifier: GPL-3.0-or-later
"""gpuwave-transmit, into a stand-in that has gr-uhd's calls and rounds as an X310 does."""

import contextlib
import io
import pathlib
import types

import numpy as np
import pmt
from gnuradio import gpuwave, gr
from gnuradio.gpuwave import transmit

import support


class Radio(gr.sync_block):
    def __init__(self, channels, board, event):
        gr.sync_block.__init__(self, "radio", [(np.int16, 2)] * channels, [])
        self.message_port_register_out(pmt.intern("async_msgs"))
        self.board, self.event = board, event
        self.calls, self.centres, self.tags = [], {}, {}
        self.samples = [[] for _ in range(channels)]
        for name in "gain antenna clock_source time_source time_unknown_pps".split():
            setattr(
                self, "set_" + name, lambda *values, name=name: self.calls.append((name, *values))
            )

    def get_usrp_info(self, channel):
        return {"mboard_id": self.board}

    def get_gain_range(self, channel):
        return types.SimpleNamespace(start=lambda: -10)

    def set_samp_rate(self, rate):
        self.rate = 200e6 / round(200e6 / rate)

    def get_samp_rate(self):
        return self.rate

    def set_center_freq(self, request, channel):
        self.centres[channel] = request[0] + 0.25
        self.calls.append(("offset", request[1]))

    def get_center_freq(self, channel):
        return self.centres[channel]

    def get_time_now(self):
        return types.SimpleNamespace(get_real_secs=lambda: 100.5)

    def work(self, inputs, outputs):
        for tag in self.get_tags_in_window(0, 0, len(inputs[0])):
            self.tags[str(tag.key)] = (tag.offset, pmt.to_python(tag.value))
        for kept, given in zip(self.samples, inputs):
            kept.append(given.copy())
        if self.event:
            events = pmt.list1(pmt.intern(self.event))
            value = pmt.dict_add(pmt.make_dict(), pmt.intern("event_code"), events)
            self.message_port_pub(
                pmt.intern("async_msgs"), pmt.cons(pmt.intern("uhd_async_msg"), value)
            )
            self.event = None
        return len(inputs[0])


class Transmit(support.Case):
    def transmit(self, words, status=0, board="X310", event=None):
        def usrp_sink(address, channels, length_tag):
            self.radio = Radio(len(channels), board, event)
            return self.radio

        uhd = types.SimpleNamespace(
            usrp_sink=usrp_sink,
            stream_args=lambda cpu_format, channels: channels,
            tune_request=lambda *values: values,
            time_spec=float,
        )
        text = io.StringIO()
        with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
            self.assertEqual(transmit.main([*words.split(), "--set", "duration=0.2"], uhd), status)
        return text.getvalue()

    def test_the_signal_is_made_for_the_rate_and_frequency_that_the_radio_gives(self):
        self.transmit("--set sample_rate=2.6e6 --set start=2026-05-01T00:00:00Z --lo-offset 4e6")
        scenario = gpuwave.scenario(
            start="2026-05-01T00:00:00Z",
            sample_rate=200e6 / 77,
            center_freq=1575420000.25,
            duration=0.2,
        )
        sent = np.concatenate(self.radio.samples[0]).ravel()
        np.testing.assert_array_equal(
            sent, self.output_of([gpuwave.gnss_source(scenario)], np.int16)
        )
        self.assertEqual(
            self.radio.calls, [("gain", -10, 0), ("antenna", "TX/RX", 0), ("offset", 4e6)]
        )
        self.assertEqual(
            self.radio.tags,
            {"tx_sob": (0, True), "tx_time": (0, (104, 0)), "tx_eob": (len(sent) // 2 - 1, True)},
        )

    def test_two_bands_need_two_oscillators(self):
        pathlib.Path("two.toml").write_text(
            'bands = [{signals = "gps_l1ca"}, {signals = "gps_l2c"}]'
        )
        self.transmit("two.toml --clock-source external --time-source external")
        self.assertEqual([sum(map(len, own)) for own in self.radio.samples], [500_000] * 2)
        self.assertEqual(self.radio.centres[1], 1227600000.25)
        self.assertIn(("clock_source", "external", 0), self.radio.calls)
        self.assertIn("share one oscillator", self.transmit("two.toml", 2, "B210"))

    def test_underflows_are_counted(self):
        self.assertIn("1 underflows", self.transmit("", 1, event="underflow"))


if __name__ == "__main__":
    support.main()
