"""Single moments of a run in words: those worth a bookmark, where an impact is, and what is happening at any row."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from gcas.core.units import MPS_PER_KT
from gcas.reporting.run import narrative
from gcas.reporting.run.conditions import fault_label, spoken
from gcas.reporting.run.recording import Columns, Recording
from gcas.reporting.style import Units

_COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_STATES = {"stood_down": "system stood down", "coasting": "coasting", "fallback": "fallback prediction"}


class Event(NamedTuple):
    row: int
    name: str


def events(recording: Recording, units: Units) -> list[Event]:
    """The moments of the flown path that are worth a bookmark, in order."""
    summary, last_row = recording.summary, len(recording.columns["time_s"]) - 1
    onsets = np.flatnonzero(np.diff(recording.columns["warning"], prepend=0) > 0)
    found = [Event(int(row), "Warning") for row in onsets if not recording.columns["flyup_active"][row]]
    found += [Event(recording.row_at(time_s), name) for time_s, name in _timed(recording, units)]
    if summary["outcome"] != "impact":
        found.append(Event(recording.lowest_row, "Closest to the ground"))
    if summary["outcome"] != "no_impact":
        found.append(Event(last_row, spoken(summary["outcome"]).capitalize()))
    return sorted(found, key=lambda event: event.row)


def _timed(recording: Recording, units: Units) -> Iterator[tuple[float, str]]:
    summary = recording.summary
    for fault in summary.get("faults", ()):
        if fault["start_s"] <= summary["end_s"]:
            yield fault["start_s"], fault_label(fault, units)
    for disagreement in summary.get("height_disagreements", ()):
        yield disagreement["start_s"], "Height in doubt"
    for index, flyup in enumerate(summary["flyups"]):
        yield flyup["start_s"], f"Fly-up {narrative.flyup_label(recording, index)}"
        for switch in flyup["switches"]:
            time_s = switch["time_s"]
            yield time_s, f"Change to {narrative.way_out(recording, recording.row_at(time_s), switch)}"
        if flyup["end_s"] is not None:
            yield flyup["end_s"], "Hand-back" if flyup["ended_by"] == "released" else "Pilot override"


def impact_sites(recording: Recording, units: Units) -> list[str]:
    """A sentence on where the aircraft hit the ground, and one on where it does with the system off."""
    sentences = []
    if recording.summary["outcome"] == "impact":
        sentences.append(f"The impact is at {_site(recording, recording.columns, units)}.")
    if recording.unprotected and recording.unprotected.outcome == "impact":
        site = _site(recording, recording.unprotected_columns, units)
        sentences.append(f"The impact with the system off is at {site}.")
    return sentences


def _site(recording: Recording, path: Columns, units: Units) -> str:
    latitudes, longitudes = (
        np.array([recording.columns[name][0], path[name][-1]]) for name in ("latitude_deg", "longitude_deg")
    )
    east_m, north_m = np.diff(recording.ground.east_north_m(latitudes, longitudes))[:, 0]
    direction = _COMPASS[round(math.degrees(math.atan2(east_m, north_m)) / 45) % len(_COMPASS)]
    latitude, longitude = latitudes[1], (longitudes[1] + 180) % 360 - 180
    return (
        f"{abs(latitude):.4f}°{'NS'[int(latitude < 0)]} {abs(longitude):.4f}°{'EW'[int(longitude < 0)]}, "
        f"{units.distance(math.hypot(east_m, north_m)):.1f} {units.distance.symbol} {direction} of the start, "
        f"at an elevation of {units.height.text(path['terrain_msl_m'][-1])}"
    )


def readout(recording: Recording, row: int, units: Units) -> str:
    """One line on the state of things at a row. It rounds as the sentences do, so that the two never differ."""
    now, height = {name: float(values[row]) for name, values in recording.columns.items()}, units.height.text
    parts = [", ".join([_doing(recording, row, now), *(words for key, words in _STATES.items() if now.get(key))])]
    if math.isfinite(now["clearance_m"]):
        here, least = height(now["clearance_m"]), height(recording.summary["min_clearance_m"])
        note = f" (the least, between cycles, is {least})" if row == recording.lowest_row and here != least else ""
        parts.append(f"{here} above the ground{note}")
    else:
        parts.append("off the map")
    if math.isfinite(now["airspeed_kcas"]):
        parts += [f"{units.speed.text(now['airspeed_kcas'] * MPS_PER_KT)} CAS", f"{now['load_factor_g']:.1f} g"]
    if math.isfinite(now["predicted_clearance_m"] + now["buffer_m"]):
        predicted, buffer = height(now["predicted_clearance_m"]), height(now["buffer_m"])
        parts.append(f"predicted clearance {predicted} against a buffer of {buffer}")
    if abs(doubt_m := now.get("height_doubt_m", 0)) >= units.height.size_si:
        parts.append(f"height in doubt by {height(abs(doubt_m))}")
    return " · ".join(parts)


def _doing(recording: Recording, row: int, now: Mapping[str, float]) -> str:
    if recording.summary["outcome"] == "impact" and row == len(recording.columns["time_s"]) - 1:
        return "Impact"
    if not now["flyup_active"]:
        return "Warning" if now["warning"] else "Pilot flying"
    return f"Automatic fly-up (escape: {narrative.way_out(recording, row, _flown_at(recording, row, now))})"


def _flown_at(recording: Recording, row: int, now: Mapping[str, float]) -> Mapping[str, Any]:
    """The trajectory's escape or, where an earlier release stored none, that of the latest fly-up or change."""
    if now.get("escape", -1) >= 0:
        escape = recording.escapes[int(now["escape"])]
        return {
            "escape": escape,
            "load_factor_g": now["recovery_load_factor_g"],
            "roll_direction": now["roll_direction"],
        }
    flyup = recording.summary["flyups"][max(int(np.searchsorted(recording.flyup_rows, row, "right")) - 1, 0)]
    changes = [switch for switch in flyup["switches"] if recording.row_at(switch["time_s"]) <= row]
    flown: Mapping[str, Any] = [flyup, *changes][-1]
    return flown
