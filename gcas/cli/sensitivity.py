"""`gcas sensitivity`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.own_parts import OwnParts, register_parts
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, Assignments, announcing_compilation, overrides_from

_USUAL_CASES = 60


def sensitivity(
    source: Annotated[
        str, typer.Argument(metavar="STUDY", help="The study whose cases are flown: a file or a bundled name.")
    ] = "standard_encounters",
    factors: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Only these faults and mismatches, such as dropout,mass.")
    ] = None,
    assignments: Assignments = None,
    parts: OwnParts = None,
    predictors: shared.Predictors = None,
    runs: Annotated[int | None, typer.Option(help=f"The cases at each size. By default, {_USUAL_CASES}.")] = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    workers: shared.WorkerCount = None,
    scheduler: shared.Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure the loss rate against the size of each fault and each mismatch."""
    from gcas.studies.files import load_study
    from gcas.studies.sensitivity import measure_sensitivity

    register_parts(parts)
    with announcing_compilation():
        options = shared.given_options(predictors, runs=runs, seed=seed)
        study = load_study(source, {"runs": _USUAL_CASES} | overrides_from(assignments) | options)
        folder = out or RESULTS_FOLDER / f"{Path(source).stem}-sensitivity"
        names = None if factors is None else factors.split(",")
        with shared.progress_bar("Cases") as progress:
            results = measure_sensitivity(
                study, folder, factors=names, workers=workers, scheduler=scheduler, progress=progress
            )
        shared.show(folder, results, as_json, keep_others=True)
