"""What an optimiser takes and returns, and the bookkeeping that all of them share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from gcas.core.compiled import Floats
from gcas.core.errors import InputError

Objective = Callable[[Floats], float]
Proposals = Generator[Floats, float, None]

# Search rules add and divide values, so they are shown failures as this finite number.
WORST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best point found. `history` is the best value after each evaluation: infinite until one succeeds."""

    point: Floats
    value: float
    history: list[float]


class Optimiser(Protocol):
    def minimise(
        self, function: Objective, lower: ArrayLike, upper: ArrayLike, evaluations: int, rng: np.random.Generator
    ) -> Optimum:
        """Call `function` exactly `evaluations` times, within the bounds. A NaN counts as the worst value."""


class ProposingOptimiser(ABC):
    """An optimiser written as an endless generator, which yields each point and is sent its value."""

    @abstractmethod
    def propose(self, lower: Floats, upper: Floats, evaluations: int, rng: np.random.Generator) -> Proposals: ...

    def minimise(
        self, function: Objective, lower: ArrayLike, upper: ArrayLike, evaluations: int, rng: np.random.Generator
    ) -> Optimum:
        if evaluations < 1:
            raise InputError(f"An optimiser needs at least 1 evaluation, not {evaluations}.")
        proposals = self.propose(*_checked_bounds(lower, upper), evaluations, rng)
        point = next(proposals)
        best_point, best_value, history = point.copy(), math.inf, []
        for _ in range(evaluations):
            value = float(function(point.copy()))
            if math.isnan(value):
                value = math.inf
            if value < best_value:
                best_point, best_value = point.copy(), value
            history.append(best_value)
            point = proposals.send(min(max(value, -WORST_VALUE), WORST_VALUE))
        return Optimum(best_point, best_value, history)


def evaluate_all(points: Floats) -> Generator[Floats, float, Floats]:
    """Propose each row in turn, and return their values."""
    values = np.empty(len(points))
    for row, point in enumerate(points):
        values[row] = yield point
    return values


def _checked_bounds(lower: ArrayLike, upper: ArrayLike) -> tuple[Floats, Floats]:
    low, high = np.asarray(lower, np.float64), np.asarray(upper, np.float64)
    if low.ndim != 1 or low.size == 0 or low.shape != high.shape:
        raise InputError(f"'lower' and 'upper' must each list one bound a dimension, not {low.shape} and {high.shape}.")
    if not (np.isfinite(low) & np.isfinite(high) & (low <= high)).all():
        raise InputError("Every bound must be finite, with 'lower' no greater than 'upper'.")
    return low, high
