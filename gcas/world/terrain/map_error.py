"""Correlated height error: one fixed, periodic field, which each seed enters at its own place."""

import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats, Floats32, kernel
from gcas.world.terrain.patches import Axis
from gcas.world.terrain.posts import Box

_CELLS = 1024
_CELLS_PER_CORRELATION = 8
# With a shorter period, posts would be over two correlation lengths apart, which makes them no more independent.
_LEAST_PERIOD_POSTS = 64
_MOST_PERIOD_POSTS_KEPT = 4096


class HeightError:
    """Gaussian error whose correlation is exp(-(distance / correlation_m)²). It is drawn once, when this is made."""

    def __init__(self, sigma_m: float, correlation_m: float, rng: np.random.Generator) -> None:
        self._cells_per_m = _CELLS_PER_CORRELATION / correlation_m
        self._first_column, self._first_row = rng.uniform(0, _CELLS, 2)
        self._sigma_m = sigma_m * float(rng.choice((-1, 1)))

    def added_to(self, heights_m: Floats32, box: Box, across: Axis, down: Axis) -> Floats32:
        """A box of a patch's posts, with the error. The axes say where that patch lies."""
        rows = (down.first + down.direction * np.arange(box.top, box.bottom)) * down.spacing_m * self._cells_per_m
        # A period of whole posts lets every seed share one copy of the field that is already resampled along its rows.
        period = max(round(_CELLS / (across.spacing_m * self._cells_per_m)), _LEAST_PERIOD_POSTS)
        first = across.direction * (across.first + round(self._first_column / _CELLS * period)) + box.left
        if period <= _MOST_PERIOD_POSTS_KEPT:
            lines, start = _whole_period(period, across.direction), first % period
        else:
            lines, start = _at_posts(across.direction * (first + np.arange(box.shape[1])), period), 0
        return _add(heights_m, box, lines, start, (rows + self._first_row) % _CELLS, self._sigma_m)


@cache
def _field() -> Floats32:
    """Of unit variance, with its first rows and columns repeated at the end."""
    noise = np.random.default_rng(0).standard_normal((_CELLS, _CELLS), np.float32)
    squared = np.fft.fftfreq(_CELLS)[:, None] ** 2 + np.fft.rfftfreq(_CELLS) ** 2
    field = np.fft.irfft2(np.fft.rfft2(noise) * np.exp(-0.5 * (math.pi * _CELLS_PER_CORRELATION) ** 2 * squared))
    return np.pad((field - field.mean()) / field.std(), (0, 2), mode="wrap").astype(np.float32)


@lru_cache(maxsize=4)
def _whole_period(period: int, direction: int) -> Floats32:
    return _at_posts(direction * np.arange(period), period)


def _at_posts(posts: NDArray[np.int64], period: int) -> Floats32:
    return _interpolate_rows(_field(), np.asarray(posts % period * (_CELLS / period), np.float64))


@kernel
def _interpolate_rows(field: Floats32, columns: Floats) -> Floats32:
    lines = np.empty((len(field), columns.size), np.float32)
    lefts = columns.astype(np.uint32)
    shares = (columns - lefts).astype(np.float32)
    for i in range(len(field)):
        for j in range(lefts.size):
            left = field[i, lefts[j]]
            lines[i, j] = left + shares[j] * (field[i, lefts[j] + np.uint32(1)] - left)
    return lines


@kernel
def _add(heights_m: Floats32, box: Box, lines: Floats32, start: int, rows: Floats, sigma_m: float) -> Floats32:
    columns = box.right - box.left
    result_m = np.empty((rows.size, columns), np.float32)
    for i in range(rows.size):
        top = int(rows[i])
        lower_m = np.float32(sigma_m * (rows[i] - top))
        upper_m = np.float32(sigma_m) - lower_m
        done, first = 0, start
        while done < columns:
            # Slices that all start at 0 let the compiler add many posts at a time.
            true_m, out_m = heights_m[box.top + i, box.left + done :], result_m[i, done:]
            upper, lower = lines[top, first:], lines[top + 1, first:]
            for j in range(min(out_m.size, upper.size)):
                out_m[j] = true_m[j] + upper_m * upper[j] + lower_m * lower[j]
            done, first = done + upper.size, 0
    return result_m
