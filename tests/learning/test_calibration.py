import numpy as np
import pytest

from gcas.learning.calibration import calibrate, error_sizes_m, feature_range, fit_shape
from gcas.learning.samples import CONDITIONS, Samples
from gcas.system.prediction.bounds import FLOOR_M
from gcas.system.prediction.features import FEATURES


def flights(count, seed):
    """Random walks whose step grows with the first feature."""
    rng = np.random.default_rng(seed)
    features = np.zeros((count, 1, len(FEATURES)), np.float32)
    features[..., :3] = rng.uniform(-1, 1, (count, 1, 3))
    errors_m = (rng.normal(0, 6, (count, 30, 3)) * np.exp(features[..., :1])).cumsum(axis=1)
    conditions = np.zeros((count, len(CONDITIONS)), bool)
    conditions[:, 0] = True
    samples = Samples(features, errors_m, rng.integers(31, size=(count, 3)), conditions)
    return samples, error_sizes_m(errors_m.astype(np.float32))


def outside(bounds, samples, sizes_m):
    """Whether each flight left the bound: below it where it could meet the ground, and aside anywhere."""
    beyond = sizes_m > np.array([bounds.at(window)[:2] for window in samples.features])
    return np.take_along_axis(beyond[:, 0], samples.contact_points, axis=1).any(axis=1), beyond[:, 1].any(axis=1)


@pytest.fixture(scope="module")
def shape():
    (features, *_), sizes_m = flights(3000, 0)
    return fit_shape(features, sizes_m, feature_range(features), iterations=60)


def test_the_bound_covers_its_stated_share_and_is_not_much_wider(shape):
    bounds = calibrate(shape, *flights(5000, 1))
    below, aside = outside(bounds, *flights(20000, 2))
    assert bounds.coverage.tolist() == [0.99, 0.99]
    assert 0.005 < below.mean() < 0.012
    assert 0.005 < aside.mean() < 0.012


def test_the_bound_holds_in_a_rare_condition_that_the_features_do_not_show(shape):
    def with_gusts(count, seed):
        samples, sizes_m = flights(count, seed)
        samples.conditions[::20, CONDITIONS.index("gusts")] = True
        sizes_m[::20] *= 2
        return samples, sizes_m

    below, aside = outside(calibrate(shape, *with_gusts(10000, 4)), *with_gusts(20000, 5))
    assert max(below[::20].mean(), aside[::20].mean()) < 0.025


def test_the_bound_grows_with_difficulty_and_widens_out_of_range(shape):
    def last_m(difficulty):
        window = np.zeros((1, len(FEATURES)), np.float32)
        window[0, 0] = difficulty
        vertical_m, _, in_range = shape.at(window)
        return vertical_m[-1] - FLOOR_M[0, -1], in_range

    assert last_m(0.8)[0] / last_m(-0.8)[0] == pytest.approx(np.exp(1.6), rel=0.25)
    assert (last_m(0.8)[1], last_m(3)[1], last_m(np.nan)[1]) == (True, False, False)
    assert last_m(3)[0] > 2 * last_m(0.8)[0]


def test_few_flights_state_a_lower_coverage(shape):
    assert calibrate(shape, *flights(100, 3)).coverage.tolist() == [0.95, 0.95]
