import gcas
from gcas.simulation.judging import Judge

LEVEL = {
    "duration_s": 12,
    "terrain": {"source": "sierra"},
    "start": {"latitude_deg": 37.44, "longitude_deg": -119.25, "altitude_msl_m": 3600, "airspeed_kcas": 400},
    "wind": {"turbulence": "moderate"},
    "sensors": {"altitude_sigma_m": 5, "latency_s": 0.1},
}


def test_a_flight_shown_to_a_second_system_is_judged_as_if_flown_for_it_alone():
    judge = Judge(reaction_time=False)
    assert not judge.judge(gcas.load_scenario(LEVEL)).result.flyups
    for keys, flies_up in (({"gcas.predictor": "kinematic"}, False), ({"gcas.minimum_clearance_m": 3000}, True)):
        scenario = gcas.load_scenario(LEVEL, keys)
        shared, alone = judge.judge(scenario), Judge(reaction_time=False).judge(scenario)
        assert bool(shared.result.flyups) == flies_up
        assert shared.result.summary == alone.result.summary
        assert shared.result.trajectory.equals(alone.result.trajectory)
        assert shared.unprotected == alone.unprotected
