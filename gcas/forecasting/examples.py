"""The moments of a flight that can be learnt from or scored, and the supervised problem that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcas.compiled import Floats, Floats32
from gcas.errors import InputError
from gcas.forecasting.features import MIRROR, describe, into_frames
from gcas.forecasting.references import References
from gcas.learning.problem import Problem
from gcas.tracks import CleanTrack, forecast_rows, future_displacements_m
from gcas.tracks.baselines.tuning import SETTLING_S
from gcas.tracks.track import Rows

MOST_ROWS = 20_000
"""More moments than this are thinned evenly: neighbours say nearly the same."""
FEWEST_ROWS = 30
_HORIZONS = 6
_BLOCKS, _VALIDATING_EVERY = 24, 6


class Moments(NamedTuple):
    track: CleanTrack
    rows: Rows
    truth_m: Floats


def horizons_s(track: CleanTrack, horizon_s: float) -> Floats:
    """One step of the track, and then even steps to the horizon."""
    even_s = np.linspace(0, horizon_s, _HORIZONS + 1)[1:]
    step_s = round(float(np.median(np.diff(track.column("time_s")))), 3)
    return np.concatenate([[step_s], even_s]) if 0 < step_s < 0.9 * even_s[0] else even_s


def moments(track: CleanTrack, times_s: Floats, since_s: float = -math.inf, most: int = MOST_ROWS) -> Moments:
    """The airborne rows with some flight behind them, and a recorded truth at every horizon."""
    rows = forecast_rows(track, min(SETTLING_S, times_s[-1] / 2), times_s[-1])
    rows = rows[track.column("time_s")[rows] >= since_s]
    rows = rows[:: math.ceil(len(rows) / most) or 1]
    truth_m = future_displacements_m(track, rows, times_s)
    whole = np.isfinite(truth_m).all(axis=(1, 2))
    return Moments(track, rows[whole], truth_m[whole])


def make_problem(tracks: Sequence[CleanTrack], references: References, times_s: Floats) -> Problem:
    """The best baseline's errors, to be learnt. Blocks of time validate, and no training row shares their future."""
    total, horizon_s = sum(map(len, tracks)), float(times_s[-1])
    windows, errors_m, clocks_s, forwards, start_s = [], [], [], [], 0.0
    for track in filter(len, tracks):
        # Played backwards, a surveillance track is one more flight of turns and climbs. An onboard log is not.
        for played in [track] if np.isfinite(track.column("load_factor_g")).any() else [track, _backwards(track)]:
            _, rows, truth_m = moments(played, times_s, most=MOST_ROWS * len(track) // total + 1)
            if len(rows):
                features, frames = describe(played, rows, references, horizon_s)
                error_m = truth_m - references.baselines[references.best].forecast(played, rows, times_s)
                windows.append(features)
                errors_m.append(into_frames(error_m, frames).reshape(len(rows), -1))
                # The middle of the stretch that is forecast, in the flight's own time.
                clocks_s.append(start_s + np.abs(played.column("time_s")[rows] + horizon_s / 2))
                forwards.append(np.full(len(rows), played is track))
        start_s += track.column("time_s")[-1] + 2 * horizon_s
    clock_s, validating = np.concatenate([[], *clocks_s]), np.concatenate([np.zeros(0, bool), *forwards])
    block = (np.cumsum(validating) - 1) * _BLOCKS // max(validating.sum(), 1)
    validating &= block % _VALIDATING_EVERY == _VALIDATING_EVERY - 1
    near = [np.searchsorted(clock_s[validating], clock_s + side_s) for side_s in (-horizon_s, horizon_s)]
    training = (near[0] == near[1]) & validating.any()
    if training.sum() < FEWEST_ROWS:
        raise InputError(
            f"{', '.join(track.source for track in tracks)}: only {training.sum()} moments can be learnt from at a "
            f"horizon of {horizon_s:g} s, and a network needs {FEWEST_ROWS}. Add flights with --train, shorten "
            "--horizon, or name only baselines in --predictors."
        )
    x, y = np.concatenate(windows), np.concatenate(errors_m).astype(np.float32)
    return mirrored_problem(x[training], y[training], x[validating], y[validating], MIRROR, times_s)


def _backwards(track: CleanTrack) -> CleanTrack:
    table = track.table.iloc[::-1].reset_index(drop=True)
    negated = {name: -table[name] for name in ("time_s", "segment", "vertical_rate_mps")}
    return replace(track, table=table.assign(track_deg=table["track_deg"] + 180, **negated))


def mirrored_problem(
    train_x: Floats32, train_y: Floats32, valid_x: Floats32, valid_y: Floats32, mirror: Floats32, times_s: Floats
) -> Problem:
    """Learn each turn in both directions. Answers are three axes for each time, of which the second points right."""
    train_x = np.concatenate([train_x, train_x * mirror])
    train_y = np.concatenate([train_y, train_y * np.tile(np.float32([1, -1, 1]), len(times_s))])
    # Outputs are scaled alike for training, so this puts the loss back into metres for each second ahead.
    importance = (train_y.std(axis=0) + 1e-3) / np.repeat(np.maximum(times_s, times_s[-1] / _HORIZONS), 3)
    order = np.random.default_rng(0).permutation(len(train_x))
    return Problem(train_x[order], train_y[order], valid_x, valid_y, importance.astype(np.float32))
