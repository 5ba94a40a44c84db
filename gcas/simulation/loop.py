"""The closed loop: sense, assess, hand over, fly."""

import math
from collections.abc import Sequence
from copy import copy, deepcopy
from functools import partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.exchange import Reading
from gcas.core.profile import load_profile
from gcas.core.state import Controls, State, cycle_at
from gcas.scenario.environment import SensorSettings
from gcas.scenario.files import ScenarioSource, load_scenario
from gcas.scenario.schema import Scenario
from gcas.simulation.oracle import Oracle
from gcas.simulation.record import Cycle
from gcas.simulation.result import FlownRun, Provenance
from gcas.system.assembly import System
from gcas.system.assessment.verdict import Trigger, Verdict
from gcas.system.flyups import FlyUp
from gcas.world.own_pilot import OwnPilot, Pilot, RecordedPilot, checked_controls
from gcas.world.pilot import ScriptedPilot
from gcas.world.randomness import GivenDraws, stored_draws, stream
from gcas.world.sensors import Sensors
from gcas.world.terrain import open_onboard_map
from gcas.world.world import World

SWITCHED_OFF = Verdict(fire=False, warning=False, time_to_flyup_s=math.nan)


class Parting(NamedTuple):
    """The moment at which a fly-up took the aircraft, and the pilot as they then were."""

    cycle: int
    pilot: ScriptedPilot | OwnPilot


