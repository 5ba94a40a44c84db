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
from gcas.errors import InputError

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
        else:
            (_search if rare else _sample)(loaded, folder, workers, scheduler, as_json)


def _sample(loaded: "Study", folder: Path, workers: int | None, scheduler: str | None, as_json: bool) -> None:
    from gcas.reporting.study_figures import study_figures
    from gcas.studies.runner import run_study
    from gcas.studies.tables import study_tables

    with shared.progress_bar("Cases") as progress:
        result = run_study(loaded, folder, workers=workers, scheduler=scheduler, progress=progress)
    shared.show(folder, result.summary, study_tables, study_figures(result), as_json)


def _search(loaded: "Study", folder: Path, workers: int | None, scheduler: str | None, as_json: bool) -> None:
    from gcas.reporting.study_figures import rare_figure
    from gcas.studies.rare import estimate_rare_failures
    from gcas.studies.tables import rare_tables

    with shared.progress_bar("Runs") as progress:
        result = estimate_rare_failures(loaded, folder, workers=workers, scheduler=scheduler, progress=progress)
    shared.show(folder, result.summary, rare_tables, [("tail", rare_figure(result))], as_json)


def _replay(loaded: "Study", case: int, folder: Path, as_json: bool) -> None:
    from gcas.simulation import simulate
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
