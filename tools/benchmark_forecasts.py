"""Print the figures of docs/forecasting.md: for recorded flights at 30 s or, given none, for JSBSim flights at 5 s."""

import argparse
from pathlib import Path

import numpy as np

import gcas
from gcas.forecasting.examples import horizons_s, moments
from gcas.forecasting.experiment import score_forecasters
from gcas.forecasting.flights import MANOEUVRES, as_track, encounter_flights
from gcas.forecasting.training import Effort, train_forecasters
from gcas.tracks import clean_track, read_track
from gcas.tracks.baselines import BASELINES

NAMES = [*BASELINES, "c-cla"]
TRAINING_FLIGHTS, TEST_FLIGHTS, SIMULATED_EPOCHS = 120, 30, 30
TRAINING_SEED, TEST_SEED = 1, 2


def print_row(label, errors_m):
    gain = 1 - errors_m["c-cla"] / min(errors_m[name] for name in BASELINES)
    print(f"| {label} |", " | ".join(f"{errors_m[name]:.1f}" for name in NAMES), f"| {gain:.1%} |", flush=True)


def score_recorded(path, units):
    found = gcas.forecast(clean_track(read_track(path, units)), 30, NAMES, effort=Effort(workers=1))
    print_row(path.stem, {name: result["mean_error_m"] for name, result in found.summary["predictors"].items()})


def score_simulated():
    def tracks(count, seed):
        return [as_track(result) for result in encounter_flights(MANOEUVRES, count, seed, mishaps=False)]

    training, errors_m = tracks(TRAINING_FLIGHTS, TRAINING_SEED), []
    times_s = horizons_s(training[0], 5.0)
    fitted = train_forecasters(training, NAMES, times_s, Effort(SIMULATED_EPOCHS, workers=1))
    for track in tracks(TEST_FLIGHTS, TEST_SEED):
        results, _ = score_forecasters(fitted, moments(track, times_s), times_s)
        errors_m.append([results[name]["mean_error_m"] for name in NAMES])
    for index, kind in enumerate(MANOEUVRES):
        print_row(kind, dict(zip(NAMES, np.mean(errors_m[index :: len(MANOEUVRES)], axis=0), strict=True)))
    print_row("all", dict(zip(NAMES, np.mean(errors_m, axis=0), strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", nargs="*", type=Path)
    parser.add_argument("--units", default="")
    arguments = parser.parse_args()
    for file in arguments.tracks:
        score_recorded(file, arguments.units)
    if not arguments.tracks:
        score_simulated()
