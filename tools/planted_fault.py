"""A predictor with a fault planted in one corner of the envelope, and a study of short dives that seldom meets it."""

import math

import numpy as np

import gcas
from gcas.simulation import judging, unprotected
from gcas.system.prediction.catalogue import best_kinematic

CORNER = {
    "aircraft.mass_kg": (8500, 11500),
    "atmosphere.temperature_offset_c": (-10, 30),
    "start.flight_path_deg": (-35, -50),
}
"""Each key runs from its mildest value to its worst."""
ONSET, WORST_SHARE = 0.5, 0.3
STUDY = {
    "scenario": {
        "duration_s": 8,
        "terrain": {"source": "flat"},
        "start": {"latitude_deg": 10, "longitude_deg": 20, "altitude_agl_m": 1000, "airspeed_kcas": 400},
        "wind": {"turbulence": "light"},
        "gcas": {"predictor": "planted", "warning_s": 0},
    },
    "vary": {key: {"uniform": sorted(ends)} for key, ends in CORNER.items()}
    | {"start.airspeed_kcas": {"uniform": [360, 420]}},
    "rare": {"aim": "loss"},
}


def depth_in_corner(*values):
    """0 where any value is at its mildest, and 1 where all are at their worst."""
    return math.prod(
        min(max((value - mild) / (worst - mild), 0), 1)
        for value, (mild, worst) in zip(values, CORNER.values(), strict=True)
    )


class Planted:
    """The point mass. Past the onset it leaves out a growing share of the height that is lost."""

    def __init__(self, profile):
        self.sound = best_kinematic("f16", profile)

    def predict(self, situation):
        state, (times_s, path_m, *_) = situation.state, self.sound.predict(situation)
        path_deg = -math.degrees(math.atan2(state.down_mps, math.hypot(state.north_mps, state.east_mps)))
        depth = depth_in_corner(state.mass_kg, state.temperature_offset_c, path_deg)
        lost_m = -np.minimum.accumulate(path_m[:, 2])
        path_m[:, 2] += WORST_SHARE * max(depth - ONSET, 0) / (1 - ONSET) * lost_m
        return gcas.Prediction(times_s, path_m, 5 + 0.08 * lost_m, 50)


def plant():
    """In this process alone. Over flat ground a flight is settled once it climbs, so it is judged for no longer."""
    gcas.register_predictor("planted", Planted)
    unprotected._CARRIED_ON_S, judging.JUDGED_AFTER_IMPACT_S = 5.0, 2.0
