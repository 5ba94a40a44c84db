"""Whether two short cuts leave a model's flight as it is: copying its state to branch it, and taking longer steps."""

import math
from typing import NamedTuple

import numpy as np

from gcas.core.profile import Profile
from gcas.core.state import cycle_at
from gcas.learning.airframes.trials import recover, upsets, way_out_in_turn
from gcas.simulation.rollout import offsets_m, roll_out
from gcas.system.coupling.law import StandardRecovery
from gcas.world.contact import Outcome
from gcas.world.world import World

TRUE_BRANCH_M = 1.0
STEP_RATES_HZ, FINEST_HZ = (60, 120, 240), 480
_MOST_MEDIAN_M, _MOST_WORST_M = 2.0, 5.0
_LEAD_IN_S = (0.8, 2.4, 4.8)


class StepError(NamedTuple):
    """How far the lowest point of a recovery is from that of one flown at 480 Hz."""

    median_m: float
    worst_m: float

    @property
    def is_small(self) -> bool:
        return self.median_m <= _MOST_MEDIAN_M and self.worst_m <= _MOST_WORST_M


def branch_error_m(profile: Profile, flights: int = 12, seed: int = 0) -> float:
    """The furthest that a copy, taken in a fly-up in turbulence, strays from its original as both fly another.

    Each copy but the first takes over the aircraft of the one before, as those of the oracle do.
    """
    profile = profile.model_copy(update={"branches_truly": True})
    worst_m, twin = 0.0, None
    for turn, scenario in enumerate(upsets(profile, flights, seed, "moderate")):
        world = World(scenario, profile)
        lead_in = roll_out(world, profile, StandardRecovery(profile), way_out_in_turn(world, turn))
        for _ in range(cycle_at(_LEAD_IN_S[turn % len(_LEAD_IN_S)])):
            next(lead_in, None)
        twin, way_out = world.branch(reusing=twin), way_out_in_turn(world, turn + 1)
        paths_m = [offsets_m(world.past.marks[0].plant.state, recover(each, way_out)) for each in (world, twin)]
        if Outcome.DIVERGED in (world.contact.outcome, twin.contact.outcome):
            return math.inf
        worst_m = max(worst_m, *map(math.dist, *paths_m))
    return worst_m


def step_errors(
    profile: Profile, rates_hz: tuple[int, ...] = STEP_RATES_HZ, flights: int = 30, seed: int = 0
) -> dict[int, StepError]:
    """The error at each step rate, in calm air, from the slowest usual speed to the fastest allowed."""
    speeds_kcas = profile.limits.usual_airspeeds_kcas[0], profile.limits.max_airspeed_kcas

    def lowest_m(rate_hz: int) -> list[float]:
        stepped, found_m = profile.model_copy(update={"step_rate_hz": rate_hz}), []
        for turn, scenario in enumerate(upsets(profile, flights, seed, "none", speeds_kcas)):
            world = World(scenario, stepped)
            bottom_m = min(state.altitude_msl_m for state in recover(world, way_out_in_turn(world, turn)))
            found_m.append(math.nan if world.contact.outcome is Outcome.DIVERGED else bottom_m)
        return found_m

    finest_m = np.array(lowest_m(FINEST_HZ))
    errors_m = {rate_hz: np.nan_to_num(abs(finest_m - lowest_m(rate_hz)), nan=math.inf) for rate_hz in rates_hz}
    return {rate_hz: StepError(float(np.median(row)), float(row.max())) for rate_hz, row in errors_m.items()}


def slowest_rate_hz(errors: dict[int, StepError]) -> int:
    """The lowest step rate whose error is small."""
    return min((rate_hz for rate_hz, error in errors.items() if error.is_small), default=FINEST_HZ)
