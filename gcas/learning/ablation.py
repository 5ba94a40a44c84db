"""Ablations: variants of the network, each trained over several seeds on the same flights."""

import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gcas.core.compiled import Floats
from gcas.core.errors import InputError
from gcas.core.profile import load_profile
from gcas.core.state import HISTORY_CYCLES
from gcas.core.storage import read_json, write_json
from gcas.learning.ablation_table import compared, write_tables
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.jobs import run_trainings
from gcas.learning.problem import Recipe
from gcas.learning.recovery_data import RecoveryData, digest, prepared_data
from gcas.learning.samples import Case, make_samples
from gcas.learning.scoring import SCORED_CONDITIONS, descends
from gcas.learning.training import EPOCHS, RECIPE, WORK_FOLDER, check_epochs
from gcas.system.assessment.predicted_path import lowest_point_m
from gcas.system.prediction.kinematic import PointMass

NETWORKS = ("dense", "lstm", "cnn-lstm", "cla")
VARIANTS = ("dense:1", "lstm:10", "cnn-lstm:10", "cla:1", "cla:10", "cla:30")
LEARNING_RATES = (1e-3, 3e-3, 1e-2, 3e-2)
_MOST_CYCLES, _MOST_SEEDS = 100, 100
_TUNING_SEED = 0


class Variant(NamedTuple):
    network: str
    cycles: int
    """How many sensed cycles it reads. With 1 it has no history."""

    def __str__(self) -> str:
        return f"{self.network}:{self.cycles}"


def ablate(
    out: str | os.PathLike[str],
    variants: Sequence[str] = VARIANTS,
    *,
    aircraft: str = "f16",
    flights: int = 15000,
    epochs: int = EPOCHS,
    seeds: int = 5,
    learning_rates: Sequence[float] = LEARNING_RATES,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Train each variant over several seeds, and compare its error at the lowest point with the first variant's.

    Args:
        out: Receives `ablations.csv` and `ablations.tex`.
        variants: Each is a network (`dense`, `lstm`, `cnn-lstm` or `cla`), a colon, and the number of cycles that it
            reads. The first is the control.
        aircraft: A bundled aircraft, or the path of a profile.
        flights: How many recoveries to learn from.
        epochs: Passes over them.
        seeds: How many times to train each variant.
        learning_rates: Each variant takes the one of these that gives it the least validation loss.
        workers: How many processes to use. By default there is one for each core.
        work: Keeps flights and finished trainings, so that the same call resumes. By default it is `out`/.work.

    Returns:
        The table of `ablations.csv`, with a row for each variant and condition.
    """
    chosen, folder = list(dict.fromkeys(map(_variant, variants))), Path(out)
    _check_request(chosen, epochs, seeds)
    recipe, longest = replace(RECIPE, epochs=epochs), max(HISTORY_CYCLES, *(variant.cycles for variant in chosen))
    with prepared_data(load_profile(aircraft), flights, Path(work or folder / WORK_FOLDER), workers, longest) as data:

        def trials(recipes: dict[Variant, list[Recipe]], description: str) -> dict[Variant, list[dict[str, Any]]]:
            jobs = [partial(_trials, data, variant, some) for variant, some in recipes.items()]
            return dict(zip(recipes, run_trainings(jobs, workers, description), strict=True))

        grid = [replace(recipe, learning_rate=rate, seed=_TUNING_SEED) for rate in learning_rates]
        tried = trials(dict.fromkeys(chosen, grid), "Tuning the learning rates")
        best = {variant: grid[int(np.argmin([one["loss"] for one in some]))] for variant, some in tried.items()}
        seeded = {variant: [replace(best[variant], seed=seed + 1) for seed in range(seeds)] for variant in chosen}
        trained, cases = trials(seeded, "Training over seeds"), _test_cases(data)
    table = compared(
        {str(variant): np.array([one["errors_m"] for one in some]) for variant, some in trained.items()},
        {name: np.array([holds(case) for case in cases]) for name, holds in SCORED_CONDITIONS.items()},
    )
    table.insert(1, "weights", table["variant"].map({str(key): some[0]["weights"] for key, some in trained.items()}))
    table.insert(2, "learning_rate", table["variant"].map({str(key): one.learning_rate for key, one in best.items()}))
    write_tables(table, folder)
    return table


def _variant(text: str) -> Variant:
    found = re.fullmatch(rf"({'|'.join(NETWORKS)}):(\d{{1,3}})", text)
    if not (found and 1 <= int(found[2]) <= _MOST_CYCLES):
        raise InputError(
            f"--variants: write '{text}' as a network and its cycles of history, such as cla:10. "
            f"The networks are {', '.join(NETWORKS)}, and the cycles run from 1 to {_MOST_CYCLES}."
        )
    return Variant(found[1], int(found[2]))


def _check_request(variants: list[Variant], epochs: int, seeds: int) -> None:
    if len(variants) < 2:
        raise InputError("--variants: name the control and at least one other, as in dense:1,cla:10.")
    if not 2 <= seeds <= _MOST_SEEDS:
        raise InputError(f"--seeds must be from 2 to {_MOST_SEEDS}, not {seeds}.")
    check_epochs(epochs)
    if not can_train():
        raise InputError(NEEDS_TENSORFLOW)


def _test_cases(data: RecoveryData) -> list[Case]:
    """Nothing is calibrated here, so the calibration flights test too."""
    return [case for case in data.sensed_twice("test") + data.sensed_twice("calibration") if descends(case)]


def _trials(data: RecoveryData, variant: Variant, recipes: list[Recipe]) -> list[dict[str, Any]]:
    """For each recipe, the validation loss, the number of weights, and the error in each test case."""
    paths = [data.folder / f"ablation-{digest(variant, asdict(recipe))}.json" for recipe in recipes]
    if missing := [(path, recipe) for path, recipe in zip(paths, recipes, strict=True) if not path.exists()]:
        from gcas.learning.fitting import fit_and_answer

        seen = replace(data, seen_cycles=variant.cycles)
        point_mass, cases = PointMass(data.profile, data.constants), _test_cases(seen)
        windows = make_samples(cases, point_mass).features
        paths_m = np.array([point_mass.guess(case.situation, 1)[1] for case in cases])
        flown_m = np.array([lowest_point_m(case.flown_m.astype(float)) for case in cases])
        for path, recipe in missing:
            answers_m, loss, weights = fit_and_answer(variant.network, seen.problem, recipe, windows)
            if not np.isfinite(answers_m).all():
                raise InputError(f"The training of {variant} diverged at a learning rate of {recipe.learning_rate:g}.")
            errors_m = _lowest_m(paths_m, answers_m) - flown_m
            write_json(path, {"loss": loss, "weights": weights, "errors_m": errors_m.tolist()})
    return [read_json(path) for path in paths]


def _lowest_m(paths_m: Floats, answers_m: Any) -> Floats:
    """Only the height matters, and its correction is the same in every frame."""
    corrected_m = paths_m.copy()
    corrected_m[:, 1:, 2] += answers_m[:, 2::3]
    return np.array([lowest_point_m(path_m) for path_m in corrected_m])
