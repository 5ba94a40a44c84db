"""Training an aircraft's recovery predictors: fly, fit, tune, train, calibrate, score and export."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gcas.core import bundled
from gcas.core.errors import InputError, suggest
from gcas.core.profile import load_profile, profile_path
from gcas.core.storage import read_json, write_json
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.card import write_card
from gcas.learning.finishing import calibrated_model, model_scores
from gcas.learning.jobs import run_jobs
from gcas.learning.problem import Architecture, Recipe
from gcas.learning.recovery_data import RecoveryData, digest, prepared_data
from gcas.learning.tuning import SEARCHES, TRIAL_EPOCHS, TRIAL_ROWS, tune
from gcas.system.prediction.catalogue import BUILT_IN, NETWORKS, canonical_name
from gcas.system.prediction.folder import RECOVERY, require_room
from gcas.system.prediction.model import Model, save_model

TUNING_FILE, WORK_FOLDER = "tuning.json", ".work"
FLIGHTS, EPOCHS = 50000, 37
MOST_UNITS = 96
"""More would take one prediction past the cost of six JSBSim steps."""
RECIPE = Recipe(quadratic_within=0.05)
_USUAL_TRIALS = 24
_LENDER = "f16"


class Plan(NamedTuple):
    """How to make one model. The point mass has no recipe."""

    name: str
    recipe: Recipe | None = None
    tuning: dict[str, Any] | None = None
    """The search that chose the recipe's units and learning rate, as a tuning file holds it."""
    own: Architecture | None = None


class Made(NamedTuple):
    model: Model
    record: dict[str, Any]
    """How its training went, and its `scores`."""

    def save(self, folder: Path, data: RecoveryData) -> None:
        save_model(self.model, folder)
        write_card(folder, data, self.model, self.record)


def train(
    aircraft: str = "f16",
    predictors: Sequence[str] | Mapping[str, Architecture] = ("c-cla",),
    out: str | os.PathLike[str] | None = None,
    *,
    flights: int = FLIGHTS,
    epochs: int = EPOCHS,
    tuning_evaluations: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> dict[str, dict[str, Any]]:
    """The recovery task of `gcas.train`, which describes the arguments. It also writes `kinematic`, the fallback."""
    own = dict(predictors) if isinstance(predictors, Mapping) else {}
    names = list(dict.fromkeys(map(canonical_name, predictors)))
    profile, folder = load_profile(aircraft), Path(out or default_folder(aircraft))
    _check_request(names, own, epochs)
    for name in ("kinematic", *names):
        require_room(folder / name, RECOVERY)
    with prepared_data(profile, flights, Path(work or folder / WORK_FOLDER), workers) as data:
        recipe = replace(RECIPE, epochs=epochs, seed=seed)
        plans = {name: Plan(name, recipe) for name in names if name in NETWORKS}
        if "c-cla" in plans:
            tuning = None if tuning_evaluations else stored_tuning(aircraft)
            if tuning is None:
                tuning = _search(data, tuning_evaluations or _USUAL_TRIALS, workers)
                write_json(folder / TUNING_FILE, tuning)
            plans["c-cla"] = Plan("c-cla", tuned(recipe, tuning), tuning)
        for name, architecture in own.items():
            trials = _USUAL_TRIALS if tuning_evaluations is None else tuning_evaluations
            tuning = _search(data, trials, workers, architecture) if trials else None
            plans[name] = Plan(name, tuned(recipe, tuning) if tuning else recipe, tuning, architecture)
        made = make_models(data, list(plans.values()), workers)
        for name, one in made.items():
            one.save(folder / name, data)
    return {name: one.record["scores"] for name, one in made.items()}


def default_folder(aircraft: str) -> Path:
    """Beside a user's own profile, its models are found by name."""
    home = profile_path(aircraft).parent
    return Path("gcas-models") if home.parent == bundled.AIRCRAFT else home


def stored_tuning(aircraft: str) -> dict[str, Any] | None:
    """The search that lies beside the profile. A bundled aircraft that has none borrows the F-16's."""
    home = profile_path(aircraft).parent
    if not (home / TUNING_FILE).exists() and home.parent == bundled.AIRCRAFT:
        home = profile_path(_LENDER).parent
    return dict(read_json(home / TUNING_FILE)) if (home / TUNING_FILE).exists() else None


def tuned(recipe: Recipe, tuning: dict[str, Any]) -> Recipe:
    return replace(recipe, units=tuning["cpo"]["units"], learning_rate=tuning["cpo"]["learning_rate"])


def make_models(data: RecoveryData, plans: Sequence[Plan], workers: int | None) -> dict[str, Made]:
    """`kinematic`, and then each planned network."""
    kinematic = run_jobs([partial(calibrated_model, data, "kinematic", None)], "Calibrating the point mass", workers)[0]
    jobs = [partial(_make, data, plan, kinematic) for plan in (*reversed(plans), Plan("kinematic"))]
    return {one.model.name: one for one in reversed(run_jobs(jobs, "Training, calibrating and scoring", workers))}


def check_epochs(epochs: int) -> None:
    if not 1 <= epochs <= 10000:
        raise InputError(f"--epochs must be from 1 to 10,000, not {epochs}.")


def _check_request(names: list[str], own: dict[str, Architecture], epochs: int) -> None:
    for name in names:
        if not own and name not in BUILT_IN:
            raise InputError(f"--predictors: gcas cannot train '{name}'. {suggest(name, BUILT_IN)}")
        if own and (name in BUILT_IN or not re.fullmatch(r"\w[\w-]*", name) or not callable(own[name])):
            raise InputError(
                f"predictors: '{name}' must be a name of letters, digits and hyphens that no built-in predictor has, "
                "and must map to a function that builds a Keras model."
            )
    if names == ["oracle"]:
        raise InputError("--predictors: 'oracle' needs no training.")
    check_epochs(epochs)
    if (own or set(names) & set(NETWORKS)) and not can_train():
        raise InputError(NEEDS_TENSORFLOW)


def _search(
    data: RecoveryData, evaluations: int, workers: int | None, own: Architecture | None = None
) -> dict[str, Any]:
    """The shipped architecture is also searched at random, as a control."""
    trial, searches = replace(RECIPE, epochs=TRIAL_EPOCHS), ["cpo"] if own else list(SEARCHES)

    def search(name: str) -> dict[str, Any]:
        memory = None if own else data.folder / f"{name}-{digest(asdict(trial))}.json"
        return tune(name, data.problem.subset(TRIAL_ROWS), trial, MOST_UNITS, evaluations, memory, own or "cla")

    found = run_jobs([partial(search, name) for name in searches], "Searching for units and learning rate", workers)
    origin = {"format": 1, "aircraft": data.profile.title, "data": data.identity}
    return origin | dict(zip(searches, found, strict=True))


def _make(data: RecoveryData, plan: Plan, kinematic: Model) -> Made:
    model, record = kinematic, {}
    settings: dict[str, Any] = {"task": RECOVERY, "flights": data.flights}
    if plan.recipe is not None:
        record = asdict(data.trained(plan.name, plan.recipe, plan.own))
        model = calibrated_model(data, plan.name, record.pop("network"))
        settings |= {"recipe": asdict(plan.recipe), "tuning": plan.tuning}
    return Made(replace(model, settings=settings), record | {"scores": model_scores(data, model, kinematic)})
