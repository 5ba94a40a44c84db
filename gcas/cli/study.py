"""`gcas study`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.own_parts import OwnParts, register_parts
from gcas.cli.terminal import (
    RESULTS_FOLDER,
    AsJson,
    Assignments,
    announcing_compilation,
    overrides_from,
    plain,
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
    parts: OwnParts = None,
    predictors: shared.Predictors = None,
    runs: shared.Runs = None,
    seed: shared.Seed = None,
    out: shared.Out = None,
    workers: shared.WorkerCount = None,
    scheduler: shared.Scheduler = None,
    case: Annotated[int | None, typer.Option(min=0, help="Replay this one case as a full run in each arm.")] = None,
    arm: Annotated[int | None, typer.Option(min=0, help="With --case, replay only the arm of this number.")] = None,
    rare: Annotated[bool, typer.Option("--rare", help="Estimate a small probability of failure instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run a Monte Carlo study, or resume one."""
    from gcas.studies.files import STUDY_FILE, load_study
    from gcas.studies.rare import estimate_rare_failures
    from gcas.studies.runner import run_study

    if rare and (case is not None or runs is not None):
        raise InputError("--rare takes neither --case nor --runs. Its size is set by --set rare.samples=N.")
    if arm is not None and case is None:
        raise InputError("--arm picks one run of a case. Give --case too.")
    register_parts(parts)
    with announcing_compilation():
        loaded = load_study(
            source, overrides_from(assignments) | shared.given_options(predictors, runs=runs, seed=seed)
        )
        name = Path(source).stem + ("-rare" if rare else "")
        stored = Path(source) if Path(source, STUDY_FILE).is_file() and not rare else None
        folder = out or stored or RESULTS_FOLDER / name
        if case is not None:
            _replay(loaded, case, arm, stored or folder, folder / f"case-{case}", as_json)
            return
        fly, unit = (estimate_rare_failures, "Runs") if rare else (run_study, "Cases")
        with shared.progress_bar(unit) as progress:
            results = fly(loaded, folder, workers=workers, scheduler=scheduler, progress=progress)
        shared.show(folder, results, as_json)


def _replay(loaded: "Study", case: int, only_arm: int | None, stored: Path, folder: Path, as_json: bool) -> None:
    from gcas.api.runs import simulate
    from gcas.reporting.comparison_tables import replay_table
    from gcas.studies.replay import case_scenarios, departures, stored_row

    runs = []
    with shared.progress_bar("Flying"):
        for index, (arm, scenario) in enumerate(case_scenarios(loaded, case, only_arm), only_arm or 0):
            result, inner = simulate(scenario), folder / f"{index}-{Path(arm.predictor).name.replace(':', '-')}"
            result.save(inner)
            differing = departures(stored_row(stored, loaded, case, arm) or {}, result.summary)
            runs.append(result.summary | arm._asdict() | {"arm": index, "folder": str(inner), "differs": differing})
            if differing:
                changes = "; ".join(f"{key} was {both['stored']}, now {both['now']}" for key, both in differing.items())
                caution = f"Caution: arm {index} does not repeat its stored row ({changes})."
                print(plain(caution), "gcas, a part of yours or an input file has changed since.", file=sys.stderr)
    if as_json:
        print_json({"case": case, "runs": runs})
    else:
        shared.print_tables([replay_table(case, runs)])
