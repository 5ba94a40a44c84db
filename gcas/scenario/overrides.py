"""Changing single keys of a settings table, as `--set` and studies do."""

import copy
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from gcas.core.errors import InputError
from gcas.core.settings import MAX_DEPTH, OTHER_UNITS, TOO_DEEP, parse_toml, require_modest

_SUFFIXES = "|".join([*OTHER_UNITS, *(other for other, _ in OTHER_UNITS.values())])


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """KEY=VALUE texts. A value is read as TOML, or else as bare text."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not key or not equals:
            raise InputError(f"--set {assignment}: write KEY=VALUE, as in --set gcas.enabled=false.")
        try:
            overrides[key] = text if key == "title" else parse_toml(f"value = {text}", f"--set {key}")["value"]
        except tomllib.TOMLDecodeError:
            overrides[key] = {"true": True, "false": False}.get(text.lower(), text)
    return overrides


def apply_overrides(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the table with dotted keys set. `pilot.0.fly` reaches into a list."""
    for given in (table, overrides):
        require_modest(dict(given))
    changed = copy.deepcopy(dict(table))
    placed: set[tuple[int, str]] = set()
    for dotted, value in overrides.items():
        *parents, key = dotted.replace("[", ".").replace("]", "").split(".")
        if len(parents) >= MAX_DEPTH:
            raise InputError(f"{dotted:.60}: {TOO_DEEP}")
        parent: Any = changed
        for part in parents:
            parent = parent[_index(parent, part, dotted)] if isinstance(parent, list) else parent.setdefault(part, {})
            if not isinstance(parent, dict | list):
                raise InputError(f"{dotted}: '{part}' is a single value, with no keys inside it.")
        if isinstance(parent, list):
            parent[_index(parent, key, dotted)] = copy.deepcopy(value)
            continue
        # The new value replaces the file's in whatever unit that was. Two overrides are left to clash.
        for rival in [
            name for name in parent if _quantity(name) == _quantity(key) and (id(parent), name) not in placed
        ]:
            del parent[rival]
        parent[key] = copy.deepcopy(value)
        placed.add((id(parent), key))
    return changed


def _quantity(key: str) -> str:
    return re.sub(rf"(_agl|_msl)?({_SUFFIXES})$", "", key)


def _index(entries: list[Any], part: str, dotted: str) -> int:
    if not part.isdecimal() or float(part) >= len(entries):
        raise InputError(f"{dotted:.60}: '{part:.20}' must be the number of an entry, from 0 to {len(entries) - 1}.")
    return int(part)
