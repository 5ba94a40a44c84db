"""Fitting a network to a problem."""

from typing import Any, cast

import keras
import numpy as np
from keras import ops

from gcas.core.compiled import Floats32
from gcas.learning.backprop import Start, fit_backprop
from gcas.learning.networks import deep_network, export, shallow_network
from gcas.learning.problem import DEEP_NETWORKS, SHALLOW_NETWORKS, Architecture, Problem, Recipe, Trained

_SHALLOW_CLIP = 4.0
_WARM_UP_SHARE = 0.03
_WATCHED_ROWS = 8000


def fit_network(name: str, problem: Problem, recipe: Recipe, own: Architecture | None = None) -> Trained:
    """Scaling is fitted on the training rows alone."""
    inputs, outputs = _scaling(problem.train_x[:, -1]), _scaling(problem.train_y)
    scaled = scale(problem)
    if name in SHALLOW_NETWORKS:
        network, losses = _fit_shallow(cast(Start, SHALLOW_NETWORKS[name]), scaled, recipe)
    else:
        network, losses = fit_deep(own or DEEP_NETWORKS[name], scaled, recipe)
    return Trained(export(network, inputs, outputs), network.count_params(), *losses)


def fit_and_answer(
    architecture: str, problem: Problem, recipe: Recipe, windows: Floats32
) -> tuple[Floats32, float, int]:
    """Fit a network without exporting it. Returns its answers to these windows, its validation loss and its size."""
    (x_mean, x_spread), (y_mean, y_spread) = _scaling(problem.train_x[:, -1]), _scaling(problem.train_y)
    network, (_, valid_loss) = fit_deep(architecture, scale(problem), recipe)
    answers = ops.convert_to_numpy(network((windows - x_mean) / x_spread))
    return answers * y_spread + y_mean, valid_loss[-1], network.count_params()


def scale(problem: Problem) -> Problem:
    (x_mean, x_spread), (y_mean, y_spread) = _scaling(problem.train_x[:, -1]), _scaling(problem.train_y)
    train_x, valid_x = ((x - x_mean) / x_spread for x in (problem.train_x, problem.valid_x))
    train_y, valid_y = ((y - y_mean) / y_spread for y in (problem.train_y, problem.valid_y))
    return Problem(train_x, train_y, valid_x, valid_y, problem.importance)


def _scaling(rows: Floats32) -> tuple[Floats32, Floats32]:
    mean, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
    return mean.astype(np.float32), np.where(spread > 1e-6, spread, 1).astype(np.float32)


def fit_deep(architecture: str | Architecture, scaled: Problem, recipe: Recipe) -> tuple[Any, tuple[list[float], ...]]:
    """Adam, with the learning rate as the peak of a cosine schedule. Returns the network and its losses by epoch."""
    keras.backend.clear_session()
    keras.utils.set_random_seed(recipe.seed)
    network = deep_network(architecture, scaled.train_x.shape[1:], scaled.train_y.shape[1], recipe)
    weights, knee = scaled.importance / scaled.importance.mean(), recipe.quadratic_within

    def loss(truth: Any, answer: Any) -> Any:
        return ops.mean(weights * (ops.sqrt(ops.square(answer - truth) + knee**2) - knee), axis=-1)

    steps = recipe.epochs * -(-len(scaled.train_x) // recipe.batch)
    warm_up = int(_WARM_UP_SHARE * steps) + 1
    schedule = keras.optimizers.schedules.CosineDecay(
        0.0, max(steps - warm_up, 1), 0.005, warmup_target=recipe.learning_rate, warmup_steps=warm_up
    )
    network.compile(
        keras.optimizers.AdamW(schedule, weight_decay=recipe.weight_decay),
        loss,
        jit_compile=False,
        steps_per_execution=64,
    )
    watched = slice(None, None, len(scaled.valid_x) // _WATCHED_ROWS + 1)
    history = network.fit(
        scaled.train_x,
        scaled.train_y,
        batch_size=recipe.batch,
        epochs=recipe.epochs,
        validation_data=(scaled.valid_x[watched], scaled.valid_y[watched]),
        validation_batch_size=len(scaled.valid_x[watched]),
        verbose=0,
    ).history
    return network, (history["loss"], history["val_loss"])


def _fit_shallow(start: Start, scaled: Problem, recipe: Recipe) -> tuple[Any, tuple[list[float], ...]]:
    """Levenberg-Marquardt needs few weights, so it reads the last row and learns the answer's principal components."""
    scaled = scaled.subset(recipe.shallow_rows)
    weights = np.sqrt(scaled.importance / scaled.importance.mean())
    train_y, valid_y = (np.clip(y, -_SHALLOW_CLIP, _SHALLOW_CLIP) * weights for y in (scaled.train_y, scaled.valid_y))
    variances, directions = np.linalg.eigh(train_y.T.astype(float) @ train_y / len(train_y))
    directions, size = directions[:, -recipe.coefficients :], np.sqrt(variances[-1])
    fit = fit_backprop(
        scaled.train_x[:, -1].astype(float) / _SHALLOW_CLIP,
        train_y @ directions / size,
        scaled.valid_x[:, -1].astype(float) / _SHALLOW_CLIP,
        valid_y @ directions / size,
        recipe.hidden_units,
        start,
        np.random.default_rng(recipe.seed),
        recipe.iterations,
    )
    fit.hidden_weights[:] /= _SHALLOW_CLIP
    network = shallow_network(fit, scaled.train_x.shape[1:], size * directions.T / weights)
    return network, (fit.train_loss, fit.valid_loss, fit.search_history)
