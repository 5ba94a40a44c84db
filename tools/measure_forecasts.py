"""Score `c-cla` beside the baselines, on simulated manoeuvres or on recorded tracks, and write docs/measured."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcas.studies.unaided_flights import MANOEUVRES, encounter_flights
from gcas.tracks import clean_track, read_track
from gcas.tracks.baselines import BASELINES
from gcas.tracks.forecasting.examples import horizons_s, moments
from gcas.tracks.forecasting.experiment import forecast, score_forecasters
from gcas.tracks.forecasting.flights import as_track
from gcas.tracks.forecasting.forecaster import NetworkForecaster
from gcas.tracks.forecasting.training import Effort, train_forecasters
from gcas.tracks.forecasting.validation import BOUND_PERCENT, forecast_errors_m, misses_m
from measured import write_measured

NAMES = [*BASELINES, "c-cla"]
ERROR_HEADER = [*(f"`{name}`" for name in NAMES), "Against the best baseline"]
TRAINING_FLIGHTS, TEST_FLIGHTS, EPOCHS = 120, 30, 16
TRAINING_SEED, TEST_SEED = 11, 12


def error_cells(errors_m):
    return [*(f"{error_m:.1f}" for error_m in errors_m), f"{errors_m[-1] / min(errors_m[:-1]) - 1:+.1%}"]


def simulated_tracks(count, seed):
    return [as_track(result) for result in encounter_flights(MANOEUVRES, count, seed, mishaps=False)]


def measure_manoeuvres():
    training, errors_m = simulated_tracks(TRAINING_FLIGHTS, TRAINING_SEED), []
    times_s = horizons_s(training[0], 5.0)
    fitted = train_forecasters(training, NAMES, times_s, Effort(EPOCHS, workers=1))
    for track in simulated_tracks(TEST_FLIGHTS, TEST_SEED):
        results, _ = score_forecasters(fitted, moments(track, times_s), times_s)
        errors_m.append([results[name]["mean_error_m"] for name in NAMES])
    flights = {f"`{kind}`": errors_m[index :: len(MANOEUVRES)] for index, kind in enumerate(MANOEUVRES)}
    rows = [[label, *error_cells(np.mean(found, axis=0))] for label, found in (flights | {"All": errors_m}).items()]
    method = (
        f"Mean 3-D error in metres of forecasts 5 s ahead, trained on {TRAINING_FLIGHTS} simulated F-16 flights in "
        f"wind and turbulence, and scored on {TEST_FLIGHTS} others."
    )
    write_measured("forecast-manoeuvres", method, [["Manoeuvre", *ERROR_HEADER], *rows])


def track_row(path):
    track = clean_track(read_track(path))
    found = forecast(track, 30, NAMES, effort=Effort(workers=1))
    results, model = found.summary["predictors"], found.forecasters["c-cla"].model
    network = NetworkForecaster(replace(model, settings=model.settings | {"fallback": None}))
    scored = moments(track, model.times_s, since_s=found.summary["split_s"])
    return [
        f"`{path.stem}`",
        f"{len(scored.rows):,}",
        *error_cells([results[name]["mean_error_m"] for name in NAMES]),
        f"`{results['c-cla']['fit']['fallback'] or 'c-cla'}`",
        f"{misses_m(forecast_errors_m(network, [scored], model.times_s)).mean():.1f}",
        " / ".join(f"{share:.0%}" for share in results["c-cla"]["coverage"].values()),
    ]


def measure_tracks(paths):
    method = (
        "Mean 3-D error in metres of forecasts 30 s ahead, fitted to the first 60% of each recorded flight and scored "
        f"on the rest, with one seed. The last column is the share of `c-cla`'s forecasts within its {BOUND_PERCENT}% "
        "bounds."
    )
    header = ["Flight", "Forecasts", *ERROR_HEADER, "Validation chose", "The network alone", "Horizontal / vertical"]
    write_measured("forecast-tracks", method, [header, *map(track_row, paths)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", type=Path, help="recorded flights; with none, manoeuvres are simulated")
    if paths := parser.parse_args().tracks:
        measure_tracks(paths)
    else:
        measure_manoeuvres()
