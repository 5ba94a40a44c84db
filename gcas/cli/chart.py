"""`gcas chart`."""

from pathlib import Path
from typing import Annotated

import typer

from gcas.cli import study_terminal as shared
from gcas.cli.own_parts import OwnParts, register_parts
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, Assignments, announcing_compilation, overrides_from
from gcas.cli.tracks import folder_with_room, show
from gcas.core.errors import InputError


def chart(
    aircraft: Annotated[str, typer.Option(help="A bundled aircraft, or the path of a profile.")] = "f16",
    predictors: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Predictors, model folders or module:factory paths.")
    ] = None,
    speeds_kcas: Annotated[str, typer.Option(metavar="A,B,...", help="By default, five usual speeds.")] = "",
    dives_deg: Annotated[str, typer.Option(metavar="A,B,...", help="Angles below the horizon.")] = "",
    banks_deg: Annotated[str, typer.Option(metavar="A,B,...", help="Positive to the right.")] = "",
    assignments: Assignments = None,
    parts: OwnParts = None,
    out: shared.Out = None,
    as_json: AsJson = False,
) -> None:
    """Chart the height that a recovery loses against speed, dive and bank, as flown and as predicted."""
    from gcas.reporting.recovery_chart import CSV_FILE, ChartFindings
    from gcas.studies.recovery_chart import recovery_chart

    folder = folder_with_room(out or RESULTS_FOLDER / f"{Path(aircraft).stem}-chart")
    folder.require_room_for([CSV_FILE])
    register_parts(parts)
    names = shared.given_options(predictors).get("predictors", ())
    with announcing_compilation(), shared.progress_bar("Recoveries") as progress:
        found = recovery_chart(
            aircraft,
            names,
            speeds_kcas=_numbers("--speeds-kcas", speeds_kcas),
            dives_deg=_numbers("--dives-deg", dives_deg),
            banks_deg=_numbers("--banks-deg", banks_deg),
            overrides=overrides_from(assignments),
            progress=progress,
        )
    show(folder, ChartFindings(*found), as_json)


def _numbers(option: str, text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",") if word.strip()]
    except ValueError:
        raise InputError(f"{option}: '{text}' is not a list of numbers. Separate them with commas.") from None
