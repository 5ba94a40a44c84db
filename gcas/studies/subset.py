"""Subset simulation (Au and Beck, 2001) with adaptive conditional sampling (Papaioannou and others, 2015).

A small probability is reached as a product of large ones. Each level keeps the worst tenth of its samples, and
grows a Markov chain from each that never gets better than the best of them.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcas.core.compiled import Floats
from gcas.studies.statistics import rate, student_quantile

Integers = NDArray[np.int64]
Margins = Callable[[Floats, Integers], Floats]
"""From rows of standard normal draws, and a random label for each, to how far each is from failing (at 0 or less).

The label stands for whatever else is random, such as a seed, and cannot be changed by a small step.
"""

CHAIN_LENGTH = 10
_TARGET_ACCEPTANCE = 0.44
_FIRST_STEP = 0.6
_RELABELLED_SHARE = 0.1
_LABELS = 10**12


class Level(NamedTuple):
    margin: float
    probability: float
    """Of a margin no greater than that."""


class Estimate(NamedTuple):
    probability: float | None
    """None if no failure was reached. The interval is then from 0 to an upper bound."""
    relative_error: float | None
    """The standard error, as a share of the probability."""
    interval: tuple[float, float]
    runs: int
    levels: list[Level]
    failing_draws: Floats
    failing_labels: Integers
    """Distinct failures, those of unrelated chains first."""


class _Samples(NamedTuple):
    draws: Floats
    labels: Integers
    margins: Floats
    ancestors: Integers
    """Which of the first, independent samples each descends from."""

    def pick(self, rows: NDArray[np.int64] | NDArray[np.bool_]) -> "_Samples":
        return _Samples._make(column[rows] for column in self)


def subset_simulation(
    margins_of: Margins, dimensions: int, samples: int, max_levels: int, rng: np.random.Generator
) -> Estimate:
    chains = samples // CHAIN_LENGTH
    samples = chains * CHAIN_LENGTH
    draws, labels = rng.standard_normal((samples, dimensions)), rng.integers(_LABELS, size=samples)
    current = _Samples(draws, labels, margins_of(draws, labels), np.arange(samples))
    levels: list[Level] = []
    probability, step = 1.0, _FIRST_STEP
    while len(levels) + 1 < max_levels:
        # Many runs may share the best margin, as when the start is the lowest point. Progress lies below it.
        worse = np.sort(current.margins[current.margins < current.margins.max()])
        if not len(worse) or (threshold := float(worse[:chains][-1])) <= 0:
            break
        kept = np.flatnonzero(current.margins <= threshold)
        probability *= len(kept) / samples
        levels.append(Level(threshold, probability))
        current, step = _grow(current.pick(np.resize(rng.permutation(kept), chains)), threshold, step, margins_of, rng)
    return _estimate(current, probability, levels, samples + len(levels) * (samples - chains))


def _grow(
    seeds: _Samples, threshold: float, step: float, margins_of: Margins, rng: np.random.Generator
) -> tuple[_Samples, float]:
    """The chains advance together, so that each step is one batch for the workers."""
    links = [seeds]
    for link in range(1, CHAIN_LENGTH):
        last, chains = links[-1], len(seeds.labels)
        # This move leaves the standard normal distribution as it is, however many dimensions there are.
        draws = math.sqrt(1 - step**2) * last.draws + step * rng.standard_normal(last.draws.shape)
        labels = np.where(rng.random(chains) < _RELABELLED_SHARE, rng.integers(_LABELS, size=chains), last.labels)
        proposed = _Samples(draws, labels, margins_of(draws, labels), last.ancestors)
        refused = proposed.margins > threshold
        for new, old in zip(proposed[:3], last[:3], strict=True):
            new[refused] = old[refused]
        links.append(proposed)
        step = min(step * math.exp((1 - refused.mean() - _TARGET_ACCEPTANCE) / math.sqrt(link)), 1.0)
    return _Samples._make(map(np.concatenate, zip(*links, strict=True))), step


def _estimate(last: _Samples, reached: float, levels: list[Level], runs: int) -> Estimate:
    samples, failed = len(last.margins), last.pick(last.margins <= 0)
    failures = len(failed.margins)
    probability = reached * failures / samples
    if levels:
        relative_error, factor = _uncertainty((failed if failures else last).ancestors, samples)
        low, high = probability / factor, min((probability or reached) * factor, 1.0)
    else:
        relative_error, (low, high) = math.sqrt(1 / max(failures, 1) - 1 / samples), rate(failures, samples).interval
    distinct = np.sort(np.unique(np.column_stack([failed.draws[:, :8], failed.labels]), axis=0, return_index=True)[1])
    unrelated = np.unique(failed.ancestors[distinct], return_index=True)[1]
    listed = failed.pick(np.concatenate([distinct[unrelated], np.delete(distinct, unrelated)]))
    if not failures:
        return Estimate(None, None, (0.0, high), runs, levels, *listed[:2])
    return Estimate(probability, relative_error, (low, high), runs, [*levels, Level(0.0, probability)], *listed[:2])


def _uncertainty(ancestors: Integers, samples: int) -> tuple[float, float]:
    """The relative error, and the factor either side of the estimate that makes a 95% interval.

    Families from different ancestors are all but independent, so their sizes give the variance with every correlation
    inside and between levels counted (Chan and Lai, 2013).
    """
    families = np.bincount(ancestors)
    concentration = float(np.sum((families / families.sum()) ** 2))
    relative_error = math.sqrt(concentration - 1 / samples)
    return relative_error, math.exp(student_quantile(1 / concentration) * math.sqrt(math.log1p(relative_error**2)))
