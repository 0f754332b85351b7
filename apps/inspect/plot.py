# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws the report of `gpuwave inspect`."""

import csv
import json
import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure

Report = dict[str, Any]


def draw_spectrum(axes: Any, report: Report) -> None:
    spectrum = report["spectrum"]
    axes.plot(np.array(spectrum["frequency_hz"]) / 1e6, spectrum["dbfs_per_hz"], linewidth=0.8)
    axes.set(title="Spectrum", xlabel="MHz", ylabel="dBFS/Hz")
    axes.ticklabel_format(useOffset=False)


def draw_histogram(axes: Any, report: Report) -> None:
    counts = np.array(report["histogram"]["counts"])
    axes.stairs(100 * counts / counts.sum(), report["histogram"]["edges"], fill=True)
    axes.set(
        title=f"Values, RMS {report['level']['rms_dbfs']:.1f} dBFS",
        xlabel="Part of full scale",
        ylabel="%",
    )


def draw_levels(axes: Any, report: Report) -> None:
    acquired = report["acquired"]
    for signal in dict.fromkeys(own["signal"] for own in acquired):
        places = [i for i, own in enumerate(acquired) if own["signal"] == signal]
        axes.bar(places, [acquired[i]["cn0_dbhz"] for i in places], label=signal)
    axes.set_xticks(range(len(acquired)), [own["sat"] for own in acquired], rotation=90)
    axes.tick_params(axis="x", labelsize=min(9, 700 / max(len(acquired), 1)))
    axes.set(title="C/N0" if acquired else "No satellite was found", ylabel="dB-Hz")
    if acquired:
        axes.legend(loc="lower left", ncols=6, fontsize=8, framealpha=1)


def draw_surface(axes: Any, report: Report) -> None:
    surface = report["surface"]
    power = np.array(surface["power"])
    chips, kilohertz = np.meshgrid(
        surface["code_phase_chips"], np.array(surface["doppler_hz"]) / 1e3, indexing="ij"
    )
    axes.plot_surface(chips, kilohertz, power / power.max(), rstride=1, cstride=1, cmap="viridis")
    axes.set(
        title=f"Search for {surface['title']}",
        xlabel="Code phase (chips)",
        ylabel="Doppler (kHz)",
    )


def directions(path: str, skip_s: float) -> dict[str, tuple[float, float]]:
    """Each satellite's azimuth and elevation where the search began."""
    found: dict[str, tuple[float, float]] = {}
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        epoch_s = begin_s = None
        try:
            for row in rows:
                t_s = float(row["t_s"])
                begin_s = t_s + skip_s if begin_s is None else begin_s
                if t_s != epoch_s:
                    if t_s > begin_s:
                        break
                    found, epoch_s = {}, t_s
                found[row["sat"]] = (float(row["azimuth_deg"]), float(row["elevation_deg"]))
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            sys.exit(f"{path}:{rows.line_num}: is not a row of a truth file: {error!r}")
    return found


def draw_sky(axes: Any, report: Report) -> None:
    acquired = {own["sat"] for own in report["acquired"]}
    for sat, (azimuth, elevation) in directions(report["truth"], report["skip_s"]).items():
        place = (np.radians(azimuth), 90 - elevation)
        axes.plot(*place, "o" if sat in acquired else "x", color="C0" if sat in acquired else "C3")
        axes.annotate(sat, place, xytext=(3, 3), textcoords="offset points", fontsize=8)
    axes.set(title="Sky (x: not found)", theta_zero_location="N", theta_direction=-1, rlim=(0, 90))
    axes.set_xticks(np.radians([0, 90, 180, 270]), list("NESW"))
    axes.set_yticks([30, 60], ["60", "30"])


def main(text: str) -> None:
    report = json.loads(text)
    panels: list[tuple[Any, str | None]] = [(draw_spectrum, None), (draw_histogram, None)]
    panels += [(draw_surface, "3d")] if "surface" in report else []
    panels += [(draw_sky, "polar")] if report["truth"] else []
    figure = Figure(figsize=(4.2 * len(panels), 7), layout="constrained")
    figure.suptitle(report["file"], parse_math=False)
    grid = figure.add_gridspec(2, len(panels), height_ratios=(3, 2))
    for column, (draw, projection) in enumerate(panels):
        draw(figure.add_subplot(grid[0, column], projection=projection), report)
    draw_levels(figure.add_subplot(grid[1, :]), report)
    try:
        figure.savefig(report["picture"])
    except (OSError, ValueError) as error:
        sys.exit(f"{report['picture']}: {error}")
