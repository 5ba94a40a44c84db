"""Training an aircraft's predictors: fly, fit, tune, train, calibrate, score and export."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.profile import load_profile, profile_path
from gcas.core.storage import read_json, write_json
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.card import write_card
from gcas.learning.dataset import Part
from gcas.learning.finishing import calibrated_model, model_scores
from gcas.learning.jobs import run_jobs
from gcas.learning.problem import Recipe
from gcas.learning.tuning import SEARCHES, TRIAL_EPOCHS, TRIAL_ROWS, tune
from gcas.learning.workshop import LEARNT_FROM, Workshop, digest
from gcas.system.prediction.catalogue import BUILT_IN, NETWORKS, canonical_name
from gcas.system.prediction.model import Model, save_model

TUNING_FILE = "tuning.json"
MAX_FLIGHTS = 1_000_000
MOST_UNITS = 96
"""More would take one prediction past the cost of six JSBSim steps."""
RECIPE = Recipe(quadratic_within=0.2)


def train(
    aircraft: str = "f16",
    predictors: Sequence[str] = ("c-cla",),
    out: str | os.PathLike[str] | None = None,
    *,
    flights: int = 50000,
    epochs: int = 37,
    load_factor_g: float | None = None,
    tuning_evaluations: int = 0,
    seed: int = 0,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> dict[str, dict[str, Any]]:
    """Write a model folder in `out` for each predictor and for `kinematic`, and return each one's figures.

    Finished steps are kept in `work`, by default `out`/.work, so the same call resumes after an interruption.
    `c-cla` uses the aircraft's stored settings, unless there are none or `tuning_evaluations` asks for a new search.
    """
    names = list(dict.fromkeys(["kinematic", *map(canonical_name, predictors)]))
    profile = load_profile(aircraft).recovering_with(load_factor_g=load_factor_g)
    _check_request(names, flights, epochs, profile.recovery.load_factor_g, profile.limits.max_load_factor_g)
    folder = Path(out or default_folder(aircraft, load_factor_g))
    workshop = Workshop(profile, flights, Path(work or folder / ".work").absolute())
    workshop.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(workshop.root / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{workshop.root}: another training is using this folder.") from None
    with lock:
        _prepare_data(workshop, workers)
        recipes = {name: replace(RECIPE, epochs=epochs, seed=seed) for name in names if name in NETWORKS}
        tuning = None
        if "c-cla" in recipes:
            stored = profile_path(aircraft).parent / TUNING_FILE
            searching = tuning_evaluations or not stored.exists()
            tuning = _search(workshop, tuning_evaluations or 24, workers) if searching else read_json(stored)
            write_json(folder / TUNING_FILE, tuning)
            recipes["c-cla"] = replace(
                recipes["c-cla"], **{key: tuning["cpo"][key] for key in ("units", "learning_rate")}
            )
        kinematic = run_jobs(
            [partial(calibrated_model, workshop, "kinematic", None)], "Calibrating the point mass", workers
        )[0]
        jobs = [partial(_make, workshop, name, recipes.get(name), kinematic) for name in reversed(names)]
        made = run_jobs(jobs, "Training, calibrating and scoring", workers)[::-1]
        for model, record in made:
            save_model(model, folder / model.name)
            write_card(folder / model.name, profile, record, tuning if model.name == "c-cla" else None)
    return {model.name: record["scores"] for model, record in made}


def default_folder(aircraft: str, load_factor_g: float | None) -> Path:
    """Beside a user's own profile, its models are found by name."""
    home = profile_path(aircraft).parent
    return home if load_factor_g is None and home.parent != bundled.AIRCRAFT else Path("gcas-models")


def _check_request(names: list[str], flights: int, epochs: int, load_factor_g: float, most_g: float) -> None:
    for name in names:
        if name == "oracle":
            raise InputError("--predictors: 'oracle' needs no training.")
        if name not in BUILT_IN:
            raise InputError(f"--predictors: gcas cannot train '{name}'. {suggest(name, BUILT_IN)}")
    if not 100 <= flights <= MAX_FLIGHTS:
        raise InputError(f"--flights must be from 100 to {MAX_FLIGHTS:,}, not {flights}.")
    if not 1 <= epochs <= 10000:
        raise InputError(f"--epochs must be from 1 to 10,000, not {epochs}.")
    if not 1.2 <= load_factor_g <= most_g:
        raise InputError(f"--load-factor-g must be from 1.2 to {most_g:g}, not {load_factor_g:g}.")
    if set(names) & set(NETWORKS) and not can_train():
        raise InputError(NEEDS_TENSORFLOW)


def _prepare_data(workshop: Workshop, workers: int | None) -> None:
    sampled: tuple[Part, ...] = (*LEARNT_FROM, "validation", "calibration")
    for part in sampled:
        workshop.flown(part, workers)
    workshop.flown("test", workers)
    run_jobs([lambda: workshop.constants], "Fitting the point mass", workers)
    run_jobs([partial(_make_samples, workshop, part) for part in sampled], "Sensing the flights", workers)


def _make_samples(workshop: Workshop, part: Part) -> None:
    workshop.samples(part)


def _search(workshop: Workshop, evaluations: int, workers: int | None) -> dict[str, Any]:
    trial = replace(RECIPE, epochs=TRIAL_EPOCHS)

    def search(name: str) -> dict[str, Any]:
        memory = workshop.folder / f"{name}-{digest(asdict(trial))}.json"
        return tune(name, workshop.problem.subset(TRIAL_ROWS), trial, MOST_UNITS, evaluations, memory)

    found = run_jobs([partial(search, name) for name in SEARCHES], "Tuning by CPO and by random search", workers)
    return {"format": 1} | dict(zip(SEARCHES, found, strict=True))


def _make(workshop: Workshop, name: str, recipe: Recipe | None, kinematic: Model) -> tuple[Model, dict[str, Any]]:
    record: dict[str, Any] = {"name": name, "flights": workshop.flights}
    model = kinematic
    if recipe is not None:
        training = asdict(workshop.trained(name, recipe))
        model = calibrated_model(workshop, name, training.pop("network"))
        record |= {"recipe": asdict(recipe), **training}
    return model, record | {"scores": model_scores(workshop, model, kinematic)}
