"""Flown recoveries as a predictor meets them: sensed, with the path really flown beside each."""

from typing import NamedTuple

import numpy as np

from gcas.core.compiled import Floats, Floats32
from gcas.core.exchange import Situation
from gcas.core.profile import Profile
from gcas.core.state import CYCLE_S, State
from gcas.learning.flights import MAX_DELAY_CYCLES, PATH_STRIDE, Flights
from gcas.scenario.environment import SensorSettings
from gcas.simulation.rollout import offsets_m
from gcas.system.prediction.features import exit_frame
from gcas.system.prediction.kinematic import PointMass
from gcas.system.prediction.point_mass import resample_path
from gcas.world.sensors import GPS_GRADE, WHITE_NOISE_KEYS, Sensors

FLOWN_STEP_S = PATH_STRIDE * CYCLE_S
_NOISIEST = 3.0
_EXACT = SensorSettings()


class Case(NamedTuple):
    situation: Situation
    flown_m: Floats32
    """The path really flown, from the position that was sensed."""
    gusty: bool

    def flown_at(self, times_s: Floats) -> Floats:
        return resample_path(self.flown_m, FLOWN_STEP_S, times_s)

    @property
    def exact(self) -> bool:
        return self.situation.noise_level == 0 == self.situation.latency_s


class Samples(NamedTuple):
    """What a network learns from."""

    features: Floats32
    corrections_m: Floats32
    """Flown less point mass, as ahead, aside and up for each point but the first."""


def sense_flights(flights: Flights, profile: Profile, imperfect_share: float, seed: int) -> list[Case]:
    """One case a flight. Position errors are left to the buffer, so imperfect sensors here are noisy and late."""
    rng, escapes, cases = np.random.default_rng(seed), list(profile.recovery.escapes), []
    for history, flown_m, _, escape, roll_direction, gusty in zip(*flights, strict=True):
        settings = _imperfect_sensors(rng) if rng.random() < imperfect_share else _EXACT
        sensors, truth = Sensors(settings, len(history), rng), [State._make(row) for row in history.tolist()]
        # A flight that has only just begun is padded with its first state.
        for state in truth[truth.count(truth[0]) - 1 :]:
            sensed, window = sensors.sense(state)
        situation = Situation(
            sensed, window, escapes[int(escape)], roll_direction, sensors.latency_s, sensors.noise_level
        )
        cases.append(Case(situation, flown_m + offsets_m(sensed, truth[-1:]).astype(np.float32), bool(gusty)))
    return cases


def _imperfect_sensors(rng: np.random.Generator) -> SensorSettings:
    level = rng.choice([0.0, 1.0, rng.uniform(0, _NOISIEST)], p=[0.1, 0.5, 0.4])
    delay_cycles = rng.choice([0, 1, int(rng.integers(1, MAX_DELAY_CYCLES + 1))], p=[0.25, 0.45, 0.3])
    # Users rarely scale every sensor alike.
    shares = rng.permutation([1.0, *rng.choice([1.0, 1.0, 1.0, 0.3, 0.0], len(WHITE_NOISE_KEYS) - 1)])
    noise = {key: level * share * getattr(GPS_GRADE, key) for key, share in zip(WHITE_NOISE_KEYS, shares, strict=True)}
    return SensorSettings.model_validate(noise | {"latency_s": delay_cycles * CYCLE_S})


def make_samples(cases: list[Case], point_mass: PointMass) -> Samples:
    features, corrections_m = [], []
    for case in cases:
        times_s, path_m, window = point_mass.guess(case.situation)
        ahead, aside = exit_frame(case.situation.history, times_s, path_m, case.situation.roll_direction)
        features.append(window)
        corrections_m.append(((case.flown_at(times_s) - path_m)[1:] @ np.array([ahead, aside, (0, 0, 1)]).T).ravel())
    return Samples(np.array(features), np.array(corrections_m, np.float32))
