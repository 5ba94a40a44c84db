"""A predictor's error bound: a small network says how hard the state is, and a conformal quantile sets the size."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from gcas.core.compiled import Boxed, Floats, Floats32, Record, boxed, kernel
from gcas.core.sharing import Shared
from gcas.system.prediction.features import FEATURES
from gcas.system.prediction.point_mass import PATH_POINTS

_KNOTS = (0, 2, 4, 7, 11, 18, PATH_POINTS - 1)
RAMPS = np.array(
    [np.ones(PATH_POINTS)] + [np.interp(range(PATH_POINTS), _KNOTS[i : i + 2], (0, 1)) for i in range(len(_KNOTS) - 1)]
)
"""Rising shapes along the path. A bound is a positive sum of them, so it grows with look-ahead."""
FLOOR_M = np.array([np.linspace(1.0, 8.5, PATH_POINTS), np.linspace(2.0, 11.0, PATH_POINTS)])
"""Added to the vertical and horizontal bounds, so that small surprises in easy states do not set the quantile."""
OUT_OF_RANGE_WIDENING = 2.0
UNITS, _ANY = 32, 1e9
_SHAPES = {
    "lowest": (len(FEATURES),),
    "highest": (len(FEATURES),),
    "hidden": (len(FEATURES) + 1, UNITS),
    "output": (UNITS + 1, 2 * len(RAMPS)),
    "quantiles": (2, 2),
}
_BOUNDS = np.dtype([(name, float, shape) for name, shape in _SHAPES.items()], align=True)
_LATENCY, _NOISE = FEATURES.index("latency"), FEATURES.index("noise_level")


@dataclass(frozen=True, eq=False)
class Bounds(Shared):
    """Pairs are vertical, then horizontal."""

    lowest: Floats
    highest: Floats
    """The range of each feature that the predictor may be asked about."""
    hidden: Floats
    """Weights from the features, unscaled, with the bias as the last row."""
    output: Floats
    """The same from the hidden units to the logarithm of each ramp's height."""
    quantiles: Floats
    """A pair for exact sensors, and one for late or noisy ones."""
    coverage: Floats
    """The share of flights that are stated to stay within the bound wherever they could meet the ground."""

    @cached_property
    def box(self) -> Boxed:
        """For kernels."""
        return boxed(_BOUNDS, **{name: getattr(self, name) for name in _SHAPES})

    @property
    def is_whole(self) -> bool:
        return all(getattr(self, name).shape == shape for name, shape in _SHAPES.items())

    @classmethod
    def growing_to(cls, vertical_m: float, horizontal_m: float) -> "Bounds":
        """A bound that was never measured: it grows steadily along the path, and is the same in every state."""
        tables = {name: np.zeros(shape) for name, shape in _SHAPES.items()}
        shares = np.append(1e-3, np.diff(_KNOTS) / _KNOTS[-1])
        tables["output"][-1] = np.log(np.outer((vertical_m, horizontal_m), shares)).ravel()
        tables["lowest"] -= _ANY
        tables["highest"] += _ANY
        tables["quantiles"] += 1
        return cls(**tables, coverage=np.zeros(2))

    def at(self, features: Floats32) -> tuple[Floats, Floats, bool]:
        """The two bounds along the path, and whether the features are in range. If not, the bounds are widened."""
        return _evaluate(features, self.box)

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> "Bounds":
        return cls(**{field.name: np.array(document[field.name], dtype=float) for field in fields(cls)})


@kernel
def is_imperfect(features: Floats32) -> bool:
    return bool(features[-1, _LATENCY] > 0.0 or features[-1, _NOISE] > 0.0)


@kernel
def _evaluate(features: Floats32, box: Boxed) -> tuple[Floats, Floats, bool]:
    return bounds_at(features, box[0])


@kernel
def bounds_at(features: Floats32, bounds: Record) -> tuple[Floats, Floats, bool]:
    lowest, highest, hidden, output, quantiles = (
        bounds.lowest,
        bounds.highest,
        bounds.hidden,
        bounds.output,
        bounds.quantiles,
    )
    in_range, units = True, hidden[-1].copy()
    for index in range(len(lowest)):
        value = features[-1, index]
        if not lowest[index] <= value <= highest[index]:
            in_range = False
            unknown = 0.5 * (lowest[index] + highest[index])
            value = lowest[index] if value < lowest[index] else highest[index] if value > highest[index] else unknown
        for unit in range(len(units)):
            units[unit] += value * hidden[index, unit]
    log_heights = output[-1].copy()
    for unit in range(len(units)):
        activity = 1.0 - 2.0 / (math.exp(2.0 * units[unit]) + 1.0)  # tanh, in a third of the time
        for ramp in range(len(log_heights)):
            log_heights[ramp] += activity * output[unit, ramp]
    bounds_m, sensors = FLOOR_M.copy(), int(is_imperfect(features))
    for axis in range(2):
        for ramp in range(len(RAMPS)):
            height_m = quantiles[sensors, axis] * math.exp(log_heights[axis * len(RAMPS) + ramp])
            height_m *= 1.0 if in_range else OUT_OF_RANGE_WIDENING
            for point in range(PATH_POINTS):
                bounds_m[axis, point] += height_m * RAMPS[ramp, point]
    return bounds_m[0], bounds_m[1], in_range
