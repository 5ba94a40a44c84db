"""Measuring an encounter by flying it: whether it can be recovered, and the latest fly-up that avoids the ground."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Self

from gcas.core.compiled import Floats
from gcas.core.exchange import WayOut
from gcas.core.profile import Profile
from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.scenario.schema import GcasSettings, Scenario
from gcas.simulation.loop import ClosedLoop
from gcas.simulation.probing import Prober
from gcas.simulation.result import FlownRun
from gcas.system.coupling.law import StandardRecovery, make_law
from gcas.world.contact import Outcome
from gcas.world.randomness import GivenDraws

RECOVERABLE_CLEARANCE_M = 30.0
EARLIEST_FLYUP_S = 1.0
NUISANCE_CLEARANCE_M = 60.0
_CARRIED_ON_S, _GENTLY_CARRIED_ON_S = 30.0, 60.0
_GRAZE_LEAD_S = 3.0
_STRIDE_CYCLES, _FIRST_STRIDE_CYCLES = 8, 3
_CLIMBED_AWAY_S = 0.6
"""An approach is over once the aircraft has climbed as far as it flies in this time."""


def carried_on_cycles(profile: Profile) -> int:
    """For how long after a fly-up begins both flights are judged."""
    return cycle_at(_CARRIED_ON_S if profile.limits.aerobatic else _GENTLY_CARRIED_ON_S)


class UnprotectedFlight:
    """A scenario flown with the system off, and the fly-ups that could have branched from it.

    Args:
        scenario: Its recovery law is the one with which the latest fly-up is found.
        wind_draws: Standard normal draws for the air, used before the seed's own.
        draws: The same for any source of randomness, by its name.
    """

    def __init__(self, scenario: Scenario, wind_draws: Floats | None = None, draws: GivenDraws | None = None) -> None:
        switched_off = scenario.model_copy(update={"gcas": scenario.gcas.model_copy(update={"enabled": False})})
        self._adopt(ClosedLoop(switched_off, wind_draws=wind_draws, draws=draws))
        self.fly_to(self.simulation.last_cycle)

    @classmethod
    def of(cls, simulation: ClosedLoop) -> Self:
        """Take over a flight that has already been flown.

        Args:
            simulation: One that the system has not touched.

        Returns:
            It as an unprotected flight.
        """
        flight = cls.__new__(cls)
        flight._adopt(simulation)
        return flight

    def _adopt(self, simulation: ClosedLoop) -> None:
        self.simulation, self.prober = simulation, Prober(simulation.world)
        self._latest: dict[object, int | None] = {}

    def fly_to(self, cycle: int) -> None:
        """Carry the flight on, if it has not got so far.

        Args:
            cycle: The number of cycles of 0.1 s that it is to have flown.
        """
        simulation = self.simulation
        simulation.last_cycle = max(cycle, simulation.world.cycle)
        while not simulation.finished:
            simulation.step()

    def carry_on_after(self, flyups_s: Iterable[float]) -> None:
        """Fly on for the judged time after each of some fly-ups, so that the end of a run decides no verdict.

        Args:
            flyups_s: When they began.
        """
        for flyup_s in flyups_s:
            self.fly_to(cycle_at(flyup_s) + carried_on_cycles(self.simulation.profile))

    @property
    def result(self) -> FlownRun:
        """The flight so far."""
        return self.simulation.result()

    @property
    def is_encounter(self) -> bool:
        """Whether it hits the ground."""
        return self.simulation.world.contact.outcome is Outcome.IMPACT

    def least_clearance_m(self, first_cycle: int, last_cycle: int) -> float:
        """Find how close it came to the ground between the starts of two cycles.

        Args:
            first_cycle: The first, counted from 0.
            last_cycle: The last.

        Returns:
            The least height above the ground; infinite if none of that was flown.
        """
        world, cycles = self.simulation.world, self.simulation.cycles
        contacts = [cycle.contact for cycle in cycles[first_cycle + 1 : last_cycle + 1]] + [world.contact] * (
            world.cycle <= last_cycle
        )
        return min((contact.least_clearance_m for contact in contacts), default=math.inf)

    def stays_clear_after(self, cycle: int, clearance_m: float = NUISANCE_CLEARANCE_M) -> bool:
        """Tell whether a fly-up that began at a cycle was needless, once the flight has been carried on.

        Args:
            cycle: When the fly-up began.
            clearance_m: The nuisance clearance.

        Returns:
            Whether the flight stays above that clearance for the judged time.
        """
        return self.least_clearance_m(cycle, cycle + carried_on_cycles(self.simulation.profile)) > clearance_m

    @property
    def grazes_early(self) -> bool:
        """Whether it comes within 30 m of the ground over 3 s before it hits, which leaves reaction time no meaning."""
        return (
            self.least_clearance_m(-1, cycle_at(self.simulation.time_s - _GRAZE_LEAD_S) - 1) < RECOVERABLE_CLEARANCE_M
        )

    @property
    def recoverable(self) -> bool:
        """Whether one of the profile's own escapes, begun 1 s or more after the start, clears the ground by 30 m."""
        return self.is_encounter and self._recoverable

    @cached_property
    def _recoverable(self) -> bool:
        profile, flown = self.simulation.profile, self.simulation.cycles
        law, usual_g = StandardRecovery(profile), profile.recovery.load_factor_g
        cycles = range(cycle_at(EARLIEST_FLYUP_S), len(flown))
        # Only a failure needs every cycle. Success is likeliest early, but not so early as to meet other ground.
        likely = cycles[max(len(cycles) - cycle_at(profile.recovery.look_ahead_s), 0) :]
        for cycle in dict.fromkeys((*likely[::_STRIDE_CYCLES], *cycles[:: 4 * _STRIDE_CYCLES], *cycles)):
            ways = [way._replace(load_factor_g=usual_g) for way in law.ways_out(flown[cycle].state)]
            if self.prober.clears(cycle, profile, law, ways, RECOVERABLE_CLEARANCE_M):
                return True
        return False

    @property
    def latest_flyup_s(self) -> float | None:
        """The latest fly-up that ends somewhere safe. None if there is no impact, or no escape."""
        return self.latest_near_s(None)

    def latest_near_s(
        self, flyup_s: float | None, settings: GcasSettings | None = None, flown: WayOut | None = None
    ) -> float | None:
        """Search for the latest fly-up that ends somewhere safe.

        Args:
            flyup_s: The time of a flown fly-up, from which to search. With None, it searches back from the impact.
            settings: Those of the system, which give the law. By default, the scenario's.
            flown: The way out that was flown, which is tried first.

        Returns:
            Its time. None if there is no impact, or no escape.
        """
        if not self.is_encounter:
            return None
        settings, cycles = settings or self.simulation.scenario.gcas, self.simulation.cycles
        profile = settings.applied_to(self.simulation.profile)
        key = settings.recovery, profile.recovery.model_dump_json()
        if key not in self._latest:
            law, best = make_law(settings.recovery, profile), [flown]

            def clears(cycle: int) -> bool:
                ways = sorted(law.ways_out(cycles[cycle].state), key=lambda way: way != best[0])
                found = self.prober.clears(cycle, profile, law, ways, 0.0)
                best[0] = found or best[0]
                return found is not None

            self._latest[key] = _last_that(clears, len(cycles) if flyup_s is None else cycle_at(flyup_s), len(cycles))
        latest = self._latest[key]
        return None if latest is None else latest / CYCLES_PER_S

    def reaction_time_s(
        self, flyup_s: float | None, settings: GcasSettings | None = None, flown: WayOut | None = None
    ) -> float | None:
        """Find the time that a fly-up left to spare.

        Args:
            flyup_s: When it began.
            settings: Those of the system, which give the law. By default, the scenario's.
            flown: The way out that was flown, which is tried first.

        Returns:
            How much later it could have begun. None where that has no meaning, as for one in an earlier approach.
        """
        if flyup_s is None or not self.is_encounter or self.grazes_early or self._climbs_away_after(cycle_at(flyup_s)):
            return None
        latest_s = self.latest_near_s(flyup_s, settings, flown)
        return None if latest_s is None else round(latest_s - flyup_s, 6)

    def _climbs_away_after(self, first: int) -> bool:
        """Whether a descent that was under way ends, and the aircraft climbs clear, before it comes down again."""
        states = [cycle.state for cycle in self.simulation.cycles[first:]]
        lowest_m, has_climbed = math.inf, False
        for state in states if states and states[0].down_mps > 0.0 else ():
            lowest_m = min(lowest_m, state.altitude_msl_m)
            has_climbed = has_climbed or state.altitude_msl_m > lowest_m + _CLIMBED_AWAY_S * state.ground_speed_mps
            if has_climbed and state.down_mps > 0.0:
                return True
        return False


def _last_that(clears: Callable[[int], bool], guess: int, too_late: int) -> int | None:
    """Stride away from a guess, by ever longer steps while it clears and by even ones while it does not, then halve."""
    early_enough, trial, stride = None, guess + _FIRST_STRIDE_CYCLES, _FIRST_STRIDE_CYCLES
    while trial < too_late and clears(trial):
        early_enough, stride = trial, 2 * stride if early_enough else stride
        trial += stride
    too_late, stride = min(trial, too_late), _FIRST_STRIDE_CYCLES
    while early_enough is None:
        if too_late == 0:
            return None
        trial, stride = max(too_late - stride, 0), _STRIDE_CYCLES
        early_enough, too_late = (trial, too_late) if clears(trial) else (None, trial)
    while too_late - early_enough > 1:
        middle = (early_enough + too_late) // 2
        early_enough, too_late = (middle, too_late) if clears(middle) else (early_enough, middle)
    return early_enough
