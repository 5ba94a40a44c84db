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

FLIGHTS = 200
_STILL_DIVING_RAD, _LAST_S = math.radians(10), 3.0
_EASINGS, _SPARE_G, _SPARE_DEG, _LEAST_G = 3, 0.1, 0.5, 1.3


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


def check_recovery(profile: Profile, flights: int = FLIGHTS, seed: int = 0) -> RecoveryTrials:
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


def ease_recovery(profile: Profile, flights: int = FLIGHTS) -> tuple[Profile, RecoveryTrials]:
    """The profile, with its pull and alpha lowered by as much as its recoveries pass the limits; and its trials."""
    trials = check_recovery(profile, flights)
    for _ in range(_EASINGS):
        limits, usual_g = profile.limits, profile.recovery.load_factor_g
        excess_g = trials.peak_load_factor_g - limits.max_load_factor_g + _SPARE_G if trials.overstressed else 0.0
        excess_deg = trials.peak_alpha_deg - limits.stall_alpha_deg + _SPARE_DEG if trials.stalled else 0.0
        full_g, alpha_deg = round(profile.full_load_factor_g - excess_g, 2), round(limits.max_alpha_deg - excess_deg, 1)
        # An aircraft that passes a limit by so much is out of control, and easing is no cure.
        if not (excess_g or excess_deg) or full_g < _LEAST_G or alpha_deg < 0.5 * limits.stall_alpha_deg:
            break
        profile = profile.recovering_with(load_factor_g=min(usual_g, full_g), full_load_factor_g=full_g)
        profile = profile.model_copy(update={"limits": limits.model_copy(update={"max_alpha_deg": alpha_deg})})
        trials = check_recovery(profile, flights)
    return profile, trials
