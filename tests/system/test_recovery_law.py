import itertools

import numpy as np
import pytest

from gcas.core.geometry import body_up


@pytest.mark.parametrize("airspeed_kcas", [250, 350, 450, 550, 700])
@pytest.mark.parametrize(("path_deg", "bank_deg"), [(-30, 0), (-20, 90), (-45, -135), (-30, 180)])
def test_the_peak_is_within_half_a_g_of_the_command_or_of_all_there_is(f16, recover, airspeed_kcas, path_deg, bank_deg):
    flight = recover(f16, airspeed_kcas, path_deg, bank_deg)
    peak = flight[flight["load_factor_g"].argmax()]
    assert peak["load_factor_g"] < 5.5
    assert peak["load_factor_g"] > 4.5 or peak["pitch_stick"] > 0.98


@pytest.mark.parametrize(("path_deg", "bank_deg"), [(-90, 0), (-89, 180), (-80, 170), (-70, -179)])
def test_a_dive_through_the_vertical_ends_in_a_wings_level_climb(f16, recover, path_deg, bank_deg):
    flight = recover(f16, 400, path_deg, bank_deg, duration_s=18)
    canopy = np.array([body_up(*angles) for angles in flight[["bank_rad", "pitch_rad", "heading_rad"]].tolist()])
    assert np.linalg.norm(np.diff(canopy, axis=0), axis=1).max() < 0.15
    assert np.abs(flight["roll_rate_radps"]).sum() / 30 < 1.3 * np.pi
    assert abs(flight["bank_rad"][-1]) < 0.02
    climb = -flight["down_mps"][-1] / np.linalg.norm(flight[["north_mps", "east_mps", "down_mps"]][-1].tolist())
    assert np.degrees(np.arcsin(climb)) == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("bank_deg", [170, -170])
def test_it_rolls_the_short_way(f16, recover, bank_deg):
    assert recover(f16, 450, -20, bank_deg, duration_s=1)["roll_rate_radps"][15] * bank_deg < 0


def test_pulling_while_rolling_loses_15_percent_less_height_than_rolling_level_first(f16, recover):
    level_first = f16.model_copy(update={"recovery": f16.recovery.model_copy(update={"pull_from_bank_deg": 20.0})})
    dives = list(itertools.product((300, 500), (-15, -40), (45, -45, 90, -90, 135, -135)))
    lost_m = np.array(
        [[3000 - recover(law, *dive, 8)["altitude_msl_m"].min() for dive in dives] for law in (f16, level_first)]
    )
    assert np.mean(1 - lost_m[0] / lost_m[1]) > 0.15
