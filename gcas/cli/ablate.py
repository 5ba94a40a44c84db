"""`gcas ablate`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, plain, print_json
from gcas.cli.train import Aircraft, Work, Workers


def ablate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Receives ablations.csv and ablations.tex.")],
    variants: Annotated[
        str | None,
        typer.Option(metavar="NETWORK:CYCLES,...", help="Each network and its history. The first is the control."),
    ] = None,
    aircraft: Aircraft = None,
    flights: Annotated[int | None, typer.Option(help="Recoveries to learn from.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over them.")] = None,
    seeds: Annotated[int | None, typer.Option(help="How many times to train each variant.")] = None,
    workers: Workers = None,
    work: Work = None,
    as_json: AsJson = False,
) -> None:
    """Train variants of the network over several seeds, and compare each with a control."""
    from gcas.learning import ablation
    from gcas.learning.ablation_table import side_by_side

    names = None if variants is None else [name.strip() for name in variants.split(",")]
    options = {"variants": names, "aircraft": aircraft, "flights": flights, "epochs": epochs, "seeds": seeds}
    given = {key: value for key, value in options.items() if value is not None}
    table = ablation.ablate(out, workers=workers, work=work, **given)  # type: ignore[arg-type]
    if as_json:
        print_json({"format": 1, "results": table.to_dict("records")})
        return
    print(side_by_side(table).to_string(index=False))
    print(plain(f"Errors are in metres, each with its difference from the control. The tables are in {out}."))
