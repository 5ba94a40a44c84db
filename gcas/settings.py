"""Reading a user's TOML file into validated tables."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from gcas.errors import InputError, suggest
from gcas.units import KG_PER_LB, M_PER_FT, MPS_PER_KT

# The SI suffix of a key, the other suffix that it takes, and the factor from that to SI.
OTHER_UNITS = {"_m": ("_ft", M_PER_FT), "_mps": ("_kt", MPS_PER_KT), "_kg": ("_lb", KG_PER_LB)}
MAX_FILE_BYTES = 1_000_000

Table = TypeVar("Table", bound=BaseModel)


@dataclass(frozen=True)
class Twin:
    """A key's spelling in aviation units."""

    si_key: str
    to_si: float


class Settings(BaseModel):
    """A frozen table. A field is declared once, in SI; its twin in feet, knots or pounds is accepted too."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def twins(cls) -> dict[str, Twin]:
        return {
            name.removesuffix(si) + other: Twin(name, to_si)
            for name in cls.__pydantic_fields__
            for si, (other, to_si) in OTHER_UNITS.items()
            if name.endswith(si)
        }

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
            twins = cls.twins()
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


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES:,} bytes for a settings file.")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Text needs straight quotes, numbers a decimal point, "
            "and a Windows path 'single quotes'."
        ) from error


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
    for si, (other, to_si) in OTHER_UNITS.items():
        twin = str(key).removesuffix(si) + other
        if str(key).endswith(si) and twin in written:
            key, given = twin, written[twin]
            message = re.sub(r"-?\d+(\.\d+)?$", lambda limit: f"{float(limit[0]) / to_si:.6g}", message)  # noqa: B023
    place = ".".join(map(str, [*parents, key]))
    if fault["type"] == "missing":
        return f"{place} is required."
    if fault["type"] == "value_error":
        return f"{place}: {message}" if place else message
    return f"{place} {message}, not {given!r:.60}."
