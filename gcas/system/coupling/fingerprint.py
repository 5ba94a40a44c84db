"""Knowing a recovery law by what it does, so that a predictor made for one is never trusted with another."""

import math
from functools import lru_cache

import numpy as np

from gcas.core.errors import InputError
from gcas.core.exchange import WayOut
from gcas.core.profile import Profile
from gcas.core.state import State, states_of
from gcas.core.steering import inner_loop, steer
from gcas.system.coupling.law import RecoveryLaw, StandardRecovery, check_guidance

_PROBES, _SUMS, _TOLERANCE = 48, 4, 1e-6


def behaviour(law: RecoveryLaw, profile: Profile) -> list[float]:
    """A few weighted sums of the ways out that a law offers from fixed states, and of the controls that it gives."""
    answers: list[float] = []
    loop = inner_loop(profile, recovering=True)
    for number, state in enumerate(_probes(profile.limits.min_airspeed_kcas, profile.limits.max_airspeed_kcas)):
        ways = law.ways_out(state)
        if not (ways and all(isinstance(way, WayOut) for way in ways)):
            raise InputError(
                f"A recovery law's ways_out must give a list of one or more gcas.WayOut, not {ways!r:.80}."
            )
        wanted = law.guide(state, ways[number % len(ways)], number % 8, 0.0)
        check_guidance(wanted)
        answers += [len(ways), *wanted, *steer(loop, states_of(state), *map(float, wanted))]
    weights = np.cos(np.outer(np.arange(1, _SUMS + 1), np.arange(len(answers))))
    return [round(float(total), 9) for total in weights @ answers]


def is_same_behaviour(one: list[float], other: list[float]) -> bool:
    return len(one) == len(other) and bool(np.allclose(one, other, rtol=0, atol=_TOLERANCE))


def is_standard(law: RecoveryLaw, profile: Profile) -> bool:
    """Whether, with no clearance to spare, it flies as the standard law does."""
    return is_same_behaviour(behaviour(law, profile), behaviour(StandardRecovery(profile), profile))


@lru_cache(maxsize=8)
def _probes(slowest_kcas: float, fastest_kcas: float) -> list[State]:
    states = []
    for number in range(_PROBES):
        pace, dive, bank, pull = (number * math.sqrt(prime) % 1 for prime in (2, 3, 5, 7))
        airspeed_kcas, pitch_rad = 0.8 * slowest_kcas + pace**2 * fastest_kcas, (0.6 - 1.6 * dive) * math.pi / 2
        state = State._make([0.0] * len(State._fields))._replace(
            altitude_msl_m=3000.0,
            north_mps=0.6 * airspeed_kcas * math.cos(pitch_rad),
            down_mps=-0.6 * airspeed_kcas * math.sin(pitch_rad),
            bank_rad=math.tau * (bank - 0.5),
            pitch_rad=pitch_rad + 0.05,
            roll_rate_radps=pull - 0.5,
            load_factor_g=8 * pull**2,
            alpha_rad=0.2 * pull,
            airspeed_kcas=airspeed_kcas,
            mass_kg=9000.0,
        )
        states.append(state)
    return states
