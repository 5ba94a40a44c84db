"""The bundled aircraft and their escapes."""

import math
from contextlib import suppress
from pathlib import Path

import jsbsim
import numpy as np
import pytest

import gcas
from gcas.core.profile import Correction, bundled_aircraft, load_profile
from gcas.core.state import cycle_at
from gcas.learning.airframes.checking import check_recovery
from gcas.learning.airframes.fidelity import branch_error_m
from gcas.simulation.rollout import offsets_m
from gcas.world import plant
from gcas.world.airframe import load_airframe

SCENARIOS = {"t38": "t38_blackout", "a4": "a4_ridge", "737": "737_descent", "c172p": "c172p_canyon"}
STOCK = Path(jsbsim.get_default_root_dir()) / "aircraft"


def level(over_flat, model, **keys):
    return over_flat(aircraft__model=model, start__airspeed_kcas=load_profile(model).gains.reference_kcas, **keys)


@pytest.mark.parametrize("name", SCENARIOS.values())
def test_each_aircraft_hits_without_the_system_and_is_saved_by_it(name):
    assert gcas.simulate(gcas.load_scenario(name, {"gcas.enabled": False})).summary["outcome"] == "impact"
    assert gcas.simulate(name).summary["outcome"] == "no_impact"


def test_in_the_canyon_the_straight_pull_up_hits_and_a_turn_survives():
    straight = gcas.simulate(gcas.load_scenario("c172p_canyon", {"gcas.escapes": ["ahead"]})).summary
    assert (straight["outcome"], straight["flyups"][0]["escape"]) == ("impact", "ahead")
    turning = gcas.simulate("c172p_canyon").summary
    assert turning["outcome"] == "no_impact"
    assert turning["flyups"][0]["escape"] != "ahead"


@pytest.mark.parametrize("model", bundled_aircraft())
def test_recoveries_keep_within_the_limits_of_g_and_alpha_even_at_the_full_pull(model):
    profile = load_profile(model)
    trials = check_recovery(profile, flights=2 * len(profile.recovery.escapes), seed=3)
    assert trials.passed
    assert trials.peak_load_factor_g > 0.9 * profile.full_load_factor_g


@pytest.mark.parametrize("model", bundled_aircraft())
def test_a_branch_keeps_within_a_metre_even_while_the_engine_changes_speed(model):
    assert branch_error_m(load_profile(model), flights=5) < 1


def height_lost_m(recover, profile, bank_deg):
    return 3000 - recover(profile, profile.limits.usual_airspeeds_kcas[0], -20, bank_deg, 9)["altitude_msl_m"].min()


def in_a_mirror(profile, adjustable):
    """The Cessna with its propeller turning the other way, and its pilot in the other seat."""
    executive = load_airframe(profile, adjustable)
    executive["propulsion/engine/propeller-sense"] *= -1
    executive["inertia/pointmass-location-Y-inches"] *= -1
    return executive


@pytest.mark.parametrize("model", ["f16", "t38", "a4", "737"])
def test_a_jets_recovery_costs_as_much_height_banked_left_as_banked_right(recover, model):
    left_m, right_m = (height_lost_m(recover, load_profile(model), bank_deg) for bank_deg in (-80, 80))
    assert right_m == pytest.approx(left_m, rel=0.01)


def test_the_cessna_is_lopsided_only_by_its_propeller_its_pilots_seat_and_its_aileron_travel(recover, monkeypatch):
    # The model takes its roll from the left aileron alone, which moves 20° up and 15° down.
    even = Correction(component="Left Aileron Control", was="-20", becomes="-15")
    profile = load_profile("c172p").model_copy(update={"corrections": (even,)})
    left_m = height_lost_m(recover, profile, -80)
    monkeypatch.setattr(plant, "load_airframe", in_a_mirror)
    assert height_lost_m(recover, profile, 80) == pytest.approx(left_m, rel=0.01)


def test_without_its_corrections_the_f16_loses_far_more_height_banked_left(recover, f16):
    stock = f16.model_copy(update={"corrections": ()})
    assert height_lost_m(recover, stock, -80) > 1.3 * height_lost_m(recover, stock, 80)


