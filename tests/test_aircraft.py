"""The bundled aircraft, their escapes, and taking on a new one."""

import json
import math
import shutil
from contextlib import suppress
from pathlib import Path

import jsbsim
import numpy as np
import pytest
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app
from gcas.core.profile import load_profile
from gcas.core.state import cycle_at
from gcas.learning.airframes.adoption import adopt_aircraft
from gcas.learning.airframes.checking import check_recovery
from gcas.learning.airframes.proposal import propose_profile
from gcas.simulation.rollout import offsets_m
from gcas.system.prediction.model import fingerprint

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


@pytest.mark.parametrize("model", SCENARIOS)
def test_recoveries_keep_within_the_limits_of_g_and_alpha(model):
    assert check_recovery(load_profile(model), flights=15, seed=3).passed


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


def test_a_model_with_no_profile_is_measured_fitted_and_saved(over_flat, tmp_path):
    main = shutil.copytree(STOCK / "f15", tmp_path / "my jet") / "f15.xml"
    command = ["aircraft", str(main), "--out", str(tmp_path / "mine"), "--flights", "150", "--workers", "1", "--json"]
    found = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert found["check"]["peak_load_factor_g"] == pytest.approx(4.3, abs=1.2)
    keys = {"aircraft__model": str(tmp_path / "mine"), "gcas__predictor": "kinematic", "start__flight_path_deg": -40}
    summary = gcas.simulate(over_flat(**keys)).summary
    assert (summary["outcome"], len(summary["flyups"])) == ("no_impact", 1)

    with pytest.raises(gcas.InputError, match="Choose another --out"):
        adopt_aircraft("a4", tmp_path / "mine")
    trained_for = fingerprint(load_profile(str(tmp_path / "mine")))
    main.write_text(main.read_text().replace("28000", "30000"))
    assert fingerprint(load_profile(str(tmp_path / "mine"))) != trained_for


def test_the_measured_stall_speed_agrees_with_the_lift_equation():
    profile, measured = propose_profile("a4")
    # The model's wing has 260 square feet and a greatest lift coefficient of 1.
    stall_mps = math.sqrt(2 * profile.limits.usual_mass_kg * 9.80665 / (1.225 * 260 * 0.3048**2 * 1.0))
    assert measured.stall_kcas == pytest.approx(stall_mps * 3600 / 1852, rel=0.03)


@pytest.mark.parametrize(
    ("model", "message"), [("ball", "will not trim"), ("sgs233", "will not trim"), ("f61", "no aircraft named")]
)
def test_a_model_that_cannot_be_flown_says_why(model, message):
    with pytest.raises(gcas.InputError, match=message):
        propose_profile(model)


def test_a_broken_model_file_says_that_it_will_not_load(tmp_path):
    (tmp_path / "cut.xml").write_bytes((STOCK / "f15" / "f15.xml").read_bytes()[:3000])
    with pytest.raises(gcas.InputError, match="cannot load"):
        propose_profile(str(tmp_path / "cut.xml"))


def test_the_damper_keeps_a_rolling_pull_from_stalling_the_t38(recover):
    damped = load_profile("t38")
    peaks_deg = [
        math.degrees(recover(profile, 280, -40, 100)["alpha_rad"].max())
        for profile in (damped, damped.model_copy(update={"damper": None}))
    ]
    assert peaks_deg[0] < damped.limits.max_alpha_deg + 1.5 < peaks_deg[1]
