"""The system's verdicts along a recorded flight, which goes on as recorded whatever they are."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gcas.core.errors import InputError
from gcas.core.exchange import Reading, SensorGrade
from gcas.core.profile import load_profile
from gcas.core.state import CYCLE_S, CYCLES_PER_S, State
from gcas.scenario.schema import AircraftSettings, GcasSettings
from gcas.scenario.terrain import TerrainSettings
from gcas.system.assembly import System
from gcas.system.prediction.catalogue import canonical_name
from gcas.tracks import CleanTrack
from gcas.tracks.forecasting.findings import FORMAT, Findings, describe_track
from gcas.tracks.replay.estimating import ASSUMED, INPUTS, Estimator, has_flight_data
from gcas.tracks.replay.heights import with_best_height
from gcas.tracks.sampling import LONGEST_TRUTH_STEP_S
from gcas.world.terrain import Terrain, open_terrain

FEWEST_ROWS, SHORTEST_STRETCH_S = 4, 2.0
"""A false first row survives cleaning as a segment of its own, and so little gives no velocity to trust."""
MOST_REPLAYED_S = 48 * 3600
MOST_HEIGHT_OFFSET_M = 2000.0
_CHUNK_CYCLES = 3000
_LEAD_S = 3.0
_UNCHECKED_SENSORS = SensorGrade(altitude_sigma_m=math.inf, position_sigma_m=math.inf)
"""A track's velocity is estimated from its positions, so it is no check on them."""
_SAME_EVENT_S = 3.0
_TOUCHING_M = 0.1
"""A recorded impact has a clearance of 0, less what rounding its position costs."""


def replay(
    track: CleanTrack,
    terrain: str | Terrain,
    *,
    profile: str = "f16",
    predictor: str = "kinematic",
    height_offset_m: float = 0.0,
) -> Findings:
    """Find the clearance of a recorded flight, and where the system would have warned or flown up.

    Args:
        track: A cleaned track.
        terrain: A bundled name, a raster file, a folder of tiles, or an opened terrain.
        profile: The bundled aircraft or profile whose recovery is predicted.
        predictor: A predictor's name, or the folder of a model.
        height_offset_m: Added to every height.

    Returns:
        The summary, and a table with a row for each cycle assessed.
    """
    if not abs(height_offset_m) <= MOST_HEIGHT_OFFSET_M:
        raise InputError(f"--height-offset-m must lie within ±{MOST_HEIGHT_OFFSET_M:,.0f}, not {height_offset_m:g}.")
    if canonical_name(predictor) == "oracle":
        raise InputError("--predictor: the oracle needs a simulated flight. Use kinematic or a network.")
    ground = open_terrain(TerrainSettings(source=terrain)) if isinstance(terrain, str) else terrain
    aircraft, settings = load_profile(profile), GcasSettings(predictor=predictor)

    def new_system() -> System:
        return System(settings, AircraftSettings(model=profile), ground, _UNCHECKED_SENSORS)

    new_system()  # A predictor that cannot fly is refused before the track is worked on.
    track, height = with_best_height(track, ground, height_offset_m)
    stretches, skipped = _stretches(track, ground)
    table = pd.DataFrame(
        {"stretch": index} | row
        for index, stretch in enumerate(stretches)
        for row in _assess(stretch, Estimator(stretch, aircraft), new_system(), settings.warning_s)
    )
    table = _with_recorded_rows(table, stretches, ground)
    table["terrain_msl_m"], table["over_void"] = ground.sample(table["latitude_deg"], table["longitude_deg"], True)
    table["clearance_m"] = table["altitude_msl_m"] - table["terrain_msl_m"]
    lasting_s = table.groupby("stretch")["time_s"].diff().fillna(0)
    used = pd.concat([stretch.table for stretch in stretches]).reindex(columns=list(INPUTS.values()))
    lowest = table.iloc[int(np.nanargmin(table["clearance_m"]))]
    summary = {
        "format": FORMAT,
        "type": "replay",
        "track": describe_track(track),
        "terrain": ground.name,
        "profile": aircraft.title,
        "predictor": canonical_name(predictor),
        "height_kind": track.height_kind,
        "height": height,
        "height_offset_m": height_offset_m,
        "estimated": {name: share for name, column in INPUTS.items() if (share := float(used[column].isna().mean()))},
        "assumed": "nothing" if all(map(has_flight_data, stretches)) else ASSUMED,
        "assessed_s": round(float(lasting_s.sum()), 1),
        "skipped_rows": skipped,
        "min_clearance_m": float(lowest["clearance_m"]),
        "min_clearance_at_s": float(lowest["time_s"]),
        "impact_s": next(iter(table.loc[table["clearance_m"] <= _TOUCHING_M, "time_s"].tolist()), None),
        **{
            f"{flag}_s": round(float(lasting_s[table[flag]].sum()), 1)
            for flag in ("fallback", "uncovered", "over_void", "stood_down")
        },
        "warnings": _events(table, "warning"),
        "flyups": _events(table, "flyup"),
    }
    return Findings(summary, table)


