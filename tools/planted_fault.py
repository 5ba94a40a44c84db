"""A predictor with a fault planted in one corner of the envelope, and a study of short dives that seldom meets it."""

import math
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy import stats

import gcas
from gcas.simulation import judging, unprotected
from gcas.studies.cases import arms_of, draw_case, scenario_of
from gcas.system.prediction.catalogue import best_kinematic

CORNER = {
    "aircraft.mass_kg": (8500, 11500),
    "atmosphere.temperature_offset_c": (-10, 30),
    "start.flight_path_deg": (-35, -47),
}
"""Each key runs from its mildest value to its worst."""
ONSET, WORST_SHARE = 0.5, 0.41
DEEP, MOST_RUNS = 0.8, 1000
STUDY = {
    "scenario": {
        "duration_s": 4,
        "terrain": {"source": "flat"},
        "start": {"latitude_deg": 10, "longitude_deg": 20, "altitude_agl_m": 800, "airspeed_kcas": 400},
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


def losses_in_corner(study, flights):
    """The chance that a case is deep in the corner, and the depth of each loss among some such cases."""
    rng, (arm,), depths = np.random.default_rng(1), arms_of(study), []
    for number in range(flights):
        case, shares = draw_case(study, number), np.zeros(3)
        while shares.prod() < DEEP:
            shares = rng.uniform(DEEP, 1, 3)
        values = {
            key: mild + share * (worst - mild)
            for share, (key, (mild, worst)) in zip(shares, CORNER.items(), strict=True)
        }
        if judging.Judge(reaction_time=False).judge(scenario_of(study, case, arm._replace(swept=values))).loss:
            depths.append(shares.prod())
    # The logarithm of a product of three uniform draws has a gamma distribution.
    return stats.gamma(3).cdf(-math.log(DEEP)), depths


class Stopped(Exception):
    pass


def runs_to_find(study, seed):
    """None if the search has found no loss within its runs. It is stopped after the batch that holds the first."""
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "margins.npy")

        def stop(done, asked):
            if done > MOST_RUNS or (journal.exists() and np.load(journal).min() <= 0):
                raise Stopped

        with suppress(Stopped):
            gcas.estimate_rare_failures(gcas.load_study(study, {"seed": seed}), folder, workers=0, progress=stop)
        failed = np.flatnonzero(np.load(journal)[:MOST_RUNS] <= 0)
    print(f"seed {seed}: {failed[:1] + 1}", flush=True)
    return int(failed[0]) + 1 if len(failed) else None
