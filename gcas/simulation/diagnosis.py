"""Why a flight hit the ground with the system on.

The record shows the last cycle at which the system held a way out to be open. That way out is flown from there in the
true world. Either it does not clear, and the system was misled, or it does, and the system then let go of it.
"""

from collections.abc import Sequence
from itertools import islice

from gcas.core.exchange import WayOut
from gcas.core.profile import load_profile
from gcas.simulation.causes import Cause
from gcas.simulation.misleading import Passage, what_misled
from gcas.simulation.probing import Prober
from gcas.simulation.record import Cycle
from gcas.simulation.result import FlownRun
from gcas.simulation.rollout import roll_out
from gcas.system.assessment.verdict import Verdict
from gcas.system.coupling.law import make_law
from gcas.world.contact import Outcome
from gcas.world.world import World


def diagnose(result: FlownRun) -> Cause | None:
    """The cause of a run's impact.

    Args:
        result: A run that has just been flown, not one that was read from a folder.

    Returns:
        The cause, or None if the run did not hit the ground.
    """
    scenario, cycles = result.scenario, result.cycles[:-1]
    if result.cycles[-1].contact.outcome is not Outcome.IMPACT:
        return None
    if not scenario.gcas.enabled or scenario.aircraft.gear_down:
        return Cause.SWITCHED_OFF
    if scenario.gcas.trigger != "recovery" or result.provenance.trigger:
        return _kept_from_acting(result, _last_approach(cycles)) or Cause.TRIGGER
    last = next((index for index in reversed(range(len(cycles))) if is_open(cycles[index].verdict)), None)
    if last is None:
        return _kept_from_acting(result, 0) or Cause.NO_WAY_OUT
    return _Inquiry(result, last).cause()


def is_open(verdict: Verdict) -> bool:
    """Whether the system held that a fly-up begun at once would clear by the buffer."""
    return verdict.valid and verdict.clearance_m >= verdict.buffer.total_m - verdict.buffer.timing_m


def _last_approach(cycles: Sequence[Cycle]) -> int:
    """The last cycle at which the pilot flew, and the system saw nothing amiss."""
    calm = (
        index
        for index, cycle in enumerate(cycles)
        if cycle.verdict.valid and not (cycle.flying_up or cycle.verdict.warning or cycle.verdict.fire)
    )
    return max(calm, default=0)


def _kept_from_acting(result: FlownRun, first: int) -> Cause | None:
    """What stopped a fly-up from starting or going on, from some cycle to the end."""
    cycles, command_s = result.cycles[first:-1], result.scenario.gcas.command_flyup_at_s
    if any(cycle.override for cycle in cycles):
        return Cause.OVERRIDE
    if command_s is not None and cycles and cycles[0].time_s < command_s:
        return Cause.COMMANDED
    if any(not (cycle.verdict.valid or cycle.flying_up) for cycle in cycles):
        return Cause.SENSOR
    return None


class _Inquiry:
    """Into the last way out that was held to be open, which was found at one cycle and trusted until another."""

    def __init__(self, result: FlownRun, last_open: int) -> None:
        scenario, cycles = result.scenario, result.cycles
        self._result, self._found, self._next = result, last_open, last_open + 1
        corridor = cycles[last_open].verdict.corridor
        while corridor is not None and self._found and cycles[self._found - 1].verdict.corridor is corridor:
            self._found -= 1
        aircraft = load_profile(scenario.aircraft.model)
        self._profile = scenario.gcas.applied_to(aircraft)
        self._law = make_law(scenario.gcas.recovery, self._profile)
        self._world, controls = World(scenario, aircraft, result.provenance.draws.get("wind")), iter(result.controls)
        while self._world.cycle < self._next and self._world.is_flying:
            self._world.advance(lambda _: next(controls))
        self._prober = Prober(self._world)

    def cause(self) -> Cause:
        result, found = self._result, self._result.cycles[self._found]
        way_out = found.verdict.way_out or self._law.ways_out(found.state)[0]
        rest = result.cycles[self._found : -1]
        if all(cycle.way_out and cycle.way_out.escape == way_out.escape for cycle in rest):
            return what_misled(
                result, self._found, [Passage(cycle.state, cycle.contact) for cycle in result.cycles[self._found :]]
            )
        if self._least_clearance_m(self._found, way_out) <= found.verdict.buffer.minimum_m:
            return what_misled(result, self._found, self._passages(way_out))
        return _kept_from_acting(result, self._found) or self._how_it_was_let_go(way_out)

    def _how_it_was_let_go(self, way_out: WayOut) -> Cause:
        found, then = self._result.cycles[self._found], self._result.cycles[self._next]
        if found.coasting or then.coasting or then.disagreement:
            return Cause.SENSOR
        has_closed = not found.flying_up and (
            not self._world.is_flying or self._least_clearance_m(self._next, way_out) <= 0.0
        )
        if has_closed:
            return Cause.CLOSED_BETWEEN_CYCLES
        if then.verdict.fallback:
            return Cause.FALLBACK
        return Cause.WORSE_ESCAPE if then.flying_up else Cause.LEFT_TO_PILOT

    def _least_clearance_m(self, cycle: int, way_out: WayOut) -> float:
        return self._prober.fly(cycle, self._profile, self._law, way_out).least_clearance_m

    def _passages(self, way_out: WayOut) -> list[Passage]:
        """Each cycle of the way out that was last probed."""
        assert self._prober.spent is not None
        cycles, world = self._prober.spent.cycle - self._found, self._world.branch(self._found)
        start = Passage(world.state, world.contact)
        flown = islice(roll_out(world, self._profile, self._law, way_out), cycles)
        return [start, *(Passage(world.state, world.contact) for _ in flown)]
