"""Training a stored recovery model again, from the settings that made it."""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError
from gcas.core.profile import PROFILE_FILE, bundled_aircraft, load_profile
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.card import CARD_FILE
from gcas.learning.problem import Recipe
from gcas.learning.recovery_data import prepared_data
from gcas.learning.training import EPOCHS, FLIGHTS, RECIPE, WORK_FOLDER, Plan, make_models
from gcas.system.prediction.catalogue import NETWORKS, trained_model
from gcas.system.prediction.folder import MODEL_FILE
from gcas.system.prediction.model import Model, load_model

_STATED_IN_CARD = {
    "units": r"(\d+) LSTM units",
    "learning_rate": r"peak learning rate ([\d.e-]+),",
    "epochs": r"(\d+) epochs",
    "seed": r"seed (\d+)",
    "flights": r"a set of ([\d,]+) flights",
}


def train_again(
    folder: str | os.PathLike[str],
    aircraft: str | None = None,
    *,
    flights: int | None = None,
    epochs: int | None = None,
    workers: int | None = None,
) -> dict[str, Any]:
    """The recovery task of `gcas.train_again`, which describes the arguments."""
    home = Path(folder).resolve()
    model, work = load_model(home), home.parent / WORK_FOLDER
    settings, aircraft = model.settings or _settings_in_card(home), aircraft or aircraft_of(model.trained_for, home)
    plans = [_plan(model, settings, epochs, home)] if model.network else []
    with prepared_data(load_profile(aircraft), flights or settings.get("flights", FLIGHTS), work, workers) as data:
        made = make_models(data, plans, workers)
        again, fallback = made[model.name if plans else "kinematic"], home.parent / "kinematic"
        keep_copy(home)
        again.save(home, data)
        if plans and not _flies(fallback, aircraft):
            keep_copy(fallback)
            made["kinematic"].save(fallback, data)
    return dict(again.record["scores"])


def aircraft_of(trained_for: dict[str, Any], folder: Path) -> str:
    """The profile beside a model's folder, or else the bundled aircraft that flies the same JSBSim model."""
    if (folder.parent / PROFILE_FILE).exists():
        return str(folder.parent)
    for name in bundled_aircraft():
        if load_profile(name).jsbsim_model == trained_for.get("jsbsim_model"):
            return name
    raise InputError(f"{folder}: this model is not for a bundled aircraft. Name its profile with --aircraft.")


def _plan(model: Model, settings: dict[str, Any], epochs: int | None, folder: Path) -> Plan:
    if model.name not in NETWORKS:
        raise InputError(f"{folder}: '{model.name}' is your own architecture. Pass it to gcas.train again.")
    if not can_train():
        raise InputError(NEEDS_TENSORFLOW)
    try:
        recipe = Recipe(**settings["recipe"] | {"dense_units": tuple(settings["recipe"]["dense_units"])})
    except (KeyError, TypeError) as error:
        raise InputError(f"{folder / MODEL_FILE}: settings.recipe is damaged. Train with --predictors.") from error
    return Plan(model.name, replace(recipe, epochs=epochs or recipe.epochs), settings.get("tuning"))


def _settings_in_card(folder: Path) -> dict[str, Any]:
    """A model that holds no settings states them in its card. What that leaves out takes its default."""
    card = (folder / CARD_FILE).read_text(encoding="utf-8") if (folder / CARD_FILE).exists() else ""
    stated: dict[str, Any] = {
        key: (float if key == "learning_rate" else int)(found[1].replace(",", ""))
        for key, pattern in _STATED_IN_CARD.items()
        if (found := re.search(pattern, card))
    }
    return {"flights": stated.pop("flights", FLIGHTS), "recipe": asdict(RECIPE) | {"epochs": EPOCHS} | stated}


def _flies(folder: Path, aircraft: str) -> bool:
    with suppress(InputError):
        return bool(trained_model(str(folder), aircraft))
    return False


def keep_copy(folder: Path) -> None:
    """Keep a model that is about to be replaced."""
    if changed_s := [path.stat().st_mtime for path in folder.glob("*.json")]:
        kept = folder.parent / WORK_FOLDER / "replaced" / f"{folder.name}-{max(changed_s):.0f}"
        shutil.copytree(folder, kept, dirs_exist_ok=True)
