"""Finding, loading and writing scenario files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.profile import bundled_aircraft, load_profile
from gcas.core.settings import parse_table, read_toml, same_name, written_path
from gcas.scenario.limits import check_limits, check_parts
from gcas.scenario.overrides import apply_overrides
from gcas.scenario.schema import Scenario, StoredSettings
from gcas.scenario.terrain import BUNDLED_TERRAIN

ScenarioSource = str | os.PathLike[str] | Mapping[str, Any] | Scenario

# Each key that may hold a path, and the names that it may hold instead. None: any word without a slash is a name.
_PATH_KEYS = {
    ("terrain", "source"): tuple(BUNDLED_TERRAIN),
    ("map", "source"): tuple(BUNDLED_TERRAIN),
    ("aircraft", "model"): tuple(bundled_aircraft()),
    ("wind", "draws_file"): (),
    ("gcas", "predictor"): None,
    ("gcas", "calibration"): (),
    **{("stored", key): () for key in StoredSettings.model_fields},
}


def load_scenario(source: ScenarioSource, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Read and check a scenario.

    Relative paths start at the file's folder; those in a mapping or an override start at the working folder.

    Args:
        source: A file, a bundled name, a mapping of tables or another scenario.
        overrides: Dotted keys to change, such as `{"wind.speed_kt": 25}`.

    Returns:
        The scenario, with its defaults filled in.
    """
    origin = "scenario"
    if isinstance(source, Scenario):
        table = source.model_dump(mode="json", exclude_none=True)
    elif isinstance(source, Mapping):
        table = dict(source)
    else:
        origin, path = os.fspath(source), find_file(source, bundled.SCENARIOS, "scenario")
        table = anchor_paths(read_toml(path), path.parent)
    table = apply_overrides({"pilot": [{"fly": "hold"}]} | table, overrides or {})
    scenario = parse_table(Scenario, anchor_paths(table, Path.cwd()), origin)
    try:
        check_parts(scenario)
        check_limits(scenario, load_profile(scenario.aircraft.model))
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return scenario


def find_file(source: str | os.PathLike[str], folder: Path, kind: str) -> Path:
    """A user's file, or else the bundled one of that name."""
    if Path(source).is_file():
        return Path(source)
    if name := same_name(os.fspath(source), bundled.names(folder)):
        return folder / f"{name}.toml"
    hint = suggest(os.fspath(source), bundled.names(folder))
    raise InputError(f"{os.fspath(source)}: no such file or bundled {kind}. {hint}")


def anchor_paths(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Spell bundled names one way and make paths absolute, in place."""
    for (section, key), names in _PATH_KEYS.items():
        value = table[section].get(key) if isinstance(table.get(section), dict) else None
        if not isinstance(value, str | os.PathLike):
            continue
        written = os.fspath(value).replace("\\", "/")
        path = folder / written_path(value)
        if name := same_name(written, names or ()):
            table[section][key] = name
        elif "/" in written or (names is not None and ("." in written or not names or path.exists())):
            table[section][key] = str(path.resolve())
        else:
            table[section][key] = written
    return table


def scenario_toml(scenario: Scenario) -> str:
    """The scenario with every default filled in. Running it repeats the run exactly."""
    profile = load_profile(scenario.aircraft.model)
    script = tuple(entry.settled_for(profile) for entry in scenario.pilot)
    table = scenario.model_copy(update={"pilot": script}).model_dump(mode="json", exclude_none=True)
    table["aircraft"].setdefault("mass_kg", profile.limits.usual_mass_kg)
    table["gcas"].setdefault("load_factor_g", profile.recovery.load_factor_g)
    table["gcas"].setdefault("escapes", list(profile.recovery.escapes))
    return tomli_w.dumps({key: value for key, value in table.items() if value not in ({}, [])})
