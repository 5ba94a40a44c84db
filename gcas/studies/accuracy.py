"""How far a predicted recovery lay from the one really flown."""

import numpy as np

from gcas.flight.state import cycle_at
from gcas.record import FlyUp
from gcas.recovery_flight import offsets_m
from gcas.result import Result

AXES = ("north", "east", "up")
ERRORS = (*(f"{measure}_{axis}_m" for measure in ("rmse", "mae") for axis in AXES), "lowest_point_error_m")


def prediction_errors(result: Result) -> dict[str, float]:
    """Those of the first fly-up, at the predicted points up to hand-back. Empty if no prediction triggered one.

    `lowest_point_error_m` is positive where the aircraft went lower than predicted.
    """
    flyup = result.flyups[0] if result.flyups and result.scenario.gcas.trigger == "recovery" else None
    if flyup is None or flyup.prediction is None:
        return {}
    cycles = result.cycles[cycle_at(flyup.start_s) : _end_cycle(flyup)]
    flown_s = np.array([cycle.time_s - flyup.start_s for cycle in cycles])
    flown_m = offsets_m(flyup.situation.state, [cycle.state for cycle in cycles])
    times_s, path_m = flyup.prediction[:2]
    compared = (times_s > 0) & (times_s <= flown_s[-1])
    if not compared.any():
        return {}
    errors_m = path_m[compared] - np.column_stack([np.interp(times_s[compared], flown_s, axis) for axis in flown_m.T])
    values = [*np.sqrt(np.mean(errors_m**2, axis=0)), *np.mean(np.abs(errors_m), axis=0)]
    if flown_m[:, 2].argmin() < len(cycles) - 1:
        values.append(flyup.predicted_lowest_msl_m - min(cycle.state.altitude_msl_m for cycle in cycles))
    return {name: float(value) for name, value in zip(ERRORS, values, strict=False)}


def _end_cycle(flyup: FlyUp) -> int | None:
    return None if flyup.end_s is None else cycle_at(flyup.end_s) + 1
