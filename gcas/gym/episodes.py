"""The flights that an environment begins: one scenario in different air, or the cases of a study."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gcas.api.runs import Simulation
from gcas.core.errors import InputError
from gcas.scenario.files import ScenarioSource, load_scenario
from gcas.scenario.schema import Scenario
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.studies.files import StudySource, is_study, load_study, names_a_study
from gcas.studies.schema import MAX_ROWS, Study

_SEEDS = 2**63
_MOST_REDRAWS = 20


class ScenarioEpisodes:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def begin(self, seed: int | None, rng: np.random.Generator) -> tuple[Simulation, dict[str, int]]:
        seed = int(rng.integers(_SEEDS)) if seed is None else seed % _SEEDS
        return _for_an_agent(self._scenario.model_copy(update={"seed": seed})), {"seed": seed}


class StudyEpisodes:
    """Each is flown with the study's first predictor, at one of its swept values."""

    def __init__(self, study: Study) -> None:
        self._study, arms = study, arms_of(study)
        self._arms = [arm for arm in arms if arm.predictor == arms[0].predictor]

    def begin(self, seed: int | None, rng: np.random.Generator) -> tuple[Simulation, dict[str, int]]:
        # A study may draw a case that cannot be flown, such as one that starts underground.
        for _ in range(_MOST_REDRAWS):
            with suppress(InputError):
                return self._begin_case(seed, rng)
            seed = None
        return self._begin_case(seed, rng)

    def _begin_case(self, seed: int | None, rng: np.random.Generator) -> tuple[Simulation, dict[str, int]]:
        case = draw_case(self._study, int(rng.integers(MAX_ROWS)) if seed is None else seed % MAX_ROWS)
        scenario = scenario_of(self._study, case, self._arms[rng.integers(len(self._arms))])
        return _for_an_agent(scenario), {"seed": scenario.seed, "case": case.number}


def episodes_of(
    source: ScenarioSource | StudySource, overrides: Mapping[str, Any] | None
) -> ScenarioEpisodes | StudyEpisodes:
    if isinstance(source, Study) or (not isinstance(source, Scenario) and _is_a_study(source)):
        return StudyEpisodes(load_study(source, overrides))
    return ScenarioEpisodes(load_scenario(source, overrides))


def _is_a_study(source: str | os.PathLike[str] | Mapping[str, Any]) -> bool:
    return is_study(source) if isinstance(source, Mapping) else names_a_study(os.fspath(source))


def _for_an_agent(scenario: Scenario) -> Simulation:
    """With no pilot but the agent, so that nobody else holds the override switch."""
    defaults = {name: Scenario.model_fields[name].default for name in ("pilot", "reaction")}
    stored = scenario.stored.model_copy(update={"stick_file": None})
    return Simulation(scenario.model_copy(update=defaults | {"stored": stored}))
