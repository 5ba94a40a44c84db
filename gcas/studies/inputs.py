"""The files and code that a study's results depend on."""

import hashlib
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

import gcas
from gcas.core.errors import InputError
from gcas.core.profile import profile_path
from gcas.core.registry import ENTRY_POINT_GROUPS, PartName, Parts, registered
from gcas.scenario.schema import DEFAULT_PREDICTOR, Scenario
from gcas.studies.cases import landmark_scenarios
from gcas.studies.schema import Study
from gcas.system.prediction import forecast
from gcas.system.prediction.catalogue import BUILT_IN, canonical_name
from gcas.system.prediction.model import BOUNDS_FILE, MODEL_FILE, NETWORK_FILE
from gcas.world.terrain.sources import open_source
from gcas.world.terrain.tiles import FileTile

_MOST_HASHED_BYTES = 256 * 2**20
_NOT_FLOWN = ("cli", "learning", "reporting", "tracks", "studies")
_FLOWN_IN_STUDIES = ("accuracy", "cases", "encounters", "judging", "rows", "variation")


def adopt_predictors(factories: Parts) -> None:
    """On a worker: take on the predictors that were registered where the study began."""
    registered.update(factories)


def files_by_path(scenarios: Iterable[Scenario]) -> dict[str, set[Path]]:
    """Each bundled name or path in the scenarios, with the files that are read for it."""
    found: dict[str, set[Path]] = {}
    for scenario in scenarios:
        for settings in (scenario.terrain, scenario.map):
            if settings.source and settings.source not in found:
                source, tiles = Path(settings.source), open_source(settings.source, settings, scenario.terrain).tiles
                read = [Path(file) for tile in tiles if isinstance(tile, FileTile) for file in tile.files]
                archives = [source, *source.rglob("*.zip"), *source.rglob("*.gz")] if source.is_absolute() else []
                found[settings.source] = {*read, *archives}
        profile, name = profile_path(scenario.aircraft.model), canonical_name(scenario.gcas.predictor)
        shipped = {"kinematic", name, DEFAULT_PREDICTOR if name == "oracle" else name} & set(BUILT_IN)
        found.setdefault(scenario.aircraft.model, {profile}).update(_models(profile.parent, shipped))
        if scenario.gcas.trigger == "forecast":
            found[scenario.aircraft.model].update((profile.parent / forecast.FOLDER).glob("*"))
        if Path(name).is_absolute():
            found[name] = _models(Path(name).parent, [Path(name).name, "kinematic"])
        if scenario.wind.draws_file:
            found[scenario.wind.draws_file] = {Path(scenario.wind.draws_file)}
    return {name: {file for file in files if file.is_file()} for name, files in found.items()}


def fingerprint(study: Study, ignoring: set[str]) -> dict[str, Any]:
    """Everything that decides the results, under names that can be shown when it differs."""
    scenarios = list(landmark_scenarios(study))
    parts = study.model_dump(mode="json", exclude=ignoring | {"title"})
    # The order of the sweeps numbers the arms.
    parts["sweeps"] = list(study.sweeps)
    parts |= {f"the files of {name}": digest(files) for name, files in files_by_path(scenarios).items()}
    for name in {canonical_name(scenario.gcas.predictor) for scenario in scenarios} - set(BUILT_IN):
        installed = entry_points(group=ENTRY_POINT_GROUPS["predictor"], name=name)
        if factory := registered.get(PartName("predictor", name)) or next((point.load() for point in installed), None):
            with suppress(TypeError, OSError):
                parts[f"the code of {name}"] = digest([Path(inspect.getfile(getattr(factory, "func", factory)))])
    return parts | {"the code of gcas": code_digest(), "the version of JSBSim": version("jsbsim")}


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


def code_digest() -> str:
    package = Path(gcas.__file__).parent
    files = [file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in _NOT_FLOWN]
    return digest([*files, *(package / "studies" / f"{name}.py" for name in _FLOWN_IN_STUDIES)])


def _models(folder: Path, names: Iterable[str]) -> set[Path]:
    return {folder / name / file for name in names for file in (MODEL_FILE, BOUNDS_FILE, NETWORK_FILE)}


def digest(files: Iterable[Path]) -> str:
    """Of the contents, or of sizes and dates where there is too much to read."""
    states = {file: file.stat() for file in sorted(files)}
    small, hashed = sum(state.st_size for state in states.values()) <= _MOST_HASHED_BYTES, hashlib.sha256()
    for file, state in states.items():
        hashed.update(file.read_bytes() if small else f"{state.st_size} {state.st_mtime_ns}".encode())
    return hashed.hexdigest()
