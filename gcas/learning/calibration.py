"""Measuring a predictor's error bound.

The bound's shape is fitted to one set of flights. Its size is a conformal quantile of each flight's worst error
against that shape, on other flights that nothing was fitted to.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.stats import binom

from gcas.core.compiled import Floats, Floats32
from gcas.learning.samples import CONDITIONS, Samples
from gcas.system.prediction.bounds import FLOOR_M, RAMPS, UNITS, Bounds
from gcas.system.prediction.point_mass import PATH_POINTS

COVERAGE = (0.99, 0.99)
"""Below the path wherever it could meet the ground, and to its sides all along it.

The rest is left to the minimum clearance, the timing allowance and the full pull, since the rarest errors are many
times the usual ones and a bound that held them would fire early in every flight.
"""
COVERAGE_IN_EACH_CONDITION = 0.99
_CONFIDENCE = 0.9
_CHANCE = (0.9, 0.4)
"""The quantile of luck that a condition is allowed, below and aside. Width costs little, so aside it gets none."""
_LEVELS = (0.99, 0.95, 0.9, 0.5)
_RANGE_SLACK = 0.08
_SHAPE_FLIGHTS = 40000
_DECAY = 40.0
_TAIL_POWER = 2.0
"""Above 1, it spends width on the states that have rare large errors, which are what set the quantile."""


def feature_range(features: Floats32) -> tuple[Floats, Floats]:
    lowest, highest = features[:, -1].min(axis=0).astype(float), features[:, -1].max(axis=0).astype(float)
    slack = _RANGE_SLACK * (highest - lowest) + 1e-4
    return lowest - slack, highest + slack


def error_sizes_m(errors_m: Floats32) -> Floats32:
    """Flown less predicted, as (flights, points, 3), to how far below and how far aside, as (flights, 2, points)."""
    below_m, aside_m = -errors_m[..., 2], np.hypot(errors_m[..., 0], errors_m[..., 1])
    return np.pad(np.stack([below_m, aside_m], axis=1), ((0, 0), (0, 0), (PATH_POINTS - errors_m.shape[1], 0)))


def fit_shape(features: Floats32, sizes_m: Floats32, limits: tuple[Floats, Floats], iterations: int = 250) -> Bounds:
    """The scale of the error at each point, from the last cycle's features: as small as each flight's worst allows."""
    rows, sizes_m = features[-_SHAPE_FLIGHTS:, -1], sizes_m[-_SHAPE_FLIGHTS:]
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    inputs = np.pad((rows - mean) / spread, ((0, 0), (0, 1)), constant_values=1)
    excess_m = np.maximum(np.abs(sizes_m) - FLOOR_M[:, :1] / 2, 0.02).reshape(-1, PATH_POINTS).astype(np.float32)
    ramps, split = RAMPS.astype(np.float32), inputs.shape[1] * UNITS

    def layers(weights: Floats) -> tuple[Floats, Floats]:
        return weights[:split].reshape(-1, UNITS), weights[split:].reshape(UNITS + 1, -1)

    def loss(weights: Floats) -> tuple[float, Floats]:
        hidden, output = (layer.astype(np.float32) for layer in layers(weights))
        activity = np.tanh(inputs @ hidden)
        heights_m = np.exp(np.clip(activity @ output[:-1] + output[-1], -12, 9)).reshape(-1, len(ramps))
        sigma_m = heights_m @ ramps
        # A flight is judged by its worst point, which a high power picks out smoothly.
        ratio = excess_m / sigma_m
        worst = ratio.max(axis=1, keepdims=True) + 1e-6
        powers = np.square(np.square(np.square(ratio / worst + 1e-3)))
        total = powers.sum(axis=1, keepdims=True)
        score = worst * total**0.125
        score = score**_TAIL_POWER
        by_sigma = (1 / PATH_POINTS - score * powers / total) / sigma_m
        by_height = (by_sigma @ ramps.T * heights_m).reshape(len(inputs), -1)
        by_hidden = inputs.T @ (by_height @ output[:-1].T * (1 - activity * activity)) + _DECAY * hidden
        by_output = np.vstack([activity.T @ by_height + _DECAY * output[:-1], by_height.sum(axis=0)])
        misfit = np.log(sigma_m).sum(dtype=float) / PATH_POINTS + score.sum(dtype=float) / _TAIL_POWER
        penalty = _DECAY / 2 * float(np.sum(hidden**2) + np.sum(output[:-1] ** 2))
        gradient = np.concatenate([by_hidden.ravel(), by_output.ravel()], dtype=float)
        return (misfit + penalty) / len(inputs), gradient / len(inputs)

    start = np.random.default_rng(0).normal(0, 0.1, split + (UNITS + 1) * 2 * len(ramps))
    start[-2 * len(ramps) :] = np.repeat(np.log(np.sqrt(np.mean(sizes_m**2, axis=(0, 2)) + 0.01) / 3), len(ramps))
    hidden, output = layers(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": iterations}).x)
    hidden[:-1][rows.std(axis=0) < 1e-6] = 0.0
    unscaled = np.vstack([hidden[:-1] / spread[:, None], hidden[-1] - (mean / spread) @ hidden[:-1]])
    return Bounds(*limits, unscaled, output, np.ones((2, 2)), np.zeros(2))


def calibrate(shape: Bounds, samples: Samples, sizes_m: Floats32) -> Bounds:
    """Size the bound so that, with 90% confidence, it covers the stated share of all flights.

    It is widened until no condition has more flights outside than chance explains. Exact and imperfect sensors are
    sized apart, since a late one can miss the pilot letting go.
    """
    unit = replace(shape, quantiles=np.ones((2, 2)))
    ratios = (sizes_m - FLOOR_M) / (np.array([unit.at(window)[:2] for window in samples.features]) - FLOOR_M)
    scores = np.take_along_axis(ratios[:, 0], samples.contact_points, axis=1).max(axis=1), ratios[:, 1].max(axis=1)
    imperfect = samples.conditions[:, CONDITIONS.index("imperfect sensors")]
    quantiles, coverage = np.empty((2, 2)), np.empty((2, 2))
    for sensors, rows in enumerate((~imperfect, imperfect if imperfect.any() else ~imperfect)):
        for axis, wanted in enumerate(COVERAGE):
            overall, coverage[sensors, axis] = _quantile(scores[axis][rows], wanted)
            groups = [scores[axis][rows & among] for among in samples.conditions.T if (rows & among).any()]
            quantiles[sensors, axis] = max(overall, *(_least_that_holds(group, _CHANCE[axis]) for group in groups))
    return replace(shape, quantiles=quantiles, coverage=coverage.min(axis=0))


def _least_that_holds(scores: Floats, chance: float) -> float:
    outside = int(binom.ppf(chance, len(scores), 1 - COVERAGE_IN_EACH_CONDITION))
    return float(np.sort(scores)[max(len(scores) - 1 - outside, 0)])


def _quantile(scores: Floats, wanted: float) -> tuple[float, float]:
    """The quantile and the share that it covers. Too few flights to support the wanted share give a lower one."""
    ranked = np.unique(scores)  # A flight that was sensed twice alike counts once.
    for level in (level for level in _LEVELS if level <= wanted):
        if (rank := int(binom.ppf(_CONFIDENCE, len(ranked), level))) < len(ranked):
            return max(float(ranked[rank]), 0.0), level
    return 0.0, 0.0
