import math
from collections import Counter

import numpy as np
import pytest

import gcas
from gcas.core import registry
from gcas.core.profile import bundled_aircraft, load_profile
from gcas.learning.flights import fly_batch
from gcas.learning.samples import sense_flights
from gcas.system.assessment.predicted_path import corridor_points
from gcas.system.prediction.network import NetworkPredictor


@pytest.mark.parametrize("aircraft", bundled_aircraft())
def test_no_flown_recovery_uses_half_of_the_headroom(aircraft):
    profile = load_profile(aircraft)
    law, cases = gcas.StandardRecovery(profile), sense_flights(fly_batch(profile, (71,), 15), 0, 0)
    assert 0 < max(-case.flown_m[:, 2].min() / law.deepest_m(case.situation.state) for case in cases) < 0.5


def test_no_corridor_is_let_below_the_headroom():
    path_m, wild_m = np.zeros((3, 3)), np.array([0.0, 100.0, 5000.0])
    points_m, _ = corridor_points(path_m, wild_m, wild_m, 2000.0, 0.0, 1.0, 0.0, 900.0)
    assert points_m[:, 2].tolist() == [2000, 1900, 1100]


def encounters():
    study = gcas.load_study("imperfect_encounters", {"seed": 72, "start.altitude_agl_m": 1500})
    return [gcas.case_scenarios(study, case)[0][1] for case in range(4)]


def loops():
    keys = {"terrain.beyond_edge": "mirror", "wind.turbulence": "light", "duration_s": 45}
    return [
        gcas.load_scenario(name, keys | {"start.heading_deg": heading_deg, "seed": heading_deg})
        for name in ("loop", "oblique_loop")
        for heading_deg in (40, 220)
    ]


def random_sticks():
    keys = {"terrain.beyond_edge": "mirror", "pilot": [{"fly": "random_stick"}], "start.altitude_agl_m": 1200}
    return [gcas.load_scenario("loop", keys | {"seed": seed, "duration_s": 45}) for seed in range(6)]


@pytest.mark.parametrize("scenarios", [encounters, loops, random_sticks])
def test_sparing_the_predictor_moves_no_flyup_and_hardly_a_warning(scenarios, monkeypatch):
    asked, flyups, predict = Counter(), 0, NetworkPredictor.predict
    monkeypatch.setattr(NetworkPredictor, "predict", lambda *given: asked.update([skips]) or predict(*given))
    for scenario in scenarios():
        flown = {}
        for skips in (True, False):
            flown[skips] = gcas.simulate(gcas.load_scenario(scenario, {"gcas.skip_when_high": skips}))
        assert [(cycle.state, cycle.way_out) for cycle in flown[True].cycles] == [
            (cycle.state, cycle.way_out) for cycle in flown[False].cycles
        ]
        # The warning is looked at every third cycle, and the two need not look in the same ones.
        differs = flown[True].columns["warning"] != flown[False].columns["warning"]
        assert np.convolve(differs, np.ones(3)).max() < 3
        flyups += len(flown[True].flyups)
    assert flyups >= 3
    assert 0 < asked[True] < 0.7 * asked[False]


def test_the_clearance_given_while_skipping_is_below_the_predicted_one(over_flat):
    skipping, whole = (
        gcas.simulate(over_flat(duration_s=2, gcas__skip_when_high=skip)).columns["predicted_clearance_m"]
        for skip in (True, False)
    )
    assert np.all((skipping > 0) & (skipping < whole - 500))


def test_a_users_predictor_is_asked_at_any_height_and_its_whole_bound_is_kept(over_flat, monkeypatch):
    class Gloomy:
        def predict(self, situation):
            return gcas.Prediction([0, 1, 2], np.zeros((3, 3)), 5000, 0)

    monkeypatch.setitem(registry.registered, registry.PartName("predictor", "gloomy"), lambda profile: Gloomy())
    (flyup,) = gcas.simulate(over_flat(duration_s=1, gcas__predictor="gloomy")).flyups
    assert (flyup.start_s, flyup.verdict.buffer.prediction_m) == (0, 5000)


def test_inverted_or_slow_there_is_no_headroom(over_flat, f16):
    state, law = gcas.Simulation(over_flat()).state, gcas.StandardRecovery(f16)
    assert law.deepest_m(state) < 2000
    assert law.deepest_m(state._replace(bank_rad=2.0)) == math.inf
    assert law.deepest_m(state._replace(airspeed_kcas=200.0)) == math.inf
