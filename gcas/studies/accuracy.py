"""The recovery that was really flown: how low it went, and how far it lay from the predicted one."""

from typing import NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.state import cycle_at
from gcas.simulation.result import FlownRun
from gcas.simulation.rollout import offsets_m

AXES = ("north", "east", "up")
ERRORS = (*(f"{measure}_{axis}_m" for measure in ("rmse", "mae") for axis in AXES), "lowest_point_error_m")


class FlownRecovery(NamedTuple):
    """The predicted points of a fly-up, until its escape ends, and where the aircraft really was at each."""

    times_s: Floats
    predicted_m: Floats
    flown_m: Floats
    lowest_point_error_m: float | None
    """Positive where the aircraft went lower than predicted. None if the escape ended before its lowest point."""


def first_recovery(result: FlownRun) -> FlownRecovery | None:
    """None if there was no fly-up, or no prediction triggered it."""
    flyup = result.flyups[0] if result.flyups and result.summary["predictor"] else None
    if flyup is None or flyup.prediction is None:
        return None
    end_s = flyup.switches[0][0] if flyup.switches else flyup.end_s
    cycles = result.cycles[cycle_at(flyup.start_s) : None if end_s is None else cycle_at(end_s) + 1]
    flown_s = np.array([cycle.time_s - flyup.start_s for cycle in cycles])
    flown_m = offsets_m(flyup.situation.state, [cycle.state for cycle in cycles])
    compared = (flyup.prediction.times_s > 0) & (flyup.prediction.times_s <= flown_s[-1])
    if not compared.any():
        return None
    times_s, lowest = flyup.prediction.times_s[compared], int(flown_m[:, 2].argmin())
    bottomed_out = lowest < len(cycles) - 1 and flyup.prediction.path_m[:, 2].argmin() <= len(times_s)
    return FlownRecovery(
        times_s,
        flyup.prediction.path_m[compared],
        np.column_stack([np.interp(times_s, flown_s, axis) for axis in flown_m.T]),
        flyup.predicted_lowest_msl_m - cycles[lowest].state.altitude_msl_m if bottomed_out else None,
    )


def recovery_clearance_m(result: FlownRun) -> float | None:
    """The least clearance from the first fly-up on, which a low entry does not mask. It is 0 after any impact."""
    if not result.flyups:
        return 0.0 if result.summary["outcome"] == "impact" else None
    least_m = min(cycle.contact.least_clearance_m for cycle in result.cycles[cycle_at(result.flyups[0].start_s) :])
    return least_m if np.isfinite(least_m) else None


def bound_margin_m(result: FlownRun) -> float | None:
    """How far the first recovery stayed above the predicted path less its bound. Negative where the bound failed."""
    recovery, prediction = first_recovery(result), result.flyups[0].prediction if result.flyups else None
    if recovery is None or prediction is None:
        return None
    bound_m = np.interp(recovery.times_s, prediction.times_s, prediction.vertical_bound_m)
    return float(np.min(recovery.flown_m[:, 2] - recovery.predicted_m[:, 2] + bound_m))


def prediction_errors(result: FlownRun) -> dict[str, float | None]:
    if (recovery := first_recovery(result)) is None:
        return dict.fromkeys(ERRORS)
    errors_m = recovery.predicted_m - recovery.flown_m
    sizes_m = [
        *np.sqrt(np.mean(errors_m**2, axis=0)),
        *np.mean(np.abs(errors_m), axis=0),
        recovery.lowest_point_error_m,
    ]
    return {
        name: float(size_m) if size_m is not None and np.isfinite(size_m) else None
        for name, size_m in zip(ERRORS, sizes_m, strict=True)
    }
