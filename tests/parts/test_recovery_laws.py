import math
import shutil

import numpy as np
import pytest

import gcas
from gcas.core.profile import bundled_aircraft, load_profile, profile_path


class Gentle(gcas.StandardRecovery):
    def guide(self, state, way_out, elapsed_s, spare_m):
        full = super().guide(state, way_out, elapsed_s, spare_m)
        return full._replace(load_factor_g=min(full.load_factor_g, 1 + 0.6 * (way_out.load_factor_g - 1)))


class FromScratch:
    """It moves the stick itself, and builds its pull up from what it remembers."""

    def __init__(self, profile):
        self.pitch_stick = 0.0

    def ways_out(self, state):
        return [gcas.WayOut("mine", 1, 4)]

    def guide(self, state, way_out, elapsed_s, spare_m):
        self.pitch_stick = min(self.pitch_stick + 0.02, 0.6)
        return gcas.Controls(self.pitch_stick * (state.pitch_rad < 0.2), -state.bank_rad, 0.5)

    def deepest_m(self, state):
        return math.inf


@pytest.fixture
def untrained(tmp_path):
    """A bundled aircraft's profile, with no models beside it."""
    return lambda model: str(shutil.copy(profile_path(model), tmp_path))


@pytest.fixture
def commanded(dive):
    """The columns of a fly-up that is commanded at once, far above the ground."""

    def fly(**keys):
        high = {"start__altitude_agl_m": 5000, "gcas__command_flyup_at_s": 0, "duration_s": 5}
        return gcas.simulate(dive(**high | keys)).columns

    return fly


@pytest.mark.parametrize("pull_g", [3, 6.5])
def test_the_pull_is_that_of_its_key(commanded, pull_g):
    assert commanded(gcas__load_factor_g=pull_g)["load_factor_g"].max() == pytest.approx(pull_g, abs=0.15)


@pytest.mark.parametrize("onset_g_per_s", [0.8, 1.5])
def test_the_pull_builds_at_the_rate_of_its_key(commanded, onset_g_per_s):
    flown = commanded(gcas__onset_g_per_s=onset_g_per_s, start__bank_deg=0)
    assert np.polyfit(flown["time_s"][10:25], flown["load_factor_g"][10:25], 1)[0] == pytest.approx(
        onset_g_per_s, rel=0.1
    )


@pytest.mark.parametrize("limit_deg_per_s", [30, 70])
def test_the_roll_keeps_to_the_rate_of_its_key(dive, limit_deg_per_s):
    keys = {"start__altitude_agl_m": 5000, "start__bank_deg": 150, "gcas__command_flyup_at_s": 0, "duration_s": 4}
    flown = gcas.simulate(dive(**keys, gcas__roll_rate_limit_deg_per_s=limit_deg_per_s))
    fastest_radps = max(abs(cycle.state.roll_rate_radps) for cycle in flown.cycles)
    assert math.degrees(fastest_radps) == pytest.approx(limit_deg_per_s, rel=0.15)


@pytest.mark.parametrize("bank_deg", [40, 100])
def test_the_pull_is_half_in_near_the_bank_of_its_key(commanded, bank_deg):
    flown = commanded(gcas__pull_from_bank_deg=bank_deg, gcas__roll_rate_limit_deg_per_s=25, start__bank_deg=130)
    half_in = np.flatnonzero(flown["load_factor_g"] > 2.75)[0]
    assert bank_deg - 20 < abs(flown["bank_deg"][half_in]) < bank_deg


@pytest.mark.parametrize("climb_deg", [5, 20])
def test_the_climb_settles_at_that_of_its_key(commanded, climb_deg):
    assert commanded(gcas__climb_deg=climb_deg, duration_s=12)["flight_path_deg"][-1] == pytest.approx(climb_deg, abs=1)


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("gcas.load_factor_g", [5, 3.5]),
        ("gcas.onset_g_per_s", [20, 2]),
        ("gcas.roll_rate_limit_deg_per_s", [300, 30]),
        ("gcas.pull_from_bank_deg", [105, 20]),
        ("gcas.climb_deg", [30, 2]),
    ],
)
def test_every_key_of_the_law_can_be_swept(dive, tmp_path, key, values):
    scenario = dive(start__altitude_agl_m=1100, start__bank_deg=100, pilot=[{"fly": "unconscious"}])
    study = {"scenario": scenario, "runs": 1, "vary": {key: {"sweep": values}}}
    results = gcas.run_study(study, tmp_path, workers=0)
    usual, weaker = results.runs.to_dict("records")
    assert (usual["saved"], weaker["saved"], weaker[key]) == (True, True, values[1])
    assert results.paths.groupby("arm")["altitude_msl_m"].last().nunique() == 2
    assert key == "gcas.climb_deg" or weaker["first_flyup_s"] < usual["first_flyup_s"]


