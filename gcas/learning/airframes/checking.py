"""Whether a profile's recoveries do their job, and do no harm."""

import math
from typing import NamedTuple

import numpy as np

from gcas.core.geometry import axes_of, climb_rad
from gcas.core.profile import Profile
from gcas.core.state import cycle_at
from gcas.learning.airframes.trials import recover, upsets, way_out_in_turn
from gcas.world.contact import Outcome
from gcas.world.world import World

_STILL_DIVING_RAD, _LAST_S = math.radians(10), 3.0


class RecoveryTrials(NamedTuple):
    """The peaks over some recoveries, and how many of them had each fault."""

    flights: int
    peak_load_factor_g: float
    peak_alpha_deg: float
    overstressed: int
    stalled: int
    still_diving: int
    diverged: int

    @property
    def passed(self) -> bool:
        return not (self.overstressed or self.stalled or self.still_diving or self.diverged)


def check_recovery(profile: Profile, flights: int = 200, seed: int = 0) -> RecoveryTrials:
    """Fly each escape, at the usual pull and at the full pull, from dives and banks in moderate turbulence."""
    limits, rows = profile.limits, []
    for turn, scenario in enumerate(upsets(profile, flights, seed, "moderate")):
        world = World(scenario, profile)
        states = recover(world, way_out_in_turn(world, turn))
        path_rad = np.mean([climb_rad(axes_of(state)[1]) for state in states[-cycle_at(_LAST_S) :]])
        alpha_deg = math.degrees(max(state.alpha_rad for state in states))
        rows.append((world.peak_load_factor_g, alpha_deg, path_rad, world.contact.outcome is Outcome.DIVERGED))
    peak_g, peak_deg, path_rad, diverged = np.array(rows).T
    faults = peak_g > limits.max_load_factor_g, peak_deg > limits.stall_alpha_deg, path_rad < -_STILL_DIVING_RAD
    return RecoveryTrials(
        flights, float(peak_g.max()), float(peak_deg.max()), *(int(fault.sum()) for fault in (*faults, diverged))
    )
