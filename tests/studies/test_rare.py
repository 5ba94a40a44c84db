import numpy as np
import pytest
from scipy import stats

import gcas
from gcas.studies.subset import subset_simulation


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
