"""Flying a scenario with the system on, and judging it against the same flight with the system off."""

from contextlib import suppress
from typing import NamedTuple

from gcas.core.state import CYCLES_PER_S, cycle_at
from gcas.scenario.schema import MAX_DURATION_S, GcasSettings, Scenario
from gcas.simulation.loop import ClosedLoop, Parting
from gcas.simulation.playback import PlayedBack
from gcas.simulation.result import FlownRun
from gcas.simulation.unprotected import NUISANCE_CLEARANCE_M, UnprotectedFlight, carried_on_cycles
from gcas.system.prediction.catalogue import canonical_name
from gcas.world.contact import Outcome
from gcas.world.randomness import GivenDraws

JUDGED_AFTER_IMPACT_S = 20.0


class Unprotected(NamedTuple):
    """What is known of a flight with the system off, in the judged time."""

    unprotected_outcome: str
    unprotected_end_s: float
    unprotected_min_clearance_m: float | None
    encounter: bool
    recoverable: bool


class Judgement(NamedTuple):
    result: FlownRun
    """The flight with the system on, over the judged time."""
    unprotected: Unprotected
    reaction_time_s: float | None
    """None unless it was asked for and has a meaning."""
    nuisance_flyups: int
    """They are not counted in a flight with an induced impact, which is worse than any nuisance."""

    @property
    def hit(self) -> bool:
        return self.result.cycles[-1].contact.outcome is Outcome.IMPACT

    @property
    def saved(self) -> bool:
        return self.unprotected.encounter and self.result.cycles[-1].contact.outcome is Outcome.NO_IMPACT

    @property
    def loss(self) -> bool:
        return self.hit and self.unprotected.recoverable

    @property
    def induced(self) -> bool:
        return self.hit and not self.unprotected.encounter


class Judge:
    """Flies each unprotected flight at most once, however many systems are tried on it.

    An encounter is followed until 20 s after its unprotected impact or, with `whole_duration`, at least to its end.
    """

    def __init__(
        self,
        reaction_time: bool = True,
        nuisance_clearance_m: float = NUISANCE_CLEARANCE_M,
        whole_duration: bool = True,
    ) -> None:
        self._reaction_time, self._nuisance_m, self._whole_duration = (
            reaction_time,
            nuisance_clearance_m,
            whole_duration,
        )
        self._flown: dict[Scenario, UnprotectedFlight] = {}
        self._left_alone: dict[Scenario, ClosedLoop] = {}

    def unprotected(self, scenario: Scenario) -> Unprotected:
        """Over the scenario's own duration, for a run that could not be flown with the system on."""
        key = _without_system(scenario)
        return _ending(self._flown.get(key) or UnprotectedFlight(key), cycle_at(scenario.duration_s))

    def judge(self, scenario: Scenario, draws: GivenDraws | None = None) -> Judgement:
        """Draws that are given belong to this one flight, so nothing of it is kept for another."""
        simulation = self._until_flyup(scenario, draws)
        partings = simulation.partings = simulation.partings or []
        last_cycle, carried_on = simulation.last_cycle, carried_on_cycles(simulation.profile)
        flight, judged_cycle, seen = self._unprotected_flight(simulation, draws), last_cycle, 0
        while True:
            for parting in partings[seen:]:
                if parting.cycle < last_cycle and (
                    not seen or self._whole_duration or not _hits_by(flight, judged_cycle)
                ):
                    judged_cycle = max(judged_cycle, parting.cycle + carried_on)
            seen = len(partings)
            if flight.simulation is not simulation:
                flight.fly_to(judged_cycle)
                simulation.last_cycle = self._last_cycle(
                    flight, judged_cycle, partings[0].cycle + carried_on if partings else 0
                )
            while not simulation.finished and len(partings) == seen:
                simulation.step()
            if len(partings) == seen:
                break
        unprotected, flyups = _ending(flight, judged_cycle), simulation.flyups
        reaction_s = None
        if self._reaction_time and unprotected.recoverable and flyups:
            reaction_s = flight.reaction_time_s(flyups[0].start_s, scenario.gcas, flyups[0].situation.way_out)
        nuisances = sum(
            flyup.cause == "triggered" and parting.cycle < last_cycle and self._is_nuisance(simulation, parting, flight)
            for flyup, parting in zip(flyups, partings, strict=True)
        )
        judgement = Judgement(simulation.result(), unprotected, reaction_s, nuisances)
        return judgement._replace(nuisance_flyups=0) if judgement.induced else judgement

    def _until_flyup(self, scenario: Scenario, draws: GivenDraws | None) -> ClosedLoop:
        """A flight that one system left alone is shown to the next, and is flown again only if that one acts."""
        # The oracle needs a living world, and a pilot who answers warnings flies differently with each system.
        shares = not (draws or _may_answer_warnings(scenario))
        key, is_oracle = _without_system(scenario), canonical_name(scenario.gcas.predictor) == "oracle"
        if shares and key in self._left_alone and not is_oracle:
            flown = self._left_alone[key]
            shown = _to_first_flyup(ClosedLoop(scenario, world=PlayedBack(flown.world, flown.result())))
            if not shown.partings:
                return shown
        simulation = _to_first_flyup(ClosedLoop(scenario, draws=draws))
        if shares and simulation.world.is_flying and not simulation.partings:
            self._left_alone[key] = simulation
        return simulation

    def as_judged(self, scenario: Scenario) -> Scenario:
        """The scenario, lasting as long as it is judged."""
        with suppress(Exception):  # A run that fails is replayed as it was given, to fail again.
            return lasting_as_flown(self.judge(scenario).result)
        return scenario

    def _unprotected_flight(self, simulation: ClosedLoop, draws: GivenDraws | None) -> UnprotectedFlight:
        """Until the system acts, the protected flight is the unprotected one too."""
        scenario = simulation.scenario
        reacts = _may_answer_warnings(scenario)
        if not (reacts or simulation.partings):
            return UnprotectedFlight.of(simulation)
        key = _without_system(scenario)
        if not draws and key in self._flown:
            return self._flown[key]
        if simulation.partings and not reacts:
            flight = UnprotectedFlight.of(simulation.left_alone(simulation.partings[0]))
        else:
            flight = UnprotectedFlight(key, draws=draws)
        if not draws:
            self._flown[key] = flight
        return flight

    def _last_cycle(self, flight: UnprotectedFlight, judged_cycle: int, least_cycle: int) -> int:
        if not _hits_by(flight, judged_cycle):
            return judged_cycle
        after_impact = cycle_at(flight.simulation.time_s + JUDGED_AFTER_IMPACT_S)
        return max(after_impact, judged_cycle if self._whole_duration else least_cycle)

    def _is_nuisance(self, simulation: ClosedLoop, parting: Parting, flight: UnprotectedFlight) -> bool:
        """Whether the pilot, left alone from the start of a fly-up, would have stayed well clear."""
        if simulation.partings and parting is simulation.partings[0] and not _may_answer_warnings(simulation.scenario):
            return flight.stays_clear_after(parting.cycle, self._nuisance_m)
        alone = simulation.left_alone(parting, flight.prober.spent)
        alone.last_cycle, flight.prober.spent = parting.cycle + carried_on_cycles(simulation.profile), alone.world
        while not alone.finished and alone.world.contact.least_clearance_m > self._nuisance_m:
            alone.step()
        return alone.world.contact.least_clearance_m > self._nuisance_m


