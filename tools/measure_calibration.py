"""Fly a reckless predictor in the standard encounters, before and after it is calibrated."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import gcas
from measured import write_measured


class Reckless:
    """It supposes that any descent can be ended at once, at 12 g, and gives no bound."""

    def __init__(self, profile):
        self.times_s = np.linspace(0, profile.recovery.look_ahead_s, 31)

    def predict(self, situation):
        state, times_s = situation.state, self.times_s
        sinking_s = np.minimum(times_s, max(state.down_mps, 0) / 120)
        up_m = -state.down_mps * sinking_s + 60 * sinking_s**2 + 40 * (times_s - sinking_s)
        path_m = np.column_stack([state.north_mps * times_s, state.east_mps * times_s, up_m])
        return gcas.Prediction(times_s, path_m, 0, 0)


def flown(label, runs, keys, folder):
    table = {"runs": runs, "seed": 31, "predictors": ["reckless"], "reaction_time": False}
    rows = gcas.run_study(gcas.load_study("standard_encounters", table | keys), folder, workers=0).runs
    others = ~rows["outcome"].isin(["impact", "no_impact"])
    return [
        label,
        runs,
        int((rows["outcome"] == "impact").sum()),
        int(others.sum()),
        f"{rows['min_clearance_m'].min():.0f}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("gcas-models/.work"), help="keeps the flown recoveries")
    options = parser.parse_args()
    gcas.register_predictor("reckless", Reckless)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        before = flown("None", 60, {}, folder / "before")
        gcas.calibrate("reckless", folder / "bound", workers=1, work=options.work)
        after = flown("From `gcas calibrate`", 300, {"gcas.calibration": str(folder / "bound")}, folder / "after")
    write_measured(
        "calibration",
        "A predictor that supposes an instant 12 g recovery flies the F-16 in the standard encounters.",
        [["Bound", "Encounters", "Impacts", "Not flown to the end", "Least clearance (m)"], before, after],
    )
