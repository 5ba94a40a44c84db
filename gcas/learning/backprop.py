"""The Sine-SSA-BP paper's network, one tanh layer and a linear output, fitted by Levenberg-Marquardt."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError, suggest
from gcas.learning.optimisers import Optimiser, RandomSearch, SparrowSearch

Start = Literal["uniform", "ssa", "sine-ssa", "random-search"]
Reals = TypeVar("Reals", Floats, Floats32)

SEARCHES: dict[str, Optimiser] = {
    "ssa": SparrowSearch(),
    "sine-ssa": SparrowSearch(sine_seeding=True),
    "random-search": RandomSearch(),
}
SEARCH_EVALUATIONS = SparrowSearch().evaluations_for(iterations=50)
SEARCH_BOUND = 3.0
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-2, 1e-14, 1e8
# Rows are taken in blocks, so that memory does not grow with rows times weights.
BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class BackpropFit:
    """The weights with the least validation loss.

    Losses are mean squared errors: the starting weights' first, then one an iteration. `search_history` is the best
    fitness after each evaluation of the search for starting weights, and is empty for a uniform start.
    """

    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats
    train_loss: list[float]
    valid_loss: list[float]
    search_history: list[float]

    def predict(self, inputs: Floats) -> Floats:
        return np.tanh(inputs @ self.hidden_weights + self.hidden_bias) @ self.output_weights + self.output_bias


class WeightLayout(NamedTuple):
    """How one vector holds both layers: each is a matrix, row by row, whose last row is its bias."""

    inputs: int
    hidden: int
    outputs: int

    @property
    def hidden_size(self) -> int:
        return (self.inputs + 1) * self.hidden

    @property
    def size(self) -> int:
        return self.hidden_size + (self.hidden + 1) * self.outputs

    def layers(self, weights: Reals) -> tuple[Reals, Reals]:
        hidden, output = weights[: self.hidden_size], weights[self.hidden_size :]
        return hidden.reshape(-1, self.hidden), output.reshape(-1, self.outputs)

    def loss(self, weights: Reals, inputs: Reals, targets: Reals) -> float:
        hidden, output = self.layers(weights)
        errors = np.tanh(inputs @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1] - targets
        return float(np.vdot(errors, errors) / errors.size)


def fit_backprop(
    train_x: Floats,
    train_y: Floats,
    valid_x: Floats,
    valid_y: Floats,
    hidden_units: int,
    start: Start,
    rng: np.random.Generator,
    iterations: int = 100,
    keep_last: bool = False,
) -> BackpropFit:
    """Fit scaled rows. Stops before `iterations` only where no step lowers the training loss.

    `random-search` is the control for the two sparrow starts: the best of as many uniform draws from the same box.
    With `keep_last`, the last weights are returned, and not those with the least validation loss.
    """
    train, valid = _checked_rows("training", train_x, train_y), _checked_rows("validation", valid_x, valid_y)
    if [part.shape[1] for part in train] != [part.shape[1] for part in valid]:
        raise InputError("Training and validation rows must have the same columns.")
    if hidden_units < 1:
        raise InputError(f"The network needs at least 1 hidden unit, not {hidden_units}.")
    layout = WeightLayout(train[0].shape[1], hidden_units, train[1].shape[1])
    weights, search_history = _starting_weights(layout, train, valid, start, rng)

    best, damping = weights, FIRST_DAMPING
    train_loss, valid_loss = [layout.loss(weights, *train)], [layout.loss(weights, *valid)]
    for _ in range(iterations):
        curvature, descent = normal_equations(layout, weights, *train)
        while damping <= MOST_DAMPING:
            trial = weights + _damped_step(curvature, descent, damping)
            if (loss := layout.loss(trial, *train)) < train_loss[-1]:
                break
            damping *= 3
        else:
            break
        weights, damping = trial, max(damping / 3, LEAST_DAMPING)
        train_loss.append(loss)
        valid_loss.append(layout.loss(weights, *valid))
        if keep_last or valid_loss[-1] == min(valid_loss):
            best = weights
    hidden, output = layout.layers(best)
    return BackpropFit(hidden[:-1], hidden[-1], output[:-1], output[-1], train_loss, valid_loss, search_history)


def normal_equations(layout: WeightLayout, weights: Floats, inputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """J'J and J'r, averaged over rows, without forming the Jacobian J.

    An output's slope in a hidden weight is (input x tanh slope) x (output weight). Only the first factor varies by row,
    so the sums over rows are taken once and not once an output.
    """
    hidden, output = layout.layers(weights)
    split = layout.hidden_size
    gram = np.zeros((split + layout.hidden + 1,) * 2)
    by_residual = np.zeros((len(gram), layout.outputs))
    for first in range(0, len(inputs), BLOCK_ROWS):
        rows = slice(first, first + BLOCK_ROWS)
        features = _with_ones(inputs[rows])
        activations = _with_ones(np.tanh(features @ hidden))
        slopes = features[:, :, None] * (1 - activations[:, None, :-1] ** 2)
        factors = np.hstack([slopes.reshape(-1, split), activations])
        gram += factors.T @ factors
        by_residual += factors.T @ (targets[rows] - activations @ output)

    onward = np.tile(output[:-1], (layout.inputs + 1, 1))
    cross = (gram[:split, split:, None] * onward[:, None, :]).reshape(split, -1)
    curvature = np.block(
        [
            [gram[:split, :split] * (onward @ onward.T), cross],
            [cross.T, np.kron(gram[split:, split:], np.eye(layout.outputs))],
        ]
    )
    descent = np.concatenate([(by_residual[:split] * onward).sum(axis=1), by_residual[split:].ravel()])
    return curvature / len(inputs), descent / len(inputs)


def _damped_step(curvature: Floats, descent: Floats, damping: float) -> Floats:
    """No step where rounding leaves the system singular, so that the caller damps it more."""
    try:
        return np.asarray(cho_solve(cho_factor(curvature + damping * np.eye(len(descent))), descent), np.float64)
    except LinAlgError:
        return np.zeros_like(descent)


def _starting_weights(
    layout: WeightLayout,
    train: tuple[Floats, Floats],
    valid: tuple[Floats, Floats],
    start: Start,
    rng: np.random.Generator,
) -> tuple[Floats, list[float]]:
    if start == "uniform":
        fan_in = np.where(np.arange(layout.size) < layout.hidden_size, layout.inputs, layout.hidden)
        return rng.uniform(-2.4 / fan_in, 2.4 / fan_in), []
    if start not in SEARCHES:
        raise InputError(f"Unknown start '{start}'. {suggest(start, ['uniform', *SEARCHES])}")

    # The paper averages in the test error, which leaks it; the validation part takes its place.
    # Single precision is ample for ranking starts, and much faster.
    parts = [[table.astype(np.float32) for table in part] for part in (train, valid)]

    def fitness(weights: Floats) -> float:
        return sum(layout.loss(weights.astype(np.float32), *part) for part in parts) / 2

    bound = np.full(layout.size, SEARCH_BOUND)
    optimum = SEARCHES[start].minimise(fitness, -bound, bound, SEARCH_EVALUATIONS, rng)
    return optimum.point, optimum.history


def _with_ones(rows: Floats) -> Floats:
    return np.column_stack([rows, np.ones(len(rows))])


def _checked_rows(part: str, inputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
    inputs, targets = np.asarray(inputs, np.float64), np.asarray(targets, np.float64)
    if inputs.ndim != 2 or targets.ndim != 2 or len(inputs) != len(targets) or 0 in (inputs.size, targets.size):
        raise InputError(f"The {part} part needs two tables of equal length, not {inputs.shape} and {targets.shape}.")
    if not (np.isfinite(inputs).all() and np.isfinite(targets).all()):
        raise InputError(f"The {part} part holds NaN or infinity. Drop those rows.")
    return inputs, targets
