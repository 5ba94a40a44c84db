"""Print the mean errors at 5 s on JSBSim flights of the three manoeuvres, for docs/forecasting.md."""

import numpy as np

from gcas.tracks.baselines import BASELINES
from gcas.tracks.forecasting.examples import horizons_s, moments
from gcas.tracks.forecasting.experiment import score_forecasters
from gcas.tracks.forecasting.flights import MANOEUVRES, as_track, encounter_flights
from gcas.tracks.forecasting.training import Effort, train_forecasters

NAMES = [*BASELINES, "c-cla"]
TRAINING_FLIGHTS, TEST_FLIGHTS, EPOCHS = 120, 30, 16
TRAINING_SEED, TEST_SEED = 11, 12


def tracks(count, seed):
    return [as_track(result) for result in encounter_flights(MANOEUVRES, count, seed, mishaps=False)]


def print_row(label, errors_m):
    cells = [label, *(f"{error_m:.1f}" for error_m in errors_m), f"{errors_m[-1] / min(errors_m[:-1]):.2f}"]
    print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    training, errors_m = tracks(TRAINING_FLIGHTS, TRAINING_SEED), []
    times_s = horizons_s(training[0], 5.0)
    fitted = train_forecasters(training, NAMES, times_s, Effort(EPOCHS, workers=1))
    for track in tracks(TEST_FLIGHTS, TEST_SEED):
        results, _ = score_forecasters(fitted, moments(track, times_s), times_s)
        errors_m.append([results[name]["mean_error_m"] for name in NAMES])
    for index, kind in enumerate(MANOEUVRES):
        print_row(kind, np.mean(errors_m[index :: len(MANOEUVRES)], axis=0))
    print_row("all", np.mean(errors_m, axis=0))
