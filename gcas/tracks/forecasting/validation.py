"""What its training flights say of a forecaster: whether it gains on the baselines, and how far it errs."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field
from scipy.stats import t as student

from gcas.core.compiled import Floats
from gcas.tracks.baselines import Forecaster
from gcas.tracks.forecasting.examples import Moments

BOUND_PERCENT = 90
"""The share of forecasts that each bound is meant to hold."""
GAIN_CONFIDENCE = 0.95

_Size = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Bound(BaseModel, frozen=True):
    """How far the aircraft may be from a forecast `ahead_s` seconds ahead: in any level direction, and up or down."""

    ahead_s: _Size
    horizontal_m: _Size
    vertical_m: _Size


def forecast_errors_m(forecaster: Forecaster, found: Sequence[Moments], times_s: Floats) -> Floats:
    """Forecast less flown, as (moments, times, 3) in north, east and up, for one flight after another."""
    errors_m = [forecaster.forecast(track, rows, times_s) - truth_m for track, rows, truth_m in found]
    return np.concatenate([np.zeros((0, len(times_s), 3)), *errors_m])


def misses_m(errors_m: Floats) -> Floats:
    """The 3-D error of each of these forecasts at the last of its times."""
    return np.asarray(np.linalg.norm(errors_m[:, -1], axis=-1))


def error_sizes_m(errors_m: Floats) -> Floats:
    """Errors in north, east and up, as their horizontal and vertical sizes."""
    return np.stack([np.hypot(errors_m[..., 0], errors_m[..., 1]), np.abs(errors_m[..., 2])], axis=-1)


def conformal_bounds(errors_m: Floats, times_s: Floats) -> list[Bound]:
    """The sizes that one more error like these stays within, `BOUND_PERCENT` times in 100.

    Args:
        errors_m: As from `forecast_errors_m`.
        times_s: How far ahead each forecast looks.

    Returns:
        A bound for each time, or none if the errors are too few to give one.
    """
    rank = math.ceil((len(errors_m) + 1) * BOUND_PERCENT / 100)
    if rank > len(errors_m):
        return []
    sizes_m = np.sort(error_sizes_m(errors_m), axis=0)[rank - 1]
    return [
        Bound(ahead_s=ahead_s, horizontal_m=horizontal_m, vertical_m=vertical_m)
        for ahead_s, (horizontal_m, vertical_m) in zip(times_s, sizes_m, strict=True)
    ]


def count_stretches(found: Sequence[Moments], horizon_s: float) -> int:
    """How many stretches of flight, each one horizon long, these moments lie in."""
    return sum(len(np.unique(track.column("time_s")[rows] // horizon_s)) for track, rows, _ in found)


def shows_gain(gains_m: Floats, stretches: int) -> bool:
    """Whether a mean gain is above zero by more than chance, at `GAIN_CONFIDENCE`.

    Args:
        gains_m: A baseline's miss less a network's, for each moment in order of time.
        stretches: How many parts of them count as separate evidence. Forecasts that overlap err alike.
    """
    if stretches < 2:
        return False
    means_m = [part.mean() for part in np.array_split(gains_m, stretches)]
    chance_m = student.ppf(GAIN_CONFIDENCE, stretches - 1) * np.std(means_m, ddof=1) / math.sqrt(stretches)
    return bool(np.mean(means_m) > chance_m)
