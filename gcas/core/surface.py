"""A patch of terrain, and the bilinear surface between its posts."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.sharing import Shared

BLOCK_CELLS = 4


@dataclass(frozen=True, eq=False)
class Patch(Shared):
    """A window of posts round the aircraft, on the map's own grid.

    `heights_m` is C-contiguous, at least 2 x 2, and NaN only off the map. Voids hold a safe height and are marked in
    `filled`. `to_grid` is the reference latitude and longitude, then six coefficients for the column and six for the
    row, of 1, a, b, a², ab, b², where a and b are degrees north and east of the reference. Posts lie at whole numbers.
    """

    heights_m: Floats32
    filled: NDArray[np.bool_]
    to_grid: Floats

    @cached_property
    def block_maxima_m(self) -> Floats32:
        """The highest known post on or round each square of BLOCK_CELLS cells; -inf where none is known."""
        return _block_maxima(self.heights_m)

    @cached_property
    def highest_m(self) -> float:
        return float(self.block_maxima_m.max())

    @cached_property
    def is_whole(self) -> bool:
        return not math.isnan(self.heights_m.max())

    @cached_property
    def has_voids(self) -> bool:
        return bool(self.filled.any())

    def height_m(self, latitude_deg: float, longitude_deg: float) -> float:
        """The surface under a point; NaN off the map."""
        return height_at(self.heights_m, *grid_position(self.to_grid, latitude_deg, longitude_deg))


@kernel
def _block_maxima(heights_m: Floats32) -> Floats32:
    rows, columns = heights_m.shape
    maxima_m = np.empty(((rows - 1) // BLOCK_CELLS + 1, (columns - 1) // BLOCK_CELLS + 1), np.float32)
    # Down the rows first, which the compiler can do eight columns at a time.
    band_m = np.full(maxima_m.shape[1] * BLOCK_CELLS + 1, -np.inf, np.float32)
    for i in range(maxima_m.shape[0]):
        for column in range(columns):
            highest_m = np.float32(-np.inf)
            for offset in range(BLOCK_CELLS + 1):
                height_m = heights_m[np.uint64(min(i * BLOCK_CELLS + offset, rows - 1)), column]
                highest_m = height_m if height_m > highest_m else highest_m
            band_m[column] = highest_m
        for j in range(maxima_m.shape[1]):
            highest_m = np.float32(-np.inf)
            for offset in range(BLOCK_CELLS + 1):
                height_m = band_m[np.uint64(j * BLOCK_CELLS + offset)]
                highest_m = height_m if height_m > highest_m else highest_m
            maxima_m[i, j] = highest_m
    return maxima_m


@kernel
def any_filled(filled: NDArray[np.bool_], first_row: int, last_row: int, first_column: int, last_column: int) -> bool:
    return bool(filled[first_row : last_row + 1, first_column : last_column + 1].any())


@kernel
def grid_position(to_grid: Floats, latitude_deg: float, longitude_deg: float) -> tuple[float, float]:
    """The fractional column and row of a point."""
    a = latitude_deg - to_grid[0]
    b = longitude_deg - to_grid[1]
    b -= 360.0 * math.floor(b / 360.0 + 0.5)
    column = to_grid[2] + a * (to_grid[3] + a * to_grid[5] + b * to_grid[6]) + b * (to_grid[4] + b * to_grid[7])
    row = to_grid[8] + a * (to_grid[9] + a * to_grid[11] + b * to_grid[12]) + b * (to_grid[10] + b * to_grid[13])
    return column, row


@kernel
def _cell(heights_m: Floats32, i: int, j: int) -> tuple[float, float, float, float]:
    """The surface in one cell, as the coefficients of 1, x, y and xy."""
    corner, right = np.float64(heights_m[i, j]), np.float64(heights_m[i, j + 1])
    below, opposite = np.float64(heights_m[i + 1, j]), np.float64(heights_m[i + 1, j + 1])
    return corner, right - corner, below - corner, corner - right - below + opposite


@kernel
def height_at(heights_m: Floats32, column: float, row: float) -> float:
    rows, columns = heights_m.shape
    if not (0.0 <= column <= columns - 1 and 0.0 <= row <= rows - 1):
        return math.nan
    i, j = min(int(row), rows - 2), min(int(column), columns - 2)
    base, along_x, along_y, twist = _cell(heights_m, i, j)
    x, y = column - j, row - i
    return base + along_x * x + along_y * y + twist * x * y


@kernel
def _next_crossing(start: float, change: float, index: int) -> float:
    """The fraction of a line at which it leaves cell `index` along one axis."""
    if change == 0.0:
        return math.inf
    return (index + (1 if change > 0.0 else 0) - start) / change


@kernel
def line_clearance(
    heights_m: Floats32, start: tuple[float, float, float], end: tuple[float, float, float]
) -> tuple[float, float]:
    """The exact least height above known ground of a line between two (column, row, altitude) points.

    Also returns the fraction of the line at which it occurs. Infinite where no ground is known.
    """
    rows, columns = heights_m.shape
    dx, dy, dz = end[0] - start[0], end[1] - start[1], end[2] - start[2]
    if not math.isfinite(dx + dy + dz):
        return math.nan, 0.0
    j, i = math.floor(start[0]), math.floor(start[1])
    least_m, where, enter = math.inf, 0.0, 0.0
    while True:
        cross_x, cross_y = _next_crossing(start[0], dx, j), _next_crossing(start[1], dy, i)
        leave = min(cross_x, cross_y, 1.0)
        if 0 <= i < rows - 1 and 0 <= j < columns - 1:
            base, along_x, along_y, twist = _cell(heights_m, i, j)
            x, y = start[0] - j, start[1] - i
            # Within a cell the clearance is a quadratic in the fraction.
            constant = start[2] - (base + along_x * x + along_y * y + twist * x * y)
            linear = dz - (along_x * dx + along_y * dy + twist * (x * dy + y * dx))
            square = -twist * dx * dy
            turning = min(max(-linear / (2.0 * square), enter), leave) if square > 0.0 else enter
            for fraction in (turning, leave):
                clearance_m = constant + fraction * (linear + fraction * square)
                if clearance_m < least_m:
                    least_m, where = clearance_m, fraction
        if leave >= 1.0:
            return least_m, where
        enter = leave
        if cross_x <= cross_y:
            j += 1 if dx > 0.0 else -1
        else:
            i += 1 if dy > 0.0 else -1
