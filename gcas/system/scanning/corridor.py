"""The exact clearance of a corridor over the bilinear surface, by branch and bound.

A bilinear surface less a plane has no peak inside a cell. So over a sloping rectangle the least clearance lies at a
post or on an edge, and along an edge it has a closed form. Block maxima rule out most stretches unseen.
"""

import math

import numpy as np

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.core.geometry import Vector, combine, local_scales, offset_to_degrees
from gcas.core.surface import BLOCK_CELLS, grid_position, height_at, line_clearance

# Columns of a corridor on the grid. ALONG and ACROSS are two each: the half-width of the next stretch, in columns and
# rows. SLOPES are four: the change of column and row a metre north, then east.
_COLUMN, _ROW, _ALTITUDE, _ALONG, _ACROSS, _SLOPES = 0, 1, 2, 3, 5, 7
Step = tuple[float, float]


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
        column_north, row_north = northward[0] - column, northward[1] - row
        column_east, row_east = eastward[0] - column, eastward[1] - row
        north_m, east_m = _half_width_downhill_m(points_m, point, min(point + 1, len(points_m) - 1))
        grid[point] = (
            column, row, points_m[point, 2],
            north_m * column_north + east_m * column_east, north_m * row_north + east_m * row_east,
            north_m * column_east - east_m * column_north, north_m * row_east - east_m * row_north,
            column_north, row_north, column_east, row_east,
        )  # fmt: skip
    return grid


@kernel
def _half_width_downhill_m(points_m: Floats, start: int, end: int) -> tuple[float, float]:
    """A stretch's half-width as north and east, pointing from its higher end toward its lower."""
    north_m, east_m = points_m[end, 0] - points_m[start, 0], points_m[end, 1] - points_m[start, 1]
    length_m, half_m = math.sqrt(north_m * north_m + east_m * east_m), max(points_m[start, 3], points_m[end, 3])
    share = (half_m if points_m[start, 2] >= points_m[end, 2] else -half_m) / length_m
    return (north_m * share, east_m * share) if length_m > 1e-6 else (half_m, 0.0)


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
def segment_box(grid: Floats, segment: int, shape: tuple[int, int]) -> tuple[int, int, int, int]:
    """The first and last row and column of the posts that bear on a stretch, within the patch."""
    columns = abs(grid[segment, _ALONG]) + abs(grid[segment, _ACROSS])
    rows = abs(grid[segment, _ALONG + 1]) + abs(grid[segment, _ACROSS + 1])
    return (
        max(math.floor(min(grid[segment, _ROW], grid[segment + 1, _ROW]) - rows), 0),
        min(math.ceil(max(grid[segment, _ROW], grid[segment + 1, _ROW]) + rows), shape[0] - 1),
        max(math.floor(min(grid[segment, _COLUMN], grid[segment + 1, _COLUMN]) - columns), 0),
        min(math.ceil(max(grid[segment, _COLUMN], grid[segment + 1, _COLUMN]) + columns), shape[1] - 1),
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
    start = (grid[segment, _COLUMN], grid[segment, _ROW], grid[segment, _ALTITUDE])
    end = (grid[segment + 1, _COLUMN], grid[segment + 1, _ROW], grid[segment + 1, _ALTITUDE])
    high, low = (start, end) if start[2] >= end[2] else (end, start)
    along = (grid[segment, _ALONG], grid[segment, _ALONG + 1], 0.0)
    across = (grid[segment, _ACROSS], grid[segment, _ACROSS + 1], 0.0)
    back = combine(along, -1.0, across, -1.0)
    width = combine(across, 2.0, across, 0.0)
    ramp_m = _rectangle_clearance(heights_m, combine(high, 1.0, back, 1.0), combine(low, 1.0, high, -1.0), width)
    rest_m = _rectangle_clearance(heights_m, combine(low, 1.0, back, 1.0), combine(along, 2.0, along, 0.0), width)
    return min(ramp_m, rest_m)


@kernel
def _may_come_within(heights_m: Floats32, grid: Floats, segment: int, clearance_m: float) -> bool:
    """Whether any post that bears on a stretch is that near to its lower end. Far cheaper than its exact clearance."""
    too_high_m = min(grid[segment, _ALTITUDE], grid[segment + 1, _ALTITUDE]) - clearance_m
    run = grid[segment + 1, _COLUMN] - grid[segment, _COLUMN], grid[segment + 1, _ROW] - grid[segment, _ROW]
    along = grid[segment, _ALONG], grid[segment, _ALONG + 1]
    across = grid[segment, _ACROSS], grid[segment, _ACROSS + 1]
    area = abs(along[0] * across[1] - along[1] * across[0])
    first_row, last_row, first_column, last_column = segment_box(grid, segment, heights_m.shape)
    for row in range(first_row, last_row + 1):
        for column in range(first_column, last_column + 1):
            if heights_m[np.uint64(row), np.uint64(column)] > too_high_m:
                offset = column - grid[segment, _COLUMN] - 0.5 * run[0], row - grid[segment, _ROW] - 0.5 * run[1]
                if _is_beside(offset, along, run, area) and _is_beside(offset, across, run, area):
                    return True
    return False


@kernel
def _is_beside(offset: Step, side: Step, run: Step, area: float) -> bool:
    """Whether a post is within a cell of the band that two parallel sides of the square sweep."""
    reach = area + 0.5 * abs(run[0] * side[1] - run[1] * side[0]) + abs(side[0]) + abs(side[1])
    return abs(offset[0] * side[1] - offset[1] * side[0]) <= reach


@kernel
def least_clearance(
    heights_m: Floats32, maxima_m: Floats32, summit_m: float, grid: Floats, ceiling_m: float
) -> tuple[float, int]:
    """The corridor's least clearance and the stretch that has it; `ceiling_m` if it is no less than that."""
    at_least_m = np.empty(len(grid) - 1)
    for segment in range(len(at_least_m)):
        lowest_m, highest_m = min(grid[segment, _ALTITUDE], grid[segment + 1, _ALTITUDE]), np.float32(-np.inf)
        if lowest_m - summit_m < ceiling_m:
            first_row, last_row, first_column, last_column = segment_box(grid, segment, heights_m.shape)
            if first_row <= last_row and first_column <= last_column:
                for i in range(first_row // BLOCK_CELLS, last_row // BLOCK_CELLS + 1):
                    for j in range(first_column // BLOCK_CELLS, last_column // BLOCK_CELLS + 1):
                        # Unsigned, which spares the test for an index from the end.
                        block_m = maxima_m[np.uint64(i), np.uint64(j)]
                        highest_m = block_m if block_m > highest_m else highest_m
        at_least_m[segment] = lowest_m - highest_m
    least_m, where = ceiling_m, 0
    while True:
        segment = int(np.argmin(at_least_m))
        if at_least_m[segment] >= least_m:
            return least_m, where
        at_least_m[segment] = math.inf
        if _may_come_within(heights_m, grid, segment, least_m):
            clearance_m = segment_clearance(heights_m, grid, segment)
            if clearance_m < least_m:
                least_m, where = clearance_m, segment


@kernel
def leaves_map(heights_m: Floats32, grid: Floats) -> bool:
    for point in range(len(grid)):  # noqa: SIM110 (numba compiles no generators)
        if math.isnan(height_at(heights_m, grid[point, _COLUMN], grid[point, _ROW])):
            return True
    return False
