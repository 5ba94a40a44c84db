"""`gcas run`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import RESULTS_FOLDER, AsJson, Assignments, announcing_compilation, overrides_from, print_json


def run(
    scenario: Annotated[str, typer.Argument(help="A scenario file, or a bundled name such as loop.")],
    assignments: Assignments = None,
    out: Annotated[
        Path | None, typer.Option(help=f"The folder for the results. By default {RESULTS_FOLDER}/NAME.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fly a scenario."""
    from gcas.scenario.files import load_scenario, scenario_toml
    from gcas.simulation import simulate
    from gcas.storage import write_json

    with announcing_compilation():
        result = simulate(load_scenario(scenario, overrides_from(assignments)))
    folder = out or RESULTS_FOLDER / Path(scenario).stem
    write_json(folder / "summary.json", result.summary)
    result.trajectory.to_csv(folder / "trajectory.csv", index=False)
    (folder / "scenario.toml").write_text(scenario_toml(result.scenario), encoding="utf-8")
    if as_json:
        print_json(result.summary)
    else:
        print(result.summary["outcome"])
