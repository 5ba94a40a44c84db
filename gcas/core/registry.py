"""Finding a user's own predictor, trigger, pilot or recovery law by name."""

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gcas.core.errors import InputError, suggest
from gcas.core.profile import Profile
from gcas.core.settings import same_name

PartKind = Literal["predictor", "trigger", "pilot", "recovery"]
Factory = Callable[[Profile], Any]


class PartName(NamedTuple):
    kind: PartKind
    name: str


Parts = Mapping[PartName, Factory]

BUILT_IN: dict[PartKind, tuple[str, ...]] = {
    "predictor": ("kinematic", "lstm", "cnn-lstm", "cla", "c-cla", "bp", "ssa-bp", "sine-ssa-bp", "oracle"),
    "trigger": ("recovery", "altitude-floor", "time-to-impact", "forecast"),
    "pilot": (
        "hold", "dive", "overbank", "loop", "oblique_loop", "steep_climbing_turn", "unconscious", "follow_terrain",
        "climb", "stick", "random_stick",
    ),
    "recovery": ("standard",),
}  # fmt: skip
ENTRY_POINT_GROUPS: dict[PartKind, str] = {
    "predictor": "gcas.predictors",
    "trigger": "gcas.triggers",
    "pilot": "gcas.pilots",
    "recovery": "gcas.recoveries",
}
_METHODS: dict[PartKind, tuple[str, ...]] = {
    "predictor": ("predict",),
    "trigger": ("assess",),
    "pilot": ("observe", "controls"),
    "recovery": ("ways_out", "guide", "deepest_m"),
}

registered: dict[PartName, Factory] = {}
_carried: ContextVar[Parts | None] = ContextVar("carried", default=None)


def register(kind: PartKind, name: str, factory: Factory) -> None:
    if same_name(name, BUILT_IN[kind]):
        raise InputError(f"'{name}' is a built-in {kind}. Choose another name.")
    if not callable(factory):
        raise InputError(f"The {kind} '{name}' needs a class or function that takes the aircraft's profile.")
    registered[PartName(kind, name)] = factory


def register_predictor(name: str, factory: Factory) -> None:
    """Let scenarios and studies name a predictor of your own, as `gcas.predictor = name`.

    Args:
        name: Any name that no built-in predictor has.
        factory: Called once a run with the aircraft's `Profile`. It returns a `Predictor`.
    """
    register("predictor", name, factory)


def register_trigger(name: str, factory: Factory) -> None:
    """Let scenarios and studies name a trigger of your own, as `gcas.trigger = name`.

    Args:
        name: Any name that no built-in trigger has.
        factory: Called once a run with the aircraft's `Profile`. It returns a `Trigger`.
    """
    register("trigger", name, factory)


def register_pilot(name: str, factory: Factory) -> None:
    """Let a `[[pilot]]` entry name a pilot of your own, as `fly = name`.

    Args:
        name: Any name that no built-in manoeuvre has.
        factory: Called with the aircraft's `Profile` when the entry begins. It returns a `Pilot`.
    """
    register("pilot", name, factory)


def register_recovery(name: str, factory: Factory) -> None:
    """Let scenarios and studies name a recovery law of your own, as `gcas.recovery = name`.

    Args:
        name: Any name but "standard".
        factory: Called with the aircraft's `Profile`, which has the law's keys. It returns a new `RecoveryLaw`.
    """
    register("recovery", name, factory)


def is_import_path(name: str) -> bool:
    return ":" in name and "/" not in name and "\\" not in name


def register_import_path(kind: PartKind, name: str) -> None:
    """Register `module:factory` under that name. Only for text from the command line: it runs the module."""
    if is_import_path(name):
        try:
            register(kind, name, pkgutil.resolve_name(name))
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot import the {kind} '{name}': {error}.") from error


def canonical_name(kind: PartKind, name: str) -> str:
    """A built-in part's name in its usual spelling, and any other name as it is."""
    return same_name(name, BUILT_IN[kind]) or name


def is_registered(kind: PartKind, name: str) -> bool:
    return PartName(kind, name) in _in_use()


def installed(kind: PartKind) -> dict[str, str]:
    """The name and import path of each part that an installed package offers."""
    # Installing a package changes its folder's time.
    folders = [folder for folder in map(Path, sys.path) if folder.is_dir()]
    return _installed(kind, tuple((folder, folder.stat().st_mtime_ns) for folder in folders))


@lru_cache(maxsize=8)
def _installed(kind: PartKind, _folders: object) -> dict[str, str]:
    """Reading every package's entry points takes longer than a flight."""
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUPS[kind])}


def check_known(kind: PartKind, name: str) -> None:
    """Refuse a name that is neither built in, registered nor installed. Nothing is imported."""
    if name in BUILT_IN[kind] or is_registered(kind, name) or name in installed(kind):
        return
    if is_import_path(name):
        raise InputError(
            f"a file may not run code. To use '{name}', name it on the command line with --set, "
            f"or call gcas.register_{kind}."
        )
    known = [*BUILT_IN[kind], *(part.name for part in _in_use() if part.kind == kind), *installed(kind)]
    raise InputError(f"no {kind} is named '{name}'. {suggest(name, known)}")


def find(kind: PartKind, name: str) -> Factory:
    """The factory of a part that is not built in."""
    check_known(kind, name)
    if is_registered(kind, name):
        return _in_use()[PartName(kind, name)]
    try:
        factory: Factory = pkgutil.resolve_name(installed(kind)[name])
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The installed {kind} '{name}' cannot be imported: {error}. Install it again.") from error
    return factory


def build(kind: PartKind, name: str, profile: Profile) -> Any:
    """A new part that is not built in, refused unless it has the methods of its kind."""
    part = find(kind, name)(profile)
    if missing := [method for method in _METHODS[kind] if not callable(getattr(part, method, None))]:
        raise InputError(
            f"The {kind} '{name}' gave a {type(part).__name__}, which has no method {missing[0]}. "
            f"A {kind} needs {', '.join(_METHODS[kind])}."
        )
    return part


def carried(names: Iterable[PartName]) -> dict[PartName, Factory]:
    """What a job must carry to a worker so as to fly these parts."""
    return {part: _in_use()[part] for part in names if part in _in_use()}


@contextmanager
def using(parts: Parts) -> Iterator[None]:
    """Fly a job with the parts that it carries, in place of whatever this process has registered."""
    token = _carried.set(parts)
    try:
        yield
    finally:
        _carried.reset(token)


def _in_use() -> Parts:
    parts = _carried.get()
    return registered if parts is None else parts
