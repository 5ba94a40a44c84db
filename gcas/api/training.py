"""The one trainer, of which recovery, track forecast and in-loop forecast are the three tasks."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gcas.core.errors import InputError, suggest
from gcas.core.profile import load_profile
from gcas.learning import retraining, training
from gcas.learning.problem import Architecture
from gcas.simulation.result import FlownRun
from gcas.studies.kinds import AEROBATIC, GROUPS
from gcas.studies.unaided_flights import encounter_flights
from gcas.system.prediction import forecast
from gcas.system.prediction.folder import (
    CALIBRATION,
    IN_LOOP_FORECAST,
    RECOVERY,
    TRACK_FORECAST,
    require_room,
    task_of,
)
from gcas.system.prediction.forecast_model import load_forecast_model
from gcas.tracks import CleanTrack, clean_track, read_track
from gcas.tracks.forecasting.cards import save_with_card
from gcas.tracks.forecasting.in_loop import train_in_loop
from gcas.tracks.forecasting.training import train_on_tracks

Track = str | os.PathLike[str] | CleanTrack
Scores = dict[str, Any]

_EFFORT = ("epochs", "seed", "workers")
_OPTIONS = {
    RECOVERY: (*_EFFORT, "aircraft", "predictors", "flights", "tuning_evaluations", "work"),
    TRACK_FORECAST: (*_EFFORT, "predictors", "tracks", "horizon_s", "tuning_evaluations"),
    IN_LOOP_FORECAST: (*_EFFORT, "aircraft", "flights"),
}


def train(
    aircraft: str | None = None,
    predictors: Sequence[str] | Mapping[str, Architecture] | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    task: str = RECOVERY,
    flights: int | None = None,
    epochs: int | None = None,
    tuning_evaluations: int | None = None,
    seed: int | None = None,
    tracks: Sequence[Track] | None = None,
    horizon_s: float | None = None,
    workers: int | None = None,
    work: str | os.PathLike[str] | None = None,
) -> dict[str, Scores]:
    """Train models for one task, and write a folder with a card for each. What is left out takes the task's default.

    Args:
        aircraft: A bundled aircraft, or the path of a profile. By default it is the F-16.
        predictors: The names of built-in networks, by default `c-cla`. For recoveries it may instead map names to
            architectures of your own. Each takes the shape of a window, the number of outputs and a number of
            units, and returns a Keras model.
        out: Receives the models. By default it is `gcas-models`, or the folder of your own profile.
        task: "recovery" for a predictor, "track-forecast" for a forecaster of recorded tracks, or
            "in-loop-forecast" for the model of the `forecast` trigger.
        flights: How many simulated flights to learn from. More are flown to calibrate and to test.
        epochs: Passes over the training data.
        tuning_evaluations: Search by CPO for the units and learning rate, with this many trials. By default `c-cla`
            takes those of a stored search, and an architecture of your own gets 24 trials.
        seed: Seeds the starting weights and the order of the data.
        tracks: The files or cleaned tracks that a track forecast learns from.
        horizon_s: How far ahead a track forecast looks, in seconds.
        workers: How many processes to use. By default there is one for each core.
        work: Keeps flown recoveries and finished steps, so that the same call resumes. By default it is `out`/.work.

    Returns:
        Each model's scores, by the name of its folder.
    """
    given = {name: value for name, value in locals().items() if value is not None and name not in ("task", "out")}
    _check_options(task, given)
    folder = Path(out or training.default_folder(aircraft or "f16"))
    if task == RECOVERY:
        return training.train(out=folder, **given)
    if task == IN_LOOP_FORECAST:
        return {forecast.FOLDER: _train_in_loop(folder / forecast.FOLDER, **given)}
    names = given.pop("predictors", ["c-cla"])
    return _train_on_tracks({name: folder / name.lower() for name in names}, **given)


def train_again(
    folder: str | os.PathLike[str],
    aircraft: str | None = None,
    *,
    flights: int | None = None,
    epochs: int | None = None,
    tracks: Sequence[Track] | None = None,
    workers: int | None = None,
) -> Scores:
    """Train a stored model again from its settings, in place. The earlier one is kept in `.work/replaced` beside it.

    Args:
        folder: The model's folder.
        aircraft: A bundled aircraft, or the path of a profile. By default it is the one that the model was for.
        flights: How many flights to learn from, if not as many as before.
        epochs: Passes over them, if not as many as before.
        tracks: The tracks of a track forecast, which its folder does not hold.
        workers: How many processes to use. By default there is one for each core.

    Returns:
        The new model's scores.
    """
    given = {name: value for name, value in locals().items() if value is not None and name != "folder"}
    home = Path(folder).resolve()
    if (task := task_of(home)) is None:
        raise InputError(f"--again: {folder} holds no model. Name a model's own folder, such as gcas-models/c-cla.")
    if task == CALIBRATION:
        raise InputError(f"--again: {folder} holds a calibration. Make it again with `gcas calibrate`.")
    _check_options(task, given)
    if task == RECOVERY:
        return retraining.train_again(home, **given)
    model = load_forecast_model(home, task, {}, f"Train a new one with `gcas train --task {task}`.")
    effort = model.settings.get("effort", {})
    given = {name: effort[name] for name in _OPTIONS[task] if name in effort} | given
    retraining.keep_copy(home)
    if task == TRACK_FORECAST:
        return _train_on_tracks({model.name: home}, horizon_s=float(model.times_s[-1]), **given)[model.name]
    given["aircraft"] = aircraft or retraining.aircraft_of(model.trained_for, home)
    return _train_in_loop(home, **given)


def _check_options(task: str, given: dict[str, Any]) -> None:
    if task not in _OPTIONS:
        raise InputError(f"--task: there is no task named '{task}'. {suggest(task, _OPTIONS)}")
    if unused := [name for name in given if name not in _OPTIONS[task]]:
        raise InputError(f"The task '{task}' has no use for {', '.join(unused)}. Leave that out, or choose a --task.")
    if isinstance(given.get("predictors"), str) or isinstance(given.get("tracks"), str):
        raise InputError('Give predictors and tracks as lists, as in predictors=["c-cla"].')
    if task != RECOVERY and isinstance(given.get("predictors"), Mapping):
        raise InputError(f"An architecture of your own can be trained only for the task '{RECOVERY}'.")


def _train_in_loop(folder: Path, aircraft: str = "f16", workers: int | None = None, **effort: int) -> Scores:
    """It is one network, so it takes one process however many `workers` there are."""
    require_room(folder, IN_LOOP_FORECAST)
    model = train_in_loop(load_profile(aircraft), partial(_encounters, aircraft), **effort)
    save_with_card(model, folder)
    return {"times_s": model.times_s.tolist(), "mean_error_m": model.settings["mean_error_m"]}


def _encounters(aircraft: str, count: int, seed: int) -> Iterator[FlownRun]:
    kinds = [kind for kind in GROUPS["standard"] if load_profile(aircraft).limits.aerobatic or kind not in AEROBATIC]
    return encounter_flights(kinds, count, seed, mishaps=True, aircraft=aircraft)


def _train_on_tracks(folders: dict[str, Path], tracks: Sequence[Track] = (), **options: Any) -> dict[str, Scores]:
    if not tracks:
        raise InputError("--track: name the recorded flights to learn from, as in --track a.csv --track b.csv.")
    for folder in folders.values():
        require_room(folder, TRACK_FORECAST)
    cleaned = [track if isinstance(track, CleanTrack) else clean_track(read_track(track)) for track in tracks]
    return train_on_tracks(cleaned, folders, **options)
