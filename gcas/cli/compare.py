"""`gcas compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, Assignments, announcing_compilation, overrides_from
from gcas.errors import InputError


def compare(
    source: Annotated[str, typer.Argument(metavar="SCENARIO_OR_STUDY", help="A file, or a bundled name such as loop.")],
    predictors: shared.Predictors = None,
    assignments: Assignments = None,
    runs: shared.Runs = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    workers: shared.WorkerCount = None,
    scheduler: shared.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Fly the same scenario or study with each predictor, and compare them."""
    from gcas.studies.files import names_a_study

    overrides = overrides_from(assignments) | shared.given_options(predictors, runs=runs, seed=seed)
    folder = out or RESULTS_FOLDER / f"{Path(source).stem}-compared"
    with announcing_compilation():
        if names_a_study(source):
            _compare_study(source, overrides, folder, workers, scheduler, as_json)
        elif runs is not None or scheduler is not None:
            raise InputError(f"{source}: --runs and --scheduler are for a study, and this is a scenario.")
        else:
            _compare_scenario(source, overrides, folder, as_json)


def _compare_scenario(source: str, overrides: dict[str, Any], folder: Path, as_json: bool) -> None:
    from gcas.reporting.comparison_figures import comparison_figures
    from gcas.scenario.files import load_scenario
    from gcas.studies import comparison
    from gcas.studies.tables import comparison_tables

    predictors = overrides.pop("predictors", None)
    with shared.progress_bar("Flying"):
        compared = comparison.compare(load_scenario(source, overrides), predictors)
    compared.save(folder)
    shared.show(folder, compared.summary, comparison_tables, comparison_figures(compared), as_json)


def _compare_study(
    source: str, overrides: dict[str, Any], folder: Path, workers: int | None, scheduler: str | None, as_json: bool
) -> None:
    from gcas.reporting.study_figures import study_figures
    from gcas.studies.comparison import compare_study
    from gcas.studies.files import load_study
    from gcas.studies.tables import study_tables

    study = load_study(source, overrides)
    with shared.progress_bar("Cases") as progress:
        result = compare_study(study, folder, workers=workers, scheduler=scheduler, progress=progress)
    shared.show(folder, result.summary, study_tables, study_figures(result), as_json)
