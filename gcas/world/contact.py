"""Judging the flight against the true ground, along the whole path between cycles."""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import Vector, combine
from gcas.core.state import State
from gcas.core.surface import Patch, any_filled, grid_position, height_at, line_clearance

_FASTEST_MPS = 2000.0


class Outcome(StrEnum):
    NO_IMPACT = "no_impact"
    IMPACT = "impact"
    LEFT_TERRAIN = "left_terrain"
    DIVERGED = "diverged"


class Contact(NamedTuple):
    outcome: Outcome
    least_clearance_m: float
    share: float
    """How much of the cycle was flown: less than 1 where it ends on the ground."""
    terrain_msl_m: float
    """The ground under its end."""
    over_void: bool = False


def is_sane(state: State) -> bool:
    return math.isfinite(sum(state)) and state.ground_speed_mps < _FASTEST_MPS


def judge(patch: Patch, before: State, after: State) -> Contact:
    least_m, share, terrain_m = _sweep(patch.heights_m, patch.to_grid, before.position, after.position)
    over_void = patch.has_voids and _is_filled(patch.filled, patch.to_grid, after.latitude_deg, after.longitude_deg)
    if least_m <= 0.0:
        return Contact(Outcome.IMPACT, 0.0, share, terrain_m, over_void)
    outcome = Outcome.LEFT_TERRAIN if math.isnan(terrain_m) else Outcome.NO_IMPACT
    return Contact(outcome, least_m, share, terrain_m, over_void)


@kernel
def _is_filled(filled: NDArray[np.bool_], to_grid: Floats, latitude_deg: float, longitude_deg: float) -> bool:
    column, row = grid_position(to_grid, latitude_deg, longitude_deg)
    first_column, first_row = max(int(column), 0), max(int(row), 0)
    return any_filled(filled, first_row, first_row + 1, first_column, first_column + 1)


@kernel
def _sweep(heights_m: Floats32, to_grid: Floats, before: Vector, after: Vector) -> Vector:
    column, row = grid_position(to_grid, before[0], before[1])
    start = (column, row, before[2])
    column, row = grid_position(to_grid, after[0], after[1])
    end = (column, row, after[2])
    least_m, under = line_clearance(heights_m, start, end)
    if least_m > 0.0:
        return least_m, 1.0, height_at(heights_m, column, row)
    above = 0.0
    for _ in range(24):
        middle = 0.5 * (above + under)
        if line_clearance(heights_m, start, combine(start, 1.0 - middle, end, middle))[0] > 0.0:
            above = middle
        else:
            under = middle
    return least_m, under, before[2] + under * (after[2] - before[2])
