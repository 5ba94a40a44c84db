"""`gcas train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, plain, print_json


def train(
    aircraft: Annotated[str | None, typer.Option(help="A bundled aircraft or a profile. By default f16.")] = None,
    predictors: Annotated[str, typer.Option(help='Names between commas, or "all".')] = "c-cla",
    out: Annotated[
        Path | None,
        typer.Option(help="Receives a folder for each model. By default gcas-models, or your own profile's folder."),
    ] = None,
    flights: Annotated[
        int | None, typer.Option(min=1, help="Recoveries to learn from. More are flown to calibrate and test.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over them.")] = None,
    again: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Train this model again, in place.")] = None,
    tune: Annotated[
        int, typer.Option(min=0, max=1000, help="Search anew for c-cla's settings, with this many trials.")
    ] = 0,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31, help="Seeds the starting weights and the order of the data.")
    ] = 0,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train recovery predictors. The same command resumes after an interruption."""
    from gcas.learning import training
    from gcas.system.prediction.catalogue import BUILT_IN

    if again:
        from gcas.learning.retraining import train_again

        figures = train_again(again, aircraft, flights=flights, epochs=epochs, workers=workers)
        print_json(figures) if as_json else print(plain(f"Trained again. See {again / 'card.md'}"))
        return
    aircraft = aircraft or "f16"
    names = list(BUILT_IN) if predictors == "all" else [name.strip() for name in predictors.split(",")]
    out = out or training.default_folder(aircraft)
    scores = training.train(
        aircraft,
        names,
        out,
        flights=flights or training.FLIGHTS,
        epochs=epochs or training.EPOCHS,
        tuning_evaluations=tune,
        seed=seed,
        workers=workers,
    )
    if as_json:
        print_json(scores)
        return
    for name, figures in scores.items():
        calm, below = figures["calm"], figures["bound"]["below"]
        error = f"lowest point {calm['lowest_rms_m']:.1f} m RMS in calm air, " if calm["flights"] else ""
        print(plain(f"{name}: {error}bound stated at {below['stated']:.1%}. See {out / name / 'card.md'}"))
    keys = {"aircraft.model": aircraft, "gcas.predictor": (out / name).absolute()}
    if name != "oracle":
        sets = shlex.join(word for key, value in keys.items() if value for word in ("--set", f"{key}={value}"))
        print(plain(f"Fly one with: gcas run SCENARIO {sets}"))
