"""Flying the same scenario or study, in the same air, with each predictor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from gcas.core.errors import InputError
from gcas.core.folder import ResultFolder
from gcas.core.profile import load_profile
from gcas.core.settings import parse_table, read_toml
from gcas.core.storage import replacing
from gcas.scenario.files import ScenarioSource, load_scenario, scenario_toml
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import ClosedLoop
from gcas.simulation.result import FlownRun
from gcas.simulation.unprotected import UnprotectedFlight
from gcas.studies.accuracy import AXES, first_recovery, prediction_errors, recovery_clearance_m
from gcas.studies.arm_names import BASELINES, arm_keys, arm_name, names_a_trigger, usual_spelling
from gcas.studies.cases import arms_of, draw_case, landmark_scenarios, scenario_of
from gcas.studies.cost import cost_per_call_us
from gcas.studies.files import StudySource, load_study
from gcas.studies.folder import claim_for_study
from gcas.studies.parts import part_sources
from gcas.studies.results import StudyResult, Summarised
from gcas.studies.runner import Progress, run_study
from gcas.studies.store import read_table
from gcas.studies.summary_types import ComparedRun, ComparisonSummary, RunOutcome, UnprotectedRun
from gcas.studies.tables import SYSTEM_OFF
from gcas.system.prediction.catalogue import BUILT_IN, trained_model
from gcas.system.prediction.forecast import Forecast

_FILES = _SCENARIO, _TRAJECTORIES, _RECOVERIES = "scenario.toml", "trajectories.parquet", "recoveries.parquet"
_RECOVERY_COLUMNS = ["time_s", *(f"{which}_{axis}_m" for which in ("predicted", "flown") for axis in AXES)]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summarised):
    typed_summary: ComparisonSummary
    scenario: Scenario
    trajectories: pd.DataFrame
    """Every run's trajectory, by `predictor`. That of the unprotected flight is named "system off"."""
    recoveries: pd.DataFrame
    """The first fly-up of each predictor as predicted and as flown, from where it began."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read stored results, without flying.

        Args:
            folder: Where they were written.

        Returns:
            The results.
        """
        summary = ComparisonSummary.read(ResultFolder(folder))
        tables = (read_table(folder / name) for name in (_TRAJECTORIES, _RECOVERIES))
        # Unlike a scenario that is to be flown, it needs neither the user's parts nor the files that it names.
        scenario = parse_table(Scenario, read_toml(folder / _SCENARIO), str(folder / _SCENARIO))
        return cls(summary, scenario, *tables)

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the summary, the tables and the scenario, in place of any earlier comparison's.

        Args:
            out: The folder, which is made if need be.
        """
        folder = ResultFolder(Path(out))
        with claim_for_study(folder, {"type": self.typed_summary.type}, _FILES, ComparisonSummary):
            for name, table in ((_TRAJECTORIES, self.trajectories), (_RECOVERIES, self.recoveries)):
                with replacing(folder.path / name) as scratch:
                    table.to_parquet(scratch)
            with replacing(folder.path / _SCENARIO) as scratch:
                scratch.write_text(scenario_toml(self.scenario), encoding="utf-8")
            self.typed_summary.write(folder)


def compare(source: ScenarioSource, predictors: Sequence[str] | None = None) -> Comparison:
    """By default, every predictor that is trained for the scenario's aircraft, and the baseline triggers."""
    scenario = load_scenario(source)
    names = list(map(usual_spelling, predictors or usable_predictors(scenario)))
    arms = {name: load_scenario(scenario, arm_keys(name, scenario.gcas.trigger, names)) for name in names}
    # All are built before any is flown, so that a misspelt name is refused at once.
    simulations = {name: ClosedLoop(arm) for name, arm in arms.items()}
    results = {name: simulation.run() for name, simulation in simulations.items()}
    unprotected = UnprotectedFlight(scenario)
    unprotected.carry_on_after(flyup.start_s for result in results.values() for flyup in result.flyups[:1])
    summary = ComparisonSummary(
        title=scenario.title,
        own_parts=part_sources(part for arm in arms.values() for part in arm.own_parts),
        unprotected=UnprotectedRun(
            **{key: unprotected.result.summary[key] for key in RunOutcome.model_fields},
            recoverable=unprotected.recoverable,
            latest_flyup_s=unprotected.latest_flyup_s,
        ),
        predictors={name: _describe(result, unprotected) for name, result in results.items()},
    )
    flights = results | {SYSTEM_OFF: unprotected.result}
    return Comparison(
        summary,
        scenario,
        _stacked({name: result.trajectory for name, result in flights.items()}),
        _stacked({name: _recovery_table(result) for name, result in results.items()}),
    )


def usable_predictors(scenario: Scenario) -> list[str]:
    """The scenario's own, and every bundled predictor and baseline for which its aircraft has the models."""
    aircraft, own = scenario.aircraft.model, arm_name(scenario)
    profile = load_profile(aircraft)

    def has_models(name: str) -> bool:
        try:
            if name in BUILT_IN and name != "oracle":
                trained_model(name, aircraft)
            elif name == "forecast":
                Forecast(aircraft, profile)
        except InputError:
            return False
        return True

    return [name for name in dict.fromkeys([*BUILT_IN, own, *BASELINES]) if name == own or has_models(name)]


def compare_study(
    source: StudySource,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> StudyResult:
    """Run a study with reaction time, then time each arm's predictor in its first case with a fly-up."""
    study = load_study(source)
    predictors = study.predictors or [
        name
        for name in usable_predictors(next(landmark_scenarios(study)))
        if not ("gcas.trigger" in study.vary and names_a_trigger(name))
    ]
    study = load_study(study, {"predictors": predictors, "reaction_time": True})
    result = run_study(study, out, workers=workers, scheduler=scheduler, progress=progress)
    untimed = [entry for entry in result.typed_summary.results if entry.cost_per_call_us is None]
    for entry in untimed:
        if len(fired := np.flatnonzero(result.arm(entry.arm, "flyups")["flyups"] > 0)):
            scenario = scenario_of(study, draw_case(study, int(fired[0])), arms_of(study)[entry.arm])
            entry.cost_per_call_us = cost_per_call_us(scenario)
    result.typed_summary.write(ResultFolder(result.folder))
    return result


def _describe(result: FlownRun, unprotected: UnprotectedFlight) -> ComparedRun:
    first_s = result.flyups[0].start_s if result.flyups else None
    return ComparedRun.model_validate(
        {key: value for key, value in result.summary.items() if key not in ("format", "title")}
        | {"first_flyup_s": first_s, "reaction_time_s": unprotected.reaction_time_s(first_s)}
        | {"recovery_clearance_m": recovery_clearance_m(result)}
        | prediction_errors(result)
        | {"cost_per_call_us": cost_per_call_us(result.scenario) if result.flyups else None}
    )


def _recovery_table(result: FlownRun) -> pd.DataFrame:
    recovery = first_recovery(result)
    points = np.column_stack(recovery[:3]) if recovery else np.empty((0, len(_RECOVERY_COLUMNS)))
    return pd.DataFrame(points, columns=_RECOVERY_COLUMNS)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["predictor"]).reset_index("predictor").reset_index(drop=True)
