"""The exact clearance of a corridor over the bilinear surface, by branch and bound.

A bilinear surface less a plane has no peak inside a cell. So over a sloping rectangle the least clearance lies at a
post or on an edge, and along an edge it has a closed form. Block maxima rule out most stretches unseen.
"""

import math

import numpy as np

from gcas.compiled import Floats, Floats32, kernel
from gcas.flight.geometry import Vector, combine, local_scales, offset_to_degrees
from gcas.surface import BLOCK_CELLS, grid_position, height_at, line_clearance

# Columns of a corridor on the grid. The last four are the change of column and row a metre north, then east.
_COLUMN, _ROW, _ALTITUDE, _HALF_WIDTH, _NORTH, _EAST, _SLOPES = 0, 1, 2, 3, 4, 5, 6


@kernel
def onto_grid(to_grid: Floats, latitude_deg: float, longitude_deg: float, points_m: Floats) -> Floats:
    """The corridor in the patch's columns and rows."""
    scales = local_scales(latitude_deg, points_m[0, 2])
    grid = np.empty((len(points_m), _SLOPES + 4))
    for point in range(len(points_m)):
        north_m, east_m = points_m[point, 0], points_m[point, 1]
        column, row = _place(to_grid, latitude_deg, longitude_deg, scales, north_m, east_m)
        northward = _place(to_grid, latitude_deg, longitude_deg, scales, north_m + 1.0, east_m)
        eastward = _place(to_grid, latitude_deg, longitude_deg, scales, north_m, east_m + 1.0)
        grid[point] = (
            column, row, points_m[point, 2], points_m[point, 3], north_m, east_m,
            northward[0] - column, northward[1] - row, eastward[0] - column, eastward[1] - row,
        )  # fmt: skip
    return grid


@kernel
def shift(grid: Floats, by_m: Vector, share: float) -> None:
    """Move a corridor on the grid by a share of a step north, east and up."""
    north_m, east_m = share * by_m[0], share * by_m[1]
    for point in range(len(grid)):
        grid[point, _COLUMN] += north_m * grid[point, _SLOPES] + east_m * grid[point, _SLOPES + 2]
        grid[point, _ROW] += north_m * grid[point, _SLOPES + 1] + east_m * grid[point, _SLOPES + 3]
        grid[point, _ALTITUDE] += share * by_m[2]


@kernel
def _place(
    to_grid: Floats, latitude_deg: float, longitude_deg: float, scales: Vector, north_m: float, east_m: float
) -> tuple[float, float]:
    north_deg, east_deg = offset_to_degrees(scales, north_m, east_m)
    return grid_position(to_grid, latitude_deg + north_deg, longitude_deg + east_deg)


@kernel
def _frame(grid: Floats, segment: int) -> tuple[Vector, Vector, Vector, Vector]:
    """A stretch's higher and lower ends, then the half-width from the higher toward the lower, and across."""
    high, low = (
        (segment, segment + 1) if grid[segment, _ALTITUDE] >= grid[segment + 1, _ALTITUDE] else (segment + 1, segment)
    )
    north_m, east_m = grid[low, _NORTH] - grid[high, _NORTH], grid[low, _EAST] - grid[high, _EAST]
    length_m = math.sqrt(north_m * north_m + east_m * east_m)
    half_m = max(grid[high, _HALF_WIDTH], grid[low, _HALF_WIDTH])
    north_m, east_m = (north_m * half_m / length_m, east_m * half_m / length_m) if length_m > 1e-6 else (half_m, 0.0)
    column_north, row_north = grid[segment, _SLOPES], grid[segment, _SLOPES + 1]
    column_east, row_east = grid[segment, _SLOPES + 2], grid[segment, _SLOPES + 3]
    return (
        (grid[high, _COLUMN], grid[high, _ROW], grid[high, _ALTITUDE]),
        (grid[low, _COLUMN], grid[low, _ROW], grid[low, _ALTITUDE]),
        (north_m * column_north + east_m * column_east, north_m * row_north + east_m * row_east, 0.0),
        (north_m * column_east - east_m * column_north, north_m * row_east - east_m * row_north, 0.0),
    )


