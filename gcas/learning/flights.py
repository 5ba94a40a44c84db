"""Recoveries flown in JSBSim from the whole envelope: the one data set behind every predictor."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32, Records
from gcas.core.profile import Profile
from gcas.core.state import CYCLES_PER_S, HISTORY_CYCLES, States, states_of
from gcas.learning.envelope import Draw, LeadIn, draw_flight, draw_settings
from gcas.scenario.surprises import MismatchSettings
from gcas.simulation.rollout import offsets_m, over_look_ahead, roll_out
from gcas.system.coupling.law import StandardRecovery
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS, PAST_BOTTOM_S
from gcas.world.contact import Outcome
from gcas.world.plant import Plant
from gcas.world.world import World

MAX_DELAY_CYCLES = 3
PATH_STRIDE = 2
_OTHER_SETTINGS_SHARE = 0.14
_PAST_BOTTOM_S = PAST_BOTTOM_S + 1.5


class Flights(NamedTuple):
    """One entry for each flight."""

    history: States
    """The true states up to the fly-up: usually ten cycles, and a few more to sense them late."""
    path_m: Floats32
    """North, east and up from the start of the fly-up, every PATH_STRIDE cycles."""
    law: Records
    """The settings with which the way out was flown."""
    escape: NDArray[np.str_]
    air: NDArray[np.int64]
    """Its place in AIRS."""
    mismatched: NDArray[np.bool_]


def fly_batch(
    profile: Profile,
    seed: tuple[int, ...],
    count: int,
    *,
    focus: str = "",
    other_settings: bool = False,
    history_cycles: int = HISTORY_CYCLES,
) -> Flights:
    """A batch depends only on its seed. Its flights share a plant, whose leftovers only widen the envelope.

    With `other_settings`, some flights have other settings of the law than the profile's.
    """
    rng, plant, usual = np.random.default_rng(seed), Plant(profile, adjustable=True), StandardRecovery(profile)
    flights: list[tuple[object, ...]] = []
    while len(flights) < count:
        is_other = other_settings and rng.random() < _OTHER_SETTINGS_SHARE
        law = StandardRecovery(draw_settings(profile, rng)) if is_other else usual
        if flight := _fly_one(law, plant, rng, draw_flight(profile, rng, focus), history_cycles + MAX_DELAY_CYCLES):
            flights.append(flight)
        else:
            plant = Plant(profile, adjustable=True)
    return Flights(*(np.array(column) for column in zip(*flights, strict=True)))


def _fly_one(
    law: StandardRecovery, plant: Plant, rng: np.random.Generator, draw: Draw, kept: int
) -> tuple[object, ...] | None:
    """It keeps so many states before the fly-up. None if it diverged."""
    profile = law.profile
    world = World(draw.scenario, profile, plant=plant)
    lead_in, history = LeadIn(law, rng, world.state), [world.state] * kept
    for begin, cycles in lead_in.legs(draw):
        flying = begin(history[-1])
        for _ in range(cycles):
            world.advance(flying)
            if world.contact.outcome is Outcome.DIVERGED:
                return None
            history.append(plant.state())
    start, look_ahead_s = history[-1], profile.recovery.look_ahead_s
    way_out = lead_in.way_out(start)
    flown = over_look_ahead(start, roll_out(world, profile, law, way_out), look_ahead_s, _PAST_BOTTOM_S)
    if world.contact.outcome is Outcome.DIVERGED:
        return None
    path_m = _padded(
        offsets_m(start, flown[::PATH_STRIDE]), int(MAX_LOOK_AHEADS * look_ahead_s * CYCLES_PER_S / PATH_STRIDE) + 1
    )
    mismatched = draw.scenario.mismatch != MismatchSettings()
    return states_of(*history[-kept:]), path_m, law.settings[way_out][0], way_out.escape, draw.air, mismatched


def _padded(path_m: Floats, points: int) -> Floats32:
    """The settled climb carried on in a straight line, so that all paths have one length."""
    onward = np.arange(1, points - len(path_m) + 1)[:, None] * (path_m[-1] - path_m[-2])
    return np.vstack([path_m, path_m[-1] + onward]).astype(np.float32)
