"""Finding, loading and writing study files."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from gcas.core import bundled
from gcas.core.errors import InputError
from gcas.core.settings import parse_table, read_toml, same_name, written_path
from gcas.scenario.files import anchor_paths, find_file
from gcas.scenario.overrides import apply_overrides
from gcas.scenario.schema import Scenario
from gcas.studies.arm_names import BASELINES, names_a_trigger, usual_spelling
from gcas.studies.cases import check_values
from gcas.studies.schema import Study

StudySource = str | os.PathLike[str] | Mapping[str, Any] | Study
STUDY_FILE = "study.toml"


def load_study(source: StudySource, overrides: Mapping[str, Any] | None = None) -> Study:
    """Read and check a study.

    Args:
        source: A file, a folder of results, a bundled name, a mapping or another study.
        overrides: Study keys, such as `runs` or `vary.wind.speed_kt`, and scenario keys, which are held fixed.

    Returns:
        A study that stands alone: it holds its scenario's tables, and every path is absolute.
    """
    origin, folder = "study", Path.cwd()
    if isinstance(source, Study):
        table = source.model_dump(mode="json", exclude_none=True)
    elif isinstance(source, Mapping):
        table = dict(source)
    else:
        origin, path = os.fspath(source), find_study(source)
        table, folder = read_toml(path), path.parent
        if not is_study(table):
            raise InputError(f'{origin}: a study names its scenario, as in scenario = "loop", and this file does not.')
    try:
        table = _overridden(_anchored(table, folder), overrides or {})
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    study = parse_table(Study, table, origin)
    timed = study.reaction_time or bool(study.require and study.require.reaction_time_s is not None)
    names = tuple(dict.fromkeys(map(usual_spelling, study.predictors)))
    study = study.model_copy(update={"predictors": names, "reaction_time": timed})
    if "gcas.trigger" in study.vary and (trigger := next(filter(names_a_trigger, names), None)):
        raise InputError(f"{origin}: predictors lists the trigger '{trigger}', and [vary] has gcas.trigger. Keep one.")
    check_values(study, origin)
    return study


def find_study(source: str | os.PathLike[str]) -> Path:
    stored = Path(source) / STUDY_FILE
    return stored if stored.is_file() else find_file(source, bundled.STUDIES, "study")


def names_a_study(source: str) -> bool:
    """Whether a file, folder or bundled name is a study rather than a scenario."""
    if Path(source).is_file():
        return is_study(read_toml(Path(source)))
    return Path(source, STUDY_FILE).is_file() or bool(same_name(source, bundled.names(bundled.STUDIES)))


def is_study(table: Mapping[str, Any]) -> bool:
    return any(key in Study.model_fields and key not in Scenario.model_fields for key in table)


def study_toml(study: Study) -> str:
    return tomli_w.dumps(study.model_dump(mode="json", exclude_none=True))


def _overridden(table: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    if not all(isinstance(table[part], dict) for part in ("set", "vary")):
        return table
    own: dict[str, Any] = {}
    for key, value in overrides.items():
        first, _, rest = key.partition(".")
        if key == "gcas.predictor" or (key == "gcas.trigger" and same_name(str(value), BASELINES)):
            own["predictors"] = [value]
        elif first in Study.model_fields and not (rest and first in ("set", "vary")):
            own[key] = value
        else:
            part, name = (first, rest) if first in ("set", "vary") else ("set", key)
            for entries in (table["set"], table["vary"]):
                for rival in [rival for rival in entries if _same_quantity(rival, name)]:
                    del entries[rival]
            table[part] |= _anchored({part: {name: value}}, Path.cwd())[part]
    anchored = _anchored(own, Path.cwd())
    return apply_overrides(table, {key: anchored[key] for key in own})


def _same_quantity(key: str, other: str) -> bool:
    """As with `wind.speed_kt` and `wind.speed_mps`, where setting one replaces the other."""
    (table, _, name), (other_table, _, other_name) = key.rpartition("."), other.rpartition(".")
    return table == other_table and len(apply_overrides({name: 0}, {other_name: 0})) == 1


def _anchored(written: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A copy with the scenario read in, dotted keys joined, and paths made absolute."""
    table = apply_overrides({"set": {}, "vary": {}} | dict(written), {})
    match table.get("scenario"):
        case Scenario() as scenario:
            table["scenario"] = scenario.model_dump(mode="json", exclude_none=True)
        case dict() as scenario:
            anchor_paths(scenario, folder)
        case str() | os.PathLike() as name:
            beside = folder / written_path(name)
            path = find_file(beside if beside.is_file() or beside.suffix else name, bundled.SCENARIOS, "scenario")
            table["scenario"] = anchor_paths(read_toml(path), path.parent)
            if is_study(table["scenario"]):
                raise InputError(f"scenario: {path} is a study. Name a scenario file.")
        case other if other is not None:
            raise InputError(f'scenario should be a name or a path in quotes, as in "loop", not {other!r:.60}.')
    if isinstance(table.get("predictors"), list | tuple):
        table["predictors"] = [_anchored_value("gcas.predictor", name, folder) for name in table["predictors"]]
    if isinstance(table["set"], dict):
        entries = _joined(table["set"], lambda inner: True)
        table["set"] = {key: _anchored_value(key, value, folder) for key, value in entries}
    if isinstance(table["vary"], dict):
        table["vary"] = dict(_joined(table["vary"], lambda inner: all(isinstance(v, dict) for v in inner.values())))
        for key, variation in table["vary"].items():
            for form in ("choice", "sweep"):
                if isinstance(variation, dict) and isinstance(variation.get(form), list):
                    variation[form] = [_anchored_value(key, value, folder) for value in variation[form]]
    return table


def _joined(table: dict[str, Any], holds_keys: Callable[[dict[str, Any]], bool]) -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted `wind.speed_kt` as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict) and value and holds_keys(value):
            yield from ((f"{key}.{name}", inner) for name, inner in _joined(value, holds_keys))
        else:
            yield key, value


def _anchored_value(key: str, value: Any, folder: Path) -> Any:
    section, _, name = key.partition(".")
    return anchor_paths({section: {name: value}}, folder)[section][name]
