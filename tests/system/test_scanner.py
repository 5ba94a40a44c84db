"""The scan against brute force: the corridor sampled densely, on SciPy's bilinear surface."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RegularGridInterpolator

from gcas.core.exchange import Corridor
from gcas.core.geometry import local_scales
from gcas.core.surface import Patch
from gcas.system.scanning import Scanner

POSTS = 90


class Ground:
    """Rough ground on the equator, on a turned grid whose posts are not square."""

    def __init__(self, rng, roughness_m=15.0):
        self.heights_m = rng.normal(0, roughness_m, (POSTS, POSTS)).astype(np.float32)
        turn = rng.uniform(0, math.tau)
        rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
        self.per_m = rotation / rng.uniform(25, 60, (2, 1))
        self.filled = np.zeros((POSTS, POSTS), bool)

    def patch_at(self, *_):
        column, row = self.per_m / local_scales(0.0, 0.0)[:2]
        return Patch(self.heights_m, self.filled, np.array([0, 0, 45, *column, 0, 0, 0, 45, *row, 0, 0, 0], float))

    def height_m(self, north_east_m):
        surface = RegularGridInterpolator((range(POSTS),) * 2, self.heights_m.astype(float))
        return surface((north_east_m @ self.per_m.T + 45)[..., ::-1])


def wandering_corridor(rng):
    steps_m = rng.normal(0, 50, (6, 3)) * rng.choice([0.0, 1.0, 1.0, 1.0], (6, 1))
    points_m = np.vstack([[0, 0, 0], steps_m.cumsum(axis=0)])
    return Corridor(0.0, 0.0, np.column_stack([points_m, np.sort(rng.uniform(0, 60, 7))]))


def brute_force_m(ground, points_m):
    """The least clearance of each stretch, and the highest ground under it."""
    clearances_m, highest_m = [], []
    for start, end in pairwise(points_m):
        length_m = math.dist(start[:2], end[:2])
        along = (end[:2] - start[:2]) / length_m if length_m else np.array([1.0, 0.0])
        share, forward, sideways = np.meshgrid(*(np.linspace(low, 1, 25) for low in (0, -1, -1)), indexing="ij")
        centre = start + share[..., None] * (end - start)
        square = forward[..., None] * along + sideways[..., None] * (along[::-1] * (-1, 1))
        heights_m = ground.height_m(centre[..., :2] + max(start[3], end[3]) * square)
        clearances_m.append((centre[..., 2] - heights_m).min())
        highest_m.append(heights_m.max())
    return np.array(clearances_m), np.array(highest_m)


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_the_scan_is_never_above_brute_force_and_is_tight(seed):
    rng = np.random.default_rng(seed)
    ground, corridor = Ground(rng), wandering_corridor(rng)
    clearances_m, highest_m = brute_force_m(ground, corridor.points_m)
    scanner = Scanner(ground, 1000.0)
    # Brute force steps over summits by up to a few metres, which on ground this steep is what "tight" can show.
    assert clearances_m.min() - 5 < scanner.scan(corridor).clearance_m <= clearances_m.min() + 0.02
    assert np.all(scanner.profile_m(corridor) >= highest_m - 0.02)
    assert np.all(scanner.profile_m(corridor) < highest_m + 6)


def level_corridor(altitude_m, length_m=600.0, half_width_m=20.0):
    north_m = np.linspace(0, length_m, 7)
    return Corridor(
        0.0, 0.0, np.column_stack([north_m, 0 * north_m, 0 * north_m + altitude_m, 0 * north_m + half_width_m])
    )


def test_over_a_plane_the_scan_is_the_closed_form():
    ground = Ground(np.random.default_rng(1))
    rows, columns = np.mgrid[:POSTS, :POSTS] - 45
    north_m, east_m = np.tensordot(np.linalg.inv(ground.per_m), [columns, rows], 1)
    ground.heights_m = (0.2 * north_m + 0.5 * east_m).astype(np.float32)
    scanner, corridor = Scanner(ground, 1000.0), level_corridor(200.0)
    assert scanner.scan(corridor).clearance_m == pytest.approx(200 - 0.2 * 620 - 0.5 * 20, abs=0.02)
    time_s = scanner.time_to_floor_s(corridor, 66.0, (50.0, 0.0, -10.0), floor_m=16.0, horizon_s=5.0)
    assert time_s == pytest.approx(50 / (0.2 * 50 + 10), abs=0.01)


def test_doubt_is_never_clear():
    ground = Ground(np.random.default_rng(2), roughness_m=0.0)
    scanner = Scanner(ground, 1000.0)
    assert math.isnan(scanner.scan(level_corridor(math.nan)).clearance_m)
    off_the_edge = scanner.scan(level_corridor(100.0, length_m=9000.0))
    assert off_the_edge.uncovered
    assert off_the_edge.clearance_m == pytest.approx(100)
    assert not scanner.scan(level_corridor(100.0)).on_void
    ground.filled[:] = True
    assert scanner.scan(level_corridor(100.0)).on_void