def test_a_profile_of_the_last_release_loads_and_takes_no_short_cut(over_flat):
    folder = str(Path(__file__).parents[1] / "stored" / "profile-0.2.0")
    profile = load_profile(folder)
    assert (profile.step_rate_hz, profile.branches_truly, profile.gains.g_per_stick) == (120, False, 7.5)
    scenario = over_flat(aircraft__model=folder, gcas__enabled=False, gcas__predictor="oracle", duration_s=2)
    assert gcas.simulate(scenario).summary["min_clearance_m"] == pytest.approx(3000, abs=5)


@pytest.mark.parametrize(("escape", "side", "climbs"), [("left", -1, False), ("climbing_right", 1, True)])
def test_an_escape_turns_its_way_and_stays_within_its_bound(over_flat, escape, side, climbs):
    result = gcas.simulate(level(over_flat, "737", gcas__escapes=[escape], gcas__command_flyup_at_s=2, duration_s=32))
    states = [cycle.state for cycle in result.cycles[cycle_at(2) :: cycle_at(1)]]
    flown_m, (_, path_m, below_m, aside_m, _) = offsets_m(states[0], states), result.flyups[0].prediction
    assert flown_m[-1, 1] * side > 1000
    assert (flown_m[-1, 2] > 400) == climbs
    assert np.all(path_m[:, 2] - flown_m[:, 2] <= below_m)
    assert np.all(np.hypot(*(path_m - flown_m).T[:2]) <= aside_m)


def test_a_light_aircraft_is_predicted_to_climb_only_as_it_can_at_that_altitude(over_flat):
    gains_m = []
    for altitude_m in (500, 4000):
        keys = {"start__altitude_agl_m": altitude_m, "gcas__command_flyup_at_s": 1, "duration_s": 31}
        result = gcas.simulate(level(over_flat, "c172p", **keys))
        gains_m.append(result.cycles[-1].state.altitude_msl_m - altitude_m)
        assert result.flyups[0].prediction.path_m[-1, 2] == pytest.approx(gains_m[-1], abs=12)
    assert gains_m[0] > gains_m[1] + 30


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="lists sockets through /proc")
@pytest.mark.parametrize("model", ["737", "t38", "c172p"])
def test_a_run_opens_no_socket_and_writes_no_file(over_flat, tmp_path, monkeypatch, model):
    def open_files():
        found = set()
        for descriptor in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                found.add(str(descriptor.readlink()))
        return {name for name in found if name.startswith("socket:") or name.lower().endswith(".csv")}

    monkeypatch.chdir(tmp_path)
    before = open_files()
    simulation = gcas.Simulation(level(over_flat, model))
    simulation.step()
    assert open_files() <= before
    assert not [*tmp_path.iterdir(), *STOCK.parent.glob("*.csv")]


def test_a_loop_in_the_737_is_refused_with_the_reason():
    with pytest.raises(gcas.InputError, match=r"737 cannot fly a loop\. It is not aerobatic"):
        gcas.load_scenario("loop", {"aircraft.model": 737})


def test_the_standard_encounters_of_a_transport_leave_out_the_loops():
    study = gcas.load_study("standard_encounters", {"aircraft.model": "737"})
    scenarios = [gcas.case_scenarios(study, case)[0][1] for case in range(8)]
    assert {each.pilot[0].fly for each in scenarios} == {"unconscious", "hold", "steep_climbing_turn"}
    assert all(220 <= each.start.airspeed_kcas <= 320 for each in scenarios)


@pytest.mark.parametrize("gear_down", [False, True])
def test_the_system_does_not_fight_a_landing_with_the_gear_down(over_flat, gear_down):
    keys = {"start__altitude_agl_m": 120, "start__flight_path_deg": -3, "start__airspeed_kcas": 190, "duration_s": 30}
    summary = gcas.simulate(over_flat(**keys, aircraft__model="737", aircraft__gear_down=gear_down)).summary
    assert (summary["outcome"], bool(summary["flyups"])) == (("impact", False) if gear_down else ("no_impact", True))


def test_the_damper_keeps_a_rolling_pull_from_stalling_the_t38(recover):
    damped = load_profile("t38")
    peaks_deg = [
        math.degrees(recover(profile, 280, -40, 100)["alpha_rad"].max())
        for profile in (damped, damped.model_copy(update={"damper": None}))
    ]
    assert peaks_deg[0] < damped.limits.max_alpha_deg + 1.5 < peaks_deg[1]