def _stretches(track: CleanTrack, ground: Terrain) -> tuple[list[CleanTrack], dict[str, int]]:
    """The unbroken stretches that can be assessed, and the count of the other rows by reason."""
    time_s = track.column("time_s")
    reasons = {
        "off_map": np.isnan(ground.heights_on(track.column("latitude_deg"), track.column("longitude_deg"))),
        "on_ground": (track.table["phase"] == "ground").to_numpy(),
        "height_bridged": track.column("height_bridged") == 1,
    }
    usable, skipped = np.ones(len(track), bool), {}
    for reason, applies in reasons.items():
        skipped[reason] = int((usable & applies).sum())
        usable &= ~applies
    broken = (np.diff(track.column("segment")) != 0) | (np.diff(time_s) > LONGEST_TRUTH_STEP_S) | ~usable[:-1]
    runs = np.split(np.flatnonzero(usable), np.flatnonzero(np.append(False, broken)[usable]))
    runs = [rows for rows in runs if len(rows) >= FEWEST_ROWS and np.ptp(time_s[rows]) >= SHORTEST_STRETCH_S]
    skipped["short_stretch"] = int(usable.sum()) - sum(map(len, runs))
    if skipped["off_map"] == len(track):
        first = track.table.iloc[0]
        raise InputError(
            f"{track.source}: the flight, which starts at {first['latitude_deg']:.3f}, {first['longitude_deg']:.3f}, "
            f"never crosses the map '{ground.name}', which spans {ground.extent}. Name another with --terrain."
        )
    if not runs:
        raise InputError(
            f"{track.source}: no stretch of flight over the map has {FEWEST_ROWS} rows, {SHORTEST_STRETCH_S:g} s and "
            f"steps of at most {LONGEST_TRUTH_STEP_S:g} s. Give a denser track, or a larger map."
        )
    if sum(np.ptp(time_s[rows]) for rows in runs) > MOST_REPLAYED_S:
        raise InputError(f"{track.source}: over {MOST_REPLAYED_S // 3600} hours lie over the map. Split it by flight.")
    stretches = [replace(track, table=track.table.iloc[rows]) for rows in runs]
    return stretches, {reason: count for reason, count in skipped.items() if count}


def _assess(stretch: CleanTrack, estimator: Estimator, system: System, warning_s: float) -> Iterator[dict[str, Any]]:
    """The system sees every cycle. There is a row for each near the ground, and one a second far from it."""
    first_s, last_s = stretch.column("time_s")[[0, -1]]
    cycles, next_row = int((last_s - first_s) * CYCLES_PER_S + 1e-6) + 1, 0
    for start in range(0, cycles, _CHUNK_CYCLES):
        states = estimator.states(first_s + CYCLE_S * np.arange(start, min(start + _CHUNK_CYCLES, cycles)))
        for row in range(len(states)):
            verdict, cycle = system.assess(Reading(states[row : row + 1])), start + row
            if cycle < next_row and not verdict.warning:
                continue
            state = State._make(states.item(row))
            yield {
                "time_s": round(first_s + cycle * CYCLE_S, 6),
                **{name: getattr(state, name) for name in ("latitude_deg", "longitude_deg", "altitude_msl_m")},
                "airspeed_kcas": state.airspeed_kcas,
                "predicted_clearance_m": verdict.clearance_m if math.isfinite(verdict.clearance_m) else math.nan,
                "buffer_m": verdict.buffer.total_m,
                "warning": verdict.warning,
                "flyup": verdict.fire,
                "stood_down": not verdict.valid,
                "fallback": verdict.fallback,
                "uncovered": bool(verdict.scan and verdict.scan.uncovered),
            }
            spare_m = verdict.clearance_m - verdict.buffer.total_m
            is_far = not verdict.warning and spare_m > (warning_s + _LEAD_S) * state.ground_speed_mps
            next_row = cycle + (CYCLES_PER_S if is_far else 1)


def _with_recorded_rows(table: pd.DataFrame, stretches: list[CleanTrack], ground: Terrain) -> pd.DataFrame:
    """Add each stretch's lowest and last rows where they fall between cycles, with the verdict of the cycle before."""
    added = []
    for stretch in stretches:
        rows = stretch.table[["time_s", "latitude_deg", "longitude_deg", "altitude_m"]]
        clearance_m = stretch.column("altitude_m") - ground.heights_on(rows["latitude_deg"], rows["longitude_deg"])
        added.append(rows.iloc[[int(clearance_m.argmin()), -1]])
    recorded = pd.concat(added).rename(columns={"altitude_m": "altitude_msl_m"}).astype(float).round({"time_s": 6})
    before = table.iloc[np.searchsorted(table["time_s"], recorded["time_s"], side="right") - 1]
    between = before.assign(**{str(name): recorded[name].to_numpy() for name in recorded})
    return pd.concat([table, between]).drop_duplicates("time_s").sort_values("time_s", ignore_index=True)


def _events(table: pd.DataFrame, flag: str) -> list[dict[str, float | None]]:
    rows = table[table[flag]]
    apart = (rows["time_s"].diff() > _SAME_EVENT_S) | (rows["stretch"].diff() != 0)
    events = []
    for _, event in rows.groupby(apart.cumsum()):
        values = {
            "start_s": event["time_s"].iloc[0],
            "end_s": event["time_s"].iloc[-1],
            **event[["latitude_deg", "longitude_deg", "altitude_msl_m", "clearance_m"]].iloc[0].to_dict(),
            "min_clearance_m": event["clearance_m"].min(),
        }
        events.append({str(key): float(value) if math.isfinite(value) else None for key, value in values.items()})
    return events
