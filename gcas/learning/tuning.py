"""Choosing a network's units and learning rate, by CPO or by the random search that is its control."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from gcas.core.compiled import Floats
from gcas.core.storage import read_json, write_json
from gcas.learning.optimisers import CrestedPorcupine, Optimiser, RandomSearch
from gcas.learning.problem import Architecture, Problem, Recipe

SEARCHES: dict[str, Optimiser] = {"cpo": CrestedPorcupine(population=8), "random-search": RandomSearch()}
LEAST_UNITS = 16
LEARNING_RATES = (1e-4, 1e-2)
TRIAL_ROWS, TRIAL_EPOCHS = 8000, 4
"""Enough of a training to rank its settings."""
_FAILED_LOSS = 1e3


def tune(
    search: str,
    problem: Problem,
    trial: Recipe,
    most_units: int,
    evaluations: int,
    memory: Path | None = None,
    architecture: str | Architecture = "cla",
) -> dict[str, Any]:
    """Search for the settings of a network that `fit_network` will train, on rows standardised as it does them.

    The arguments and the result are those of `tune_scaled`, but `problem` is unscaled.
    """
    from gcas.learning.fitting import scale

    return tune_scaled(search, scale(problem), trial, most_units, evaluations, memory, architecture=architecture)


def tune_scaled(
    search: str,
    scaled: Problem,
    trial: Recipe,
    most_units: int,
    evaluations: int,
    memory: Path | None = None,
    on_trial: Callable[[int], None] | None = None,
    architecture: str | Architecture = "cla",
) -> dict[str, Any]:
    """Search for the units and the learning rate that give the least validation loss.

    Args:
        search: A name in `SEARCHES`.
        scaled: The rows, scaled as for the training that follows. Another scaling would make it another loss.
        trial: The recipe of the training that follows, with fewer epochs.
        most_units: The largest LSTM to try.
        evaluations: How many candidates to score.
        memory: A file that keeps each score, so that an interrupted search resumes.
        on_trial: Called after each candidate with the number scored so far.
        architecture: The network to search for.

    Returns:
        The best `units` and `learning_rate`, their `loss`, and the `history` of the best loss after each evaluation.
    """
    from gcas.learning.fitting import fit_deep

    scored = count(1)
    scores: dict[str, float] = read_json(memory) if memory and memory.exists() else {}

    def settings_at(point: Floats) -> tuple[int, float]:
        return trial.heads * round(point[0] / trial.heads), float(f"{10 ** point[1]:.2g}")

    def score(point: Floats) -> float:
        units, learning_rate = settings_at(point)
        key = f"{units} {learning_rate}"
        if key not in scores:
            _, (_, valid_loss) = fit_deep(
                architecture, scaled, replace(trial, units=units, learning_rate=learning_rate)
            )
            scores[key] = valid_loss[-1] if math.isfinite(valid_loss[-1]) else _FAILED_LOSS
            if memory:
                write_json(memory, scores)
        if on_trial:
            on_trial(next(scored))
        return scores[key]

    lower, upper = zip((LEAST_UNITS, most_units), np.log10(LEARNING_RATES), strict=True)
    best = SEARCHES[search].minimise(score, lower, upper, evaluations, np.random.default_rng(trial.seed))
    units, learning_rate = settings_at(best.point)
    return {"units": units, "learning_rate": learning_rate, "loss": best.value, "history": best.history}
