"""The measures of a forecast's error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import t as student

from gcas.core.compiled import Floats

AXES = ("north", "east", "up")
_SHORTEST_MOVE_M = 1.0
_BLOCKS, _WORST_COUNT = 10, 5


def scores(errors_m: Floats, truth_m: Floats, phases: NDArray[np.str_]) -> dict[str, Any]:
    """Measures at the last horizon, overall and by phase, and the mean error at every horizon."""
    error_m, moved_m = errors_m[:, -1], truth_m[:, -1]
    by_phase = {
        str(phase): _measures(error_m[phases == phase], moved_m[phases == phase]) for phase in np.unique(phases)
    }
    misses_m = np.linalg.norm(errors_m, axis=-1)
    return _measures(error_m, moved_m) | {
        "mean_error_interval_m": _interval_m(misses_m[:, -1]),
        "mean_error_by_horizon_m": misses_m.mean(axis=0).tolist(),
        "phases": by_phase,
    }


def worst_moments(time_s: Floats, error_m: Floats, apart_s: float) -> list[dict[str, float]]:
    """The largest misses, one for each manoeuvre."""
    miss_m, free, worst = np.linalg.norm(error_m, axis=1), np.ones(len(time_s), bool), list[dict[str, float]]()
    while free.any() and len(worst) < _WORST_COUNT:
        row = np.where(free, miss_m, -1).argmax()
        by_axis = {f"error_{axis}_m": float(value) for axis, value in zip(AXES, error_m[row], strict=True)}
        worst.append({"time_s": float(time_s[row]), "error_m": float(miss_m[row]), **by_axis})
        free &= np.abs(time_s - time_s[row]) > apart_s
    return worst


def _interval_m(miss_m: Floats) -> list[float] | None:
    """95%. Neighbouring forecasts err alike, so it is that of the means of ten blocks of time."""
    if len(miss_m) < _BLOCKS:
        return None
    means_m = [block.mean() for block in np.array_split(miss_m, _BLOCKS)]
    half_m = student.ppf(0.975, _BLOCKS - 1) * np.std(means_m, ddof=1) / np.sqrt(_BLOCKS)
    return [max(float(miss_m.mean() - half_m), 0.0), float(miss_m.mean() + half_m)]


def _measures(error_m: Floats, moved_m: Floats) -> dict[str, Any]:
    # A share of one coordinate would depend on where its zero lies, so MAPE is a share of the distance moved.
    distance_m = np.maximum(np.linalg.norm(moved_m, axis=1, keepdims=True), _SHORTEST_MOVE_M)
    miss_m = np.linalg.norm(error_m, axis=1)
    by_axis = {
        "rmse_m": np.sqrt(np.square(error_m).mean(axis=0)),
        "mae_m": np.abs(error_m).mean(axis=0),
        "mape_percent": 100 * (np.abs(error_m) / distance_m).mean(axis=0),
    }
    return {
        "mean_error_m": float(miss_m.mean()),
        "p95_error_m": float(np.quantile(miss_m, 0.95)),
        "forecasts": len(miss_m),
        **{name: dict(zip(AXES, values.tolist(), strict=True)) for name, values in by_axis.items()},
    }
