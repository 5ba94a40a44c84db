"""The moments of a flight that can be learnt from or scored, and the supervised problem that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError
from gcas.learning.problem import Problem
from gcas.tracks import CleanTrack, forecast_rows, future_displacements_m
from gcas.tracks.baselines.tuning import SETTLING_S
from gcas.tracks.forecasting.features import FEATURES, FEED, describe, kind_of
from gcas.tracks.forecasting.frames import PATH_AXES, into_frames, mirror_signs
from gcas.tracks.forecasting.practice import FLIGHTS, practice_flights
from gcas.tracks.forecasting.references import References
from gcas.tracks.track import Rows

MOST_ROWS = 20_000
"""More moments than this are thinned evenly: neighbours say nearly the same."""
FEWEST_ROWS = 30
_HORIZONS = 6
_HORIZON_WEIGHT = 5
"""How much more the horizon that was asked for counts in the loss than a step on the way."""
_BLOCKS, _VALIDATING_EVERY = 24, 6
_SHORTEST_FEED_STEP_S = 0.4

Lesson = tuple[Floats32, Floats32]
"""Windows, and the answer to each."""


class Moments(NamedTuple):
    track: CleanTrack
    rows: Rows
    truth_m: Floats


def horizons_s(track: CleanTrack, horizon_s: float) -> Floats:
    """One step of the track, and then even steps to the horizon."""
    even_s = np.linspace(0, horizon_s, _HORIZONS + 1)[1:]
    step_s = _step_s(track)
    return np.concatenate([[step_s], even_s]) if 0 < step_s < 0.9 * even_s[0] else even_s


def moments(track: CleanTrack, times_s: Floats, since_s: float = -math.inf, most: int = MOST_ROWS) -> Moments:
    """The airborne rows with some flight behind them, and a recorded truth at every horizon."""
    rows = forecast_rows(track, min(SETTLING_S, times_s[-1] / 2), times_s[-1])
    rows = rows[track.column("time_s")[rows] >= since_s]
    rows = rows[:: math.ceil(len(rows) / most) or 1]
    truth_m = future_displacements_m(track, rows, times_s)
    whole = np.isfinite(truth_m).all(axis=(1, 2))
    return Moments(track, rows[whole], truth_m[whole])


def learning_moments(tracks: Sequence[CleanTrack], times_s: Floats) -> list[Moments]:
    """The moments of these flights that `make_problem` trains or validates on, in order."""
    found = (_share_of_moments(track, tracks, times_s) for track in filter(len, tracks))
    return [one for one in found if len(one.rows)]


def validation_mask(count: int) -> NDArray[np.bool_]:
    """Which of this many `learning_moments` validate, so that no network trains on them."""
    block = np.arange(count) * _BLOCKS // max(count, 1)
    return np.asarray(block % _VALIDATING_EVERY == _VALIDATING_EVERY - 1)


def validation_moments(learnt: Sequence[Moments]) -> list[Moments]:
    """Those of the `learning_moments` that validate."""
    ends = np.cumsum([len(one.rows) for one in learnt])
    masks = np.split(validation_mask(ends[-1]), ends[:-1])
    return [
        Moments(track, rows[mask], truth_m[mask])
        for (track, rows, truth_m), mask in zip(learnt, masks, strict=True)
        if mask.any()
    ]


def _share_of_moments(track: CleanTrack, tracks: Sequence[CleanTrack], times_s: Floats) -> Moments:
    return moments(track, times_s, most=MOST_ROWS * len(track) // sum(map(len, tracks)) + 1)


def make_problem(tracks: Sequence[CleanTrack], references: References, times_s: Floats) -> Problem:
    """The errors of the baselines' guess. Blocks of time validate, and no training row shares their future."""
    horizon_s = float(times_s[-1])
    lessons, clocks_s, forwards, start_s = [], [], [], 0.0
    for track in filter(len, tracks):
        # Played backwards, a surveillance track is one more flight of turns and climbs. An onboard log is not.
        for played in [track, _backwards(track)] if kind_of(track) == FEED else [track]:
            found = _share_of_moments(played, tracks, times_s)
            if len(found.rows):
                lessons.append(_lesson(found, references, times_s))
                # The middle of the stretch that is forecast, in the flight's own time.
                clocks_s.append(start_s + np.abs(played.column("time_s")[found.rows] + horizon_s / 2))
                forwards.append(np.full(len(found.rows), played is track))
        start_s += track.column("time_s")[-1] + 2 * horizon_s
    clock_s, validating = np.concatenate([[], *clocks_s]), np.concatenate([np.zeros(0, bool), *forwards])
    validating[np.flatnonzero(validating)] = validation_mask(int(validating.sum()))
    near = [np.searchsorted(clock_s[validating], clock_s + side_s) for side_s in (-horizon_s, horizon_s)]
    training = (near[0] == near[1]) & validating.any()
    if training.sum() < FEWEST_ROWS:
        raise InputError(
            f"{', '.join(track.source for track in tracks)}: only {training.sum()} moments can be learnt from at a "
            f"horizon of {horizon_s:g} s, and a network needs {FEWEST_ROWS}. Add flights with --train, shorten "
            "--horizon, or name only baselines in --predictors."
        )
    x, y = _joined(lessons)
    taught = [(x[training], y[training])]
    if all(_step_s(track) >= _SHORTEST_FEED_STEP_S and kind_of(track) == FEED for track in tracks):
        practice = (moments(flight, times_s, most=MOST_ROWS // FLIGHTS) for flight in practice_flights(tracks))
        taught += [_lesson(found, references, times_s) for found in practice if len(found.rows)]
    problem = mirrored_problem(_joined(taught), (x[validating], y[validating]), FEATURES, times_s)
    problem.importance[-3:] *= _HORIZON_WEIGHT
    return problem


def _lesson(found: Moments, references: References, times_s: Floats) -> Lesson:
    track, rows, truth_m = found
    windows, frames = describe(track, rows, references, float(times_s[-1]))
    errors_m = into_frames(truth_m - references.guess(track, rows, times_s), frames)
    return windows, errors_m.reshape(len(rows), -1).astype(np.float32)


def _joined(lessons: Sequence[Lesson]) -> Lesson:
    windows, answers = zip(*lessons, strict=True)
    return np.concatenate(windows), np.concatenate(answers)


def _step_s(track: CleanTrack) -> float:
    return round(float(np.median(np.diff(track.column("time_s")))), 3)


def _backwards(track: CleanTrack) -> CleanTrack:
    table = track.table.iloc[::-1].reset_index(drop=True)
    negated = {name: -table[name] for name in ("time_s", "segment", "vertical_rate_mps")}
    return replace(track, table=table.assign(track_deg=table["track_deg"] + 180, **negated))


def mirrored_problem(train: Lesson, valid: Lesson, features: Sequence[str], times_s: Floats) -> Problem:
    """Learn each turn in both directions. Answers are three axes for each time."""
    mirrored = train[0] * mirror_signs(features), train[1] * mirror_signs(PATH_AXES * len(times_s))
    train_x, train_y = _joined([train, mirrored])
    # Outputs are scaled alike for training, so this puts the loss back into metres for each second ahead.
    importance = (train_y.std(axis=0) + 1e-3) / np.repeat(np.maximum(times_s, times_s[-1] / _HORIZONS), 3)
    order = np.random.default_rng(0).permutation(len(train_x))
    return Problem(train_x[order], train_y[order], *valid, importance.astype(np.float32))
