"""A supervised problem and the recipe for a network on it. The recovery and forecast tasks are both put this way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gcas.core.compiled import Floats32

Architecture = Callable[[tuple[int, ...], int, int], Any]
"""Takes the shape of a window, the number of outputs and a number of units, and returns a Keras model."""
DEEP_NETWORKS = {"lstm": "lstm", "cnn-lstm": "cnn-lstm", "cla": "cla", "c-cla": "cla"}
"""Each predictor's architecture."""
SHALLOW_NETWORKS = {"bp": "uniform", "ssa-bp": "ssa", "sine-ssa-bp": "sine-ssa"}
"""How each predictor's starting weights are found."""


class Problem(NamedTuple):
    """Inputs are (rows, window, features) and targets (rows, outputs), both unscaled."""

    train_x: Floats32
    train_y: Floats32
    valid_x: Floats32
    valid_y: Floats32
    importance: Floats32
    """How much each output counts in the loss, once all are scaled alike."""

    def subset(self, rows: int) -> "Problem":
        stride = max(len(self.train_x) // rows, 1)
        valid = slice(None, None, max(4 * len(self.valid_x) // rows, 1))
        return Problem(
            self.train_x[::stride], self.train_y[::stride], self.valid_x[valid], self.valid_y[valid], self.importance
        )


@dataclass(frozen=True)
class Recipe:
    units: int = 64
    learning_rate: float = 1e-3
    epochs: int = 100
    batch: int = 256
    weight_decay: float = 0.05
    quadratic_within: float = 0.03
    """Beyond this many standard deviations the loss is linear, so that unpredictable rows do not blur the rest."""
    filters: int = 64
    kernel_width: int = 4
    stride: int = 3
    heads: int = 4
    dense_units: tuple[int, ...] = (192, 192)
    """Layers between the sequence and the answer. They also read the last row directly."""
    hidden_units: int = 16
    """This and the rest are for the shallow networks."""
    coefficients: int = 10
    iterations: int = 40
    shallow_rows: int = 16000
    seed: int = 0


@dataclass(frozen=True)
class Trained:
    network: bytes
    """For LiteRT: one unscaled window in, one unscaled answer out."""
    parameters: int
    train_loss: list[float]
    valid_loss: list[float]
    search_history: list[float] = field(default_factory=list)
