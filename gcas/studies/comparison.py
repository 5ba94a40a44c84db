"""Flying the same scenario or study, in the same air, with each predictor."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gcas.core.errors import InputError
from gcas.core.profile import load_profile
from gcas.core.storage import replacing, write_json
from gcas.scenario.files import ScenarioSource, load_scenario, scenario_toml
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import Simulation
from gcas.simulation.result import Result
from gcas.simulation.unprotected import UnprotectedFlight
from gcas.studies.accuracy import AXES, first_recovery, prediction_errors, recovery_clearance_m
from gcas.studies.cases import (
    BASELINES,
    arms_of,
    contender_keys,
    contender_name,
    draw_case,
    landmark_scenarios,
    scenario_of,
)
from gcas.studies.cost import cost_per_call_us
from gcas.studies.files import StudySource, load_study
from gcas.studies.folder import FORMAT, SUMMARY_FILE, claim, read_summary
from gcas.studies.reported import Reported
from gcas.studies.results import StudyResult
from gcas.studies.runner import Progress, run_study
from gcas.studies.tables import SYSTEM_OFF
from gcas.system.prediction.catalogue import BUILT_IN, trained_model
from gcas.system.prediction.forecast import Forecast

_FILES = _SCENARIO, _TRAJECTORIES, _RECOVERIES = "scenario.toml", "trajectories.parquet", "recoveries.parquet"
_RECOVERY_COLUMNS = ["time_s", *(f"{which}_{axis}_m" for which in ("predicted", "flown") for axis in AXES)]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Reported):
    scenario: Scenario
    summary: dict[str, Any]
    """As summary.json."""
    trajectories: pd.DataFrame
    """Every run's trajectory, by `predictor`. That of the unprotected flight is named "system off"."""
    recoveries: pd.DataFrame
    """The first fly-up of each predictor as predicted and as flown, from where it began."""

    def save(self, out: str | os.PathLike[str]) -> None:
        folder = Path(out)
        with claim(folder, {"type": "comparison"}, _FILES):
            for name, table in ((_TRAJECTORIES, self.trajectories), (_RECOVERIES, self.recoveries)):
                with replacing(folder / name) as scratch:
                    table.to_parquet(scratch)
            with replacing(folder / _SCENARIO) as scratch:
                scratch.write_text(scenario_toml(self.scenario), encoding="utf-8")
            write_json(folder / SUMMARY_FILE, self.summary)


def load_comparison(folder: str | os.PathLike[str]) -> Comparison:
    summary = read_summary(Path(folder), "comparison")
    tables = (pd.read_parquet(Path(folder, name)) for name in (_TRAJECTORIES, _RECOVERIES))
    return Comparison(load_scenario(Path(folder, _SCENARIO)), summary, *tables)


def compare(source: ScenarioSource, predictors: Sequence[str] | None = None) -> Comparison:
    """By default, every predictor that is trained for the scenario's aircraft, and the baseline triggers."""
    scenario = load_scenario(source)
    contenders = [load_scenario(scenario, contender_keys(name)) for name in predictors or usable_predictors(scenario)]
    # All are built before any is flown, so that a misspelt name is refused at once.
    simulations = {contender_name(contender): Simulation(contender) for contender in contenders}
    results = {name: simulation.run() for name, simulation in simulations.items()}
    unprotected = UnprotectedFlight(scenario)
    kept = ("outcome", "end_s", "min_clearance_m", "peak_load_factor_g", "flyups")
    summary = {
        "format": FORMAT,
        "type": "comparison",
        "title": scenario.title,
        "unprotected": {key: unprotected.result.summary[key] for key in kept}
        | {"recoverable": unprotected.recoverable, "latest_flyup_s": unprotected.latest_flyup_s},
        "predictors": {name: _describe(result, unprotected) for name, result in results.items()},
    }
    flights = results | {SYSTEM_OFF: unprotected.result}
    return Comparison(
        scenario,
        summary,
        _stacked({name: result.trajectory for name, result in flights.items()}),
        _stacked({name: _recovery_table(result) for name, result in results.items()}),
    )


def usable_predictors(scenario: Scenario) -> list[str]:
    """The scenario's own, and every bundled predictor and baseline for which its aircraft has the models."""
    aircraft, own = scenario.aircraft.model, contender_name(scenario)
    profile = load_profile(aircraft).recovering_at(scenario.gcas.load_factor_g)

    def has_models(name: str) -> bool:
        try:
            if name in BUILT_IN:
                trained_model(name, aircraft, profile)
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
    predictors = study.predictors or usable_predictors(next(landmark_scenarios(study)))
    study = load_study(study, {"predictors": predictors, "reaction_time": True})
    result = run_study(study, out, workers=workers, scheduler=scheduler, progress=progress)
    for entry, arm in zip(result.summary["results"], arms_of(study), strict=True):
        fired = np.flatnonzero(result.arm(entry["arm"], "flyups")["flyups"] > 0)
        scenario = scenario_of(study, draw_case(study, int(fired[0])), arm) if len(fired) else None
        entry["cost_per_call_us"] = cost_per_call_us(scenario) if scenario else None
    write_json(result.folder / SUMMARY_FILE, result.summary)
    return result


def _describe(result: Result, unprotected: UnprotectedFlight) -> dict[str, Any]:
    first_s = result.flyups[0].start_s if result.flyups else None
    return (
        {key: value for key, value in result.summary.items() if key not in ("format", "title", "predictor")}
        | {"first_flyup_s": first_s, "reaction_time_s": unprotected.reaction_time_s(first_s)}
        | {"recovery_clearance_m": recovery_clearance_m(result)}
        | prediction_errors(result)
        | {"cost_per_call_us": cost_per_call_us(result.scenario) if result.flyups else None}
    )


def _recovery_table(result: Result) -> pd.DataFrame:
    recovery = first_recovery(result)
    points = np.column_stack(recovery[:3]) if recovery else np.empty((0, len(_RECOVERY_COLUMNS)))
    return pd.DataFrame(points, columns=_RECOVERY_COLUMNS)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["predictor"]).reset_index("predictor").reset_index(drop=True)
