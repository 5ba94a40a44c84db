"""`gcas calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, allow_import_paths, plain, print_json
from gcas.cli.train import Aircraft, Work, Workers, describe, run_command


def calibrate(
    predictor: Annotated[str, typer.Argument(help="A predictor's name or folder, or an import path such as arc:Arc.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the bound and its card.")],
    aircraft: Aircraft = None,
    flights: Annotated[
        int | None, typer.Option(min=1, help="The size of the data set. By default, enough for every condition.")
    ] = None,
    workers: Workers = None,
    work: Work = None,
    as_json: AsJson = False,
) -> None:
    """Measure any predictor's error bound, as that of a trained one is measured."""
    from gcas.learning import own_calibration
    from gcas.learning.recovery_data import FEWEST_FOR_FULL_COVERAGE

    allow_import_paths([predictor])
    aircraft, flights = aircraft or "f16", flights or FEWEST_FOR_FULL_COVERAGE
    scores = own_calibration.calibrate(predictor, out, aircraft=aircraft, flights=flights, workers=workers, work=work)
    if as_json:
        print_json(scores)
        return
    keys = {"aircraft.model": aircraft, "gcas.predictor": predictor, "gcas.calibration": out.absolute()}
    print(describe(out, scores), plain(f"Fly it with: {run_command(keys)}"), sep="\n")