def _may_answer_warnings(scenario: Scenario) -> bool:
    """Such a pilot leaves the unprotected flight before any fly-up does."""
    return scenario.reaction.warning_delay_s is not None or any(part.kind == "pilot" for part in scenario.own_parts)


def lasting_as_flown(result: FlownRun) -> Scenario:
    """A run's scenario, with the duration for which it was flown."""
    scenario, flown_s = result.scenario, (len(result.cycles) - 1) / CYCLES_PER_S
    least_s = (scenario.gcas.command_flyup_at_s or 0) + 1 / CYCLES_PER_S
    return scenario.model_copy(update={"duration_s": min(max(flown_s, least_s), MAX_DURATION_S)})


def _to_first_flyup(simulation: ClosedLoop) -> ClosedLoop:
    simulation.partings = []
    while not (simulation.finished or simulation.partings):
        simulation.step()
    return simulation


def _hits_by(flight: UnprotectedFlight, cycle: int) -> bool:
    return flight.is_encounter and flight.simulation.world.cycle <= cycle


def _ending(flight: UnprotectedFlight, judged_cycle: int) -> Unprotected:
    """Another system may have had it flown on for longer than this one is judged."""
    world, least_m = flight.simulation.world, flight.least_clearance_m(-1, judged_cycle)
    outcome = world.contact.outcome if world.cycle <= judged_cycle else Outcome.NO_IMPACT
    end_s, encounter = min(world.time_s, judged_cycle / CYCLES_PER_S), outcome is Outcome.IMPACT
    return Unprotected(
        outcome.value, end_s, least_m if least_m < float("inf") else None, encounter, encounter and flight.recoverable
    )


def _without_system(scenario: Scenario) -> Scenario:
    unused = {name: Scenario.model_fields[name].default for name in ("map", "sensors")}
    return scenario.model_copy(update=unused | {"gcas": GcasSettings(enabled=False)})
