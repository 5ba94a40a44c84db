"""Tuning the baselines and training the networks on flights, by the training path that recoveries use."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from gcas.core.compiled import Floats
from gcas.core.errors import InputError, suggest
from gcas.core.settings import same_name
from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
from gcas.learning.jobs import run_trainings
from gcas.learning.problem import Problem, Recipe, Trained
from gcas.learning.tuning import TRIAL_EPOCHS, TRIAL_ROWS, tune
from gcas.system.prediction.catalogue import NETWORKS
from gcas.system.prediction.folder import TRACK_FORECAST
from gcas.system.prediction.forecast_model import ForecastModel
from gcas.tracks import CleanTrack
from gcas.tracks.baselines import BASELINES, Forecaster
from gcas.tracks.forecasting.examples import (
    Moments,
    horizons_s,
    learning_moments,
    make_problem,
    validation_mask,
    validation_moments,
)
from gcas.tracks.forecasting.features import FINGERPRINT, kind_of
from gcas.tracks.forecasting.forecaster import NetworkForecaster
from gcas.tracks.forecasting.references import tune_references
from gcas.tracks.forecasting.validation import (
    Bound,
    conformal_bounds,
    count_stretches,
    forecast_errors_m,
    misses_m,
    shows_gain,
)

FORECASTERS = (*BASELINES, *NETWORKS)
RECIPE = Recipe(
    units=24,
    learning_rate=4e-3,
    batch=256,
    weight_decay=0.3,
    filters=24,
    dense_units=(128, 128),
    hidden_units=8,
    coefficients=4,
    iterations=25,
    shallow_rows=5000,
)
TUNED = {"units": 56, "learning_rate": 6.7e-3}
"""What CPO chose for `c-cla` on development flights, by the command in docs/validation.md."""
SHORTEST_HORIZON_S, LONGEST_HORIZON_S = 0.01, 300.0
_MOST_UNITS = 64
# A short flight is taken in small batches, so that an epoch is still some steps.
_FEWEST_STEPS, _SMALLEST_BATCH = 25, 16


@dataclass(frozen=True)
class Effort:
    epochs: int = 8
    tuning_trials: int = 0
    """Search anew for c-cla's units and learning rate, with this many trial trainings."""
    seed: int = 0
    workers: int | None = None

    def __post_init__(self) -> None:
        for option, value, least, most in (
            ("epochs", self.epochs, 1, 10_000),
            ("tune", self.tuning_trials, 0, 1000),
            ("seed", self.seed, 0, 2**31),
        ):
            if not least <= value <= most:
                raise InputError(f"--{option} must be from {least} to {most:,}, not {value}.")


class Fitted(NamedTuple):
    forecaster: Forecaster
    record: dict[str, Any]
    """Its settings and, for a network, how training went."""
    bounds: list[Bound]


def check_horizon(horizon_s: float) -> None:
    if not SHORTEST_HORIZON_S <= horizon_s <= LONGEST_HORIZON_S:
        raise InputError(f"--horizon must be from {SHORTEST_HORIZON_S} to {LONGEST_HORIZON_S:g} s, not {horizon_s:g}.")


def forecaster_names(names: Sequence[str]) -> list[str]:
    if not names:
        raise InputError("--predictors: name at least one, as in --predictors imm,c-cla.")
    for name in names:
        if not same_name(name, FORECASTERS):
            raise InputError(f"--predictors: no forecaster is named '{name}'. {suggest(name, FORECASTERS)}")
    known = list(dict.fromkeys(same_name(name, FORECASTERS) or name for name in names))
    if set(known) & set(NETWORKS) and not can_train():
        raise InputError(NEEDS_TENSORFLOW)
    return known


