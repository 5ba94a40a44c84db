import math
import re
from pathlib import Path

import gymnasium
import numpy as np
import pyproj
import pytest
from gymnasium.utils.env_checker import check_env

import gcas
from gcas.gym import OBSERVATION_NAMES

ID = "gcas.gym:GCAS-v0"
PUSH, EASY = [-0.3, 0.0, 0.5], [0.0, 0.0, 0.5]
OFF = {"gcas.enabled": False}


def named(observation):
    return dict(zip(OBSERVATION_NAMES, observation.tolist(), strict=True))


def episode(env, action, seed=1):
    """Each step's observation, reward, termination, truncation and information."""
    env.reset(seed=seed)
    steps = [env.step(action)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(action))
    assert all(step[0] in env.observation_space for step in steps)
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("source", ["loop", "imperfect_encounters"])
def test_gymnasiums_checker_finds_nothing(source):
    check_env(gymnasium.make(ID, scenario=source).unwrapped)


def test_the_guides_example():
    guide = (Path(__file__).parents[2] / "docs/agents.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", guide, re.S)[1], names := {"print": lambda *_: None})
    summary = names["result"].summary
    assert (summary["outcome"], summary["pilots"], bool(summary["flyups"])) == ("no_impact", ["Simulation.step"], True)
    assert f"The {len(OBSERVATION_NAMES)} numbers" in guide


def test_the_system_saves_an_agent_that_would_crash_without_it(over_flat):
    # The script's override switch is not the agent's.
    scenario = over_flat(start__altitude_agl_m=800, duration_s=15, pilot=[{"fly": "hold", "override": True}])
    *_, (_, reward, crashed, ran_out, info) = episode(gymnasium.make(ID, scenario=scenario, overrides=OFF), PUSH)
    assert (reward, crashed, ran_out, info["clearance_m"]) == (-1000, True, False, pytest.approx(0, abs=0.01))
    observations, rewards, crashed, ran_out, infos = zip(
        *episode(gymnasium.make(ID, scenario=scenario), PUSH), strict=True
    )
    assert (len(rewards), crashed[-1], ran_out[-1], set(rewards)) == (150, False, True, {0, 1})
    assert [info["flying_up"] for info in infos] == [not reward for reward in rewards]
    assert [named(observation)["flying_up"] for observation in observations] == [not reward for reward in rewards]


@pytest.mark.parametrize("overrides", [{}, OFF])
def test_the_agent_sees_the_sensors_and_the_map_and_not_the_truth(over_flat, overrides):
    keys = {"sensors__altitude_bias_m": 70, "sensors__latency_s": 0.3, "start__flight_path_deg": -20, "duration_s": 1}
    env = gymnasium.make(ID, scenario=over_flat(**keys, map__error_sigma_m=30), overrides=overrides)
    observation, *_, info = episode(env, EASY)[-1]
    seen, flown = named(observation), env.unwrapped.simulation.result().cycles
    assert seen["altitude_msl_m"] == pytest.approx(flown[-4].state.altitude_msl_m + 70, abs=0.01)
    assert 0.1 < abs(seen["height_m"] - seen["altitude_msl_m"]) < 120
    assert info["clearance_m"] == flown[-1].state.altitude_msl_m


@pytest.mark.parametrize("heading_deg", [20, 215])
def test_the_ground_ahead_is_the_highest_on_geodesics_sampled_finely(heading_deg):
    env = gymnasium.make(ID, scenario="loop", overrides={"start.heading_deg": heading_deg})
    seen, simulation = named(env.reset()[0]), env.unwrapped.simulation
    state, ones = simulation.state, np.ones(1000)
    for bearing_deg in (-25, 0, 25):
        for stretch in range(6):
            along_m = np.linspace(stretch, stretch + 1, len(ones)) / 6 * 15 * 520 * 1852 / 3600
            start = state.longitude_deg * ones, state.latitude_deg * ones, (heading_deg + bearing_deg) * ones
            east_deg, north_deg, _ = pyproj.Geod(ellps="WGS84").fwd(*start, along_m)
            above_m = state.altitude_msl_m - simulation.world.terrain.heights_on(north_deg, east_deg).max()
            assert seen[f"ahead_{bearing_deg}deg_{stretch}_m"] == pytest.approx(above_m, abs=1)


