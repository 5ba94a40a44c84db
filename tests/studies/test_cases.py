import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import gcas
from gcas.core.units import M_PER_FT, MPS_PER_KT
from gcas.studies.cases import arms_of, draw_case, drawn_values, scenario_of
from gcas.studies.kinds import GROUPS
from gcas.studies.variation import Variation


def test_draws_follow_scipys_distributions_independently(brief):
    brief["vary"] = {
        "wind.speed_kt": {"uniform": [5, 40]},
        "start.airspeed_kcas": {"normal": [450, 25]},
        "wind.from_deg": {"normal": [10, 20], "within": [0, 50]},
        "wind.turbulence": {"choice": ["none", "light", "severe"]},
    }
    study = gcas.load_study(brief)
    values = pd.DataFrame(drawn_values(study, draw_case(study, number)) for number in range(1500))
    references = [stats.uniform(5, 35), stats.norm(450, 25), stats.truncnorm(-0.5, 2, 10, 20)]
    for key, reference in zip(brief["vary"], references, strict=False):
        assert stats.kstest(values[key], reference.cdf).pvalue > 0.01
    assert stats.chisquare(values["wind.turbulence"].value_counts()).pvalue > 0.01
    assert np.abs(values.corr(numeric_only=True) - np.eye(3)).max(axis=None) < 0.08


def test_a_case_is_not_disturbed_by_other_keys_or_by_the_number_of_runs(brief):
    wider = gcas.load_study(brief, {"runs": 999, "vary.aircraft.mass_kg": {"uniform": [9000, 10000]}})
    before, after = (draw_case(study, 4) for study in (gcas.load_study(brief), wider))
    assert before.seed == after.seed != draw_case(wider, 5).seed
    assert before.draws.items() <= after.draws.items()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(-40, 40), st.floats(-1e3, 1e3), st.floats(0, 1e3), st.floats(0, 50))
def test_no_draw_leaves_its_range(draw, lowest, width, sigma):
    bounds = (lowest, lowest + width)
    for variation in (Variation(uniform=bounds), Variation(normal=(lowest, sigma), within=bounds)):
        assert bounds[0] <= variation.value(draw) <= bounds[1]


@pytest.fixture(scope="module")
def encounters():
    study = gcas.load_study("standard_encounters", {"terrain.source": "cumberland"})
    cases, (arm,) = [draw_case(study, number) for number in range(480)], arms_of(study)
    return {kind: [scenario_of(study, case, arm) for case in cases if case.kind == kind] for kind in GROUPS["standard"]}


def fills(values, lowest, highest):
    margin = 0.1 * (highest - lowest) + 1e-9
    return lowest - 1e-9 <= min(values) <= lowest + margin and highest - margin <= max(values) <= highest + 1e-9


@pytest.mark.parametrize(
    ("kind", "height_ft", "path_deg", "bank_deg", "scripts"),
    [
        ("steep_dive", (5000, 12000), (-70, -20), (-180, 180), {"unconscious"}),
        ("shallow_descent", (1300, 5000), (-20, -5), (-90, 90), {"unconscious"}),
        ("rising_ground", (500, 1600), (-3, 0), (0, 0), {"hold"}),
        ("loop", (500, 4000), (0, 0), (0, 0), {"loop", "loop unconscious"}),
        ("oblique_loop", (500, 4000), (0, 0), (0, 0), {"oblique_loop", "oblique_loop unconscious"}),
        (
            "steep_climbing_turn",
            (500, 4000),
            (0, 0),
            (0, 0),
            {"steep_climbing_turn unconscious", "steep_climbing_turn overbank"},
        ),
    ],
)
def test_each_standard_encounter_fills_its_ranges(encounters, kind, height_ft, path_deg, bank_deg, scripts):
    scenarios = encounters[kind]
    assert len(scenarios) == 80
    assert fills([each.start.altitude_agl_m / M_PER_FT for each in scenarios], *height_ft)
    assert fills([each.start.flight_path_deg for each in scenarios], *path_deg)
    assert fills([each.start.bank_deg for each in scenarios], *bank_deg)
    assert fills([each.start.airspeed_kcas for each in scenarios], 300, 520)
    assert fills([each.wind.speed_mps / MPS_PER_KT for each in scenarios], 0, 40)
    assert {each.wind.turbulence for each in scenarios} == {"none", "light", "moderate"}
    assert {" ".join(entry.fly for entry in each.pilot) for each in scenarios} == scripts
    assert all(36 < each.start.latitude_deg < 37 and each.terrain.beyond_edge == "mirror" for each in scenarios)


def test_the_manoeuvres_fill_their_ranges(encounters):
    turns, loops = ([each.pilot[0] for each in encounters[kind]] for kind in GROUPS["standard"][-2:])
    assert fills([entry.load_factor_g for entry in turns + loops], 3, 7)
    assert fills([abs(entry.bank_deg) for entry in turns], 60, 80)
    assert fills([abs(entry.tilt_deg) for entry in loops], 20, 70)
