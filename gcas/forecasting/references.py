"""The three baselines, tuned on the training flights. The best of them is what a network corrects."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from gcas.errors import InputError
from gcas.tracks import CleanTrack, forecast_rows, future_displacements_m
from gcas.tracks.baselines import BASELINES, Baseline, tune
from gcas.tracks.baselines.tuning import SETTLING_S

# Tuning runs the filter hundreds of times, so a long recording is sampled in stretches.
_STRETCH_HORIZONS, _MOST_STRETCHES = 40, 12
_LEAST_ERROR_M = 0.1


@dataclass(frozen=True)
class References:
    baselines: dict[str, Baseline]
    best: str
    usual_error_m: float
    """Its mean error on the training flights, which sets the scale of a network's inputs."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "References":
        baselines = {name: replace(default, **document["baselines"][name]) for name, default in BASELINES.items()}
        if document["best"] not in baselines or not 0 < document["usual_error_m"] < math.inf:
            raise ValueError("best must name a baseline, and usual_error_m must be positive")
        return cls(baselines, document["best"], document["usual_error_m"])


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

    def mean_error_m(name: str) -> float:
        errors_m = [
            baselines[name].forecast(track, rows, [horizon_s]) - future_displacements_m(track, rows, [horizon_s])
            for track, rows in cases
        ]
        return float(np.linalg.norm(np.concatenate(errors_m), axis=-1).mean())

    error_m, best = min((mean_error_m(name), name) for name in baselines)
    return References(baselines, best, max(error_m, _LEAST_ERROR_M))


def _stretches(track: CleanTrack, length_s: float) -> list[CleanTrack]:
    return [replace(track, table=table) for _, table in track.table.groupby(track.column("time_s") // length_s)]
