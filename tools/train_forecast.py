"""Rebuild an aircraft's model for the "forecast" trigger, and print its errors on other flights."""

import argparse

from gcas.core.profile import profile_path
from gcas.system.prediction.forecast import FOLDER
from gcas.tracks.forecasting.in_loop import train_in_loop

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--aircraft", default="f16", help="a bundled aircraft, or the path of a profile")
    parser.add_argument("--flights", type=int, default=240)
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    model = train_in_loop(arguments.aircraft, arguments.flights, arguments.epochs, arguments.seed)
    model.save(profile_path(arguments.aircraft).parent / FOLDER)
    for name, errors_m in model.settings["mean_error_m"].items():
        print(name, *(f"{errors_m[second - 1]:.0f} m at {second} s" for second in (2, 5, 10, 20)), sep="  ")
