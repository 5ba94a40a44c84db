"""Rank the shipped predictors by the scores that their training stored."""

from gcas.core import bundled
from gcas.core.storage import read_json
from gcas.learning.problem import DEEP_NETWORKS
from gcas.system.prediction.model import load_model
from measured import write_measured

_CONDITIONS = {"calm": "Calm", "mismatch": "Mismatch", "gusty": "Gusty", "imperfect_sensors": "Imperfect sensors"}


def row(aircraft, name, scores):
    errors = [f"{scores[key]['lowest_rms_m']:.1f}" for key in _CONDITIONS]
    outside = [
        f"{side['outside']} of {side['flights']:,} ({1 - side['stated']:.1%})" for side in scores["bound"].values()
    ]
    recipe = load_model(bundled.AIRCRAFT / aircraft / name).settings.get("recipe")
    epochs = recipe["epochs"] if name in DEEP_NETWORKS else ""
    return [aircraft, f"`{name}`", epochs, *errors, f"{scores['calm']['lowest_median_bound_m']:.0f}", *outside]


if __name__ == "__main__":
    stored = [(*path.parts[-3:-1], read_json(path)) for path in bundled.AIRCRAFT.glob("*/*/scores.json")]
    stored.sort(key=lambda entry: (entry[0] != "f16", entry[0], entry[2]["calm"]["lowest_rms_m"]))
    header = ["Aircraft", "Predictor", "Epochs", *_CONDITIONS.values(), "Median bound, calm"]
    write_measured(
        "predictors",
        "The RMS error of each shipped model's lowest point, in metres, in test recoveries from descents of 10° or "
        "more. The last two columns count all test flights, with the share that the bound allows in brackets. The "
        "test flights span the whole envelope, so a few extreme ones set the RMS: supersonic vertical dives, and for "
        "the T-38 and A-4 a spin after a violent roll. `c-cla` was trained for longer than the other deep networks, so "
        "its lead is no evidence for the search.",
        [[*header, "Flights below the bound", "Flights outside the horizontal bound"], *(row(*one) for one in stored)],
    )
