"""What the commands share: their common options, and printing."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

RESULTS_FOLDER = Path("gcas-results")

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one key, as in gcas.enabled=false.")
]


def plain(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False))


def overrides_from(assignments: list[str] | None) -> dict[str, Any]:
    """The keys of `--set`. A predictor's import path is honoured here, because the user typed it."""
    from gcas.scenario.overrides import parse_assignments

    overrides = parse_assignments(assignments or [])
    if isinstance(overrides.get("gcas.predictor"), str):
        allow_import_paths([overrides["gcas.predictor"]])
    return overrides


def allow_import_paths(names: list[str]) -> None:
    from gcas.predictors import is_import_path, register_import_path

    for name in filter(is_import_path, names):
        sys.path.append(str(Path.cwd()))
        register_import_path(name)


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Say why the first run is slow."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                print("Compiling the numerical kernels. This takes about half a minute, once.", file=sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
