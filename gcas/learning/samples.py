"""Flown recoveries as a predictor meets them: sensed, with the path really flown beside each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Boxed, Floats, Floats32
from gcas.core.exchange import Situation, WayOut
from gcas.core.state import CYCLE_S, HISTORY_CYCLES, State, States, state_of
from gcas.learning.conditions import AIRS
from gcas.learning.flights import MAX_DELAY_CYCLES, PATH_STRIDE, Flights
from gcas.scenario.environment import SensorSettings
from gcas.simulation.rollout import offsets_m
from gcas.system.prediction.features import exit_frame
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.point_mass import resample_path
from gcas.world.sensors import GPS_GRADE, WHITE_NOISE_KEYS, Sensors

CONDITIONS = (*AIRS, "mismatch", "imperfect sensors")
FLOWN_STEP_S = PATH_STRIDE * CYCLE_S
_NOISIEST = 3.0
_RISING_GROUND = 0.25


class Case(NamedTuple):
    situation: Situation
    flown_m: Floats32
    """The path really flown, from the position that was sensed."""
    law: Boxed
    """The settings with which it was flown."""
    air: int
    mismatched: bool

    def flown_at(self, times_s: Floats) -> Floats:
        return resample_path(self.flown_m, FLOWN_STEP_S, times_s)

    @property
    def exact(self) -> bool:
        return self.situation.noise_level == 0 == self.situation.latency_s

    @property
    def conditions(self) -> list[bool]:
        """Which of CONDITIONS it was flown in."""
        return [*(air == self.air for air in range(len(AIRS))), self.mismatched, not self.exact]

    def contact_points(self, times_s: Floats) -> list[int]:
        """Where it could first meet the ground: level ground, rising ground, and a ridge at a place of its own."""
        flown_m = self.flown_at(times_s)
        distances_m = np.cumsum(np.hypot(*np.diff(flown_m[:, :2], axis=0, prepend=0).T))
        ridge = int(1e6 * abs(self.situation.state.heading_rad)) % len(times_s)
        return [int(flown_m[:, 2].argmin()), int((flown_m[:, 2] - _RISING_GROUND * distances_m).argmin()), ridge]


class Samples(NamedTuple):
    """What a network learns from."""

    features: Floats32
    corrections_m: Floats32
    """Flown less point mass, as ahead, aside and up for each point but the first."""
    contact_points: NDArray[np.int64]
    conditions: NDArray[np.bool_]


def sense_flights(flights: Flights, imperfect_share: float, seed: int, cycles: int = HISTORY_CYCLES) -> list[Case]:
    """One case a flight. Position errors are left to the buffer, so imperfect sensors here are noisy and late."""
    rng, cases = np.random.default_rng(seed), []
    for row, (history, flown_m, law, escape, air, mismatched) in enumerate(zip(*flights, strict=True)):
        way_out = WayOut(str(escape), float(law["roll_direction"]), float(law["load_factor_g"]))
        situation = Situation(state_of(history), history[-cycles:], way_out)
        if rng.random() < imperfect_share:
            situation = _sensed(history, way_out, Sensors(_imperfect_sensors(rng), int(rng.integers(2**62))), cycles)
            flown_m = flown_m + offsets_m(situation.state, [state_of(history)]).astype(np.float32)
        cases.append(Case(situation, flown_m, flights.law[row : row + 1], int(air), bool(mismatched)))
    return cases


def _sensed(history: States, way_out: WayOut, sensors: Sensors, cycles: int) -> Situation:
    truth = [State._make(row) for row in history.tolist()]
    # A flight that has only just begun is padded with its first state.
    readings = [
        sensors.sense(history[row : row + 1], truth[row], 0.0) for row in range(truth.count(truth[0]) - 1, len(truth))
    ]
    rows = [reading.states.tobytes() for reading in [readings[0]] * cycles + readings]
    window = np.frombuffer(bytearray().join(rows[-cycles:]), history.dtype)
    return Situation(state_of(window), window, way_out, readings[-1].latency_s, sensors.grade.noise_level)


def _imperfect_sensors(rng: np.random.Generator) -> SensorSettings:
    level = rng.choice([0.0, 1.0, rng.uniform(0, _NOISIEST)], p=[0.1, 0.5, 0.4])
    delay_cycles = rng.choice([0, 1, int(rng.integers(1, MAX_DELAY_CYCLES + 1))], p=[0.25, 0.45, 0.3])
    # Users rarely scale every sensor alike.
    shares = rng.permutation([1.0, *rng.choice([1.0, 1.0, 1.0, 0.3, 0.0], len(WHITE_NOISE_KEYS) - 1)])
    noise = {key: level * share * getattr(GPS_GRADE, key) for key, share in zip(WHITE_NOISE_KEYS, shares, strict=True)}
    return SensorSettings.model_validate(noise | {"latency_s": delay_cycles * CYCLE_S})


def corrections_m(situation: Situation, times_s: Floats, guess_m: Floats, path_m: Floats) -> Floats:
    """A path less the point mass's guess, as a network answers: ahead, aside and up at each point but the first."""
    ahead, aside = exit_frame(situation.history, times_s, guess_m, situation.roll_direction)
    return np.asarray((path_m - guess_m)[1:] @ np.array([ahead, aside, (0, 0, 1)]).T).ravel()


def make_samples(cases: list[Case], point_mass: PointMass) -> Samples:
    features, answers_m, contact_points = [], [], []
    for case in cases:
        times_s, path_m, window = point_mass.guess(case.situation, law=case.law)
        features.append(window)
        contact_points.append(case.contact_points(times_s))
        answers_m.append(corrections_m(case.situation, times_s, path_m, case.flown_at(times_s)))
    return Samples(
        np.array(features),
        np.array(answers_m, np.float32),
        np.array(contact_points),
        np.array([case.conditions for case in cases]),
    )
