"""`gcas compare`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.own_parts import OwnParts, register_parts
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, Assignments, announcing_compilation, overrides_from
from gcas.core.errors import InputError


def compare(
    source: Annotated[str, typer.Argument(metavar="SCENARIO_OR_STUDY", help="A file, or a bundled name such as loop.")],
    predictors: shared.Predictors = None,
    assignments: Assignments = None,
    parts: OwnParts = None,
    runs: shared.Runs = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    workers: shared.WorkerCount = None,
    scheduler: shared.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Fly the same scenario or study with each predictor, and compare them."""
    from gcas.scenario.files import load_scenario
    from gcas.studies import comparison
    from gcas.studies.files import load_study, names_a_study

    register_parts(parts)
    overrides = overrides_from(assignments) | shared.given_options(predictors, runs=runs, seed=seed)
    folder = out or RESULTS_FOLDER / f"{Path(source).stem}-compared"
    with announcing_compilation():
        if names_a_study(source):
            with shared.progress_bar("Cases") as progress:
                studied = comparison.compare_study(
                    load_study(source, overrides), folder, workers=workers, scheduler=scheduler, progress=progress
                )
            shared.show(folder, studied, as_json)
        elif runs is not None or scheduler is not None:
            raise InputError(f"{source}: --runs and --scheduler are for a study, and this is a scenario.")
        else:
            names = overrides.pop("predictors", None)
            with shared.progress_bar("Flying"):
                compared = comparison.compare(load_scenario(source, overrides), names)
            compared.save(folder)
            shared.show(folder, compared, as_json)
