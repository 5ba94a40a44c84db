"""The measures of a forecast's error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcas.compiled import Floats

AXES = ("north", "east", "up")
_SHORTEST_MOVE_M = 1.0


def scores(errors_m: Floats, truth_m: Floats, phases: NDArray[np.str_]) -> dict[str, Any]:
    """Measures at the last horizon, overall and by phase, and the mean error at every horizon."""
    error_m, moved_m = errors_m[:, -1], truth_m[:, -1]
    by_phase = {
        str(phase): _measures(error_m[phases == phase], moved_m[phases == phase]) for phase in np.unique(phases)
    }
    by_horizon_m = np.linalg.norm(errors_m, axis=-1).mean(axis=0).tolist()
    return _measures(error_m, moved_m) | {"phases": by_phase, "mean_error_by_horizon_m": by_horizon_m}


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
