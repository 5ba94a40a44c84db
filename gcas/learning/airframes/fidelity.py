"""Whether two short cuts leave a model's flight as it is: copying its state to branch it, and taking longer steps."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import WayOut
from gcas.core.profile import Profile
from gcas.core.state import State, cycle_at
from gcas.learning.airframes.trials import recover, upsets, way_out_in_turn
from gcas.simulation.rollout import offsets_m, roll_out
from gcas.system.coupling.law import StandardRecovery
from gcas.world.contact import Outcome
from gcas.world.world import World

TRUE_BRANCH_M = 1.0
STEP_RATES_HZ, FINEST_HZ = (60, 120, 240), 480
_MOST_MEDIAN_M, _MOST_WORST_M = 2.0, 5.0
_LEAD_IN_S = (0.5, 1.0, 2.5, 5.0, 8.0)
_COMPARED_S = 10.0


class StepError(NamedTuple):
    """How far the lowest point of a recovery is from that of one flown at 480 Hz."""

    median_m: float
    worst_m: float

    @property
    def is_small(self) -> bool:
        return self.median_m <= _MOST_MEDIAN_M and self.worst_m <= _MOST_WORST_M


def branch_error_m(profile: Profile, flights: int = 20, seed: int = 0) -> float:
    """The furthest that a copy, taken in a fly-up in turbulence, strays from its original in 10 s of another.

    Each copy but the first takes over the aircraft of the one before, as those of the oracle do.
    """
    profile = profile.model_copy(update={"branches_truly": True})
    worst_m, twin = 0.0, None
    for turn, scenario in enumerate(upsets(profile, flights, seed, "moderate")):
        world = World(scenario, profile)
        _fly(world, way_out_in_turn(world, turn), _LEAD_IN_S[turn % len(_LEAD_IN_S)])
        twin, way_out = world.branch(reusing=twin), way_out_in_turn(world, turn + 1)
        start, paths = world.state, [_fly(each, way_out, _COMPARED_S) for each in (world, twin)]
        if Outcome.DIVERGED in (world.contact.outcome, twin.contact.outcome):
            return math.inf
        worst_m = max(worst_m, *map(math.dist, *(offsets_m(start, path) for path in paths)))
    return worst_m


def _fly(world: World, way_out: WayOut, duration_s: float) -> list[State]:
    return list(islice(roll_out(world, world.profile, StandardRecovery(world.profile), way_out), cycle_at(duration_s)))


def step_errors(profile: Profile, flights: int = 30, seed: int = 0) -> Iterator[tuple[int, StepError]]:
    """Each step rate with its error, the lowest rate first. The flights are in calm air, at any allowed speed."""
    finest_m = _lowest_m(profile, FINEST_HZ, flights, seed)
    for rate_hz in STEP_RATES_HZ:
        errors_m = np.nan_to_num(abs(finest_m - _lowest_m(profile, rate_hz, flights, seed)), nan=math.inf)
        yield rate_hz, StepError(float(np.median(errors_m)), float(errors_m.max()))


def lowest_step_rate_hz(profile: Profile) -> int:
    """The lowest step rate whose error is small."""
    return next((rate_hz for rate_hz, error in step_errors(profile) if error.is_small), FINEST_HZ)


def _lowest_m(profile: Profile, rate_hz: int, flights: int, seed: int) -> Floats:
    """The lowest point of each recovery, or NaN if it diverged."""
    limits, stepped, found_m = profile.limits, profile.model_copy(update={"step_rate_hz": rate_hz}), []
    speeds_kcas = limits.min_airspeed_kcas, limits.max_airspeed_kcas
    for turn, scenario in enumerate(upsets(profile, flights, seed, "none", speeds_kcas)):
        world = World(scenario, stepped)
        states = recover(world, way_out_in_turn(world, turn), until_climbing=True)
        is_whole = world.contact.outcome is not Outcome.DIVERGED
        found_m.append(min(state.altitude_msl_m for state in states) if is_whole else math.nan)
    return np.array(found_m)


def untrue_short_cuts(profile: Profile) -> list[str]:
    """What must change in a profile that takes a short cut which its model does not allow."""
    changes = []
    if profile.branches_truly and (error_m := branch_error_m(profile)) > TRUE_BRANCH_M:
        changes.append(f"Set branches_truly = false: a copy of a flight strayed by {error_m:.1f} m.")
    if profile.step_rate_hz < (rate_hz := lowest_step_rate_hz(profile)):
        changes.append(f"Set step_rate_hz = {rate_hz}: longer steps move the lowest point of a recovery too far.")
    return changes
