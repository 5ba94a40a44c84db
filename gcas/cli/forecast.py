"""`gcas forecast`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcas.cli import tracks as shared
from gcas.cli.study_terminal import Out, WorkerCount, print_tables
from gcas.cli.terminal import RESULTS_FOLDER, AsJson, announcing_compilation, plain, print_json
from gcas.core.errors import InputError

if TYPE_CHECKING:
    from gcas.tracks import CleanTrack


def forecast(
    path: shared.TrackFile,
    horizon: Annotated[float | None, typer.Option(metavar="SECONDS", help="How far ahead. By default, 30.")] = None,
    predictors: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="By default, the three baselines and the seven networks.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="TRACK", help="Learn from this other flight, and score all of TRACK. May be repeated."),
    ] = None,
    units: shared.FileUnits = "",
    aircraft: shared.Aircraft = None,
    epochs: Annotated[int, typer.Option(help="Passes over the training rows.")] = 8,
    tune: Annotated[int, typer.Option(help="Search anew for c-cla's settings, with this many trials.")] = 0,
    seed: shared.Seed = 0,
    save_models: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each trained network in a folder of its name here.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only forecast onward from the track's end, with a saved model.")
    ] = None,
    from_s: Annotated[
        float | None, typer.Option("--from", metavar="SECONDS", help="Forecast onward from this time, not the end.")
    ] = None,
    out: Out = None,
    workers: WorkerCount = None,
    as_json: AsJson = False,
) -> None:
    """Train forecasters on the first 60% of a track, score them on the rest, and forecast onward from its end."""
    if model:
        if predictors or train or save_models or out or tune:
            raise InputError("--model trains and writes nothing. Leave out the options that do, or leave it out.")
        with announcing_compilation():
            _onward(shared.open_track(path, units, aircraft), model, horizon, from_s, as_json)
        return

    from gcas.system.prediction.folder import TRACK_FORECAST, require_room
    from gcas.tracks.baselines import BASELINES
    from gcas.tracks.forecasting import experiment
    from gcas.tracks.forecasting.forecaster import NetworkForecaster
    from gcas.tracks.forecasting.training import Effort

    names, effort = _names(predictors), Effort(epochs, tune, seed, workers)
    if save_models and (save_models.is_file() or set(names) <= set(BASELINES)):
        raise InputError("--save-models needs a folder, and a network such as c-cla in --predictors.")
    if save_models:
        for name in names:
            require_room(save_models / name, TRACK_FORECAST)
    folder = shared.folder_with_room(out or RESULTS_FOLDER / f"{path.stem}-forecast")
    with announcing_compilation():
        track = shared.open_track(path, units, aircraft)
        others = [shared.open_track(other, units) for other in train or []]
        found = experiment.forecast(
            track, 30 if horizon is None else horizon, names, train_on=others, effort=effort, onward_from_s=from_s
        )
    for name, forecaster in found.forecasters.items():
        if save_models and isinstance(forecaster, NetworkForecaster):
            forecaster.save(save_models / name)
            print(plain(f"Saved {save_models / name}. Use it with --model."), file=sys.stderr)
    shared.show(folder, found, as_json)


def _names(predictors: str | None) -> list[str]:
    from gcas.learning.availability import NEEDS_TENSORFLOW, can_train
    from gcas.tracks.baselines import BASELINES
    from gcas.tracks.forecasting.training import FORECASTERS, forecaster_names

    if predictors is not None:
        return forecaster_names([name.strip() for name in predictors.split(",") if name.strip()])
    if can_train():
        return list(FORECASTERS)
    print(f"Only the baselines are scored. {NEEDS_TENSORFLOW}", file=sys.stderr)
    return list(BASELINES)


def _onward(track: "CleanTrack", folder: Path, horizon_s: float | None, from_s: float | None, as_json: bool) -> None:
    import numpy as np

    from gcas.reporting.findings import track_sentences
    from gcas.reporting.forecast.account import fallback_sentences, onward_table
    from gcas.reporting.style import SI
    from gcas.tracks.forecasting.experiment import forecast_onward, row_at
    from gcas.tracks.forecasting.findings import FORMAT, describe_track
    from gcas.tracks.forecasting.forecaster import load_forecaster

    forecaster = load_forecaster(folder)
    name, times_s = forecaster.model.name, forecaster.model.times_s
    horizon_s = float(times_s[-1]) if horizon_s is None else horizon_s
    if not horizon_s > 0:
        raise InputError(f"--horizon must be a positive number of seconds, not {horizon_s:g}.")
    ahead_s = np.append(times_s[times_s < horizon_s], horizon_s)
    points = forecast_onward(forecaster, track, ahead_s, row_at(track, from_s), forecaster.bounds)
    described = describe_track(track)
    if as_json:
        result = {"onward": points, "fit": {"fallback": forecaster.fallback}}
        print_json({"format": FORMAT, "horizon_s": horizon_s, "track": described, "predictors": {name: result}})
    else:
        sentences = [*fallback_sentences({name: forecaster.fallback}), *track_sentences(described)]
        print(plain("\n".join(sentences)), end="\n\n")
        print_tables([onward_table(name, points, SI)])
