"""The three baselines, tuned on the training flights, and the guess of theirs that a network corrects."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks import CleanTrack, forecast_rows, future_displacements_m
from gcas.tracks.baselines import BASELINES, Baseline, tune
from gcas.tracks.baselines.tuning import SETTLING_S
from gcas.tracks.forecasting.frames import into_frames, path_frames
from gcas.tracks.track import Rows

MEDIAN = "median"
# The median never follows one baseline's wild miss, so it is the better start even where its mean error is a bit more.
_MEDIAN_ALLOWANCE = 1.25
# Tuning runs the filter hundreds of times, so a long recording is sampled in stretches.
_STRETCH_HORIZONS, _MOST_STRETCHES = 40, 12
_LEAST_ERROR_M = 0.1


@dataclass(frozen=True)
class References:
    baselines: dict[str, Baseline]
    corrected: str
    """A baseline's name, or MEDIAN for the middle one of the three on each axis of the path."""
    usual_error_m: float
    """Its mean error on the training flights, which sets the scale of a network's inputs."""

    def velocities_mps(self, track: CleanTrack, rows: Rows) -> Floats:
        return self.baselines["constant-velocity"].forecast(track, rows, [1.0])[:, 0]

    def guess(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        if self.corrected != MEDIAN:
            return self.baselines[self.corrected].forecast(track, rows, horizons_s)
        frames = path_frames(self.velocities_mps(track, rows))
        forecasts_m = np.array([baseline.forecast(track, rows, horizons_s) for baseline in self.baselines.values()])
        return np.asarray(np.median(into_frames(forecasts_m, frames), axis=0) @ frames)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "References":
        baselines = {name: replace(default, **document["baselines"][name]) for name, default in BASELINES.items()}
        if document["corrected"] not in (*baselines, MEDIAN) or not 0 < document["usual_error_m"] < math.inf:
            raise ValueError("corrected must name a baseline or the median, and usual_error_m must be positive")
        return cls(baselines, document["corrected"], document["usual_error_m"])


def tune_references(tracks: Sequence[CleanTrack], horizon_s: float) -> References:
    cases = [
        (stretch, rows)
        for track in tracks
        for stretch in _stretches(track, _STRETCH_HORIZONS * max(horizon_s, SETTLING_S))
        if (rows := forecast_rows(stretch, SETTLING_S, horizon_s)).size
    ]
    if not cases:
        raise InputError(
            f"{', '.join(track.source for track in tracks)}: the part to learn from needs {SETTLING_S + horizon_s:g} s "
            "of unbroken flight. Give other flights with --train, or a shorter --horizon."
        )
    cases = cases[:: math.ceil(len(cases) / _MOST_STRETCHES)]
    stretches = [stretch for stretch, _ in cases]
    baselines = {name: tune(baseline, stretches, horizon_s) for name, baseline in BASELINES.items()}

    def tried(name: str) -> References:
        untried = References(baselines, name, math.nan)
        errors_m = [
            untried.guess(track, rows, [horizon_s]) - future_displacements_m(track, rows, [horizon_s])
            for track, rows in cases
        ]
        error_m = float(np.linalg.norm(np.concatenate(errors_m), axis=-1).mean())
        return replace(untried, usual_error_m=max(error_m, _LEAST_ERROR_M))

    median, best = tried(MEDIAN), min(map(tried, baselines), key=lambda found: found.usual_error_m)
    return median if median.usual_error_m <= _MEDIAN_ALLOWANCE * best.usual_error_m else best


def _stretches(track: CleanTrack, length_s: float) -> list[CleanTrack]:
    return [replace(track, table=table) for _, table in track.table.groupby(track.column("time_s") // length_s)]
