import math
from typing import get_args

import numpy as np
import pytest
from scipy import stats

import gcas
from gcas.core.profile import load_profile
from gcas.simulation.judging import Judge
from gcas.studies.aims import margin
from gcas.studies.cases import arms_of
from gcas.studies.rare import failure_at, write_scenario
from gcas.studies.schema import Aim, RareSettings
from gcas.studies.search_space import SearchSpace
from gcas.studies.subset import subset_simulation
from gcas.system.prediction.catalogue import best_kinematic


def search(margins_of, seed, samples=1000):
    return subset_simulation(lambda draws, labels: margins_of(draws), 10, samples, 8, np.random.default_rng(seed))


def test_a_closed_form_at_1e_5_is_met_with_a_hundredth_of_the_runs():
    estimates = [search(lambda draws: stats.norm.isf(1e-5) - draws.sum(axis=1) / 10**0.5, seed) for seed in range(200)]
    ratios = np.array([estimate.probability for estimate in estimates]) / 1e-5
    plain_runs = 1 / (1e-5 * np.mean((ratios - 1) ** 2))
    assert ratios.mean() == pytest.approx(1, abs=0.12)
    assert plain_runs > 100 * np.mean([estimate.runs for estimate in estimates])
    assert np.mean([estimate.interval[0] < 1e-5 < estimate.interval[1] for estimate in estimates]) > 0.92


def test_a_margin_that_most_runs_share_does_not_bias_the_estimate():
    ratios = [search(lambda draws: np.minimum(3.5 - draws[:, 0], 1.8), seed).probability for seed in range(40)]
    assert np.mean(ratios) == pytest.approx(stats.norm.sf(3.5), rel=0.2)


def test_a_failure_that_is_never_reached_gives_only_a_bound():
    constant, remote = search(lambda draws: np.ones(len(draws)), 1), search(lambda draws: 30 - draws[:, 0], 1)
    assert (constant.probability, remote.probability, len(remote.failing_draws)) == (None, None, 0)
    assert constant.interval == pytest.approx((0, 1 - 0.025 ** (1 / 1000)))
    assert remote.interval[1] < 1e-5


def test_an_interrupted_search_resumes_and_its_failures_replay(brief, tmp_path):
    def interrupt(done, total):
        flown.append(done)
        if done == 20:
            raise KeyboardInterrupt

    flown = []
    study = brief | {
        "set": {"gcas.enabled": False, "start.flight_path_deg": 0, "wind.turbulence": "severe"},
        "vary": {"start.altitude_agl_m": {"normal": [100, 10]}},
        "rare": {"samples": 50, "clearance_m": 82},
    }
    with pytest.raises(KeyboardInterrupt):
        gcas.estimate_rare_failures(study, tmp_path, workers=0, progress=interrupt)
    gcas.estimate_rare_failures(study, tmp_path, workers=0, progress=interrupt)
    (entry,) = gcas.load_rare_result(tmp_path).summary["results"]
    assert flown == list(range(1, entry["runs"] + 1))
    assert entry["interval"][0] < stats.norm.cdf(-1.8) < entry["interval"][1]
    for failure in entry["failures"][:2]:
        assert (
            gcas.simulate(tmp_path / failure["scenario"]).summary["min_clearance_m"] == failure["min_clearance_m"] <= 82
        )
    assert entry["failures"]


@pytest.fixture
def margins(dive, register):
    """Of one dive, under each aim. Its predictor leaves out a share of the height that is lost."""

    class Hopeful:
        def __init__(self, share):
            self.share, self.sound = share, best_kinematic("f16", load_profile("f16"))

        def predict(self, situation):
            times_s, path_m, *_ = self.sound.predict(situation)
            path_m[:, 2] -= self.share * np.minimum.accumulate(path_m[:, 2])
            return gcas.Prediction(times_s, path_m, 25, 50)

    def judge(share, **keys):
        register("hopeful", lambda profile: Hopeful(share))
        keys = {"gcas.predictor": "hopeful", "start.altitude_agl_m": 900, "start.flight_path_deg": -45} | keys
        judgement = Judge(False, whole_duration=False).judge(gcas.load_scenario(dive, keys))
        return {aim: margin(judgement, RareSettings(aim=aim)) for aim in get_args(Aim)}

    return judge


def test_the_margin_shrinks_as_a_fault_grows_even_while_a_harder_pull_hides_it(margins):
    sound, slight, grave, fatal = map(margins, (0, 0.15, 0.3, 0.7))
    assert sound["loss"] > slight["loss"] > grave["loss"] > 0 >= fatal["loss"] == fatal["impact"]
    assert sound["broken_bound"] > 0 > margins(0.3, **{"gcas.command_flyup_at_s": 0})["broken_bound"]
    assert min(fatal["induced_impact"], fatal["stall"]) > 0


def test_a_start_that_is_beyond_saving_fails_under_no_aim(margins):
    assert set(margins(0, **{"start.altitude_agl_m": 150}).values()) == {math.inf}


def test_a_clearance_is_refused_where_it_has_no_meaning(brief):
    with pytest.raises(gcas.InputError, match="no meaning when the aim is 'stall'"):
        gcas.load_study(brief | {"rare": {"aim": "stall", "clearance_m": 5}})


@pytest.mark.parametrize(
    ("name", "sources"), [("random_stick", {"pilot"}), ("real_world", {"sensors"}), ("wider_encounters", set())]
)
def test_each_source_of_a_bundled_study_is_steered(name, sources):
    space, rng = SearchSpace(study := gcas.load_study(name)), np.random.default_rng(0)
    one, other = (space.at((rng.standard_normal(space.dimensions), 0), arms_of(study)[0]) for _ in range(2))
    assert one.draws.keys() - {"wind"} == sources
    assert all(one.values[key] != other.values[key] for key in study.drawn)
    assert all((one.draws[source] != other.draws[source]).all() for source in sources)


def test_a_failure_replays_with_the_draws_of_the_pilot_and_the_sensors(dive, tmp_path):
    keys = {"pilot": [{"fly": "random_stick"}], "wind.turbulence": "light", "start.altitude_agl_m": 900}
    keys |= {"sensors.altitude_sigma_m": 200, "sensors.stated_vertical_error_m": 0, "duration_s": 15}
    study = gcas.load_study({"scenario": dive, "set": keys, "vary": {"mismatch.lift_scale": {"uniform": [0.9, 1]}}})
    space, (arm,) = SearchSpace(study), arms_of(study)
    # The rows are views of the draws: the altitude starts far too high, and the stick is quiet.
    draws = np.full(space.dimensions, 0.3)
    steered = space.at((draws, 0), arm)
    steered.draws["sensors"][0], steered.draws["pilot"][:, 1] = 3, -3
    failure, steered = failure_at(space, arm, (draws, 0))
    assert (failure.loss, failure.cause) == (True, "sensor")
    write_scenario(steered, tmp_path / "failure")
    assert gcas.simulate(tmp_path / "failure" / "scenario.toml").summary["end_s"] == failure.end_s
