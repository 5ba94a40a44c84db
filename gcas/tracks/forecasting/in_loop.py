"""Training the model of the "forecast" trigger, on standard encounters flown with the system off."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rich.console import Console
from rich.progress import track

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError
from gcas.core.profile import Profile
from gcas.core.state import CYCLES_PER_S, HISTORY_CYCLES, STATE_DTYPE, States, states_of
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.scenario.environment import SensorSettings
from gcas.simulation.result import FlownRun
from gcas.system.prediction.folder import IN_LOOP_FORECAST
from gcas.system.prediction.forecast import FEATURES, TIMES_S, describe, fingerprint
from gcas.system.prediction.forecast_model import ForecastModel
from gcas.system.prediction.inference import Network
from gcas.tracks.forecasting.examples import mirrored_problem
from gcas.tracks.forecasting.training import RECIPE, TUNED, Effort
from gcas.tracks.plane import unroll_m
from gcas.world.sensors import GPS_GRADE, Sensors

_STRIDE_CYCLES = 5
_FEWEST_FLIGHTS, _MOST_FLIGHTS = 6, 100_000
_RANGE_MARGIN = 0.25
_VALIDATION_SHARE, _TEST_SHARE = 0.05, 0.15


class ForecastExamples(NamedTuple):
    windows: Floats32
    arc_errors_m: Floats32
    straight_errors_m: Floats


def train_in_loop(
    profile: Profile,
    fly: Callable[[int, int], Iterable[FlownRun]],
    flights: int = 240,
    epochs: int = 12,
    seed: int = 100,
) -> ForecastModel:
    """The model holds its mean errors, and those of the arc and the straight line, on further flights.

    `fly` takes a count and a seed, and flies so many encounters with the system off.
    """
    effort = Effort(epochs, seed=seed)
    if not _FEWEST_FLIGHTS <= flights <= _MOST_FLIGHTS:
        raise InputError(f"--flights must be from {_FEWEST_FLIGHTS} to {_MOST_FLIGHTS:,}, not {flights}.")
    if not can_train():
        raise InputError(NEEDS_TENSORFLOW)
    from gcas.learning.fitting import fit_network

    def examples(count: int, stream: int) -> ForecastExamples:
        return _examples(track(fly(count, stream), "Flying encounters", count, console=Console(stderr=True)), stream)

    counts = [max(round(flights * share), 1) for share in (1, _VALIDATION_SHARE, _TEST_SHARE)]
    train, valid, test = (examples(count, 3 * seed + part) for part, count in enumerate(counts))
    problem = mirrored_problem(train[:2], valid[:2], FEATURES, TIMES_S)
    recipe = replace(RECIPE, units=int(TUNED["units"]), learning_rate=TUNED["learning_rate"], weight_decay=0.1)
    network = fit_network("c-cla", problem, replace(recipe, epochs=effort.epochs, seed=effort.seed)).network

    answer = Network(network)
    errors_m = {
        "straight": test.straight_errors_m,
        "arc": test.arc_errors_m,
        "network": test.arc_errors_m - np.array([answer(window) for window in test.windows]),
    }
    lowest, highest = problem.train_x.min(axis=(0, 1)), problem.train_x.max(axis=(0, 1))
    margin = _RANGE_MARGIN * (highest - lowest)
    settings = {
        "task": IN_LOOP_FORECAST,
        "range": [(lowest - margin).tolist(), (highest + margin).tolist()],
        "effort": {"flights": flights, "test_flights": counts[-1], "epochs": epochs, "seed": seed},
        "mean_error_m": {
            name: np.linalg.norm(error_m.reshape(-1, len(TIMES_S), 3).astype(float), axis=-1).mean(0).round(1).tolist()
            for name, error_m in errors_m.items()
        },
    }
    return ForecastModel("c-cla", fingerprint(profile), TIMES_S, settings, network)


def _examples(flights: Iterable[FlownRun], seed: int) -> ForecastExamples:
    rng, rows = np.random.default_rng([seed, 1]), []
    for result in flights:
        states = [cycle.state for cycle in result.cycles[:-1]]
        sensors = Sensors(GPS_GRADE if rng.random() < 0.5 else SensorSettings(), int(rng.integers(2**62)))
        sensed = [sensors.sense(states_of(state), state, 0.0).states for state in states]
        padded = np.concatenate([sensed[0]] * (HISTORY_CYCLES - 1) + sensed)
        futures_m = _futures_m(result, np.array(states, STATE_DTYPE))
        for cycle in range(0, len(futures_m), _STRIDE_CYCLES):
            features, arc_m, axes = describe(padded[cycle : cycle + HISTORY_CYCLES], TIMES_S)
            state = states[cycle]
            straight_m = np.outer(TIMES_S, (state.north_mps, state.east_mps, -state.down_mps))
            rows.append((features, ((futures_m[cycle] - arc_m) @ axes.T).ravel(), futures_m[cycle] - straight_m))
    windows, arc_errors_m, straight_errors_m = map(np.array, zip(*rows, strict=True))
    return ForecastExamples(windows, arc_errors_m.astype(np.float32), straight_errors_m)


def _futures_m(result: FlownRun, states: States) -> Floats:
    """From each cycle that has a whole future, to where the aircraft was at each of TIMES_S."""
    altitude_m, ahead = states["altitude_msl_m"].copy(), np.rint(TIMES_S * CYCLES_PER_S).astype(int)
    level_m = unroll_m(states["latitude_deg"].copy(), states["longitude_deg"].copy(), altitude_m)
    path_m = np.column_stack([level_m, altitude_m])
    if result.summary["outcome"] == "impact":
        # To drop a dive's last seconds would teach that dives end well, so it goes straight on through the ground.
        path_m = np.vstack([path_m, path_m[-1] + np.outer(np.arange(1, ahead[-1] + 1), path_m[-1] - path_m[-2])])
    if len(path_m) <= ahead[-1]:
        return np.empty((0, len(ahead), 3))
    spans_m = sliding_window_view(path_m, ahead[-1] + 1, axis=0)
    return np.asarray(spans_m[..., ahead] - spans_m[..., :1]).swapaxes(1, 2)