@pytest.mark.parametrize("fly", ["hold", "dive", "overbank", "loop", "steep_climbing_turn", "follow_terrain"])
def test_the_recoverys_pull_does_not_change_how_the_pilot_flies(dive, fly):
    keys = {"pilot": [{"fly": fly}], "start__altitude_agl_m": 9000, "start__bank_deg": 75, "duration_s": 3}
    gentle, hard = (gcas.simulate(dive(**keys, gcas__load_factor_g=pull_g)) for pull_g in (3, 8))
    assert not gentle.flyups
    assert gentle.cycles[-1].state == hard.cycles[-1].state


def test_the_guides_blended_law_pulls_less_and_keeps_the_least_clearance(dive, examples):
    gcas.register_recovery("blended", examples["recovery"])
    keys = {"start__altitude_agl_m": 1000, "gcas__predictor": "c-cla", "gcas__bound_scale": 1, "duration_s": 12}
    keys |= {"wind__turbulence": "moderate", "sensors__latency_s": 0.3}
    standard, blended = (gcas.simulate(dive(**keys, gcas__recovery=name)) for name in ("standard", "blended"))
    assert blended.flyups[0].start_s == standard.flyups[0].start_s
    assert blended.scenario.gcas.minimum_clearance_m < blended.summary["min_clearance_m"]
    assert blended.summary["min_clearance_m"] < standard.summary["min_clearance_m"]


@pytest.mark.parametrize("model", bundled_aircraft())
def test_the_oracle_flies_an_unknown_law_on_an_untrained_aircraft(dive, untrained, model):
    gcas.register_recovery("gentle", Gentle)
    airspeed_kcas = load_profile(model).limits.usual_airspeeds_kcas[1]
    keys = {"aircraft__model": untrained(model), "start__airspeed_kcas": airspeed_kcas, "start__bank_deg": 10}
    keys |= {"start__flight_path_deg": -5, "gcas__recovery": "gentle", "gcas__predictor": "oracle"}
    trial = gcas.simulate(dive(**keys, start__altitude_agl_m=500, gcas__command_flyup_at_s=0, duration_s=0.1))
    # It starts a moment before the recovery that it has just predicted becomes due.
    needed_m = 500 - trial.summary["flyups"][0]["predicted_lowest_msl_m"]
    simulation = gcas.Simulation(dive(**keys, start__altitude_agl_m=needed_m + 13 + airspeed_kcas / 25))
    while simulation.state.down_mps > 0:
        simulation.step()
    summary = simulation.result().summary
    assert summary["min_clearance_m"] == pytest.approx(summary["flyups"][0]["predicted_lowest_msl_m"], abs=0.5)
    assert 8 < summary["min_clearance_m"] < 30


def test_predicting_a_law_leaves_its_memory_alone(dive):
    gcas.register_recovery("mine", FromScratch)
    keys = {"start__altitude_agl_m": 200, "start__flight_path_deg": -12, "start__bank_deg": 20, "duration_s": 5}
    result = gcas.simulate(dive(**keys, gcas__recovery="mine", gcas__predictor="oracle"))
    assert result.columns["pitch_stick"][result.columns["flyup_active"].argmax() + 1] == pytest.approx(0.06)
    assert (result.summary["outcome"], result.summary["flyups"][0]["escape"]) == ("no_impact", "mine")


def test_a_far_weaker_law_does_not_inherit_the_standard_ones_idea_of_safe_height(dive):
    class Feeble(gcas.StandardRecovery):
        def guide(self, state, way_out, elapsed_s, spare_m):
            return super().guide(state, way_out, elapsed_s, spare_m)._replace(load_factor_g=1.02)

    gcas.register_recovery("feeble", Feeble)
    keys = {"start__altitude_agl_m": 4000, "start__bank_deg": 0, "start__flight_path_deg": -25, "duration_s": 0.1}
    assert gcas.simulate(dive(**keys, gcas__recovery="feeble", gcas__predictor="oracle")).cycles[0].verdict.prediction


def test_a_trained_predictor_is_refused_for_a_law_that_it_does_not_know(dive):
    gcas.register_recovery("gentle", Gentle)
    with pytest.raises(gcas.InputError, match=r"does not fly as the standard law.*oracle"):
        gcas.Simulation(dive(gcas__recovery="gentle"))


@pytest.mark.parametrize("name", ["altitude-floor", "time-to-impact", "sink", "arc"])
def test_baselines_and_parts_of_the_users_need_no_trained_model(dive, examples, untrained, name):
    gcas.register_trigger("sink", examples["trigger"])
    gcas.register_predictor("arc", examples["predictor"])
    keys = {"aircraft__model": untrained("f16"), "start__flight_path_deg": -15, "gcas__predictor": "c-cla"}
    result = gcas.simulate(dive(**keys | {"gcas__predictor" if name == "arc" else "gcas__trigger": name}))
    assert (result.summary["outcome"], len(result.flyups)) == ("no_impact", 1)
