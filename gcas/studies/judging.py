"""Flying a scenario with the system on, and judging it against the same flight with the system off."""

import math
from typing import Any, NamedTuple

from gcas.core.profile import load_profile
from gcas.core.state import CYCLE_S, CYCLES_PER_S, cycle_at
from gcas.scenario.schema import MAX_DURATION_S, GcasSettings, Scenario
from gcas.simulation.loop import Simulation
from gcas.simulation.result import Result
from gcas.simulation.unprotected import NUISANCE_CLEARANCE_M, UnprotectedFlight
from gcas.studies.accuracy import bound_margin_m, prediction_errors, recovery_clearance_m

JUDGED_AFTER_IMPACT_S = 20.0


class Unprotected(NamedTuple):
    """What is known of a flight with the system off."""

    unprotected_outcome: str
    unprotected_end_s: float
    unprotected_min_clearance_m: float | None
    encounter: bool = False
    recoverable: bool = False
    latest_flyup_s: float | None = None
    """None unless it was asked for and reaction time has a meaning."""

    @classmethod
    def of(cls, result: Result) -> "Unprotected":
        return cls(*(result.summary[key] for key in ("outcome", "end_s", "min_clearance_m")))


class Judge:
    """Flies each unprotected flight at most once, however many systems are tried on it."""

    def __init__(self, reaction_time: bool) -> None:
        self._reaction_time = reaction_time
        self._flown: dict[Scenario, Unprotected] = {}

    def unprotected(self, scenario: Scenario) -> Unprotected:
        key = _without_system(scenario)
        if key not in self._flown:
            flight = UnprotectedFlight(key)
            latest_s = flight.reaction_time_s(0.0) if self._reaction_time and flight.recoverable else None
            self._flown[key] = Unprotected.of(flight.result)._replace(
                encounter=flight.is_encounter, recoverable=flight.recoverable, latest_flyup_s=latest_s
            )
        return self._flown[key]

    def judged(self, scenario: Scenario) -> Scenario:
        """The scenario over the time for which it is judged."""
        unprotected = self.unprotected(scenario)
        if not unprotected.encounter:
            return scenario
        end_s = unprotected.unprotected_end_s + JUDGED_AFTER_IMPACT_S
        return _lasting(scenario, max(end_s, (scenario.gcas.command_flyup_at_s or 0) + CYCLE_S))

    def fly(self, scenario: Scenario) -> Result:
        """Fly with the system on, for the judged time."""
        if _without_system(scenario) in self._flown or scenario.reaction.warning_delay_s is not None:
            return Simulation(self.judged(scenario)).run()
        # Until the system acts, this is the unprotected flight too. If it never does, that need not be flown.
        simulation = Simulation(_lasting(scenario, scenario.duration_s + JUDGED_AFTER_IMPACT_S))
        last_cycle = cycle_at(scenario.duration_s)
        while not (simulation.finished or simulation.flying_up or simulation.world.cycle >= last_cycle):
            simulation.step()
        if not (result := simulation.result()).flyups and result.summary["outcome"] != "impact":
            self._flown[_without_system(scenario)] = Unprotected.of(result)
            return result
        last_cycle = cycle_at(self.judged(scenario).duration_s)
        if simulation.world.cycle > last_cycle:
            return Simulation(self.judged(scenario)).run()
        while not (simulation.finished or simulation.world.cycle >= last_cycle):
            simulation.step()
        return simulation.result()

    def findings(self, scenario: Scenario, result: Result) -> dict[str, Any]:
        """A protected run in the terms of a study."""
        unprotected, summary = self.unprotected(scenario), result.summary
        first = summary["flyups"][0] if result.flyups else {}
        latest_s, first_s = unprotected.latest_flyup_s, first.get("start_s")
        safe = not unprotected.encounter
        well_clear = safe and (unprotected.unprotected_min_clearance_m or 0) >= NUISANCE_CLEARANCE_M
        kept = "outcome end_s min_clearance_m peak_load_factor_g first_warning_s fallback_share stood_down_s"
        return {
            **{key: summary[key] for key in (*kept.split(), "uncovered_s", "void_s")},
            **unprotected._asdict(),
            "saved": unprotected.encounter and summary["outcome"] == "no_impact",
            "induced_impact": safe and summary["outcome"] == "impact",
            "nuisance": well_clear and bool(first),
            **_harm(result),
            "recovery_clearance_m": recovery_clearance_m(result),
            "bound_margin_m": bound_margin_m(result),
            "flyups": len(result.flyups),
            "first_flyup_s": first_s,
            "first_flyup_buffer_m": first.get("buffer_m"),
            "first_flyup_fallback": first.get("fallback", False),
            "reaction_time_s": None if latest_s is None or first_s is None else round(latest_s - first_s, 6),
            **prediction_errors(result),
        }


def _harm(result: Result) -> dict[str, bool]:
    """Whether any fly-up took the aircraft from within its limit of load factor, or of alpha, to beyond it."""
    limits, harm = load_profile(result.scenario.aircraft.model).limits, {"overstressed": False, "stalled": False}
    for flyup in result.flyups:
        flown = result.cycles[cycle_at(flyup.start_s) : None if flyup.end_s is None else cycle_at(flyup.end_s) + 1]
        overstressed = [cycle.state.load_factor_g > limits.max_load_factor_g for cycle in flown]
        stalled = [math.degrees(cycle.state.alpha_rad) > limits.stall_alpha_deg for cycle in flown]
        for name, beyond in (("overstressed", overstressed), ("stalled", stalled)):
            harm[name] |= any(beyond) and not beyond[0]
    return harm


def _lasting(scenario: Scenario, duration_s: float) -> Scenario:
    return scenario.model_copy(update={"duration_s": min(cycle_at(duration_s) / CYCLES_PER_S, MAX_DURATION_S)})


def _without_system(scenario: Scenario) -> Scenario:
    """Of the system's settings only the recovery's pull stays, since it decides what is recoverable."""
    unused = {name: Scenario.model_fields[name].default for name in ("map", "sensors")}
    system = GcasSettings(enabled=False, load_factor_g=scenario.gcas.load_factor_g)
    return scenario.model_copy(update=unused | {"gcas": system})
