"""The base of every table in a user's file."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from gcas.errors import suggest
from gcas.units import KG_PER_LB, M_PER_FT, MPS_PER_KT

# The SI suffix of a key, the other suffix that it takes, and the factor from that to SI.
OTHER_UNITS = {"_m": ("_ft", M_PER_FT), "_mps": ("_kt", MPS_PER_KT), "_kg": ("_lb", KG_PER_LB)}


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
