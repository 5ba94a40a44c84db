"""The height that a recovery loses against speed, dive and bank, as flown and as predicted."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.exchange import Situation
from gcas.core.folder import FORMAT
from gcas.core.profile import load_profile
from gcas.core.state import HISTORY_CYCLES, states_of
from gcas.scenario.files import anchor_paths, load_scenario
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import ClosedLoop
from gcas.simulation.rollout import over_look_ahead, roll_out
from gcas.system.assessment.predicted_path import lowest_point_m
from gcas.system.prediction.point_mass import PAST_BOTTOM_S

KIND = "recovery chart"
MOST_POINTS = 10_000
_USUAL_ALTITUDE_M, _USUAL_STEPS = 3000.0, 5
_STEEP_DEG, _GENTLE_DEG = ((15, 75), (0, 180)), ((5, 25), (0, 60))
"""The usual ranges of dive and of bank."""
_CHARTED_KEYS = ("start.airspeed_kcas", "start.flight_path_deg", "start.bank_deg")


class RecoveryChart(NamedTuple):
    """The numbers of a recovery chart."""

    summary: dict[str, Any]
    """As summary.json."""
    table: pd.DataFrame
    """As chart.csv: a row for each predictor at each speed, dive and bank."""


def recovery_chart(
    aircraft: str = "f16",
    predictors: Sequence[str] = (),
    *,
    speeds_kcas: Sequence[float] = (),
    dives_deg: Sequence[float] = (),
    banks_deg: Sequence[float] = (),
    overrides: Mapping[str, Any] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> RecoveryChart:
    """Fly the usual recovery from every combination of speed, dive and bank, and ask each predictor about it.

    Args:
        aircraft: A bundled aircraft, or the path of a profile.
        predictors: Names, or the folders of trained models. By default, the default predictor.
        speeds_kcas: Calibrated airspeeds, in knots. By default these and the angles are five that suit the aircraft.
        dives_deg: Path angles below the horizon, from 0 to 90.
        banks_deg: Banks, positive to the right.
        overrides: Scenario keys, such as "aircraft.mass_kg" or "start.altitude_msl_m", which is 3,000 by default.
        progress: Called with the number of recoveries that have been flown, and the number in all.

    Returns:
        The chart's `summary` and `table`.
    """
    if charted := [key for key in _CHARTED_KEYS if key in (overrides or {})]:
        raise InputError(f"{charted[0]}: a chart varies this key. Give its values as the speeds, dives or banks.")
    if outside := [dive for dive in dives_deg if not 0 <= dive <= 90]:
        raise InputError(f"dives: {outside[0]:g} is not between 0 and 90. Write 30 for 30 degrees down.")
    base = _base_scenario(aircraft, overrides or {})
    profile = load_profile(base.aircraft.model)
    ranges = [profile.limits.usual_airspeeds_kcas, *(_STEEP_DEG if profile.limits.aerobatic else _GENTLE_DEG)]
    speeds, dives, banks = (
        sorted({*map(float, given if len(given) else np.linspace(*ends, _USUAL_STEPS).round())})
        for given, ends in zip((speeds_kcas, dives_deg, banks_deg), ranges, strict=True)
    )
    names = [load_scenario(base, {"gcas.predictor": name}).gcas.predictor for name in predictors]
    names = list(dict.fromkeys(names or [base.gcas.predictor]))
    if (count := len(speeds) * len(dives) * len(banks)) * len(names) > MOST_POINTS:
        raise InputError(f"The chart would have {count * len(names):,} points; the limit is {MOST_POINTS:,}.")
    entries = [
        load_scenario(base, dict(zip(_CHARTED_KEYS, (speed, -dive, bank), strict=True)))
        for speed, dive, bank in product(speeds, dives, banks)
    ]
    points: list[dict[str, Any]] = []
    for done, entry in enumerate(entries, 1):
        points += _points(entry, names)
        if progress:
            progress(done, count)
    summary = {
        "format": FORMAT,
        "type": KIND,
        "aircraft": profile.title,
        "predictors": names,
        "altitude_msl_m": base.start.altitude_msl_m or (base.start.altitude_agl_m or 0) + base.terrain.elevation_m,
        "mass_kg": base.aircraft.mass_kg or profile.limits.usual_mass_kg,
        "load_factor_g": base.gcas.applied_to(profile).recovery.load_factor_g,
        "overrides": {key: str(value) for key, value in (overrides or {}).items()},
        "points": points,
    }
    return RecoveryChart(summary, pd.DataFrame(points))


def _base_scenario(aircraft: str, overrides: Mapping[str, Any]) -> Scenario:
    model = overrides.get("aircraft.model", aircraft)
    limits = load_profile(anchor_paths({"aircraft": {"model": model}}, Path.cwd())["aircraft"]["model"]).limits
    start = {
        "latitude_deg": 0,
        "longitude_deg": 0,
        "altitude_msl_m": min(_USUAL_ALTITUDE_M, limits.max_altitude_msl_m),
        "airspeed_kcas": limits.usual_airspeeds_kcas[0],
    }
    table = {"aircraft": {"model": model}, "terrain": {"source": "flat"}, "start": start}
    return load_scenario(table, {**overrides, "gcas.enabled": True, "gcas.trigger": "recovery"})


def _points(entry: Scenario, predictors: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Every predictor is told the true state, and is held against the same recovery, which ignores the ground."""
    flown_m = None
    for index, name in enumerate(predictors):
        loop = ClosedLoop(entry.model_copy(update={"gcas": entry.gcas.model_copy(update={"predictor": name})}))
        state, system = loop.state, loop.system
        assert system is not None and system.prepared is not None
        way_out = system.law.ways_out(state)[0]
        predicted = system.prepared.predictor.predict(Situation(state, states_of(*[state] * HISTORY_CYCLES), way_out))
        if index == 0:
            recovery = roll_out(loop.world, system.profile, system.law, way_out)
            flown = over_look_ahead(state, recovery, system.profile.recovery.look_ahead_s, PAST_BOTTOM_S)
            lost_m = state.altitude_msl_m - min(each.altitude_msl_m for each in flown)
            flown_m = lost_m if flown[-1].altitude_msl_m > state.altitude_msl_m - lost_m else None
        floor_m = predicted.path_m - np.outer(entry.gcas.bound_scale * predicted.vertical_bound_m, (0, 0, 1))
        yield {
            "predictor": name,
            "airspeed_kcas": entry.start.airspeed_kcas,
            "dive_deg": abs(entry.start.flight_path_deg),
            "bank_deg": entry.start.bank_deg,
            "flown_m": flown_m,
            "predicted_m": _depth_m(predicted.path_m),
            "allowed_m": _depth_m(floor_m),
            "fallback": bool(predicted.fallback),
        }


def _depth_m(path_m: Floats) -> float | None:
    lowest_m = lowest_point_m(path_m)
    return max(0.0, -lowest_m) if math.isfinite(lowest_m) else None
