"""How a predictor does against recoveries really flown."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

from gcas.core.compiled import Floats
from gcas.core.exchange import Prediction
from gcas.learning.calibration import COVERAGE_IN_EACH_CONDITION
from gcas.learning.samples import CONDITIONS, Case
from gcas.system.assessment.predicted_path import lowest_point_m

_DESCENT_SINE = math.sin(math.radians(10))
SCORED_CONDITIONS: dict[str, Callable[[Case], bool]] = {
    "calm": lambda case: case.exact and not (case.air or case.mismatched),
    "mismatch": lambda case: case.exact and case.mismatched and not case.air,
    "gusty": lambda case: case.exact and case.air > 0,
    "imperfect_sensors": lambda case: not case.exact,
}


def lowest_point_errors(cases: Sequence[Case], predictions: Sequence[Prediction]) -> dict[str, Any]:
    """In descents of 10° or more. A positive error is optimistic: the aircraft went lower than predicted."""
    descents = [(case, prediction) for case, prediction in zip(cases, predictions, strict=True) if descends(case)]
    if not descents:
        return {"flights": 0}
    errors_m = np.array([lowest_point_m(p.path_m) - lowest_point_m(case.flown_m.astype(float)) for case, p in descents])
    bounds_m = [prediction.vertical_bound_m[prediction.path_m[:, 2].argmin()] for _, prediction in descents]
    path_errors_m = np.array([p.path_m - case.flown_at(p.times_s) for case, p in descents])
    return {
        "flights": len(descents),
        "lowest_rms_m": _rms(errors_m),
        "lowest_optimistic_99_m": float(np.percentile(errors_m, 99)),
        "lowest_worst_m": float(np.abs(errors_m).max()),
        "lowest_median_bound_m": float(np.median(bounds_m)),
        "path_vertical_rms_m": _rms(path_errors_m[..., 2]),
        "path_horizontal_rms_m": _rms(np.hypot(path_errors_m[..., 0], path_errors_m[..., 1])),
    }


def coverage(cases: Sequence[Case], predictions: Sequence[Prediction], stated: Sequence[float]) -> dict[str, Any]:
    """How many flights left the bound, and the chance of so many if it held as stated."""
    escapes = np.zeros(2, int)
    for case, prediction in zip(cases, predictions, strict=True):
        error_m = case.flown_at(prediction.times_s) - prediction.path_m
        escapes[0] += np.any((-error_m[:, 2] > prediction.vertical_bound_m)[case.contact_points(prediction.times_s)])
        escapes[1] += np.any(np.hypot(error_m[:, 0], error_m[:, 1]) > prediction.horizontal_bound_m)
    return {
        side: {
            "stated": float(share),
            "flights": len(cases),
            "outside": int(count),
            "p_value": float(binomtest(int(count), len(cases), 1 - share, "greater").pvalue),
        }
        for side, share, count in zip(("below", "aside"), stated, escapes, strict=True)
    }


def score(
    predict: Callable[[Case], Prediction], exact: list[Case], mixed: list[Case], stated: Sequence[float]
) -> dict[str, Any]:
    """`exact` are the test flights sensed exactly, and `mixed` the same flights sensed as in calibration."""
    on_exact, on_mixed = [predict(case) for case in exact], [predict(case) for case in mixed]

    def among(name: str) -> dict[str, Any]:
        cases, predictions = (mixed, on_mixed) if name == "imperfect_sensors" else (exact, on_exact)
        rows = [row for row, case in enumerate(cases) if SCORED_CONDITIONS[name](case)]
        return lowest_point_errors([cases[row] for row in rows], [predictions[row] for row in rows])

    return {name: among(name) for name in SCORED_CONDITIONS} | {
        "bound": coverage(mixed, on_mixed, stated),
        "bound_by_condition": {
            name: coverage(
                [mixed[row] for row in rows], [on_mixed[row] for row in rows], [COVERAGE_IN_EACH_CONDITION] * 2
            )
            for name, flown_in in zip(CONDITIONS, np.array([case.conditions for case in mixed]).T, strict=True)
            if (rows := np.flatnonzero(flown_in).tolist())
        },
        "fallback_share": float(np.mean([prediction.fallback for prediction in on_mixed])),
    }


def descends(case: Case) -> bool:
    state = case.situation.state
    return state.down_mps >= _DESCENT_SINE * state.ground_speed_mps


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
