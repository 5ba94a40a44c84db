"""`gcas paper`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli import tracks as shared
from gcas.cli.study_terminal import Out, WorkerCount
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, announcing_compilation

app = typer.Typer(help="Repeat a paper's experiment, as published and corrected.", no_args_is_help=True)

Seeds = Annotated[int, typer.Option(help="How many times each network is trained.")]


@app.command("c-cla")
def c_cla(
    seeds: Seeds = 3,
    epochs: Annotated[int, typer.Option(help="Passes over the training rows.")] = 100,
    tune: Annotated[int, typer.Option(help="The trials of CPO's search, for each curve and protocol.")] = 40,
    out: Out = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """LSTM, CNN-LSTM, CLA and C-CLA on a loop, a climbing turn and an oblique loop."""
    from gcas.papers.c_cla import reproduce_c_cla

    folder = shared.folder_with_room(out or RESULTS_FOLDER / "paper-c-cla")
    shared.show(folder, reproduce_c_cla(seeds, epochs, tune, workers), as_json)


@app.command("sine-ssa-bp")
def sine_ssa_bp(
    path: Annotated[
        Path | None, typer.Argument(metavar="[TRACK]", help="A whole flight. By default, one simulated in JSBSim.")
    ] = None,
    seeds: Seeds = 5,
    units: shared.FileUnits = "",
    aircraft: shared.Aircraft = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """BP, SSA-BP and Sine-SSA-BP on a climb, a cruise and a descent."""
    from gcas.papers.sine_ssa_bp import reproduce_sine_ssa_bp

    folder = shared.folder_with_room(out or RESULTS_FOLDER / f"{path.stem if path else 'paper'}-sine-ssa-bp")
    with announcing_compilation():
        found = reproduce_sine_ssa_bp(shared.open_track(path, units, aircraft) if path else None, seeds)
    shared.show(folder, found, as_json)
