"""One stream of random numbers for each source, so that changing one source never disturbs another."""

from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.sharing import Shared
from gcas.scenario.schema import Scenario

Source = Literal["wind", "sensors", "map", "pilot", "earlier wind"]
GivenDraws = Mapping[Source, Floats]
DRAWS_FILE_KEYS: dict[Source, tuple[str, str]] = {
    "wind": ("wind", "draws_file"),
    "sensors": ("stored", "sensor_draws_file"),
    "pilot": ("stored", "pilot_draws_file"),
}
_FIRST_ROWS = 256


def stream(seed: int, source: Source) -> np.random.Generator:
    return np.random.default_rng([get_args(Source).index(source), seed])


class Draws(Shared):
    """Endless rows of standard normal draws: any that are given, and then the seed's. A row never changes."""

    def __init__(self, seed: int, source: Source, width: int, given: Floats | None = None) -> None:
        self._seed, self._source = seed, source
        self._given = np.empty((0, width)) if given is None else np.asarray(given, float)
        self._rows = np.empty((0, width))
        if self._given.shape[1:] != (width,) or not np.isfinite(self._given).all():
            key = ".".join(DRAWS_FILE_KEYS[source])
            raise InputError(f"{key}: the draws must be finite, in rows of {width}.")

    def through(self, row: int) -> Floats:
        """At least the rows up to this one."""
        if row >= len(self._rows):
            shape = max(3 * row, _FIRST_ROWS, len(self._given)), self._rows.shape[1]
            rows = stream(self._seed, self._source).standard_normal(shape)
            rows[: len(self._given)] = self._given
            self._rows = rows
        return self._rows


def stored_draws(scenario: Scenario) -> dict[Source, Floats]:
    """Those in the files that a scenario names."""
    paths = {source: getattr(getattr(scenario, table), key) for source, (table, key) in DRAWS_FILE_KEYS.items()}
    return {source: read_array(path, ".".join(DRAWS_FILE_KEYS[source])) for source, path in paths.items() if path}


def read_array(path: str, key: str) -> Floats:
    try:
        return np.asarray(np.load(path), dtype=float)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{key}: cannot read {path} as a .npy array of numbers.") from error
