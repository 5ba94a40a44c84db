"""The C-CLA paper: four networks on three analytic curves."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.jobs import run_trainings
from gcas.learning.problem import DEEP_NETWORKS, Problem, Recipe
from gcas.learning.tuning import tune_scaled
from gcas.papers.protocol import PROTOCOLS, TARGETS, Split, Trial, gather, require_seeds, split
from gcas.tracks.forecasting.findings import Findings
from gcas.tracks.forecasting.training import Effort

RECIPE = Recipe(
    units=64,
    learning_rate=1e-3,
    batch=32,
    weight_decay=0,
    filters=64,
    kernel_width=3,
    stride=1,
    heads=4,
    dense_units=(),
)
WINDOW, TRAINING_SHARE, MOST_UNITS = 10, 0.8, 256
WIND_SIGMA = 0.01
_POINTS = 1000
_TRIAL_SHARE_OF_EPOCHS = 0.1


def curves() -> dict[str, Floats]:
    """Rows of t, x, y, z and the wind that was added to x and y. The paper gives no equations, so these are ours."""
    t = np.linspace(0, 100, _POINTS)
    a, rng = 2 * np.pi * t / 100, np.random.default_rng(0)
    s = 50 * (1 - np.cos(2 * a)) / np.sqrt(2)
    paths = {
        "loop": (50 * np.sin(a) + t / 2, t / 10, 150 - 50 * np.cos(a)),
        "climbing turn": (50 * np.cos(3 * a), 50 * np.sin(3 * a), 100 + t),
        "oblique loop": (50 * np.sin(2 * a) + t / 2, s, 100 + s),
    }
    winds = {name: rng.normal(0, WIND_SIGMA, (2, _POINTS)) for name in paths}
    return {
        name: np.column_stack([t, x + winds[name][0], y + winds[name][1], z, *winds[name]])
        for name, (x, y, z) in paths.items()
    }


def reproduce_c_cla(
    seeds: int = 3,
    epochs: int = 100,
    tuning_trials: int = 40,
    workers: int | None = None,
    protocols: Sequence[str] = PROTOCOLS,
) -> Findings:
    """Repeat the paper's experiment, showing progress on standard error.

    Args:
        seeds: How many times each network is trained.
        epochs: Passes over the training rows.
        tuning_trials: The trials of each search. CPO searches anew for each curve and protocol.
        workers: How many processes train at once. By default, one for each core.
        protocols: "published", "corrected" or both. A report compares the two, so it needs both.

    Returns:
        Each network's errors on each curve, and the settings that each search chose.
    """
    require_seeds(seeds)
    effort = Effort(epochs, tuning_trials, workers=workers)
    if tuning_trials < 1:
        raise InputError("--tune must be at least 1, since c-cla is the tuned network.")
    if not can_train():
        raise InputError(NEEDS_TENSORFLOW)
    cases = list(product(curves(), protocols))
    searches = run_trainings([partial(_search, *case, effort) for case in cases], workers, "Tuning by CPO")
    tuned, jobs = {}, []
    for (curve, protocol), found in zip(cases, searches, strict=True):
        tuned[f"{curve}, {protocol}"] = found
        for name, seed in product(DEEP_NETWORKS, range(seeds)):
            settings = {key: found[key] for key in ("units", "learning_rate") if name == "c-cla"}
            jobs.append(partial(_train, curve, protocol, name, replace(RECIPE, epochs=epochs, seed=seed, **settings)))
    effort_made = {"seeds": seeds, "epochs": epochs, "tuning_trials": tuning_trials, "tuned": tuned}
    summary = {"paper": "c-cla", "axes": ["x", "y", "z"], **effort_made}
    return gather(summary, curves(), TRAINING_SHARE, run_trainings(jobs, workers))


def _problem(curve: Floats, protocol: str, recipe: Recipe) -> tuple[Problem, Recipe, Split]:
    """Keras spends longer on starting so short an epoch than on its steps, so up to ten are run as one."""
    parts, together = split(curve, protocol, WINDOW, TRAINING_SHARE, lowest=0.0), math.gcd(recipe.epochs, 10)
    train = (rows.repeat(together, axis=0) for rows in (parts.train_x, parts.train_y))
    tables = *train, parts.valid_x, parts.valid_y, np.ones(TARGETS)
    problem = Problem._make(table.astype(np.float32) for table in tables)
    return problem, replace(recipe, epochs=recipe.epochs // together), parts


def _search(curve: str, protocol: str, effort: Effort) -> dict[str, Any]:
    def tell(done: int) -> None:
        _log(f"{curve}, {protocol}: tuning trial {done} of {effort.tuning_trials}")

    epochs = max(round(_TRIAL_SHARE_OF_EPOCHS * effort.epochs), 1)
    problem, trial, _ = _problem(curves()[curve], protocol, replace(RECIPE, epochs=epochs))
    return tune_scaled("cpo", problem, trial, MOST_UNITS, effort.tuning_trials, on_trial=tell)


def _train(curve: str, protocol: str, name: str, recipe: Recipe) -> Trial:
    from gcas.learning.fitting import fit_deep

    problem, shortened, parts = _problem(curves()[curve], protocol, recipe)
    network, (losses, _) = fit_deep(DEEP_NETWORKS[name], problem, shortened)
    answers = np.asarray(network(parts.test_x.astype(np.float32)))
    _log(f"{curve}, {protocol}: trained {name} from seed {recipe.seed}")
    return Trial(curve, protocol, name, parts.restore(answers), losses)


def _log(step: str) -> None:
    """A progress bar moves only in a terminal, so a file or a pipe gets a line for each step."""
    if not sys.stderr.isatty():
        print(step, file=sys.stderr, flush=True)
