import numpy as np
import pytest

from gcas.learning.calibration import calibrate, error_sizes_m, feature_range, fit_shape
from gcas.system.prediction.features import FEATURES


def flights(count, seed):
    """Random walks whose step grows with the first feature."""
    rng = np.random.default_rng(seed)
    features = np.zeros((count, 1, len(FEATURES)), np.float32)
    features[..., :3] = rng.uniform(-1, 1, (count, 1, 3))
    errors_m = (rng.normal(0, 6, (count, 30, 3)) * np.exp(features[..., :1])).cumsum(axis=1)
    return features, error_sizes_m(errors_m.astype(np.float32))


@pytest.fixture(scope="module")
def shape():
    features, sizes_m = flights(3000, 0)
    return fit_shape(features, sizes_m, feature_range(features), iterations=60)


def test_the_bound_covers_its_stated_share_and_is_not_much_wider(shape):
    bounds = calibrate(shape, *flights(5000, 1))
    features, sizes_m = flights(20000, 2)
    outside = (sizes_m > np.array([bounds.at(window)[:2] for window in features])).any(axis=2).mean(axis=0)
    assert bounds.coverage.tolist() == [0.999, 0.99]
    assert outside[0] < 0.0015
    assert 0.005 < outside[1] < 0.012


def test_the_bound_grows_with_difficulty_and_widens_out_of_range(shape):
    def last_m(difficulty):
        window = np.zeros((1, len(FEATURES)), np.float32)
        window[0, 0] = difficulty
        vertical_m, _, in_range = shape.at(window)
        return vertical_m[-1] - 16.5, in_range

    assert last_m(0.8)[0] / last_m(-0.8)[0] == pytest.approx(np.exp(1.6), rel=0.25)
    assert (last_m(0.8)[1], last_m(3)[1], last_m(np.nan)[1]) == (True, False, False)
    assert last_m(3)[0] > 2 * last_m(0.8)[0]


def test_few_flights_state_a_lower_coverage(shape):
    assert calibrate(shape, *flights(100, 3)).coverage.tolist() == [0.95, 0.95]
