"""What the commands share: their common options, and printing."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from gcas.cli.json_output import json_stream, reserve_for_json

if TYPE_CHECKING:
    from gcas.core.registry import PartKind

RESULTS_FOLDER = Path("gcas-results")
_PART_KEY = re.compile(
    r"(?:set\.|vary\.)?(?:gcas\.(?P<kind>predictor|trigger|recovery)|pilot\W\d+\W+fly)(?:\.(?:sweep|choice)\.\d+)?"
)

AsJson = Annotated[
    bool, typer.Option("--json", help="Print one JSON document and nothing else.", callback=reserve_for_json)
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one key, as in gcas.enabled=false.")
]


def plain(text: object) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text))


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1, allow_nan=False), file=json_stream())


def overrides_from(assignments: list[str] | None) -> dict[str, Any]:
    """The keys of `--set`. A part's import path is honoured here, because the user typed it."""
    from gcas.scenario.overrides import parse_assignments

    overrides = parse_assignments(assignments or [])
    for assigned in overrides.items():
        for key, text in _texts(*assigned):
            if part := _PART_KEY.fullmatch(key):
                allow_import_paths([text], cast("PartKind", part["kind"] or "pilot"))
            elif re.fullmatch(r"predictors\.\d+", key):
                allow_arms([text])
    return overrides


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text in a value, with its dotted key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(f"{key}.{name}", inner)


def allow_import_paths(names: list[str], kind: "PartKind" = "predictor") -> None:
    from gcas.core.registry import is_import_path, register_import_path

    for name in filter(is_import_path, names):
        sys.path.append(str(Path.cwd()))
        register_import_path(kind, name)


def allow_arms(names: list[str]) -> None:
    """An arm of a comparison is a predictor, unless its class has a trigger's method."""
    from gcas.core import registry

    allow_import_paths(names)
    for name in filter(registry.is_import_path, names):
        if hasattr(registry.find("predictor", name), "assess"):
            registry.register("trigger", name, registry.registered.pop(registry.PartName("predictor", name)))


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
