"""Refit all of an aircraft's shipped models from its stored settings.

python tools/refit_models.py f16
python tools/refit_models.py f16 --tune 24      # search for c-cla's settings again first
"""

import argparse

from gcas.flight.profile import profile_path
from gcas.learning.training import train
from gcas.predictors import BUILT_IN

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aircraft")
    parser.add_argument("--tune", type=int, default=0, metavar="TRIALS")
    parser.add_argument("--work", default="gcas-models/.work", help="where flights and half-made pieces are kept")
    options = parser.parse_args()
    folder = profile_path(options.aircraft).parent
    train(options.aircraft, list(BUILT_IN), folder, tuning_evaluations=options.tune, work=options.work)
