"""The closed loop: sense, assess, hand over, fly."""

import math
from typing import ClassVar

from gcas.core.compiled import Floats
from gcas.core.exchange import Situation
from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.scenario.files import ScenarioSource, load_scenario
from gcas.scenario.schema import Scenario
from gcas.simulation.record import Cycle, FlyUp, describe_flyup
from gcas.simulation.result import Result
from gcas.system.assembly import System, assemble, escapes_of
from gcas.system.assessment.release import Release
from gcas.system.assessment.verdict import STAND_DOWN, Trigger, Verdict
from gcas.system.coupling.handover import Handover
from gcas.system.coupling.law import choose_roll_direction
from gcas.system.prediction.catalogue import profile_flown
from gcas.world.contact import Outcome
from gcas.world.pilot import Pilot, ScriptedPilot
from gcas.world.world import World

_SWITCHED_OFF = Verdict(fire=False, warning=False, time_to_flyup_s=math.nan)


class Simulation:
    """One run, a cycle at a time. A pilot or trigger of your own takes the place of the scenario's."""

    result_class: ClassVar[type[Result]] = Result

    def __init__(
        self,
        scenario: ScenarioSource,
        *,
        pilot: Pilot | None = None,
        trigger: Trigger | None = None,
        wind_draws: Floats | None = None,
    ) -> None:
        self.scenario = scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
        profile = profile_flown(scenario.aircraft.model, scenario.gcas.predictor)
        self.profile = profile = profile.recovering_at(scenario.gcas.load_factor_g)
        self.world = world = World(scenario, profile, wind_draws)
        self._pilot = pilot or ScriptedPilot(scenario.pilot, scenario.reaction, profile, world.state, world.ground)
        self._handover = Handover(profile, scenario.gcas.command_flyup_at_s)
        self._system = assemble(scenario, profile, world, self._handover, trigger) if scenario.gcas.enabled else None
        self._release = Release(self.profile.release_margin_m)
        self._first_escape = escapes_of(scenario, profile)[0]
        self._last_cycle = cycle_at(scenario.duration_s)
        self._verdict = _SWITCHED_OFF
        self._cycles: list[Cycle] = []
        self._flyups: list[FlyUp] = []
        self._given = wind_draws, tuple(name for name, own in (("pilot", pilot), ("trigger", trigger)) if own)

    @property
    def flying_up(self) -> bool:
        return self._handover.autopilot is not None

    @property
    def time_s(self) -> float:
        return (self.world.cycle - 1 + self.world.contact.share) / CYCLES_PER_S

    @property
    def finished(self) -> bool:
        return self.world.cycle >= self._last_cycle or self.world.contact.outcome is not Outcome.NO_IMPACT

    def step(self) -> Cycle:
        """Decide on the present cycle and fly it. Returns what was known and decided at its start."""
        if self.finished:
            raise RuntimeError("The run has ended: check `finished` before each step.")
        world, handover, time_s = self.world, self._handover, self.time_s
        override = self._pilot.observe(time_s, world.state, self._verdict.warning, handover.autopilot is not None)
        if system := self._system:
            situation = self._sense()
            valid = math.isfinite(sum(situation.state))
            self._verdict = verdict = system.trigger.assess(situation, system.scanner) if valid else STAND_DOWN
            if verdict.fire or handover.is_engaged:
                self._hand_over(system, situation, override)
        self._cycles.append(cycle := Cycle(time_s, world.state, world.contact, self._verdict, self.flying_up))
        world.advance((handover.autopilot or self._pilot).controls)
        return cycle

    def _sense(self) -> Situation:
        sensors, autopilot = self.world.sensors, self._handover.autopilot
        state, history = sensors.sense(self.world.state)
        escape = autopilot.escape if autopilot else self._first_escape
        return Situation(state, history, escape, choose_roll_direction(state), sensors.latency_s, sensors.noise_level)

    def _hand_over(self, system: System, situation: Situation, override: bool) -> None:
        verdict, time_s = self._verdict, self.time_s
        escape = verdict.escape or self._first_escape
        roll_direction = situation.roll_direction if verdict.roll_direction is None else verdict.roll_direction
        straight_ahead = situation.escape == escape == self._first_escape
        change = self._handover.update(
            self.world.cycle,
            fire=verdict.fire,
            release=self.flying_up and self._release.is_due(situation.state, verdict, straight_ahead),
            override=override,
            escape=escape,
            roll_direction=roll_direction,
            switch=verdict.switch,
        )
        if change in ("triggered", "commanded"):
            self._release = Release(self.profile.release_margin_m)
            chosen = situation._replace(escape=escape, roll_direction=roll_direction)
            self._flyups.append(describe_flyup(time_s, change, chosen, verdict, system.predictor))
        elif change == "switched":
            self._flyups[-1] = self._flyups[-1]._replace(switches=(*self._flyups[-1].switches, (time_s, escape)))
        elif change:
            self._flyups[-1] = self._flyups[-1]._replace(end_s=time_s, ended_by=change)

    def run(self) -> Result:
        """Fly to the end."""
        while not self.finished:
            self.step()
        return self.result()

    def result(self) -> Result:
        """The run so far."""
        world = self.world
        last = Cycle(self.time_s, world.state, world.contact, self._verdict, self.flying_up)
        return self.result_class(
            self.scenario, [*self._cycles, last], list(self._flyups), world.peak_load_factor_g, *self._given
        )


def simulate(
    scenario: ScenarioSource,
    *,
    pilot: Pilot | None = None,
    trigger: Trigger | None = None,
    wind_draws: Floats | None = None,
) -> Result:
    """Fly a scenario to its end."""
    return Simulation(scenario, pilot=pilot, trigger=trigger, wind_draws=wind_draws).run()
