"""Taking on a new aircraft."""

import json
import math

import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.core.profile import load_profile
from gcas.learning.airframes import adoption, fidelity
from gcas.learning.airframes.checking import check_recovery, ease_recovery
from gcas.learning.airframes.performance import measure_performance
from gcas.learning.airframes.proposal import propose_profile
from gcas.world.plant import Plant


def measured(model):
    profile = load_profile("c172p").model_copy(update={"jsbsim_model": model})
    plant = Plant(profile)
    return plant.loaded_mass_kg, measure_performance(plant, profile, plant.loaded_mass_kg)


def test_the_c182_gets_a_profile_with_which_it_is_saved(over_flat, tmp_path, monkeypatch):
    """`.ci/run` runs the whole command, with its fitting."""
    fitted = []
    monkeypatch.setattr(adoption, "ease_recovery", lambda profile: ease_recovery(profile, 10))
    monkeypatch.setattr(adoption, "train", lambda path, names, **_: fitted.append(names) or {})
    command = ["aircraft", "c182", "--out", str(tmp_path), "--json"]
    found = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert (fitted, found["changes_needed"]) == ([["kinematic"]], [])
    profile = load_profile(str(tmp_path))
    assert (profile.step_rate_hz, profile.branches_truly) == (60, found["branches_truly"])
    dive = {"start__airspeed_kcas": 100, "start__flight_path_deg": -20, "start__altitude_agl_m": 200, "duration_s": 15}
    keys = dive | {"aircraft__model": str(tmp_path), "gcas__trigger": "time-to-impact"}
    assert gcas.simulate(over_flat(**keys, gcas__enabled=False)).summary["outcome"] == "impact"
    assert gcas.simulate(over_flat(**keys)).summary["outcome"] == "no_impact"
    with pytest.raises(gcas.InputError, match="Choose another --out"):
        adoption.adopt_aircraft("a4", tmp_path)


def test_the_measured_stall_speed_agrees_with_the_lift_equation():
    mass_kg, performance = measured("a4")
    # The model's wing has 260 square feet and a greatest lift coefficient of 1.
    stall_mps = math.sqrt(2 * mass_kg * 9.80665 / (1.225 * 260 * 0.3048**2 * 1.0))
    assert performance.stall_kcas == pytest.approx(stall_mps * 3600 / 1852, rel=0.03)


def test_the_stall_is_the_first_peak_of_lift():
    assert measured("c172x")[1].stall_alpha_deg < 20


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("sgs233", "it has no engine"),
        ("X15", "JSBSim's own trim says: Sorry, udot"),
        ("f104", "systems/radar/range does not exist"),
        ("f61", "no aircraft named"),
    ],
)
def test_a_model_that_cannot_be_flown_says_why(model, message):
    with pytest.raises(gcas.InputError, match=message):
        propose_profile(model)


def test_a_full_pull_that_overstresses_is_found_and_eased():
    rash = load_profile("a4").recovering_with(full_load_factor_g=7)
    assert check_recovery(rash, 10).overstressed
    eased, _ = ease_recovery(rash, 10)
    assert check_recovery(eased, 10).passed
    assert eased.recovery.load_factor_g == rash.recovery.load_factor_g < eased.full_load_factor_g < 7


def test_a_model_with_hidden_state_is_found_not_to_branch_truly():
    turboprop = load_profile("c172p").model_copy(update={"jsbsim_model": "pc7"})
    limits = turboprop.limits.model_copy(
        update={"min_mass_kg": 1900, "max_mass_kg": 2100, "usual_airspeeds_kcas": (130, 150)}
    )
    assert fidelity.branch_error_m(turboprop.model_copy(update={"limits": limits}), flights=4) > fidelity.TRUE_BRANCH_M


def test_steps_that_make_a_model_ring_are_found_too_long(f16):
    limits = f16.limits.model_copy(update={"min_airspeed_kcas": 760})
    errors = dict(fidelity.step_errors(f16.model_copy(update={"half_steps_above_kcas": None, "limits": limits}), 4))
    assert not errors[60].is_small
    assert errors[240].is_small


def test_a_profile_whose_short_cuts_are_untrue_is_told_what_to_change(f16, monkeypatch):
    monkeypatch.setattr(fidelity, "branch_error_m", lambda profile: 14.0)
    monkeypatch.setattr(fidelity, "lowest_step_rate_hz", lambda profile: 120)
    branching, stepping = fidelity.untrue_short_cuts(f16)
    assert ("branches_truly = false" in branching, "step_rate_hz = 120" in stepping) == (True, True)
    assert not fidelity.untrue_short_cuts(f16.model_copy(update={"branches_truly": False, "step_rate_hz": 240}))
