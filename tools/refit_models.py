"""Refit all of an aircraft's shipped models from its stored settings.

python tools/refit_models.py f16
python tools/refit_models.py f16 --tune 32      # search for c-cla's settings again first
"""

import argparse

from gcas.core.profile import bundled_aircraft, profile_path
from gcas.learning.training import train
from gcas.system.prediction.catalogue import BUILT_IN

HEADLINE = {"predictors": list(BUILT_IN)}
OTHERS = {"predictors": ["c-cla"], "flights": 15000, "epochs": 60}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aircraft", choices=bundled_aircraft())
    parser.add_argument("--tune", type=int, default=0, metavar="TRIALS")
    parser.add_argument("--work", default="gcas-models/.work", help="where flights and half-made pieces are kept")
    options = parser.parse_args()
    size = HEADLINE if options.aircraft == "f16" else OTHERS
    folder = profile_path(options.aircraft).parent
    train(options.aircraft, out=folder, tuning_evaluations=options.tune, work=options.work, **size)
