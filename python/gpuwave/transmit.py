# SPDX-License-Identifier: GPL-3.0-or-later
"""Transmits a GNSS scenario through a USRP, into a cable or a shielded box."""

import argparse
import importlib
import math
import signal
import sys
import time
from typing import Any

import pmt
from gnuradio import gpuwave, gr

# They divide the master clock of every USRP.
ROUND_RATES = (2.5e6, 5e6, 12.5e6, 25e6, 50e6, 100e6, 200e6)
# Their channels share one oscillator.
ONE_FREQUENCY_BOARDS = ("B2", "E3")


class FaultCounter(gr.basic_block):  # type: ignore[misc]  # GNU Radio has no annotations.
    """Counts the reports on a USRP sink's async_msgs port."""

    def __init__(self) -> None:
        gr.basic_block.__init__(self, "fault_counter", [], [])
        self.underflows = 0
        self.late_packets = 0
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.count)

    def count(self, message: Any) -> None:
        events = pmt.dict_ref(pmt.cdr(message), pmt.intern("event_code"), pmt.PMT_NIL)
        names = {pmt.symbol_to_string(pmt.nth(i, events)) for i in range(pmt.length(events))}
        self.underflows += len(names & {"underflow", "underflow_in_packet"})
        self.late_packets += "time_error" in names


def parse(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="gpuwave-transmit", description=__doc__)
    add = parser.add_argument
    add("scenario", nargs="?", help="TOML file; default: GPS L1 C/A from now on")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a scenario key")
    add("--args", default="", help="UHD device arguments, such as type=x300")
    add("--clock-source", help="internal, external or gpsdo; default: the radio's")
    add("--time-source", help="external or gpsdo: start on a pulse of that input")
    add("--lo-offset", type=float, default=0, help="Hz by which the oscillator is tuned aside")
    add("--gain", type=float, help="dB; default: the radio's least")
    add("--antenna", default="TX/RX")
    add("--delay", type=float, default=3, help="seconds until the timed start")
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    arguments = parser.parse_args(words)
    if not 0.1 <= arguments.delay <= 3600:
        parser.error("--delay must be from 0.1 to 3600 seconds")
    if not all("=" in pair for pair in arguments.set):
        parser.error("--set takes KEY=VALUE")
    return arguments


def scenario_of(arguments: argparse.Namespace) -> Any:
    keys = dict(pair.split("=", 1) for pair in arguments.set)
    if arguments.scenario:
        return gpuwave.scenario.load(arguments.scenario, **keys)
    return gpuwave.scenario(**{"start": "now"} | keys)


def wanted_bands(scenario: Any) -> tuple[float, list[float]]:
    """The one rate that a USRP's channels have, and each band's centre."""
    source = gpuwave.gnss_source(scenario, "cpu")
    bands = range(source.bands())
    rate = max(source.sample_rate(band) for band in bands)
    if scenario.real or any(band.get("real") for band in scenario.bands):
        raise ValueError("a USRP takes complex samples, not real ones")
    if not scenario.sample_rate and not any("sample_rate" in band for band in scenario.bands):
        rate = next((own for own in ROUND_RATES if own >= 0.95 * rate), rate)
    return rate, [source.center_freq(band) for band in bands]


def open_radio(uhd: Any, arguments: argparse.Namespace, rate: float, centres: list[float]) -> Any:
    channels = list(range(len(centres)))
    radio = uhd.usrp_sink(arguments.args, uhd.stream_args("sc16", channels=channels), "")
    board = radio.get_usrp_info(0)["mboard_id"]
    if len(centres) > 1 and board.upper().startswith(ONE_FREQUENCY_BOARDS):
        raise ValueError(f"a {board}'s channels share one oscillator, so it sends only one band")
    for channel in channels:
        least = radio.get_gain_range(channel).start()
        radio.set_gain(least if arguments.gain is None else arguments.gain, channel)
        radio.set_antenna(arguments.antenna, channel)
    if arguments.clock_source:
        radio.set_clock_source(arguments.clock_source, 0)
    if arguments.time_source:
        radio.set_time_source(arguments.time_source, 0)
        radio.set_time_unknown_pps(uhd.time_spec(0))
    radio.set_samp_rate(rate)
    for channel, centre in enumerate(centres):
        radio.set_center_freq(uhd.tune_request(centre, arguments.lo_offset), channel)
    return radio


def transmit(uhd: Any, arguments: argparse.Namespace) -> int:
    scenario = scenario_of(arguments)
    rate, centres = wanted_bands(scenario)
    radio = open_radio(uhd, arguments, rate, centres)

    # A radio rounds both, and a receiver would not fix on a signal made for other values.
    scenario.bands = [
        band
        | dict(
            sample_rate=radio.get_samp_rate(),
            center_freq=radio.get_center_freq(channel),
            format="sc16",
            bits=None,
        )
        for channel, band in enumerate(scenario.bands or [{}])
    ]
    scenario.tx_time = math.ceil(radio.get_time_now().get_real_secs() + arguments.delay)
    if scenario.start == "now":
        first_s = time.time() + scenario.tx_time - radio.get_time_now().get_real_secs()
        scenario.start = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(round(first_s)))
    source = gpuwave.gnss_source(scenario, arguments.device)

    flowgraph, faults = gr.top_block(), FaultCounter()
    for band in range(source.bands()):
        flowgraph.connect((source, band), (radio, band))
        print(f"Band {band}: {source.sample_rate(band)} S/s around {source.center_freq(band)} Hz")
    flowgraph.msg_connect(radio, "async_msgs", faults, "in")
    print(
        f"From {source.start_time()} at radio time {scenario.tx_time} s, with", *source.satellites()
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        flowgraph.run()
    except KeyboardInterrupt:
        flowgraph.stop()
        flowgraph.wait()
    print(f"{faults.underflows} underflows, {faults.late_packets} late packets")
    if source.error():
        raise RuntimeError(source.error())
    return 1 if faults.underflows or faults.late_packets else 0


def main(words: list[str] | None = None, uhd: Any = None) -> int:
    """`uhd` stands in for gnuradio.uhd."""
    arguments = parse(words)
    try:
        return transmit(uhd or importlib.import_module("gnuradio.uhd"), arguments)
    except (ImportError, RuntimeError, TypeError, ValueError) as error:
        print(f"gpuwave-transmit: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, (TypeError, ValueError)) else 1


if __name__ == "__main__":
    sys.exit(main())