class ClosedLoop:
    """One run, a cycle at a time. A pilot or trigger of your own takes the place of the scenario's."""

    result_class: ClassVar[type[FlownRun]] = FlownRun

    def __init__(
        self,
        scenario: ScenarioSource,
        *,
        pilot: Pilot | None = None,
        trigger: Trigger | None = None,
        wind_draws: Floats | None = None,
        draws: GivenDraws | None = None,
        world: World | None = None,
    ) -> None:
        self.scenario = scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
        given = stored_draws(scenario) | dict(draws or {})
        if wind_draws is not None:
            given["wind"] = wind_draws
        self.profile = profile = load_profile(scenario.aircraft.model)
        self.world = world = world or World(scenario, profile, given.get("wind"))
        self._sensors = Sensors(scenario.sensors, scenario.seed, scenario.faults, given.get("sensors"))
        self._pilot: ScriptedPilot | OwnPilot
        if pilot is not None:
            self._pilot = OwnPilot(pilot, type(pilot).__name__)
        elif scenario.stored.stick_file:
            self._pilot = OwnPilot(RecordedPilot(scenario.stored.stick_file), "recorded")
        else:
            self._pilot = ScriptedPilot(scenario, profile, world.state, given.get("pilot"))
        self.system = self._assemble(trigger) if scenario.gcas.enabled else None
        self.last_cycle = cycle_at(scenario.duration_s)
        """The run ends here, unless the ground ends it sooner."""
        self.partings: list[Parting] | None = None
        """If this is made a list, each fly-up adds to it, so that the flight can be flown on without that fly-up."""
        self._verdict, self._was_flying_up = SWITCHED_OFF, False
        self._cycles: list[Cycle] = []
        self._stepped_cycles = 0
        self._reading: Reading | None = None
        prepared = self.system.prepared if self.system and self.system.uses_predictor else None
        self._provenance = Provenance(
            given,
            self._pilot.name if isinstance(self._pilot, OwnPilot) else None,
            None if trigger is None else type(trigger).__name__,
            calibrated=bool(prepared and (prepared.bounds or prepared.is_built_in)),
        )

    def _assemble(self, trigger: Trigger | None) -> System:
        scenario = self.scenario
        onboard = open_onboard_map(scenario.terrain, scenario.map, stream(scenario.seed, "map"))
        oracle = partial(Oracle, self.world)
        return System(scenario.gcas, scenario.aircraft, onboard, self._sensors.grade, trigger=trigger, oracle=oracle)

    @property
    def flying_up(self) -> bool:
        """Whether the system has the controls."""
        return self.system is not None and self.system.handover.autopilot is not None

    @property
    def flyups(self) -> list[FlyUp]:
        """The fly-ups so far, each with its `start_s` and `end_s`."""
        return self.system.flyups if self.system else []

    @property
    def cycles(self) -> Sequence[Cycle]:
        """A record of each cycle that has been flown."""
        return self._cycles

    @property
    def time_s(self) -> float:
        """The time that has been flown."""
        return self.world.time_s

    @property
    def state(self) -> State:
        """The true state now."""
        return self.world.state

    @property
    def finished(self) -> bool:
        """Whether the run has reached its end, the ground or the edge of the map."""
        return self.world.cycle >= self.last_cycle or not self.world.is_flying

    def sense(self) -> Reading:
        """Read the sensors. The next step uses the same reading.

        Returns:
            The sensed `state`, its age `latency_s`, and `radar_height_m`. The state is NaN during a dropout.
        """
        states, *others = self._sensed()
        # NumPy would copy it field by field, which takes ten times as long.
        return Reading(np.frombuffer(bytearray(states.tobytes()), states.dtype), *others)

    def _sensed(self) -> Reading:
        """With exact sensors, this holds the aircraft's own record, which the next step overwrites."""
        if self._reading is None:
            world = self.world
            self._reading = self._sensors.sense(world.now, world.state, world.contact.terrain_msl_m)
        return self._reading

    def step(self, controls: Controls | None = None) -> Cycle:
        """Decide on the present cycle of 0.1 s, and fly it.

        Args:
            controls: These take the pilot's place for this cycle. During a fly-up the system flies, as ever.

        Returns:
            What was known and decided at the start of the cycle.
        """
        world, system, pilot = self.world, self.system, self._pilot
        if self.finished:
            raise RuntimeError("The run has ended: check `finished` before each step.")
        held = None if controls is None else checked_controls(controls, "Simulation.step")
        time_s, state, autopilot = world.time_s, world.state, None
        override = pilot.observe(time_s, state, world.ground, self._verdict.warning, self._was_flying_up)
        if system is None:
            if self._reading is None and self._sensors.has_memory:
                self._sensed()
            cycle = Cycle(time_s, state, world.contact, SWITCHED_OFF, None, override)
        else:
            self._verdict = verdict = system.assess(self._sensed())
            if verdict.fire or system.handover.is_engaged:
                system.hand_over(world.cycle, override, state)
                autopilot = system.handover.autopilot
                self._note_hand_over(autopilot is not None)
            navigator = system.navigator
            cycle = Cycle(
                time_s, state, world.contact, verdict, autopilot.way_out if autopilot else None, override,
                navigator.coasted_cycles > 0 and verdict.valid, navigator.doubt_m, navigator.disagreement,
            )  # fmt: skip
        self._cycles.append(cycle)
        self._reading = None
        if held is None or autopilot:
            world.advance((autopilot or pilot).fly)
        else:
            self._stepped_cycles += 1
            world.advance(lambda _: held)
        return cycle

    def _note_hand_over(self, flying_up: bool) -> None:
        if flying_up and not self._was_flying_up and self.partings is not None:
            self.partings.append(Parting(self.world.cycle, deepcopy(self._pilot)))
        elif self._was_flying_up and not flying_up:
            self._pilot.take_back(self.time_s, self.world.state, self.world.ground)
        self._was_flying_up = flying_up

    def left_alone(self, parting: Parting, reusing: World | None = None) -> Self:
        """The same flight with the system switched off, just as one of its fly-ups was about to begin.

        Args:
            parting: One of `partings`.
            reusing: A finished branch's world, whose aircraft is taken over to spare loading one.

        Returns:
            That flight, one cycle on.
        """
        twin = copy(self)
        twin.system, twin.partings, twin._verdict, twin._was_flying_up, twin._reading = (
            None,
            None,
            SWITCHED_OFF,
            False,
            None,
        )
        twin.world, twin._pilot = self.world.branch(parting.cycle, reusing), deepcopy(parting.pilot)
        twin._sensors = Sensors(SensorSettings(), 0)
        twin._cycles = [
            *self._cycles[: parting.cycle],
            Cycle(twin.time_s, twin.state, twin.world.contact, SWITCHED_OFF),
        ]
        # The pilot has already observed that cycle.
        twin.world.advance(twin._pilot.fly)
        return twin

    def branch(self) -> Self:
        """A copy that carries on independently, in the same air and with the same sensor noise.

        Returns:
            The copy, which has a pilot and a system of its own. `copy.deepcopy` gives the same.
        """
        return deepcopy(self)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        twin = memo[id(self)] = copy(self)
        # The record so far never changes, so only the lists are copied.
        memo[id(self._cycles)], memo[id(self._provenance)] = list(self._cycles), self._provenance
        memo[id(self._verdict)] = self._verdict
        if self.system:
            memo[id(self.system.flyups)] = list(self.system.flyups)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def run(self) -> FlownRun:
        """Fly to the end.

        Returns:
            The result of the run.
        """
        while not self.finished:
            self.step()
        return self.result()

    def result(self) -> FlownRun:
        """Sum up the run, which may carry on afterwards.

        Returns:
            The result of what has been flown so far.
        """
        world = self.world
        way_out = self._cycles[-1].way_out if self._cycles else None
        last = Cycle(self.time_s, world.state, world.contact, self._verdict, way_out)
        return self.result_class(
            self.scenario,
            [*self._cycles, last],
            list(self.flyups),
            world.peak_load_factor_g,
            self._provenance._replace(stepped=self._stepped_cycles),
            list(world.past.controls),
        )


def simulate(
    scenario: ScenarioSource,
    *,
    pilot: Pilot | None = None,
    trigger: Trigger | None = None,
    wind_draws: Floats | None = None,
) -> FlownRun:
    """Fly a scenario to its end."""
    return ClosedLoop(scenario, pilot=pilot, trigger=trigger, wind_draws=wind_draws).run()
