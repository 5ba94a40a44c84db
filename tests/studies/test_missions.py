import numpy as np
import pytest

import gcas
from gcas.core.units import M_PER_FT
from gcas.studies.cases import arms_of, draw_case, flown_kinds, scenario_of
from gcas.studies.kinds import GROUPS
from gcas.studies.missions import MISSIONS


def case_of(name, number=0, **keys):
    study = gcas.load_study(name, {key.replace("__", "."): value for key, value in keys.items()})
    return scenario_of(study, draw_case(study, number), arms_of(study)[0])


@pytest.mark.parametrize(
    ("kind", "lowest_ft", "median_ft"),
    [
        ("route_500_ft", (200, 450), (430, 600)),
        ("route_200_ft", (100, 200), (180, 300)),
        ("ridge_crossing", (100, 300), None),
        ("strafe", (55, 110), None),
        ("dive_attack", (400, 620), None),
        ("display_loop", (400, 750), None),
        ("circuit", (180, 380), (500, 1100)),
        ("mountain_pass", (380, 600), None),
        ("step_down_descent", (400, 1000), None),
    ],
)
def test_each_pilot_is_safe_and_really_flies_as_low_as_the_mission_says(kind, lowest_ft, median_ft):
    flight = gcas.simulate(case_of("real_world", encounters=kind, terrain__source="cumberland", gcas__enabled=False))
    heights_ft = flight.trajectory["clearance_m"] / M_PER_FT
    assert flight.summary["min_clearance_m"] > MISSIONS[kind].nuisance_clearance_m
    assert lowest_ft[0] < heights_ft.min() < lowest_ft[1]
    assert median_ft is None or median_ft[0] < heights_ft.median() < median_ft[1]


def test_a_display_loop_goes_over_the_top_and_comes_out_at_its_entry_altitude():
    scenario = case_of("missions", encounters="display_loop", terrain__source="flat", gcas__enabled=False)
    flight = gcas.simulate(scenario).trajectory
    top = flight["altitude_msl_m"][:300].idxmax()
    assert abs(flight["bank_deg"][top]) > 150
    assert flight["altitude_msl_m"][top:].min() == pytest.approx(scenario.start.altitude_agl_m, abs=20)


def test_a_named_aircraft_flies_only_what_it_can():
    def kinds(encounters, model):
        return flown_kinds(gcas.load_study("missions", {"encounters": encounters, "aircraft.model": model}))

    assert kinds("missions", "c172p") == ["circuit", "mountain_pass"]
    assert kinds("missions", "t38") == list(GROUPS["missions"][:6])
    assert kinds("wider", "737") == ["hard_push", "slow_start", "high_start", "already_recovering"]
    with pytest.raises(gcas.InputError, match="737 cannot fly strafe, split_s"):
        kinds("strafe,split_s", "737")


def test_fly_ups_are_counted_by_the_pass_against_the_missions_own_clearance(run):
    """A floor of 300 m fires in a strafe, whose pilot stays above 10 m but not above 60 m."""
    keys = {"encounters": "strafe", "runs": 1, "terrain.source": "flat", "predictors": ["altitude-floor"]}
    own, usual = (
        run(gcas.load_study("missions", keys | more), name).summary["results"][0]["missions"]["strafe"]
        for name, more in (("own", {}), ("usual", {"nuisance_clearance_m": 60}))
    )
    assert (own["counted_by"], own["flown"], own["flyups"]) == ("pass", 1, usual["flyups"])
    assert own["nuisance_flyups"] == usual["nuisance_flyups"] + 1
    assert (usual["unsafe_flights"], own["unsafe_flights"]) == (1, 0)


def test_random_stick_is_judged_for_its_whole_minute_and_counted_by_the_hour(run):
    keys = {"runs": 1, "terrain.source": "flat", "start.flight_path_deg": -20, "predictors": ["altitude-floor"]}
    result = run(gcas.load_study("random_stick", keys | {"gcas.floor_m": 1500}))
    (row,) = result.runs.itertuples()
    assert row.unprotected_end_s + 20 < 60 <= row.flown_s
    assert result.summary["counted_by_hour"]
    assert result.summary["results"][0]["per_hour"]["flyups"]["rate"] == pytest.approx(3600 * row.flyups / row.flown_s)


@pytest.mark.parametrize("model", ["f16", "a4", "c172p", "737"])
def test_starts_over_tall_ground_are_under_the_ceiling_and_the_mach_limit(model):
    keys = {"aircraft.model": model, "terrain.scale": 2.5, "gcas.enabled": False}
    study = gcas.load_study("wider_encounters", keys)
    scenarios = [scenario_of(study, draw_case(study, number), arms_of(study)[0]) for number in range(24)]
    # A simulation refuses a start that is not.
    assert np.ptp([gcas.Simulation(each).state.altitude_msl_m for each in scenarios]) > 1000


def test_the_wider_pilots_do_what_their_names_say():
    def flown(kind, duration_s):
        keys = {"encounters": kind, "terrain__source": "flat", "gcas__enabled": False, "duration_s": duration_s}
        return gcas.simulate(case_of("wider_encounters", start__altitude_agl_m=4000, **keys)).trajectory

    assert np.ptp(np.unwrap(flown("sustained_roll", 20)["bank_deg"], period=360)) > 360
    assert flown("hard_push", 3)["load_factor_g"].min() < 0
    split = flown("split_s", 25)
    assert split["flight_path_deg"].min() < -80 < -10 < split["flight_path_deg"].iloc[-1]
    assert flown("slow_start", 1)["airspeed_kcas"][0] < 300
    recovery = flown("already_recovering", 60)
    assert recovery["flight_path_deg"].max() > recovery["flight_path_deg"][0] + 10
    assert recovery["load_factor_g"].max() > 3
