"""The interactive part of a run's report: the numbers that its script draws, in the page's units."""

import math
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from gcas.core.compiled import Floats
from gcas.core.state import CYCLES_PER_S
from gcas.core.units import MPS_PER_KT
from gcas.reporting.page import Custom
from gcas.reporting.relief import HEIGHT_COLOURS
from gcas.reporting.run import histories, marks, moments
from gcas.reporting.run.close_up import close_up_span_m
from gcas.reporting.run.ground import TerrainPatch
from gcas.reporting.run.recording import CheckedPath, Columns, Recording
from gcas.reporting.run.side_profile import AHEAD_S, BEHIND_S
from gcas.reporting.run.views import viewing_bearing_rad
from gcas.reporting.style import GREY, GROUND, Units

_MOST_ROWS = 3000
_MOST_EVENTS = 300
_MOST_PATH_POINTS = 40
_MOST_SURFACE_POINTS = 180


def viewer(recording: Recording, units: Units) -> Custom:
    plotly = files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")
    return Custom("viewer.html", {"flight": _flight(recording, units), "plotly": plotly})


def _flight(recording: Recording, units: Units) -> dict[str, Any]:
    """A frame is a row that the page holds, and a stop is a frame that it can draw in full."""
    checked_paths, ground = _checked_paths(recording, units), recording.ground
    bookmarks = _bookmarks(recording, units)
    marked_rows = [row for row, _ in bookmarks]
    frames = np.array(sorted({*checked_paths, *marked_rows, *_telling_rows(recording.columns)}))
    stops = np.flatnonzero(np.isin(frames, [*recording.whole_rows, *marked_rows]))
    unprotected = None
    if recording.unprotected:
        off = recording.unprotected_columns
        unprotected = _path(off, _telling_rows(off), ground, units)
        unprotected["hits"] = recording.unprotected.outcome == "impact"
    is_recovery = any(checked["is_recovery"] for checked in checked_paths.values())
    top, ticks = histories.clearance_axis(recording, units)
    air = recording.summary.get("air") or {}
    return {
        "enabled": bool(checked_paths),
        "checked_name": marks.PREDICTED["label"] if is_recovery else "Line that the trigger checks",
        "stops": [
            {
                "frame": frame,
                "row": row,
                "readout": moments.readout(recording, row, units),
                "checked": checked_paths.get(row),
            }
            for frame, row in zip(stops.tolist(), frames[stops].tolist(), strict=True)
        ],
        "rows_per_s": CYCLES_PER_S,
        "opening_row": next(iter(recording.flyup_rows), recording.lowest_row),
        "flown": _flown(recording, frames, units),
        "unprotected": unprotected,
        "ground": _surface(ground, units),
        "bearing": viewing_bearing_rad(recording),
        "wind": {"from_deg": air["from_deg"], "text": units.speed.text(air["speed_mps"])}
        if air.get("speed_mps")
        else None,
        "bookmarks": bookmarks,
        "shadings": [
            each._asdict() | {"spans_s": each.spans_s[:_MOST_EVENTS].tolist()} for each in histories.shadings(recording)
        ],
        "faults_s": histories.fault_times_s(recording),
        "panel_heights": histories.panel_heights(recording),
        "clearance_axis": {"top": top, "ticks": ticks, "knee": units.height(histories.CLEARANCE_KNEE_M)},
        "behind_s": BEHIND_S,
        "ahead_s": AHEAD_S,
        "units": {name: unit.symbol for name, unit in units._asdict().items()}
        | {"height_m": units.height.size_si, "distance_m": units.distance.size_si},
        "colours": {"ground": GROUND, "quiet": GREY}
        | {
            name.lower(): getattr(marks, name)["color"]
            for name in ("PILOT", "FLYUP", "PREDICTED", "UNPROTECTED", "IMPACT", "FAULT")
        },
    }


def _bookmarks(recording: Recording, units: Units) -> list[tuple[int, str]]:
    """The rows and names of "Go to". Where there are too many, the warnings give way first."""
    times_s, found = recording.columns["time_s"], moments.events(recording, units)
    kept = sorted(found, key=lambda event: (event.row != recording.lowest_row, event.name == "Warning"))[:_MOST_EVENTS]
    timed = [(float(times_s[event.row]), event.name) for event in kept]
    if recording.unprotected and recording.unprotected.outcome == "impact":
        timed.append((recording.unprotected.end_s, marks.AVOIDED_IMPACT["label"]))
    return [(recording.row_at(time_s), f"{time_s:.1f} s: {name}") for time_s, name in sorted(timed)]


