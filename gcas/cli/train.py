"""`gcas train`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, plain, print_json


def train(
    aircraft: Annotated[str, typer.Option(help="A bundled aircraft, or the path of a profile.")] = "f16",
    predictors: Annotated[str, typer.Option(help='Names between commas, or "all".')] = "c-cla",
    out: Annotated[
        Path | None,
        typer.Option(help="Receives a folder for each model. By default gcas-models, or your own profile's folder."),
    ] = None,
    flights: Annotated[
        int, typer.Option(help="Recoveries to learn from. More are flown to calibrate and test.")
    ] = 50000,
    epochs: Annotated[int, typer.Option(help="Passes over them.")] = 37,
    load_factor_g: Annotated[float | None, typer.Option(help="The recovery's pull, if not the profile's.")] = None,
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

    names = list(BUILT_IN) if predictors == "all" else [name.strip() for name in predictors.split(",")]
    out = out or training.default_folder(aircraft, load_factor_g)
    scores = training.train(
        aircraft,
        names,
        out,
        flights=flights,
        epochs=epochs,
        load_factor_g=load_factor_g,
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
    keys = {"aircraft.model": aircraft, "gcas.load_factor_g": load_factor_g, "gcas.predictor": (out / name).absolute()}
    if name != "oracle":
        sets = shlex.join(word for key, value in keys.items() if value for word in ("--set", f"{key}={value}"))
        print(plain(f"Fly one with: gcas run SCENARIO {sets}"))
