"""What a forecaster is, and how a baseline's settings are fitted to flights."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.tracks.sampling import LONGEST_TRUTH_STEP_S, forecast_rows, future_displacements_m
from gcas.tracks.track import CleanTrack, Rows

SETTLING_S = 10.0
MOST_SCORED_ROWS = 3_000
FIRST_FACTOR, WIDEST_FACTOR = 4.0, 1e4


class Forecaster(Protocol):
    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats:
        """(rows, horizons, 3): metres north, east and up from each row's position, using no later row."""


@dataclass(frozen=True)
class Baseline(ABC):
    """A forecaster whose fields are all positive numbers, which `tune` can fit."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < math.inf:
                raise InputError(f"{type(self).__name__}: '{name}' must be a positive number, not {value}.")

    @abstractmethod
    def forecast(self, track: CleanTrack, rows: Rows, horizons_s: ArrayLike) -> Floats: ...


Tuned = TypeVar("Tuned", bound=Baseline)


def tune(
    baseline: Tuned,
    tracks: Sequence[CleanTrack],
    horizon_s: float,
    evaluations: int = 200,
    longest_step_s: float = LONGEST_TRUTH_STEP_S,
) -> Tuned:
    """The baseline with the least mean 3-D error on these tracks, which must not be the ones that it is scored on."""
    cases = []
    for track in tracks:
        rows = forecast_rows(track, SETTLING_S, horizon_s, longest_step_s)
        if rows.size:
            rows = rows[:: math.ceil(rows.size / MOST_SCORED_ROWS)]
            cases.append((track, rows, future_displacements_m(track, rows, [horizon_s], longest_step_s)))
    if not cases:
        raise InputError(
            f"{', '.join(track.source for track in tracks)}: tuning needs {SETTLING_S + horizon_s:g} s of unbroken "
            f"flight with rows at most {longest_step_s:g} s apart. Give more flight, or a shorter horizon."
        )
    settings = asdict(baseline)

    def scaled(exponents: Floats) -> Tuned:
        factors = dict(zip(settings, np.exp(exponents).tolist(), strict=True))
        return replace(baseline, **{name: value * factors[name] for name, value in settings.items()})

    def mean_error_m(exponents: Floats) -> float:
        forecaster = scaled(exponents)
        errors_m = [forecaster.forecast(track, rows, [horizon_s]) - truth_m for track, rows, truth_m in cases]
        return float(np.linalg.norm(np.concatenate(errors_m), axis=-1).mean())

    start, widest = np.zeros(len(settings)), math.log(WIDEST_FACTOR)
    simplex = np.vstack([start, -math.log(FIRST_FACTOR) * np.eye(start.size)])
    best = minimize(
        mean_error_m,
        start,
        method="Nelder-Mead",
        bounds=[(-widest, widest)] * start.size,
        options={"maxfev": evaluations, "initial_simplex": simplex, "xatol": 0.05, "fatol": 0.01},
    )
    return scaled(best.x)
