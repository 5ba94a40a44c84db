"""Train all of an aircraft's shipped predictors again, at the size that its `c-cla` was trained at."""

import argparse

import gcas
from gcas.core.profile import bundled_aircraft, profile_path
from gcas.system.prediction.catalogue import NETWORKS
from gcas.system.prediction.model import load_model

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aircraft", choices=bundled_aircraft())
    parser.add_argument("--tune", type=int, metavar="TRIALS", help="first search for c-cla's settings again")
    parser.add_argument("--work", default="gcas-models/.work", help="keeps flights and finished steps")
    options = parser.parse_args()
    folder = profile_path(options.aircraft).parent
    stored, shipped = load_model(folder / "c-cla").settings, [name for name in NETWORKS if (folder / name).is_dir()]
    size = {"flights": stored["flights"], "epochs": stored["recipe"]["epochs"]}
    gcas.train(options.aircraft, shipped, folder, tuning_evaluations=options.tune, work=options.work, **size)
