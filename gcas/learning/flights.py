"""Recoveries flown in JSBSim from the whole envelope: the one data set behind every predictor."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gcas.core.atmosphere import true_airspeed_mps
from gcas.core.compiled import Floats, Floats32
from gcas.core.profile import Profile
from gcas.core.state import CONTROLS_PER_CYCLE, CYCLES_PER_S, HISTORY_CYCLES, STATE_DTYPE, Controls, State, States
from gcas.learning.envelope import Draw, draw_flight, draw_lead_in
from gcas.simulation.rollout import fly_recovery, offsets_m, steady_air
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import roll_directions
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS, PAST_BOTTOM_S
from gcas.world.plant import Plant, Wind
from gcas.world.trim import start_flight
from gcas.world.wind import DRAWS_PER_CYCLE, wind_history

MAX_DELAY_CYCLES = 3
PATH_STRIDE = 2
_LEAD_IN_LIMIT_S = 10


class Flights(NamedTuple):
    """One entry for each flight."""

    history: States
    """The true states up to the fly-up: ten cycles, and a few more to sense them late."""
    path_m: Floats32
    """North, east and up from the start of the fly-up, every PATH_STRIDE cycles."""
    blind_path_m: Floats32
    """The same from a copy of the flight that meets no more gusts, as the oracle flies it; else empty."""
    escape: Floats
    """The escape's place in the profile."""
    roll_direction: Floats
    gusty: Floats
    """1 in turbulence, wind noise or a gust."""


def fly_batch(
    profile: Profile, seed: tuple[int, ...], count: int, *, focus: str = "", blind_too: bool = False
) -> Flights:
    """A batch depends only on its seed. Its flights share a plant, whose leftovers only widen the envelope."""
    rng, plant = np.random.default_rng(seed), Plant(profile)
    flights: list[tuple[object, ...]] = []
    while len(flights) < count:
        flight = _fly_one(profile, plant, rng, draw_flight(profile, rng, focus), len(flights), blind_too)
        if np.isfinite(flight[1]).all():
            flights.append(flight)
        else:
            plant = Plant(profile)
    return Flights(*(np.array(column) for column in zip(*flights, strict=True)))


def _fly_one(
    profile: Profile, plant: Plant, rng: np.random.Generator, draw: Draw, number: int, blind_too: bool
) -> tuple[States, Floats32, Floats32, float, float, float]:
    longest_s = MAX_LOOK_AHEADS * profile.recovery.look_ahead_s
    draws = rng.standard_normal((int((longest_s + _LEAD_IN_LIMIT_S) * CYCLES_PER_S) + 2, DRAWS_PER_CYCLE))
    airspeed_mps = true_airspeed_mps(draw.entry.airspeed_kcas, draw.entry.altitude_msl_m)
    air = wind_history(draw.wind, draws, airspeed_mps, rng.uniform(0, math.tau)).tolist()
    state = start_flight(plant, profile, draw.entry, air[0])
    history, period = [state] * (HISTORY_CYCLES + MAX_DELAY_CYCLES), 0
    for begin, cycles in draw_lead_in(profile, rng, draw, state):
        controls: Callable[[State], Controls] = begin(state)
        for _ in range(cycles):
            for _ in range(CONTROLS_PER_CYCLE):
                state = plant.fly(controls(state), air[period])
                period += 1
            history.append(state)

    escapes = list(profile.recovery.escapes)
    escape = int(rng.integers(len(escapes)))
    # Late or noisy sensors sometimes choose the slightly longer way round.
    misjudged_rad = rng.normal(0, 0.25) * (rng.random() < 0.25)
    directions = roll_directions(state._replace(bank_rad=state.bank_rad + misjudged_rad))[::-1]
    roll_direction = directions[number % len(directions)]

    def recover(winds: list[Wind]) -> Floats32:
        autopilot = Autopilot(profile, escapes[escape], roll_direction)
        flown = fly_recovery(plant, profile, state, autopilot, winds, past_bottom_s=PAST_BOTTOM_S + 1.5)
        return _padded(offsets_m(state, flown)[::PATH_STRIDE], int(longest_s * CYCLES_PER_S / PATH_STRIDE) + 1)

    snapshot = plant.snapshot(state)
    path_m, blind_path_m = recover(air[period:]), np.empty((0, 3), np.float32)
    if blind_too:
        plant.restore(snapshot)
        blind_path_m = recover(steady_air(state, longest_s))
    recent = np.array(history[-HISTORY_CYCLES - MAX_DELAY_CYCLES :], dtype=STATE_DTYPE)
    return recent, path_m, blind_path_m, float(escape), roll_direction, float(air.count(air[0]) < len(air))


def _padded(path_m: Floats, points: int) -> Floats32:
    """The settled climb carried on in a straight line, so that all paths have one length."""
    onward = np.arange(1, points - len(path_m) + 1)[:, None] * (path_m[-1] - path_m[-2])
    return np.vstack([path_m, path_m[-1] + onward]).astype(np.float32)
