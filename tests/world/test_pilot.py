import numpy as np
import pytest

import gcas


@pytest.fixture
def fly(over_flat):
    def flown(*pilot, duration_s=45, **keys):
        scenario = over_flat(pilot=list(pilot), duration_s=duration_s, gcas__enabled=False, **keys)
        return gcas.simulate(scenario).trajectory.set_index("time_s", drop=False)

    return flown


def directions(flight):
    velocity = flight[["north_mps", "east_mps", "down_mps"]].to_numpy()
    return velocity / np.linalg.norm(velocity, axis=1, keepdims=True)


@pytest.mark.parametrize("tilt_deg", [0, 45, -60])
def test_a_loop_turns_once_in_its_plane_and_then_the_next_entry_flies(fly, tilt_deg):
    entry = {"fly": "oblique_loop", "tilt_deg": tilt_deg} if tilt_deg else {"fly": "loop"}
    flight = fly(entry, {"fly": "dive", "flight_path_deg": 0})
    tilt, path = np.radians(tilt_deg), directions(flight)
    inward, normal = (0, np.sin(tilt), -np.cos(tilt)), (0, np.cos(tilt), np.sin(tilt))
    turned_deg = np.degrees(np.unwrap(np.arctan2(path @ inward, path[:, 0])))
    assert turned_deg[-1] == pytest.approx(360, abs=5)
    assert np.abs(path @ normal)[turned_deg < 355].max() < 0.06
    assert flight["load_factor_g"].loc[3:7].mean() == pytest.approx(5, abs=0.4)


def test_a_climbing_turn_is_a_helix_at_its_load_factor(fly):
    flight = fly({"fly": "steep_climbing_turn", "load_factor_g": 4, "flight_path_deg": 15})
    assert flight["flight_path_deg"].loc[15:].to_numpy() == pytest.approx(15, abs=1.5)
    assert flight["load_factor_g"].loc[15:30].to_numpy() == pytest.approx(4, abs=0.3)
    assert np.ptp(np.unwrap(flight["heading_deg"], period=360)) > 330


def test_hold_keeps_the_path_and_bank_in_turbulence(fly):
    flight = fly({"fly": "hold"}, duration_s=20, start__bank_deg=50, wind__turbulence="light")
    assert flight["altitude_msl_m"].to_numpy() == pytest.approx(3000, abs=25)
    assert flight["bank_deg"].to_numpy() == pytest.approx(50, abs=4)


def test_entries_follow_one_another(fly):
    flight = fly(
        {"fly": "dive", "flight_path_deg": -15, "duration_s": 10},
        {"fly": "overbank", "bank_deg": -120, "duration_s": 3},
        {"fly": "unconscious"},
        duration_s=15,
    )
    assert flight["flight_path_deg"][9.9] == pytest.approx(-15, abs=1)
    assert flight["bank_deg"][12.9] == pytest.approx(-120, abs=8)
    assert flight[["pitch_stick", "roll_stick", "throttle"]].loc[13.2:].nunique().tolist() == [1, 1, 1]


def test_a_dive_is_taken_up_again_after_a_flyup(over_flat):
    summary = gcas.simulate(over_flat(start__altitude_agl_m=500, start__flight_path_deg=-10, duration_s=50)).summary
    assert summary["outcome"] == "no_impact"
    assert len(summary["flyups"]) >= 2


@pytest.mark.parametrize(("delay_s", "flyups"), [(1.5, False), (7, True)])
def test_a_pilot_who_answers_the_warning_in_time_needs_no_flyup(over_flat, delay_s, flyups):
    scenario = over_flat(start__flight_path_deg=-25, start__altitude_agl_m=1500, reaction__warning_delay_s=delay_s)
    summary = gcas.simulate(scenario).summary
    assert (summary["outcome"], bool(summary["flyups"])) == ("no_impact", flyups)


@pytest.mark.parametrize("source", ["sierra", "flat"])
def test_terrain_following_keeps_its_height_and_load_limits_and_draws_no_flyup(source):
    flight = gcas.simulate(gcas.load_scenario("terrain_following", {"terrain.source": source, "duration_s": 300}))
    assert flight.trajectory["clearance_m"].median() == pytest.approx(152.4, rel=0.2)
    # The pilot asks for 0 to 4 g; moving the ailerons adds and spoils lift for an instant.
    assert flight.trajectory["load_factor_g"].between(-0.25, 4.1).mean() > 0.98
    assert flight.trajectory["load_factor_g"].between(-1, 4.5).all()
    assert flight.summary["flyups"] == []
