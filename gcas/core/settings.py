"""Reading a user's TOML file into validated tables."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from gcas.core.errors import InputError, suggest
from gcas.core.sharing import Shared
from gcas.core.units import KG_PER_LB, M_PER_FT, MPS_PER_KT

# The SI suffix of a key, the other suffix that it takes, and the factor from that to SI.
OTHER_UNITS = {"_m": ("_ft", M_PER_FT), "_mps": ("_kt", MPS_PER_KT), "_kg": ("_lb", KG_PER_LB)}
MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 20
TOO_DEEP = f"tables and lists are nested more than {MAX_DEPTH} deep. No key needs that."
TOO_LARGE = "a whole number is too large. The limit is about 9.2e18."
# Pydantic's own words for these faults are Python's, not TOML's.
_IN_TOML_TERMS = {
    "dict_type": "should be one table of keys",
    "model_type": "should be one table of keys",
    "tuple_type": "should be a list in square brackets, or tables that are each headed [[so]]",
    "too_short": "should have at least {min_length} entry",
    "too_long": "should have at most {max_length} entries",
}

Table = TypeVar("Table", bound=BaseModel)


class Twin(NamedTuple):
    """A key's spelling in aviation units."""

    key: str
    si_key: str
    to_si: float


def twin_of(si_key: str) -> Twin | None:
    for si, (other, to_si) in OTHER_UNITS.items():
        if si_key.endswith(si):
            return Twin(si_key.removesuffix(si) + other, si_key, to_si)
    return None


class Settings(Shared, BaseModel):
    """A frozen table. A field is declared once, in SI; its twin in feet, knots or pounds is accepted too."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _convert_to_si(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        fields, converted = cls.__pydantic_fields__, {}
        for key, value in table.items():
            if key in fields:
                if isinstance(value, bool) and "bool" not in str(fields[key].annotation):
                    raise ValueError(f"'{key}' cannot be true or false.")
                converted[key] = value
                continue
            twins = {twin.key: twin for twin in map(twin_of, fields) if twin}
            if key not in twins:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), [*fields, *twins])}")
            twin = twins[key]
            if twin.si_key in table:
                raise ValueError(f"'{key}' and '{twin.si_key}' give one quantity in two units. Keep one.")
            if isinstance(value, bool) or not isinstance(value, int | float):
                raise ValueError(f"'{key}' must be a number, not {value!r}.")
            converted[twin.si_key] = value * twin.to_si
        return converted


def same_name(written: str, known: Iterable[str]) -> str | None:
    """The known name that differs from the written one only by case, spaces, hyphens or underscores."""

    def plain(name: str) -> str:
        return re.sub(r"[\s_\-‐-―]", "", name).lower()

    return next((name for name in known if plain(name) == plain(written)), None)


def any_spelling(choices: Any) -> BeforeValidator:
    """Let a Literal take its words in any case, with spaces, hyphens or underscores."""
    return BeforeValidator(lambda value: (isinstance(value, str) and same_name(value, get_args(choices))) or value)


def written_path(text: str | os.PathLike[str]) -> Path:
    """A path as a file may give it: with either slash, and ~ for the home folder."""
    return Path(os.path.expanduser(os.fspath(text).replace("\\", "/")))  # noqa: PTH111  # pathlib raises on ~name


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes for a settings file.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    try:
        return parse_toml(text, str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Text needs straight quotes, numbers a decimal point, "
            "and a Windows path 'single quotes'."
        ) from error


def parse_toml(text: str, origin: str) -> dict[str, Any]:
    """Raises tomllib's own error for bad syntax, and InputError for what no settings could hold."""
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise
    except (RecursionError, ValueError) as error:  # Python refuses to read a number of thousands of digits.
        raise InputError(f"{origin}: {TOO_DEEP if isinstance(error, RecursionError) else TOO_LARGE}") from None
    require_modest(table, f"{origin}: ")
    return table


def require_modest(value: Any, prefix: str = "", keys: tuple[Any, ...] = ()) -> None:
    """Refuse nesting that would exhaust the stack, and a whole number beyond TOML's 64 bits."""
    if len(keys) > MAX_DEPTH:
        raise InputError(f"{prefix}{keys[0]!s:.60}: {TOO_DEEP}")
    if isinstance(value, int) and value.bit_length() > 63:
        raise InputError(f"{prefix}{'.'.join(map(str, keys))}: {TOO_LARGE}")
    if isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            require_modest(inner, prefix, (*keys, key))


def parse_table(kind: type[Table], table: Mapping[str, Any], origin: str) -> Table:
    """Validate a table, or raise one message that names each bad key as the user wrote it."""
    try:
        return kind.model_validate(table)
    except ValidationError as error:
        raise InputError(f"{origin}: " + " ".join(_explain(fault, table) for fault in error.errors()[:5])) from None


def _explain(fault: ErrorDetails, table: Mapping[str, Any]) -> str:
    *parents, key = fault["loc"] or [""]
    written: Any = table
    for part in parents:
        written = written.get(part, {}) if isinstance(written, Mapping) else written[int(part)]
    message, given = fault["msg"].removeprefix("Value error, ").removeprefix("Input "), fault["input"]
    if fault["type"] in _IN_TOML_TERMS:
        message = _IN_TOML_TERMS[fault["type"]].format_map(fault.get("ctx", {}))
    if (twin := twin_of(str(key))) and twin.key in written:
        key, given = twin.key, written[twin.key]
        message = re.sub(r"-?\d+(\.\d+)?$", lambda limit: f"{float(limit[0]) / twin.to_si:.6g}", message)
    place = ".".join(map(str, [*parents, key]))
    if fault["type"] == "missing":
        return f"{place} is required."
    if fault["type"] == "value_error":
        return f"{place}: {message}" if place else message
    return f"{place} {message}, not {given!r:.60}."