@kernel
def segment_box(grid: Floats, segment: int, shape: tuple[int, int]) -> tuple[int, int, int, int]:
    """The first and last row and column of the posts that bear on a stretch, within the patch."""
    high, low, along, across = _frame(grid, segment)
    columns, rows = abs(along[0]) + abs(across[0]), abs(along[1]) + abs(across[1])
    return (
        max(math.floor(min(high[1], low[1]) - rows), 0),
        min(math.ceil(max(high[1], low[1]) + rows), shape[0] - 1),
        max(math.floor(min(high[0], low[0]) - columns), 0),
        min(math.ceil(max(high[0], low[0]) + columns), shape[1] - 1),
    )


@kernel
def _rectangle_clearance(heights_m: Floats32, corner: Vector, length: Vector, width: Vector) -> float:
    """The least clearance of the plane figure spanned from a corner by two sides, of which `width` is level."""
    far = combine(corner, 1.0, length, 1.0)
    beside, far_beside = combine(corner, 1.0, width, 1.0), combine(far, 1.0, width, 1.0)
    least_m = min(
        line_clearance(heights_m, corner, far)[0],
        line_clearance(heights_m, beside, far_beside)[0],
        line_clearance(heights_m, corner, beside)[0],
        line_clearance(heights_m, far, far_beside)[0],
    )
    area = length[0] * width[1] - length[1] * width[0]
    if abs(area) < 1e-12:
        return least_m
    first_row = max(math.ceil(min(corner[1], far[1], beside[1], far_beside[1])), 0)
    last_row = min(math.floor(max(corner[1], far[1], beside[1], far_beside[1])), heights_m.shape[0] - 1)
    first_column = max(math.ceil(min(corner[0], far[0], beside[0], far_beside[0])), 0)
    last_column = min(math.floor(max(corner[0], far[0], beside[0], far_beside[0])), heights_m.shape[1] - 1)
    per_area = 1.0 / area
    for row in range(first_row, last_row + 1):
        for column in range(first_column, last_column + 1):
            x, y = column - corner[0], row - corner[1]
            along, across = (x * width[1] - y * width[0]) * per_area, (y * length[0] - x * length[1]) * per_area
            clearance_m = corner[2] + along * length[2] - heights_m[row, column]
            if clearance_m < least_m and 0.0 <= along <= 1.0 and 0.0 <= across <= 1.0:
                least_m = clearance_m
    return least_m


@kernel
def segment_clearance(heights_m: Floats32, grid: Floats, segment: int) -> float:
    """The square's trailing edge sweeps a ramp from the higher end to the lower, where the whole square rests."""
    high, low, along, across = _frame(grid, segment)
    back = combine(along, -1.0, across, -1.0)
    width = combine(across, 2.0, across, 0.0)
    ramp_m = _rectangle_clearance(heights_m, combine(high, 1.0, back, 1.0), combine(low, 1.0, high, -1.0), width)
    rest_m = _rectangle_clearance(heights_m, combine(low, 1.0, back, 1.0), combine(along, 2.0, along, 0.0), width)
    return min(ramp_m, rest_m)


@kernel
def least_clearance(heights_m: Floats32, maxima_m: Floats32, grid: Floats, ceiling_m: float) -> tuple[float, int]:
    """The corridor's least clearance and the stretch that has it; `ceiling_m` if it is no less than that."""
    at_least_m = np.empty(len(grid) - 1)
    for segment in range(len(at_least_m)):
        first_row, last_row, first_column, last_column = segment_box(grid, segment, heights_m.shape)
        highest_m = -math.inf
        if first_row <= last_row and first_column <= last_column:
            for i in range(first_row // BLOCK_CELLS, last_row // BLOCK_CELLS + 1):
                for j in range(first_column // BLOCK_CELLS, last_column // BLOCK_CELLS + 1):
                    highest_m = max(highest_m, maxima_m[i, j])
        at_least_m[segment] = min(grid[segment, _ALTITUDE], grid[segment + 1, _ALTITUDE]) - highest_m
    least_m, where = ceiling_m, 0
    while True:
        segment = int(np.argmin(at_least_m))
        if at_least_m[segment] >= least_m:
            return least_m, where
        at_least_m[segment] = math.inf
        clearance_m = segment_clearance(heights_m, grid, segment)
        if clearance_m < least_m:
            least_m, where = clearance_m, segment


@kernel
def leaves_map(heights_m: Floats32, grid: Floats) -> bool:
    for point in range(len(grid)):  # noqa: SIM110 (numba compiles no generators)
        if math.isnan(height_at(heights_m, grid[point, _COLUMN], grid[point, _ROW])):
            return True
    return False
