"""The files and code that a study's results depend on."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import gcas
from gcas.core.errors import InputError
from gcas.core.profile import profile_path
from gcas.core.registry import BUILT_IN, canonical_name
from gcas.scenario.schema import DEFAULT_PREDICTOR, Scenario
from gcas.studies.cases import landmark_scenarios
from gcas.studies.schema import Study
from gcas.system.prediction import forecast
from gcas.system.prediction.folder import MODEL_FILE, NETWORK_FILE
from gcas.system.prediction.model import BOUNDS_FILE
from gcas.world.terrain.sources import open_source
from gcas.world.terrain.terrain import Terrain
from gcas.world.terrain.tiles import FileTile

_MOST_HASHED_BYTES = 256 * 2**20


def terrain_sources(scenarios: Iterable[Scenario]) -> dict[str, Terrain]:
    """The true terrain and the onboard map of each scenario, by bundled name or path."""
    return {
        settings.source: open_source(settings.source, settings, scenario.terrain)
        for scenario in scenarios
        for settings in (scenario.terrain, scenario.map)
        if settings.source
    }


def files_by_path(scenarios: Iterable[Scenario]) -> dict[str, set[Path]]:
    """Each bundled name or path in the scenarios, with the files that are read for it."""
    found: dict[str, set[Path]] = {}
    for scenario in scenarios:
        for name, terrain in terrain_sources([scenario]).items():
            if name not in found:
                source = Path(name)
                read = [Path(file) for tile in terrain.tiles if isinstance(tile, FileTile) for file in tile.files]
                archives = [source, *source.rglob("*.zip"), *source.rglob("*.gz")] if source.is_absolute() else []
                found[name] = {*read, *archives}
        profile, name = profile_path(scenario.aircraft.model), canonical_name("predictor", scenario.gcas.predictor)
        shipped = {"kinematic", name, DEFAULT_PREDICTOR if name == "oracle" else name} & set(BUILT_IN["predictor"])
        found.setdefault(scenario.aircraft.model, {profile}).update(_models(profile.parent, shipped))
        if scenario.gcas.trigger == "forecast":
            found[scenario.aircraft.model].update((profile.parent / forecast.FOLDER).glob("*"))
        if Path(name).is_absolute():
            found[name] = _models(Path(name).parent, [Path(name).name, "kinematic"])
        for path in _paths_in(scenario.model_dump(mode="json", exclude={"title"})):
            if path not in found:
                found[path] = {Path(path), *Path(path).glob("*")}
    return {name: {file for file in files if file.is_file()} for name, files in found.items()}


def watch_files(study: Study) -> Callable[[], None]:
    """A check to make before storing rows, because a run reads a model or a map afresh once it has changed."""
    files = set().union(*files_by_path(landmark_scenarios(study)).values())
    modified_ns = {file: file.stat().st_mtime_ns for file in files}

    def check() -> None:
        for file, time_ns in modified_ns.items():
            if not file.exists() or file.stat().st_mtime_ns != time_ns:
                raise InputError(
                    f"{file}: changed while the study was running. The cases flown before that are kept. "
                    "Put it back to carry on, or start again with another --out."
                )

    return check


@cache
def package_digest() -> str:
    """Of every source file of gcas. A list of those that matter would go stale as the code is rearranged."""
    return digest(Path(gcas.__file__).parent.rglob("*.py"))


def _paths_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(inner)
    elif isinstance(value, str) and Path(value).is_absolute():
        yield value


def _models(folder: Path, names: Iterable[str]) -> set[Path]:
    return {folder / name / file for name in names for file in (MODEL_FILE, BOUNDS_FILE, NETWORK_FILE)}


def digest(files: Iterable[Path], most_bytes: int = _MOST_HASHED_BYTES) -> str:
    """Of the contents, or of sizes and dates where there is too much to read."""
    states = {file: file.stat() for file in sorted(files)}
    small, hashed = sum(state.st_size for state in states.values()) <= most_bytes, hashlib.sha256()
    for file, state in states.items():
        hashed.update(file.read_bytes() if small else f"{state.st_size} {state.st_mtime_ns}".encode())
    return hashed.hexdigest()