def _flown(recording: Recording, frames: Any, units: Units) -> dict[str, Any]:
    columns = recording.columns
    return _path(columns, frames, recording.ground, units) | {
        "hits": recording.summary["outcome"] == "impact",
        "distance": _listed(units.distance(recording.distance_m[frames]), 4),
        "terrain": _listed(units.height(columns["terrain_msl_m"][frames])),
        "predicted": _listed(units.height(columns["predicted_clearance_m"][frames])),
        "buffer": _listed(units.height(columns["buffer_m"][frames])),
        "speed": _listed(units.speed(columns["airspeed_kcas"][frames] * MPS_PER_KT), 2),
        "load": _listed(columns["load_factor_g"][frames], 2),
        "flyup": columns["flyup_active"][frames].tolist(),
        "winds": [
            (label, mark["color"], _listed(units.speed(wind_mps[frames]), 2))
            for (label, wind_mps), mark in zip(histories.winds_mps(recording).items(), marks.WINDS, strict=False)
        ],
        **{name: _listed(columns[f"{name}_deg"][frames]) for name in ("heading", "pitch", "bank")},
    }


def _telling_rows(columns: Columns) -> list[int]:
    """Every row of a short run. Of a long one, the ends, and the lowest and hardest-pulling of each stretch."""
    count = len(columns["time_s"])
    size = count // _MOST_ROWS + 1
    rows = {0, count - 1}
    for values in (-columns["clearance_m"], columns["load_factor_g"]):
        stretches = np.nan_to_num(values[: count // size * size], nan=-np.inf).reshape(-1, size)
        rows.update((np.arange(len(stretches)) * size + stretches.argmax(axis=1)).tolist())
    return sorted(rows)


def _path(columns: Columns, rows: Any, ground: TerrainPatch, units: Units) -> dict[str, Any]:
    picked = {name: values[rows] for name, values in columns.items()}
    timing = {"time": _listed(picked["time_s"], 3), "clearance": _listed(units.height(picked["clearance_m"]))}
    return _positions(picked, ground, units) | timing


def _positions(path: Columns, ground: TerrainPatch, units: Units) -> dict[str, Any]:
    east_m, north_m = ground.east_north_m(path["latitude_deg"], path["longitude_deg"])
    return {
        "east": _listed(units.distance(east_m), 3),
        "north": _listed(units.distance(north_m), 3),
        "altitude": _listed(units.height(path["altitude_msl_m"])),
    }


def _checked_paths(recording: Recording, units: Units) -> dict[int, dict[str, Any]]:
    """By row. The points of all the paths are converted together, for speed."""
    thinned = {row: _thinned(whole) for row, whole in recording.checked_paths.items()}
    every = CheckedPath._make(np.hstack([np.empty((len(CheckedPath._fields), 0)), *thinned.values()]))
    listed = _positions(every._asdict(), recording.ground, units) | {
        "ahead": _listed(units.distance(every.ahead_m), 3),
        "half_width": _listed(units.distance(every.half_width_m), 3),
        "floor": _listed(units.height(every.floor_msl_m)),
        "ground": _listed(units.height(every.ground_msl_m)),
    }
    edges = pairwise(accumulate((len(path.row) for path in thinned.values()), initial=0))
    return {
        row: {name: values[start:end] for name, values in listed.items()}
        | {
            "margin": round(units.height(float(path.margin_m[0])), 1),
            "tightest": int(path.is_tightest.argmax()),
            "close_up": [round(units.distance(ahead_m), 3) for ahead_m in close_up_span_m(path)],
            "is_recovery": bool(path.is_recovery[0]),
        }
        for (row, path), (start, end) in zip(thinned.items(), edges, strict=True)
    }


def _thinned(whole: CheckedPath) -> CheckedPath:
    """The points of the close-up are all kept."""
    if len(whole.row) <= _MOST_PATH_POINTS:
        return whole
    first_m, last_m = close_up_span_m(whole)
    is_close = (first_m <= whole.ahead_m) & (whole.ahead_m <= last_m)
    stride = np.count_nonzero(~is_close) // _MOST_PATH_POINTS + 1
    points = np.flatnonzero(is_close | (np.arange(len(is_close)) % stride == 0))
    thinned = CheckedPath._make(values[points] for values in whole)
    return thinned._replace(ground_msl_m=np.fmax.reduceat(whole.ground_msl_m, points))


def _surface(ground: TerrainPatch, units: Units) -> dict[str, Any]:
    stride = math.ceil(len(ground.heights_m) / _MOST_SURFACE_POINTS)
    heights = units.height(ground.heights_m[::stride, ::stride].astype(float))
    known = heights[np.isfinite(heights)]
    east, north = (_listed(units.distance(axis_m[::stride]), 4) for axis_m in ground.axes_m)
    return {
        "east": east,
        "north": north,
        "heights": _listed(heights),
        "lowest": float(known.min()) if known.size else 0.0,
        "highest": float(known.max()) if known.size else 0.0,
        "colours": [(share, to_hex(HEIGHT_COLOURS(share))) for share in (0.0, 0.25, 0.5, 0.75, 1.0)],
    }


def _listed(values: Floats, decimals: int = 1) -> Any:
    """Nested lists. The page sees null for NaN."""
    return values.round(decimals).tolist()
