import math

import pytest

import gcas


def test_every_row_equals_its_case_flown_alone(dive, run):
    """The first arm shares its start with the unprotected flight and the second does not, so both ways are checked."""
    dive |= {"wind": {"turbulence": "light"}, "sensors": {"altitude_sigma_m": 3}}
    vary = {"start.altitude_agl_m": {"sweep": [500, 5000]}}
    result = run({"scenario": dive, "runs": 1, "predictors": ["kinematic", "altitude-floor"], "vary": vary})
    for row, (arm, scenario) in zip(result.runs.itertuples(), gcas.case_scenarios(result.folder, 0), strict=True):
        alone = gcas.simulate(scenario).summary
        off = gcas.simulate(gcas.load_scenario(scenario, {"gcas.enabled": False, "duration_s": 6})).summary
        assert (row.predictor, row.flyups) == (arm.predictor, len(alone["flyups"]))
        assert (row.outcome, row.end_s, row.min_clearance_m) == (
            alone["outcome"],
            alone["end_s"],
            alone["min_clearance_m"],
        )
        assert (row.unprotected_outcome, row.unprotected_min_clearance_m) == (off["outcome"], off["min_clearance_m"])
        after_impact_s = math.ceil(off["end_s"] * 10) / 10 + 20
        judged_s = [flyup["start_s"] + 30 for flyup in alone["flyups"] if flyup["start_s"] < 6]
        assert row.end_s == pytest.approx(max(after_impact_s, *judged_s) if row.encounter else 6)
    assert result.runs["encounter"].tolist() == result.runs["saved"].tolist() == [True, True, False, False]


def test_a_sweep_of_the_system_shares_one_unprotected_flight(dive, run, monkeypatch):
    flights, adopt = [], gcas.UnprotectedFlight._adopt
    monkeypatch.setattr(gcas.UnprotectedFlight, "_adopt", lambda *given: flights.append(given) or adopt(*given))
    vary = {"gcas.floor_m": {"sweep": [60, 350]}, "map.stated_vertical_error_m": {"sweep": [0, 1]}}
    study = {"scenario": dive, "runs": 1, "predictors": ["altitude-floor"], "reaction_time": True, "vary": vary}
    result = run(study | {"sweep_together": True})
    late, early = result.runs.itertuples()
    assert len(flights) == 1
    assert late.reaction_time_s < 0 < early.reaction_time_s
    assert [entry["protection"]["rate"] for entry in result.summary["results"]] == [0, 1]
    assert result.summary["results"][0]["first_cases"]["lost"] == [0]
    commanded = {"gcas.command_flyup_at_s": early.latest_flyup_s, "duration_s": 10}
    assert gcas.simulate(gcas.load_scenario(dive, commanded)).summary["outcome"] == "no_impact"


def test_a_fly_up_is_a_nuisance_only_60_m_or_more_above_the_ground(dive, run):
    level = {"duration_s": 1, "start.flight_path_deg": 0}
    vary = {"start.altitude_agl_m": {"sweep": [50, 70, 2000]}}
    runs = run({"scenario": dive, "runs": 1, "predictors": ["altitude-floor"], "set": level, "vary": vary}).runs
    assert runs["flyups"].tolist() == [1, 1, 0]
    assert runs["nuisance"].tolist() == [False, True, False]


def test_an_encounter_beyond_saving_does_not_count_against_protection(dive, run):
    (entry,) = run({"scenario": dive, "runs": 1, "set": {"start.altitude_agl_m": 40}}).summary["results"]
    assert (entry["encounters"], entry["impact"]["count"], entry["protection"]["of"]) == (1, 1, 0)


def test_a_predictor_that_fails_loses_the_encounter(dive, run, register):
    class Faulty:
        def predict(self, situation):
            raise ZeroDivisionError("no speed")

    register("faulty", lambda profile: Faulty())
    result = run({"scenario": dive, "runs": 1, "predictors": ["faulty"]})
    assert result.runs.loc[0, ["outcome", "error"]].tolist() == ["error", "ZeroDivisionError: no speed"]
    protection = result.summary["results"][0]["protection"]
    assert (protection["count"], protection["of"]) == (0, 1)


def test_an_impossible_draw_is_a_row_among_the_others(brief, run):
    runs = run(brief | {"vary": {"wind.speed_kt": {"normal": [0, 5]}}}).runs
    assert 0 < (runs["outcome"] == "error").sum() < len(runs)
    assert ((runs["wind.speed_kt"] < 0) == runs["error"].str.contains("wind.speed_kt", na=False)).all()
