"""`--part`, which registers a part of the user's. It runs a module, so only the command line may give it."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from gcas.core.errors import InputError

_WRITTEN = re.compile(r"(predictor|trigger|pilot|recovery)\.([^=]+)=(?:(.*[/\\]))?([\w.]+:[\w.]+)")


def register_parts(assignments: list[str] | None) -> None:
    from gcas.core.registry import register

    for assignment in assignments or ():
        if not (written := _WRITTEN.fullmatch(assignment)):
            raise InputError(
                f"--part {assignment}: write KIND.NAME=module:factory, as in --part trigger.late=code/triggers:Late. "
                "The kinds are predictor, trigger, pilot and recovery."
            )
        kind, name, folder, import_path = written.groups()
        sys.path.append(str(Path(folder or ".").expanduser().absolute()))
        try:
            register(kind, name, pkgutil.resolve_name(import_path))  # type: ignore[arg-type]
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"--part {assignment}: cannot import it: {error}.") from error


OwnParts = Annotated[
    list[str] | None,
    typer.Option(
        "--part",
        metavar="KIND.NAME=[FOLDER/]module:factory",
        help="Give a name to a predictor, trigger, pilot or recovery of your own. May be repeated.",
    ),
]
