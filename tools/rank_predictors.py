"""Print the tables of docs/predictors.md: the shipped models' scores, then each network over several training seeds.

python tools/rank_predictors.py --seeds 3 --epochs 2
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from gcas.core import bundled
from gcas.core.exchange import Prediction
from gcas.core.profile import load_profile
from gcas.core.storage import read_json
from gcas.learning.jobs import run_jobs
from gcas.learning.recovery_data import RecoveryData
from gcas.learning.scoring import lowest_point_errors
from gcas.learning.training import RECIPE, TUNING_FILE
from gcas.system.prediction.catalogue import BUILT_IN, NETWORKS
from gcas.system.prediction.features import corrected
from gcas.system.prediction.inference import Network
from gcas.system.prediction.kinematic import PointMass

MODELS = bundled.AIRCRAFT / "f16"


def print_shipped():
    scores = {name: read_json(MODELS / name / "scores.json") for name in BUILT_IN}
    for name, figures in sorted(scores.items(), key=lambda entry: entry[1]["calm"]["lowest_rms_m"]):
        calm, gusty, (below, aside) = figures["calm"], figures["gusty"], figures["bound"].values()
        errors_m = [calm["lowest_rms_m"], calm["lowest_worst_m"], gusty["lowest_rms_m"]]
        paths = [f"{air['path_vertical_rms_m']:.0f} / {air['path_horizontal_rms_m']:.0f}" for air in (calm, gusty)]
        bounds = f"{calm['lowest_median_bound_m']:.0f} / {gusty['lowest_median_bound_m']:.0f}"
        held = [f"{side['outside']} ({side['p_value']:.2f})" for side in (below, aside)]
        print(f"| `{name}` |", " | ".join([*(f"{size_m:.1f}" for size_m in errors_m), *paths, bounds, *held]), "|")


def print_seeds(data, seeds, epochs, workers):
    """The bound plays no part here, so nothing is calibrated."""
    recipes = {name: replace(RECIPE, epochs=epochs) for name in NETWORKS}
    recipes["c-cla"] = replace(
        recipes["c-cla"], **{key: read_json(MODELS / TUNING_FILE)["cpo"][key] for key in ("units", "learning_rate")}
    )
    calm = [case for case in data.cases("test", 0.0) if not case.gusty]
    point_mass = PointMass(data.profile, data.constants)
    guesses = [point_mass.guess(case.situation) for case in calm]
    for name, recipe in recipes.items():
        jobs = [partial(data.trained, name, replace(recipe, seed=seed)) for seed in range(1, seeds + 1)]
        rms_m = []
        for trained in run_jobs(jobs, name, workers):
            network, predictions = Network(trained.network), []
            for case, (times_s, path_m, features) in zip(calm, guesses, strict=True):
                path_m, _ = corrected(
                    case.situation.history, times_s, path_m, case.situation.roll_direction, network(features)
                )
                predictions.append(Prediction(times_s, path_m, 0 * times_s, 0 * times_s))
            rms_m.append(lowest_point_errors(calm, predictions)["lowest_rms_m"])
        print(f"| `{name}` | {np.mean(rms_m):.1f} | {min(rms_m):.1f} to {max(rms_m):.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--work", type=Path, default=Path("gcas-models/.work"))
    options = parser.parse_args()
    print_shipped()
    if options.seeds:
        data = RecoveryData(load_profile("f16"), 50000, options.work.absolute())
        print_seeds(data, options.seeds, options.epochs, options.workers)
