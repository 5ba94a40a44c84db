"""How one scenario key varies. Every value is a function of one standard normal draw, which a search can steer."""

from collections.abc import Sequence
from typing import Any, Self, TypeVar

from pydantic import Field, model_validator
from scipy.special import ndtr, ndtri

from gcas.core.settings import Settings

Option = TypeVar("Option")
FORMS = ("uniform", "normal", "choice", "sweep")


class Variation(Settings):
    """One entry of [vary]. Give one of uniform, normal, choice and sweep."""

    uniform: tuple[float, float] | None = None
    """The lowest and highest value."""
    normal: tuple[float, float] | None = None
    """The mean and standard deviation."""
    within: tuple[float, float] | None = None
    """Truncates a normal distribution to this range."""
    choice: tuple[Any, ...] | None = Field(None, min_length=1, max_length=1000)
    """Values that are equally likely."""
    sweep: tuple[Any, ...] | None = Field(None, min_length=1, max_length=1000)
    """Every case is flown at each of these values."""

    @model_validator(mode="before")
    @classmethod
    def _is_a_table(cls, table: Any) -> Any:
        if not isinstance(table, dict | cls):
            raise ValueError("write a distribution, as in { uniform = [0, 40] }. A fixed value belongs in [set].")
        for key in ("uniform", "normal", "within"):
            if isinstance(table, dict) and isinstance(table.get(key), list) and len(table[key]) != 2:
                raise ValueError(f"{key} takes two numbers, not {len(table[key])}.")
        return table

    @model_validator(mode="after")
    def _has_one_sound_form(self) -> Self:
        if sum(getattr(self, form) is not None for form in FORMS) != 1:
            raise ValueError(f"give exactly one of {', '.join(FORMS)}.")
        if self.uniform and self.uniform[0] > self.uniform[1]:
            raise ValueError("uniform is [lowest, highest]. Swap them.")
        if self.normal and self.normal[1] < 0:
            raise ValueError("normal is [mean, standard deviation], and the second cannot be negative.")
        if self.within and not (self.normal and self.within[0] <= self.normal[0] <= self.within[1]):
            raise ValueError("within is [lowest, highest], round the mean of a normal distribution.")
        if self.sweep and any(value in self.sweep[:index] for index, value in enumerate(self.sweep)):
            raise ValueError("sweep lists a value twice. Keep one.")
        return self

    @property
    def landmarks(self) -> tuple[Any, ...]:
        """The values that are sure to be met or approached, and so must be valid."""
        return self.uniform or self.choice or self.sweep or self.within or (self.value(0.0),)

    def value(self, draw: float) -> Any:
        if self.uniform:
            return between(draw, *self.uniform)
        if self.normal is None:
            return one_of(draw, self.choice or self.sweep or ())
        mean, sigma = self.normal
        if self.within is None or sigma == 0:
            return mean + sigma * draw
        lowest, highest = self.within
        share = between(draw, float(ndtr((lowest - mean) / sigma)), float(ndtr((highest - mean) / sigma)))
        return min(max(mean + sigma * float(ndtri(share)), lowest), highest)


def between(draw: float, lowest: float, highest: float) -> float:
    return min(lowest + (highest - lowest) * float(ndtr(draw)), highest)


def one_of(draw: float, options: Sequence[Option]) -> Option:
    return options[min(int(between(draw, 0, len(options))), len(options) - 1)]
