"""`gcas train`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from gcas.cli.terminal import AsJson, plain, print_json
from gcas.cli.tracks import FileUnits, open_track
from gcas.core.errors import InputError

Aircraft = Annotated[str | None, typer.Option(help="A bundled aircraft, or the path of a profile. By default, f16.")]
Workers = Annotated[int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")]
Work = Annotated[Path | None, typer.Option(metavar="DIR", help="Keeps flown recoveries. By default, .work in --out.")]


def train(
    task: Annotated[
        str | None, typer.Option(help="recovery (the default), track-forecast or in-loop-forecast.")
    ] = None,
    aircraft: Aircraft = None,
    predictors: Annotated[str | None, typer.Option(help='Names between commas, or "all". By default, c-cla.')] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Receives a folder for each model. By default gcas-models, or your own profile's folder."),
    ] = None,
    again: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Train this model again from its stored settings, in place.")
    ] = None,
    flights: Annotated[
        int | None, typer.Option(min=1, help="Flights to learn from. More are flown to calibrate and test.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over them.")] = None,
    tune: Annotated[
        int | None, typer.Option(min=0, max=1000, help="Search anew for c-cla's settings, with this many trials.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31, help="Seeds the starting weights and the order of the data.")
    ] = None,
    track: Annotated[
        list[Path] | None, typer.Option(help="A recorded flight for track-forecast to learn from. May be repeated.")
    ] = None,
    units: FileUnits = "",
    horizon: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="How far ahead track-forecast looks. By default, 30.")
    ] = None,
    workers: Workers = None,
    work: Work = None,
    as_json: AsJson = False,
) -> None:
    """Train a recovery predictor, a forecaster of tracks, or the model of the forecast trigger."""
    from gcas.api import training
    from gcas.learning.training import default_folder
    from gcas.system.prediction.catalogue import NETWORKS

    tracks = [open_track(path, units) for path in track] if track else None
    shared: dict[str, Any] = {"flights": flights, "epochs": epochs, "tracks": tracks, "workers": workers}
    if again:
        if any(option is not None for option in (task, predictors, out, tune, seed, horizon, work)):
            raise InputError("--again trains in place. It takes only --aircraft, --flights, --epochs and --track.")
        figures = training.train_again(again, aircraft, **shared)
        print_json(figures) if as_json else print(describe(again, figures))
        return
    names = None if predictors is None else [name.strip() for name in predictors.split(",")]
    out, task = out or default_folder(aircraft or "f16"), task or "recovery"
    shared |= {"task": task, "tuning_evaluations": tune, "seed": seed, "horizon_s": horizon, "work": work}
    scores = training.train(aircraft, NETWORKS if names == ["all"] else names, out, **shared)
    if as_json:
        print_json(scores)
        return
    for name, figures in scores.items():
        print(describe(out / name, figures))
    print(plain(_next_step(task, aircraft or "f16", (out / name).absolute())))


def describe(folder: Path, figures: dict[str, Any]) -> str:
    """One line on a model that has just been written."""
    found = ""
    if "bound" in figures:
        calm, below = figures["calm"], figures["bound"]["below"]
        error = f"Its lowest point errs by {calm['lowest_rms_m']:.1f} m RMS in calm air. " if calm["flights"] else ""
        found = f"{error}Its bound is stated at {below['stated']:.1%}. "
    return plain(f"Wrote {folder}. {found}See its card.md.")


def run_command(keys: dict[str, Any]) -> str:
    return shlex.join(["gcas", "run", "SCENARIO", *(word for key in keys for word in ("--set", f"{key}={keys[key]}"))])


def _next_step(task: str, aircraft: str, folder: Path) -> str:
    from gcas.core.profile import profile_path

    if task == "track-forecast":
        return f"Use it with: gcas forecast TRACK --model {shlex.quote(str(folder))}"
    if task == "recovery":
        return f"Fly it with: {run_command({'aircraft.model': aircraft, 'gcas.predictor': folder})}"
    if (home := profile_path(aircraft).parent.resolve()) != folder.parent.resolve():
        return f"The forecast trigger reads its model from beside the profile, so move this folder into {home}."
    return f"Fly it with: {run_command({'aircraft.model': aircraft, 'gcas.trigger': 'forecast'})}"
