"""The true aircraft against its model: what differs, by how much, and that the system is not told."""

import numpy as np
import pytest

import gcas
from gcas.core.profile import load_profile
from gcas.core.state import Controls, Wind
from gcas.scenario.surprises import MismatchSettings
from gcas.world.plant import Plant
from gcas.world.trim import Entry, forces


def measured(aircraft, **mismatch):
    """At one speed, alpha and throttle: the mass, and the lift, drag and thrust that its accelerations imply."""
    profile = load_profile(aircraft)
    plant = Plant(profile, adjustable=bool(mismatch))
    plant.differ(MismatchSettings(**mismatch))
    entry = Entry(37.0, -119.0, 1000.0, profile.gains.reference_kcas, 0.0, 0.0, 0.0, profile.limits.usual_mass_kg)
    for _ in range(2):
        lift_g, _, surge_g = forces(plant, entry, Wind(), 0.05, Controls(0.0, 0.0, 0.45))
    plant.read()
    weight_lb, drag_lb = plant.jsbsim["inertia/weight-lbs"], abs(plant.jsbsim["forces/fwx-aero-lbs"])
    thrust_lb = (surge_g * weight_lb + drag_lb) / np.cos(0.05)
    lift_lb = lift_g * weight_lb - thrust_lb * np.sin(0.05)
    return {"lift": lift_lb, "drag": drag_lb, "thrust": thrust_lb, "mass": weight_lb}, plant.state()


@pytest.mark.parametrize("aircraft", ["f16", "737", "c172p"])
@pytest.mark.parametrize(("what", "scale"), [("lift", 0.95), ("drag", 1.3), ("thrust", 0.85), ("mass", 1.05)])
def test_a_mismatch_changes_one_thing_by_what_it_says_and_is_not_told(aircraft, what, scale):
    (model, model_state), (true, true_state) = measured(aircraft), measured(aircraft, **{f"{what}_scale": scale})
    if (aircraft, what) == ("737", "lift"):
        del model["drag"]  # That model works out its induced drag from the lift.
    assert {name: true[name] / model[name] for name in model} == pytest.approx(
        dict.fromkeys(model, 1) | {what: scale}, abs=0.015
    )
    assert (true_state.mass_kg, true_state.thrust_n) == pytest.approx((model_state.mass_kg, model_state.thrust_n), 5e-3)


@pytest.mark.parametrize("delay_s", [0.05, 0.1, 0.3])
def test_a_control_delay_makes_the_same_roll_that_much_later(over_flat, delay_s):
    def banked_at_s(delay_s):
        pilot = [{"fly": "stick", "duration_s": 0.5}, {"fly": "stick", "roll_stick": 0.05}]
        scenario = over_flat(pilot=pilot, mismatch__control_delay_s=delay_s, duration_s=2, gcas__enabled=False)
        flight = gcas.simulate(scenario).columns
        assert flight["roll_stick"][6] == 0.05
        return np.interp(3, flight["bank_deg"][5:], flight["time_s"][5:])

    assert banked_at_s(delay_s) - banked_at_s(0) == pytest.approx(delay_s, abs=0.005)


@pytest.mark.parametrize("share", [0.4, 1])
def test_a_loss_of_thrust_takes_that_share_of_it_for_as_long_as_it_lasts(over_flat, share):
    fault = {"kind": "thrust_loss", "start_s": 1, "duration_s": 0.5, "share": share}
    cycles = gcas.simulate(over_flat(faults=[fault], pilot=[{"fly": "unconscious"}], duration_s=2)).cycles
    start, axial_g = cycles[0].state, np.array([cycle.state.axial_g for cycle in cycles])
    lost = (start.axial_g - axial_g) * 9.80665 * start.mass_kg / start.thrust_n
    assert lost[[10, 11, 15, 16]] == pytest.approx([0, share, share, 0], abs=0.03)
    assert cycles[15].state.thrust_n == pytest.approx(start.thrust_n, rel=0.01)


def test_only_the_oracle_predicts_the_true_aircraft(over_flat):
    def lowest_m(predictor, **mismatch):
        keys = {"start__flight_path_deg": -50, "start__airspeed_kcas": 250, "gcas__command_flyup_at_s": 0}
        result = gcas.simulate(over_flat(**keys, mismatch=mismatch, gcas__predictor=predictor, duration_s=10))
        return result.flyups[0].predicted_lowest_msl_m, result.summary["min_clearance_m"]

    (modelled_m, light_m), (told_m, heavy_m) = lowest_m("kinematic"), lowest_m("kinematic", mass_scale=1.3)
    assert light_m - heavy_m > 30
    assert told_m == pytest.approx(modelled_m, abs=5)
    assert lowest_m("oracle", mass_scale=1.3) == pytest.approx((heavy_m, heavy_m), abs=3)
