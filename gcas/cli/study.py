"""`gcas study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.terminal import (
    RESULTS_FOLDER,
    AsJson,
    Assignments,
    announcing_compilation,
    overrides_from,
    print_json,
)
from gcas.core.errors import InputError

if TYPE_CHECKING:
    from gcas.studies.schema import Study


def study(
    source: Annotated[
        str, typer.Argument(metavar="STUDY", help="A study file, a bundled name, or a folder of results.")
    ],
    assignments: Assignments = None,
    predictors: shared.Predictors = None,
    runs: shared.Runs = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    workers: shared.WorkerCount = None,
    scheduler: shared.Scheduler = None,
    case: Annotated[int | None, typer.Option(min=0, help="Replay this one case as a full run in each arm.")] = None,
    rare: Annotated[bool, typer.Option("--rare", help="Estimate a small probability of failure instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run a Monte Carlo study, or resume one."""
    from gcas.studies.files import STUDY_FILE, load_study
    from gcas.studies.rare import estimate_rare_failures
    from gcas.studies.runner import run_study

    if rare and (case is not None or runs is not None):
        raise InputError("--rare takes neither --case nor --runs. Its size is set by --set rare.samples=N.")
    with announcing_compilation():
        loaded = load_study(
            source, overrides_from(assignments) | shared.given_options(predictors, runs=runs, seed=seed)
        )
        name = Path(source).stem + ("-rare" if rare else "")
        folder = out or (Path(source) if Path(source, STUDY_FILE).is_file() and not rare else RESULTS_FOLDER / name)
        if case is not None:
            _replay(loaded, case, folder / f"case-{case}", as_json)
            return
        fly, unit = (estimate_rare_failures, "Runs") if rare else (run_study, "Cases")
        with shared.progress_bar(unit) as progress:
            results = fly(loaded, folder, workers=workers, scheduler=scheduler, progress=progress)
        shared.show(folder, results, as_json)


def _replay(loaded: "Study", case: int, folder: Path, as_json: bool) -> None:
    from gcas.api.runs import simulate
    from gcas.studies.replay import case_scenarios
    from gcas.studies.tables import replay_table

    runs = []
    with shared.progress_bar("Flying"):
        for index, (arm, scenario) in enumerate(case_scenarios(loaded, case)):
            result, inner = simulate(scenario), folder / f"{index}-{Path(arm.predictor).name.replace(':', '-')}"
            result.save(inner)
            runs.append(result.summary | arm._asdict() | {"folder": str(inner)})
    if as_json:
        print_json({"case": case, "runs": runs})
    else:
        shared.print_tables([replay_table(case, runs)])