def train_forecasters(
    tracks: Sequence[CleanTrack], names: Sequence[str], times_s: Floats, effort: Effort
) -> dict[str, Fitted]:
    """Each named forecaster, fitted to these tracks and to nothing else."""
    references = tune_references(tracks, float(times_s[-1]))
    settings: dict[str, Any] = references.to_json() | {"kinds": sorted(set(map(kind_of, tracks)))}
    learnt = learning_moments(tracks, times_s)
    errors_m = {name: forecast_errors_m(tuned, learnt, times_s) for name, tuned in references.baselines.items()}
    # A baseline has too few settings to learn a flight by heart, so every moment can size its bounds.
    fitted = {
        name: Fitted(tuned, settings["baselines"][name], conformal_bounds(errors_m[name], times_s))
        for name, tuned in references.baselines.items()
    }
    if networks := [name for name in names if name in NETWORKS]:
        problem = make_problem(tracks, references, times_s)
        stored = {"epochs": effort.epochs, "tuning_evaluations": effort.tuning_trials, "seed": effort.seed}
        made_by = {"task": TRACK_FORECAST, "effort": stored}
        jobs = [partial(_train, name, problem, effort) for name in networks]
        for name, (trained, record) in zip(networks, run_trainings(jobs, effort.workers), strict=True):
            model = ForecastModel(name, FINGERPRINT, times_s, settings | made_by, trained.network)
            fitted[name] = _validated(model, record | {"corrects": references.corrected}, learnt, errors_m)
    return {name: fitted[name] for name in names}


def train_on_tracks(
    tracks: Sequence[CleanTrack],
    folders: Mapping[str, Path],
    horizon_s: float = 30.0,
    tuning_evaluations: int = 0,
    **effort: Any,
) -> dict[str, dict[str, Any]]:
    """Train each named network on the whole of these tracks, save it in its folder, and return its record."""
    check_horizon(horizon_s)
    homes = {forecaster_names([name])[0]: folder for name, folder in folders.items()}
    if baselines := set(homes) - set(NETWORKS):
        raise InputError(f"--predictors: '{min(baselines)}' needs no training. Name a network, such as c-cla.")
    times_s = horizons_s(tracks[0], horizon_s)
    fitted = train_forecasters(tracks, list(homes), times_s, Effort(tuning_trials=tuning_evaluations, **effort))
    for name, (forecaster, _, _) in fitted.items():
        assert isinstance(forecaster, NetworkForecaster)
        forecaster.save(homes[name])
    return {name: one.record for name, one in fitted.items()}


def _validated(
    model: ForecastModel, record: dict[str, Any], learnt: Sequence[Moments], baseline_errors_m: Mapping[str, Floats]
) -> Fitted:
    """The network if it gains on every baseline where it did not train, and otherwise the best baseline."""
    held_back = validation_moments(learnt)
    errors_m = forecast_errors_m(NetworkForecaster(model), held_back, model.times_s)
    rivals_m = {name: misses_m(found_m) for name, found_m in baseline_errors_m.items()}
    held_rivals_m = {name: miss_m[validation_mask(len(miss_m))] for name, miss_m in rivals_m.items()}
    own_m, stretches, fallback = misses_m(errors_m), count_stretches(held_back, model.times_s[-1]), None
    if not all(shows_gain(miss_m - own_m, stretches) for miss_m in held_rivals_m.values()):
        fallback = min(rivals_m, key=lambda name: rivals_m[name].mean())
        errors_m = baseline_errors_m[fallback]
    bounds = conformal_bounds(errors_m, model.times_s)
    means_m = {name: float(miss_m.mean()) for name, miss_m in (held_rivals_m | {model.name: own_m}).items()}
    validation = {"fallback": fallback, "validation_error_m": means_m}
    settings = model.settings | validation | {"bounds": [bound.model_dump() for bound in bounds]}
    return Fitted(NetworkForecaster(replace(model, settings=settings)), record | validation, bounds)


def _train(name: str, problem: Problem, effort: Effort) -> tuple[Trained, dict[str, Any]]:
    from gcas.learning.fitting import fit_network

    batch = min(max(len(problem.train_x) // _FEWEST_STEPS, _SMALLEST_BATCH), RECIPE.batch)
    recipe, record = replace(RECIPE, epochs=effort.epochs, batch=batch, seed=effort.seed), {}
    if name == "c-cla":
        chosen: dict[str, Any] = TUNED
        if effort.tuning_trials:
            trial = replace(recipe, epochs=TRIAL_EPOCHS)
            chosen = tune("cpo", problem.subset(TRIAL_ROWS), trial, _MOST_UNITS, effort.tuning_trials)
        recipe = replace(recipe, units=chosen["units"], learning_rate=chosen["learning_rate"])
        record = {"units": recipe.units, "learning_rate": recipe.learning_rate}
    trained = fit_network(name, problem, recipe)
    losses = {"train_loss": trained.train_loss, "valid_loss": trained.valid_loss}
    if not all(math.isfinite(loss) for history in losses.values() for loss in history):
        raise InputError(f"The training of '{name}' diverged. Try another --seed.")
    return trained, record | losses | {"parameters": trained.parameters}
