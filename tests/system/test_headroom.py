import math

import numpy as np
import pytest

import gcas
from gcas.core import registry
from gcas.core.profile import bundled_aircraft, load_profile
from gcas.learning.flights import fly_batch
from gcas.learning.samples import sense_flights
from gcas.system.assessment.headroom import Headroom
from gcas.system.assessment.predicted_path import corridor_points
from gcas.system.assessment.recovery_check import Allowances


@pytest.mark.parametrize("aircraft", bundled_aircraft())
def test_no_flown_recovery_uses_half_of_the_headroom(aircraft):
    profile = load_profile(aircraft)
    headroom, cases = Headroom(profile, Allowances(0), 5), sense_flights(fly_batch(profile, (71,), 25), profile, 0, 0)
    assert 0 < max(-case.flown_m[:, 2].min() / headroom.deepest_m(case.situation.state) for case in cases) < 0.5


def test_no_corridor_is_let_below_the_headroom():
    path_m, wild_m = np.zeros((3, 3)), np.array([0.0, 100.0, 5000.0])
    points_m, _, _ = corridor_points(path_m, wild_m, wild_m, 2000.0, 0.0, 1.0, 0.0, 900.0)
    assert points_m[:, 2].tolist() == [2000, 1900, 1100]


def test_skipping_changes_no_warning_no_flyup_and_no_state():
    keys = {"seed": 72, "terrain.source": "cumberland", "start.altitude_agl_m": 2500}
    study, skipped = gcas.load_study("imperfect_encounters", keys), 0
    for case in range(12):
        scenario = gcas.case_scenarios(study, case)[case % 2][1]
        skipping, whole = (
            gcas.simulate(gcas.load_scenario(scenario, {"gcas.skip_when_high": skip})).cycles for skip in (True, False)
        )
        assert [(c.state, c.verdict[:2], c.flying_up) for c in skipping] == [
            (c.state, c.verdict[:2], c.flying_up) for c in whole
        ]
        assert all(cycle.verdict.prediction for cycle in whole)
        skipped += sum(cycle.verdict.prediction is None for cycle in skipping)
    assert skipped > 1000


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
    state, headroom = gcas.Simulation(over_flat()).world.state, Headroom(f16, Allowances(0), 5)
    assert headroom.deepest_m(state) < 2000
    assert headroom.deepest_m(state._replace(bank_rad=2.0)) == math.inf
    assert headroom.deepest_m(state._replace(airspeed_kcas=200.0)) == math.inf
