"""A replay in words and in a figure."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gcas.reporting.findings import Account, Drawing, counted, track_sentences
from gcas.reporting.style import BLUE, GROUND, ORANGE, VERMILION, Units, new_figure, styled
from gcas.studies.tables import TitledTable
from gcas.tracks.forecasting.findings import Findings

_HEIGHT_CAUTIONS = {
    "barometric": "Heights are barometric, and can be 100 m or more from the true height, as can every clearance here.",
    "unknown": "The file does not say whether its heights are barometric. If they are, clearances can be 100 m out.",
}
_TIME_CAUTIONS = {
    "fallback_s": "the estimated state lay outside the predictor's training range, and a wider bound stood in",
    "uncovered_s": "the scan reached past the edge of the map",
    "over_void_s": "the flight was over a void in the terrain data, whose height is an estimate",
    "stood_down_s": "the system could not have assessed the flight",
}
_MOST_EVENTS = 50


def replay_account(summary: dict[str, Any], units: Units) -> Account:
    height, warnings, flyups = units.height, summary["warnings"], summary["flyups"]
    verdict = "No warning and no fly-up"
    if warnings:
        verdict = (
            f"The system would have given {counted(len(warnings), 'warning')} and {counted(len(flyups), 'fly-up')}"
        )
    if summary.get("impact_s") is not None:
        verdict = f"The flight meets the ground at {summary['impact_s']:,.1f} s. {verdict}"
    estimated = ", ".join(f"{name} ({share:.0%} of rows)" for name, share in summary["estimated"].items())
    skipped = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in summary["skipped_rows"].items())
    findings = [
        f"The least clearance is {height.text(summary['min_clearance_m'])}, at {summary['min_clearance_at_s']:,.1f} s.",
        *_height_sentences(summary, units),
        f"Assessed {summary['assessed_s']:,.0f} s of flight for the {summary['profile']}'s recovery, whatever aircraft "
        f"flew it, with the {summary['predictor']} predictor.",
        *([f"Estimated from the path: {estimated}."] if estimated else []),
        f"Assumed: {summary['assumed']}.",
        *([f"Rows not assessed: {skipped}."] if skipped else []),
        *([f"Heights were raised by {height.text(summary['height_offset_m'])}."] if summary["height_offset_m"] else []),
        *track_sentences(summary["track"]),
    ]
    cautions = [f"For {summary[key]:,.1f} s {cause}." for key, cause in _TIME_CAUTIONS.items() if summary[key]]
    if summary["min_clearance_m"] < -1:
        cautions.insert(0, "The track goes below the ground. Unless it landed or crashed, its heights or the map err.")
    if summary["height_kind"] in _HEIGHT_CAUTIONS:
        cautions.insert(0, f"{_HEIGHT_CAUTIONS[summary['height_kind']]} Correct them with --height-offset-m.")
    if stand_in := summary.get("height", {}).get("stand_in"):
        cautions.append(
            f"{counted(stand_in['rows'], 'row')} had no satellite height within a minute, and use "
            f"{stand_in['column']!r}. {_HEIGHT_CAUTIONS.get(stand_in['kind'], '')}".strip()
        )

    events = [("Warning", event) for event in warnings] + [("Fly-up", event) for event in flyups]
    rows = [
        [
            name,
            *(f"{event[key]:,.1f}" for key in ("start_s", "end_s")),
            *(f"{event[key]:.5f}" for key in ("latitude_deg", "longitude_deg")),
            *(
                "-" if event[key] is None else f"{height(event[key]):z,.0f}"
                for key in ("clearance_m", "min_clearance_m")
            ),
        ]
        for name, event in sorted(events, key=lambda named: named[1]["start_s"])[:_MOST_EVENTS]
    ]
    header = ["Event", "From, s", "To, s", "Latitude, °", "Longitude, °"]
    header += [f"Clearance: at its start, {height.symbol}", f"Clearance: least, {height.symbol}"]
    heading = "Warnings and fly-ups" + f" (the first {_MOST_EVENTS})" * (len(events) > _MOST_EVENTS)
    title = f"Replay of {Path(summary['track']['source']).name} over {Path(summary['terrain']).name}"
    return Account(title, verdict, findings, cautions, [TitledTable(heading, header, rows)] if rows else [])


def _height_sentences(summary: dict[str, Any], units: Units) -> list[str]:
    """Which height was used. Results from before 0.3 do not record it."""
    if not (used := summary.get("height")):
        return []
    geoid = f"sea level lies {units.height.text(abs(used['geoid_m']))} {'above' if used['geoid_m'] > 0 else 'below'}"
    datum = {
        "sea_level": "which is above mean sea level, as the terrain is",
        "ellipsoid": f"converted to mean sea level with the EGM96 geoid (here {geoid} the ellipsoid)",
        "ground": "which is above the ground, added to the terrain",
        "unstated": "taken to be above mean sea level",
    }[used["datum"]]
    if used["datum"] == "unstated" and summary["height_kind"] == "geometric":
        datum += f", since the file does not say (here {geoid} the ellipsoid)"
    kind = "" if summary["height_kind"] == "unknown" else f"{summary['height_kind']} "
    return [f"Heights are from the {kind}column {used['column']!r}, {datum}."]


def replay_drawings(findings: Findings, units: Units) -> Iterator[Drawing]:
    caption = "The flight goes on as recorded after a fly-up would have begun. Gaps were not assessed."
    yield Drawing("replay", "The flight over the terrain", caption, _flight(findings.table, units))


@styled
def _flight(table: pd.DataFrame, units: Units) -> Figure:
    breaks = np.flatnonzero(np.diff(table["stretch"])) + 1
    table = table.assign(longitude_deg=np.unwrap(table["longitude_deg"], period=360))
    line = {name: np.insert(table[name].to_numpy(float), breaks, np.nan) for name in table}
    time_s, height = line["time_s"], units.height
    figure = new_figure(11, 5.5)
    axes = figure.subplot_mosaic([["plan", "side"], ["plan", "clearance"]], width_ratios=[1, 1.7])
    plan, side, clearance = axes["plan"], axes["side"], axes["clearance"]

    plan.plot(line["longitude_deg"], line["latitude_deg"], color=BLUE)
    plan.plot(line["longitude_deg"][0], line["latitude_deg"][0], "o", color=BLUE, label="Start")
    plan.set(title="From above", xlabel="Longitude (°)", ylabel="Latitude (°)")
    plan.set_aspect(1 / np.cos(np.radians(table["latitude_deg"].mean())), "datalim")
    plan.ticklabel_format(useOffset=False)
    plan.locator_params(axis="x", nbins=4)
    floor_m = min(table["terrain_msl_m"].min(), table["altitude_msl_m"].min()) - 50
    side.fill_between(time_s, height(floor_m), height(line["terrain_msl_m"]), color=GROUND, label="Terrain")
    side.plot(time_s, height(line["altitude_msl_m"]), color=BLUE, label="Flight")
    side.set(title="From the side", ylabel=height.label("Altitude"), ylim=height(floor_m))
    for flag, name, colour, size in (("warning", "Warning", ORANGE, 6), ("flyup", "Fly-up", VERMILION, 3)):
        if len(rows := table[table[flag]]):
            marks: dict[str, Any] = {"color": colour, "marker": "o", "markersize": size, "linestyle": ""}
            plan.plot(rows["longitude_deg"], rows["latitude_deg"], **marks)
            side.plot(rows["time_s"], height(rows["altitude_msl_m"]), label=name, **marks)
    clearance.plot(time_s, height(line["clearance_m"]), color=BLUE, label="Of the flight")
    clearance.plot(time_s, height(line["predicted_clearance_m"]), "--", color=ORANGE, label="Of the predicted recovery")
    clearance.plot(time_s, height(line["buffer_m"]), ":", color=VERMILION, label="Buffer")
    clearance.set(title="Clearance", xlabel="Time from the first row (s)", ylabel=height.label("Clearance"))
    clearance.sharex(side)
    plan.legend()
    for panel in (side, clearance):
        panel.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=4)
    return figure
