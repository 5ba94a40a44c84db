"""Flying a recovery on from a world, outside the loop. The oracle, the judge and the training flights all use this."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count

import numpy as np

from gcas.core.compiled import Floats, kernel
from gcas.core.exchange import WayOut
from gcas.core.geometry import degrees_to_offset, local_scales
from gcas.core.profile import Profile
from gcas.core.state import CONTROL_S, CONTROLS_PER_CYCLE, State, cycle_at
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import RecoveryLaw, StandardRecovery
from gcas.system.prediction.point_mass import MAX_LOOK_AHEADS
from gcas.world.contact import Outcome
from gcas.world.wind import Winds
from gcas.world.world import World

_GUST_MEMORY_S = 2.0


def roll_out(
    world: World, profile: Profile, law: RecoveryLaw, way_out: WayOut, air: Iterator[Winds] | None = None
) -> Iterator[State]:
    """The state after each cycle of a way out, through the ground if need be. It ends only if the flight diverges."""
    # A law of the user's may have a memory, which a trial must leave as it was.
    fly = Autopilot(profile, law if type(law) is StandardRecovery else deepcopy(law), way_out).fly
    while True:
        world.advance(fly, next(air) if air else None)
        if world.contact.outcome is Outcome.DIVERGED:
            return
        yield world.state if world.is_flying else world.plant.state()


def over_look_ahead(start: State, flown: Iterator[State], look_ahead_s: float, past_bottom_s: float) -> list[State]:
    """The states for the look-ahead, or until `past_bottom_s` after the lowest point if that is later."""
    states, last_cycle, past_bottom = [start], cycle_at(look_ahead_s), cycle_at(past_bottom_s)
    for cycle, state in zip(range(1, cycle_at(MAX_LOOK_AHEADS * look_ahead_s) + 1), flown, strict=False):
        states.append(state)
        if state.down_mps > 0 and cycle + past_bottom > last_cycle:
            last_cycle = cycle + past_bottom
        if cycle >= last_cycle:
            break
    return states


def steady_air(state: State) -> Iterator[Winds]:
    """The best guess at the air to come: the mean wind, and the present gust dying away."""
    mean_north_mps, mean_east_mps, north_mps, east_mps, down_mps, turbulence_mps = state.wind
    for first in count(0, CONTROLS_PER_CYCLE):
        shares = (math.exp(-(first + period) * CONTROL_S / _GUST_MEMORY_S) for period in range(CONTROLS_PER_CYCLE))
        yield [
            (mean_north_mps, mean_east_mps, s * north_mps, s * east_mps, s * down_mps, turbulence_mps) for s in shares
        ]


def offsets_m(origin: State, states: Sequence[State]) -> Floats:
    """North, east and up of each state from the origin."""
    return _offsets_m(
        np.array([state.position for state in states]) - origin.position, origin.latitude_deg, origin.altitude_msl_m
    )


@kernel
def _offsets_m(changes: Floats, latitude_deg: float, altitude_msl_m: float) -> Floats:
    scales = local_scales(latitude_deg, altitude_msl_m)
    for change in changes:
        change[0], change[1] = degrees_to_offset(scales, change[0], change[1])
    return changes
