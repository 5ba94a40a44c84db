"""Training a stored model again, from the settings that made it."""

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
from gcas.system.prediction.model import MODEL_FILE, Model, load_model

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
    """Train the model in a folder again, in place. The earlier one is kept in `.work/replaced` beside it.

    Args:
        folder: A model's folder.
        aircraft: A bundled aircraft, or the path of a profile. By default it is the one that the model was for.
        flights: How many recoveries to learn from, if not as many as before.
        epochs: Passes over them, if not as many as before.
        workers: How many processes to use. By default there is one for each core.

    Returns:
        The new model's scores on the test flights.
    """
    home = Path(folder).resolve()
    model, work = load_model(home), home.parent / WORK_FOLDER
    settings, aircraft = model.settings or _settings_in_card(home), aircraft or aircraft_of(model.trained_for, home)
    plans = [_plan(model, settings, epochs, home)] if model.network else []
    with prepared_data(load_profile(aircraft), flights or settings.get("flights", FLIGHTS), work, workers) as data:
        made = make_models(data, plans, workers)
        again, fallback = made[model.name if plans else "kinematic"], home.parent / "kinematic"
        _keep_copy(home, work)
        again.save(home, data)
        if plans and not _flies(fallback, aircraft):
            _keep_copy(fallback, work)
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


def _keep_copy(folder: Path, work: Path) -> None:
    if (folder / MODEL_FILE).exists():
        kept = work / "replaced" / f"{folder.name}-{(folder / MODEL_FILE).stat().st_mtime:.0f}"
        shutil.copytree(folder, kept, dirs_exist_ok=True)
