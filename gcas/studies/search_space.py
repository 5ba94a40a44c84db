"""All that a search can steer, as one vector of standard normal draws."""

from typing import Any, NamedTuple

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.profile import load_profile
from gcas.core.state import cycle_at
from gcas.scenario.environment import SensorSettings
from gcas.scenario.schema import Scenario
from gcas.simulation.unprotected import carried_on_cycles
from gcas.studies.cases import Arm, DrawnCase, draw_case, drawn_values, landmark_scenarios, scenario_of
from gcas.studies.schema import Study
from gcas.world import sensors, wind
from gcas.world.random_stick import DRAWS_PER_MOVE
from gcas.world.randomness import Source, stored_draws

MOST_DRAWS = 20_000_000
"""In one level of a search. Of flights too long for that, the first part is steered and the rest follows the seed."""
_WIDTHS: dict[Source, int] = {"wind": wind.DRAWS_PER_CYCLE, "sensors": sensors.DRAWS_PER_CYCLE, "pilot": DRAWS_PER_MOVE}
_CYCLES_PER_ROW: dict[Source, int] = {"wind": 1, "sensors": 1, "pilot": 10}
"""The random stick makes a move about every 2 s, so one a second is enough."""

Point = tuple[Floats, int]
"""The draws of the keys and then of each source, and the number of the case that supplies the rest."""


class Steered(NamedTuple):
    """The flight at one point."""

    case: DrawnCase
    scenario: Scenario
    draws: dict[Source, Floats]
    values: dict[str, Any]
    """Those of the drawn keys."""


class SearchSpace:
    def __init__(self, study: Study) -> None:
        self.study, scenarios = study, list(landmark_scenarios(study))
        # Each kind of encounter brings its own wind and pilot.
        sources = {source for scenario in scenarios for source in _random_sources(scenario)}
        sources |= {"wind", "pilot"} if study.encounters else set()
        cycles = max(
            cycle_at(each.duration_s) + carried_on_cycles(load_profile(each.aircraft.model)) for each in scenarios
        )
        draws_per_cycle = sum(_WIDTHS[source] / _CYCLES_PER_ROW[source] for source in sources)
        cycles = min(cycles, int(MOST_DRAWS / (study.rare.samples * max(draws_per_cycle, 1))))
        self._sizes = {
            source: width * (cycles // _CYCLES_PER_ROW[source] + 1)
            for source, width in _WIDTHS.items()
            if source in sources
        }
        self.dimensions = len(draw_case(study, 0).draws) + sum(self._sizes.values())

    def at(self, point: Point, arm: Arm) -> Steered:
        case = draw_case(self.study, point[1])
        key_draws, *histories, _ = np.split(point[0], np.cumsum([len(case.draws), *self._sizes.values()]))
        case = case._replace(draws=dict(zip(case.draws, key_draws.tolist(), strict=True)))
        scenario = scenario_of(self.study, case, arm)
        used = _random_sources(scenario)
        draws = {
            source: history.reshape(-1, _WIDTHS[source])
            for source, history in zip(self._sizes, histories, strict=True)
            if source in used
        }
        return Steered(case, scenario, draws, drawn_values(self.study, case))


def _random_sources(scenario: Scenario) -> set[Source]:
    """Those that change the flight, unless the scenario fixes their draws with a file."""
    is_used: dict[Source, bool] = {
        "wind": scenario.wind.turbulence != "none" or scenario.wind.noise_sigma_mps > 0,
        "sensors": scenario.sensors != SensorSettings(),
        "pilot": any(entry.fly == "random_stick" for entry in scenario.pilot),
    }
    return {source for source, used in is_used.items() if used} - stored_draws(scenario).keys()
