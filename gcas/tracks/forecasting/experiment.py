"""Training on some flight and scoring on other flight, and forecasting onward from a track's end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks import CleanTrack, to_geographic
from gcas.tracks.baselines import Forecaster
from gcas.tracks.forecasting.examples import Moments, horizons_s, moments
from gcas.tracks.forecasting.findings import FORMAT, Findings, describe_track
from gcas.tracks.forecasting.scoring import AXES, scores, worst_moments
from gcas.tracks.forecasting.training import (
    FORECASTERS,
    Effort,
    Fitted,
    check_horizon,
    forecaster_names,
    train_forecasters,
)
from gcas.tracks.forecasting.validation import BOUND_PERCENT, Bound, error_sizes_m
from gcas.tracks.sampling import LONGEST_TRUTH_STEP_S

TRAINING_SHARE = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class Forecasts(Findings):
    """`table` has a row for each scored moment and forecaster."""

    forecasters: dict[str, Forecaster]


def forecast(
    track: CleanTrack,
    horizon_s: float = 30.0,
    predictors: Sequence[str] = FORECASTERS,
    *,
    train_on: Sequence[CleanTrack] = (),
    effort: Effort | None = None,
    onward_from_s: float | None = None,
) -> Forecasts:
    """Train forecasters on the first 60% of a track, and score them on the rest.

    Args:
        track: A cleaned track.
        horizon_s: How far ahead to forecast.
        predictors: The names of networks and baselines. By default, all of them.
        train_on: Other flights to train on. All of `track` is then scored.
        effort: The epochs, tuning trials, seed and workers of the training.
        onward_from_s: The time from which to forecast onward as well. By default, the track's end.

    Returns:
        The `summary`, a `table` of errors at the horizon, and the trained `forecasters`.
    """
    names, effort = forecaster_names(predictors), effort or Effort()
    check_horizon(horizon_s)
    times_s, onward_row = horizons_s(track, horizon_s), row_at(track, onward_from_s)
    scored = moments(track, times_s)
    if not len(scored.rows):
        raise InputError(
            f"{track.source}: no airborne row is followed by {horizon_s:g} s of unbroken flight with rows at most "
            f"{LONGEST_TRUTH_STEP_S:g} s apart. Give more flight, or a shorter --horizon."
        )
    for other in train_on:
        _require_apart(track, other)
    split_s = None
    if not train_on:
        split_s = float(track.column("time_s")[scored.rows[int(TRAINING_SHARE * len(scored.rows))]])
        scored = moments(track, times_s, since_s=split_s)
    fitted = train_forecasters(train_on if split_s is None else [track.before(split_s)], names, times_s, effort)
    results, table = score_forecasters(fitted, scored, times_s)
    for name, entry in fitted.items():
        results[name]["onward"] = forecast_onward(entry.forecaster, track, times_s, onward_row, entry.bounds)
    summary = {
        "format": FORMAT,
        "type": "forecast",
        "horizon_s": int(horizon_s) if horizon_s == int(horizon_s) else horizon_s,
        "horizons_s": times_s.tolist(),
        "track": describe_track(track),
        "trained_on": [describe_track(other) for other in train_on],
        "split_s": split_s,
        "bound_percent": BOUND_PERCENT,
        "epochs": effort.epochs,
        "seed": effort.seed,
        "predictors": results,
    }
    return Forecasts(summary, table, {name: entry.forecaster for name, entry in fitted.items()})


def score_forecasters(
    fitted: Mapping[str, Fitted], scored: Moments, times_s: Floats
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Each forecaster's entry of the summary, and the table of errors at the horizon."""
    track, rows, truth_m = scored
    phases = track.table["phase"].to_numpy(str)[rows]
    place_m = track.positions_m()[rows] + truth_m[:, -1]
    shared = {"time_s": track.column("time_s")[rows], "segment": track.column("segment")[rows], "phase": phases}
    shared |= dict(zip(("north_m", "east_m", "altitude_m"), place_m.T, strict=True))
    results, tables = {}, []
    for name, (forecaster, record, bounds) in fitted.items():
        errors_m = forecaster.forecast(track, rows, times_s) - truth_m
        results[name] = scores(errors_m, truth_m, phases)
        results[name]["worst"] = worst_moments(track.column("time_s")[rows], errors_m[:, -1], 2 * times_s[-1])
        results[name]["fit"] = record
        if bounds:
            held = error_sizes_m(errors_m[:, -1]) <= [bounds[-1].horizontal_m, bounds[-1].vertical_m]
            results[name]["bounds"] = [bound.model_dump() for bound in bounds]
            results[name]["coverage"] = dict(zip(("horizontal", "vertical"), held.mean(axis=0).tolist(), strict=True))
        errors = {f"error_{axis}_m": errors_m[:, -1, index] for index, axis in enumerate(AXES)}
        tables.append(pd.DataFrame({"predictor": name, **shared, **errors}))
    return results, pd.concat(tables, ignore_index=True)


def row_at(track: CleanTrack, time_s: float | None) -> int:
    """The latest row at a time, to the millisecond. With no time, the last."""
    times_s = track.column("time_s")
    if time_s is not None and not times_s[0] <= time_s <= times_s[-1] + 1e-3:
        raise InputError(f"--from must lie within the track, from {times_s[0]:.3f} to {times_s[-1]:.3f} s.")
    return (len(track) if time_s is None else int(np.searchsorted(times_s, time_s + 5e-4, side="right"))) - 1


def forecast_onward(
    forecaster: Forecaster, track: CleanTrack, times_s: Floats, row: int = -1, bounds: Sequence[Bound] = ()
) -> list[dict[str, float]]:
    """The positions at these times after a row. Each carries the first of the bounds that reaches as far ahead."""
    row %= len(track)
    points = to_geographic(track, row, forecaster.forecast(track, np.array([row]), times_s)[0])
    rows = np.column_stack([times_s, track.column("time_s")[row] + times_s, points]).tolist()
    keys = ("ahead_s", "time_s", "latitude_deg", "longitude_deg", "altitude_m")
    onward = [dict(zip(keys, values, strict=True)) for values in rows]
    for point in onward:
        if bound := next((bound for bound in bounds if bound.ahead_s >= point["ahead_s"]), None):
            point |= {"horizontal_bound_m": bound.horizontal_m, "vertical_bound_m": bound.vertical_m}
    return onward


def _require_apart(track: CleanTrack, other: CleanTrack) -> None:
    position = ["latitude_deg", "longitude_deg", "altitude_m"]
    shared = track.table[position].drop_duplicates().merge(other.table[position].drop_duplicates())
    # Two simulated flights may well share their start.
    if len(shared) > len(track) / 2:
        raise InputError(
            f"--train: {other.source} holds the flight that is to be scored, {track.source}. "
            "Name other flights, or leave --train out to learn from this one's earlier part."
        )