def test_a_dropout_repeats_the_last_reading(over_flat):
    dropouts = [{"start_s": 0, "duration_s": 0.2}, {"start_s": 0.5, "duration_s": 3}]
    env = gymnasium.make(ID, scenario=over_flat(sensors__dropouts=dropouts, duration_s=4))
    seen = [named(step[0]) for step in episode(env, PUSH)]
    assert [one["sensors_out"] for one in seen] == [1] + [0] * 3 + [1] * 30 + [0] * 6
    assert seen[33] == seen[3] | {"sensors_out": 1}


def test_the_edge_of_the_map_is_not_clear_and_truncates():
    west_deg = gcas.Simulation("loop").world.terrain.extent.west_deg
    start = {"start.longitude_deg": west_deg + 0.06, "start.heading_deg": 270, "start.altitude_agl_m": 5000}
    steps = episode(gymnasium.make(ID, scenario="loop", overrides=start), EASY)
    assert named(steps[0][0])["ahead_0deg_5_m"] == 0 < named(steps[0][0])["ahead_0deg_0_m"]
    assert (steps[-1][2:4], len(steps) < 150) == ((False, True), True)


def test_a_flight_that_diverges_is_a_crash_with_a_finite_observation(over_flat):
    env = gymnasium.make(ID, scenario=over_flat())
    env.reset(seed=1)
    env.unwrapped.simulation.world.plant.jsbsim["atmosphere/wind-down-fps"] = math.nan
    observation, reward, crashed, *_ = env.step(EASY)
    assert (observation in env.observation_space, reward, crashed) == (True, -1000, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(EASY)
    assert not episode(env, EASY)[-1][2]


def test_a_seed_flies_that_case_of_a_study_and_settles_those_that_follow():
    def cases(seed):
        env = gymnasium.make(ID, scenario="standard_encounters")
        drawn = [env.reset(seed=seed)[1]["case"]]
        assert env.unwrapped.simulation.scenario.start == gcas.case_scenarios("standard_encounters", seed)[0][1].start
        return drawn + [env.reset()[1]["case"] for _ in range(3)]

    assert cases(5) == cases(5)
    assert len({*cases(5), *cases(6)}) == 8


def test_a_case_that_starts_underground_is_passed_over(over_flat):
    vary = {"start.altitude_msl_m": {"uniform": [-1000, 1000]}}
    start = {"latitude_deg": 0, "longitude_deg": 0, "altitude_msl_m": 500, "airspeed_kcas": 400}
    env = gymnasium.make(ID, scenario={"scenario": {"terrain": {"source": "flat"}, "start": start}, "vary": vary})
    assert all(env.reset(seed=seed)[1]["clearance_m"] > 0 for seed in range(6))


def test_vector_environments_fly_alike_in_one_process_and_in_several(over_flat):
    scenario, seen = over_flat(wind__turbulence="moderate", duration_s=0.5), {}
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec(ID, 2, mode, scenario=scenario)
        envs.reset(seed=3)
        steps = [envs.step(np.array([EASY, EASY], np.float32)) for _ in range(8)]
        envs.close()
        assert [step[3].all() for step in steps] == [False] * 4 + [True] + [False] * 3
        seen[mode] = np.array([step[0] for step in steps])
    np.testing.assert_array_equal(seen["sync"], seen["async"])
    assert (seen["sync"][:, 0] != seen["sync"][:, 1]).any()
    assert (seen["sync"][0] != seen["sync"][6]).any()
