"""Measuring an encounter by flying it: whether it can be recovered, and the latest fly-up that avoids the ground."""

import math
from functools import cached_property
from itertools import product

from gcas.core.compiled import Floats
from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import Simulation
from gcas.system.coupling.autopilot import Autopilot
from gcas.system.coupling.law import roll_directions
from gcas.world.contact import Outcome
from gcas.world.plant import Snapshot

RECOVERABLE_CLEARANCE_M = 30.0
EARLIEST_FLYUP_S = 1.0
NUISANCE_CLEARANCE_M = 60.0
_GRAZE_LEAD_S = 3.0
_STRIDE_CYCLES = 8


class UnprotectedFlight:
    """A scenario flown with the system off, and the fly-ups that could have branched from it."""

    def __init__(self, scenario: Scenario, wind_draws: Floats | None = None) -> None:
        switched_off = scenario.model_copy(update={"gcas": scenario.gcas.model_copy(update={"enabled": False})})
        self._simulation = simulation = Simulation(switched_off, wind_draws=wind_draws)
        self._snapshots: list[Snapshot] = []
        while not simulation.finished:
            self._snapshots.append(simulation.world.plant.snapshot(simulation.world.state))
            simulation.step()
        self.result = simulation.result()
        self._flown: dict[tuple[int, float], bool] = {}

    @property
    def is_encounter(self) -> bool:
        return self.result.cycles[-1].contact.outcome is Outcome.IMPACT

    @property
    def grazes_early(self) -> bool:
        """Whether it comes within 30 m of the ground over 3 s before it hits, which leaves reaction time no meaning."""
        early = self.result.cycles[: max(cycle_at(self.result.cycles[-1].time_s - _GRAZE_LEAD_S), 0)]
        return any(cycle.contact.least_clearance_m < RECOVERABLE_CLEARANCE_M for cycle in early)

    @cached_property
    def recoverable(self) -> bool:
        """Whether some fly-up, 1 s or more after the start, clears the ground by 30 m."""
        cycles = range(cycle_at(EARLIEST_FLYUP_S), len(self._snapshots))
        # Only a failure needs every cycle. Success is likeliest early, but not so early as to meet other ground.
        likely = cycles[max(len(cycles) - cycle_at(self._simulation.profile.recovery.look_ahead_s), 0) :]
        return self.is_encounter and any(
            self.clears(cycle, RECOVERABLE_CLEARANCE_M) for cycle in (*likely[::_STRIDE_CYCLES], *cycles)
        )

    @cached_property
    def latest_flyup_s(self) -> float | None:
        """Found by striding back from the impact and then halving. None if there is no impact, or no escape."""
        if not self.is_encounter:
            return None
        too_late = len(self._snapshots)
        for early_enough in [*range(too_late - _STRIDE_CYCLES, 0, -_STRIDE_CYCLES), 0]:
            if self.clears(early_enough, 0.0):
                while too_late - early_enough > 1:
                    middle = (early_enough + too_late) // 2
                    early_enough, too_late = (middle, too_late) if self.clears(middle, 0.0) else (early_enough, middle)
                return early_enough / CYCLES_PER_S
            too_late = early_enough
        return None

    def reaction_time_s(self, flyup_s: float | None) -> float | None:
        """The time that a fly-up left to spare. None where that has no meaning."""
        if flyup_s is None or self.grazes_early or self.latest_flyup_s is None:
            return None
        return round(self.latest_flyup_s - flyup_s, 6)

    def clears(self, cycle: int, margin_m: float) -> bool:
        """Whether any escape, begun at a cycle and held for the look-ahead, stays more than a margin above ground."""
        if (cycle, margin_m) not in self._flown:
            ways = product(self._simulation.profile.recovery.escapes, roll_directions(self._snapshots[cycle].state))
            self._flown[cycle, margin_m] = any(self.least_clearance_m(cycle, *way, margin_m) > margin_m for way in ways)
        return self._flown[cycle, margin_m]

    def least_clearance_m(self, cycle: int, escape: str, roll_direction: float, give_up_m: float = 0.0) -> float:
        """Fly one branch, in the same air, until it is sure to clear or has come down to `give_up_m`."""
        world, profile = self._simulation.world, self._simulation.profile
        state, least_m = self._snapshots[cycle].state, math.inf
        world.plant.restore(self._snapshots[cycle])
        autopilot = Autopilot(profile, escape, roll_direction)
        held_cycles = cycle_at(profile.recovery.look_ahead_s)
        for later in range(cycle, cycle + held_cycles):
            state, contact, _ = world.fly_cycle(world.plant, state, autopilot.controls, world.air_of(later))
            least_m = 0.0 if contact.outcome is Outcome.DIVERGED else min(least_m, contact.least_clearance_m)
            if least_m <= give_up_m or contact.outcome is Outcome.LEFT_TERRAIN:
                break
            climbing_away = state.down_mps < 0 < state.pitch_rate_radps and abs(state.bank_rad) < 1.0
            if climbing_away and state.altitude_msl_m - world.ground(state).highest_m > least_m:
                break
        return least_m
